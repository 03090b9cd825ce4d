/* The files as stacked bars, to sort, search and open. */

const FIRST_FILES = 15;

/** What files can be sorted by. A group of phases is known by its key.
 * @type {Record<string, [label: string, measure: (file: Unit) => number]>} */
const ORDERS = {
    time: ["Time", (file) => file.wall],
    change: ["Change", (file) => file.after - file.before],
    memory: ["Memory", (file) => file.peak],
    cpu: ["CPU time", (file) => file.cpu],
    size: ["Size", (file) => file.outputBytes],
    name: ["File", () => 0],
    ...Object.fromEntries(
        GROUPS.map(({key, name}, group) => [key, [name, (file) => file.groups[group]]]),
    ),
};

/** @type {Record<string, string>} */
const OUTCOMES = {failed: "failed", cached: "cached", unseen: "maybe cached"};

/** @param {Unit} file */
function fileLabel(file) {
    return [
        make("span.quiet", file.folder),
        make("span.base", file.name),
        file.isAmbiguous && make("span.quiet", ` → ${file.output}`),
    ];
}

/** The arrow tells a real change from noise without colour.
 * @param {{before: number, after: number, verdict: string}} file */
function changeLabel(file) {
    const tone = toneOf(file.verdict),
        arrow = {worse: "▲ ", better: "▼ ", same: ""}[tone];
    return (
        file.verdict &&
        having(make(`span.${tone}`, arrow + change(file.after - file.before)), {
            title: file.verdict,
        })
    );
}

class Ranking {
    /** @param {Recording} recording @param {Timeline} timeline */
    constructor(recording, timeline) {
        this.recording = recording;
        this.timeline = timeline;
        this.search = /** @type {HTMLInputElement} */ (byId("search"));
        this.menu = /** @type {HTMLSelectElement} */ (byId("order"));
        this.body = /** @type {HTMLTableElement} */ (byId("ranking")).tBodies[0];
        this.hasBaseline = Boolean(recording.records.comparison);
        this.order = "time";
        this.isReversed = false;
        /** @type {Unit[]} */
        this.listed = [];
        this.shown = 0;
        this.longest = 0;
        this.headings = this.makeHeadings();
        const orders = Object.entries(ORDERS).filter(
            ([key]) => this.hasBaseline || key !== "change",
        );
        fill(
            this.menu,
            orders.map(([key, [label]]) =>
                having(
                    make(
                        "option",
                        `Sort by ${label.replace(/^[A-Z][a-z]/, (head) => head.toLowerCase())}`,
                    ),
                    {value: key},
                ),
            ),
        );
        this.menu.addEventListener("change", () => this.sort(this.menu.value, false));
        this.search.addEventListener("input", () => this.refresh());
        byId("more").addEventListener("click", () => this.extend(100));
        this.sort("time", false);
        if (recording.files.length === 1) this.body.rows[0].click();
    }

    makeHeadings() {
        const heading = (/** @type {string} */ key, /** @type {string} */ kind) =>
            having(
                make(
                    `th.${kind}`,
                    button("plain", ORDERS[key][0], () => {
                        const order = key === "memory" ? this.lastColumn : key;
                        this.sort(order, order === this.order && !this.isReversed);
                    }),
                ),
                {"data-order": key},
            );
        const headings = [
            heading("name", "file"),
            make("th.phases", "Phases"),
            heading("time", "number"),
            ...(this.hasBaseline ? [heading("change", "number.change")] : []),
            heading("memory", "number.memory"),
        ];
        fill(/** @type {Element} */ (this.body.previousElementSibling), make("tr", headings));
        return headings;
    }

    /** @param {string} order @param {boolean} isReversed */
    sort(order, isReversed) {
        this.menu.value = this.order = order;
        this.isReversed = isReversed;
        const last = this.headings[this.headings.length - 1];
        last.dataset.order = this.lastColumn;
        fill(/** @type {Element} */ (last.firstElementChild), ORDERS[this.lastColumn][0]);
        byId("ranking").classList.toggle("by-last", order === this.lastColumn);
        const direction = (order === "name") === isReversed ? "descending" : "ascending";
        for (const heading of this.headings)
            having(heading, {"aria-sort": heading.dataset.order === order ? direction : "none"});
        this.refresh();
    }

    /** For a link from elsewhere on the page.
     * @param {string} search */
    find(search) {
        this.search.value = search;
        this.refresh();
        byId("files").scrollIntoView();
        this.search.focus({preventScroll: true});
    }

    /** An outcome, a verdict or a finding's id means those files, with or without "is:". A word
     * that starts with a dash is a flag, whose letter case matters.
     * @param {string} typed
     * @returns {(file: Unit) => boolean} */
    testFor(typed) {
        const word = typed.toLowerCase(),
            state = word.replace(/^is:/, ""),
            flags = this.recording.sets("flags");
        const isIn = (/** @type {Unit} */ file) =>
            file.outcome === state ||
            file.verdict.split(",")[0] === state ||
            file.findings.some((finding) => finding.id === state);
        const isOutcome = Object.keys(OUTCOMES).includes(word);
        if (word !== state || isOutcome || this.recording.files.some(isIn)) return isIn;
        if (word.startsWith("-")) {
            const isFlag = (/** @type {string} */ text) => text === typed || (typed.length > 2 && text.startsWith(typed));
            const sets = flags.setsWith("spelling", isFlag);
            return (file) => sets.has(file.call.flagSet) || file.call.profile.label.split(" ").some(isFlag);
        }
        const [, key, name] = word.match(/^(origin|template):(.+)/) ?? [];
        if (key) {
            const units = this.recording.sets("charges").setsWith(key, (text) => text.replace(/\s/g, "").toLowerCase() === name);
            const files = new Set([...units].map((position) => this.recording.units[position]));
            return (file) => files.has(file);
        }
        const holds = (/** @type {string} */ text) => text.toLowerCase().includes(word);
        const flagSets = flags.setsWith("spelling", holds),
            kernelSets = this.recording.sets("kernels").setsWith("name", holds);
        return (file) =>
            kernelSets.has(file.kernelSet) ||
            flagSets.has(file.call.flagSet) ||
            holds(`${pathOf(file)} ${file.output} ${file.call.profile.label}`);
    }

    get words() {
        return this.search.value.split(/\s+/).filter(Boolean);
    }

    /** @param {string} name */
    isSought(name) {
        return this.words.some((word) => name.toLowerCase().includes(word.toLowerCase()));
    }

    /** A page that was cut cannot say that a kernel or a flag is not there. */
    describeMatches() {
        const {files, records} = this.recording,
            total = seconds(sum(this.listed, (file) => file.wall));
        if (!this.words.length) return `${countOf(files.length, "output")}, taking ${total}`;
        const cut = [records.kernels.cut && "kernels", records.flags.cut && "flags"].filter(Boolean);
        return (
            `${count(this.listed.length)} of ${count(files.length)} match, taking ${total}` +
            (cut.length ? `. The ${cut.join(" and ")} of quicker files are not on this page, to keep it small; 'nvcc-trace report --kernels --each' and 'show' have them.` : "")
        );
    }

    /** The last column shows what is sorted by, where no other column does. */
    get lastColumn() {
        return ["time", "change", "name"].includes(this.order) ? "memory" : this.order;
    }

    refresh() {
        const measure = ORDERS[this.order][1],
            sign = this.isReversed ? -1 : 1;
        const tests = this.words.map((word) => this.testFor(word));
        const isUnknown = (/** @type {Unit} */ file) => Number(Number.isNaN(measure(file)));
        this.listed = this.recording.files
            .filter((file) => tests.every((test) => test(file)))
            .sort(
                (a, b) =>
                    isUnknown(a) - isUnknown(b) ||
                    sign * (measure(b) - measure(a) || (pathOf(a) < pathOf(b) ? -1 : 1)),
            );
        this.longest = largest(this.listed, (file) => file.wall);
        fill(byId("matches"), this.describeMatches());
        fill(byId("file-legend"), legendOf(this.listed));
        this.timeline.update({
            matches: tests.length ? new Set(this.listed.map((file) => file.call)) : null,
        });
        fill(this.body);
        this.shown = 0;
        this.extend(FIRST_FILES);
    }

    /** @param {Unit} file */
    soughtKernels(file) {
        if (!this.words.length || this.isSought(pathOf(file))) return false;
        const kernels = this.recording.sets("kernels");
        const names = kernels.rowsOfSet(file.kernelSet).rows.map((row) => kernels.text("name", row));
        const [first, ...others] = new Set(names.filter((name) => this.isSought(name)));
        return first && make("p.quiet.small", make("code", first), others.length > 0 && ` and ${others.length} more`);
    }

    /** @param {number} number */
    extend(number) {
        const rows = this.listed
            .slice(this.shown, this.shown + number)
            .map((file) => this.rowOf(file));
        const hadFocus = document.activeElement === byId("more");
        this.body.append(...rows);
        this.shown += rows.length;
        offerMore(byId("more"), this.listed.length - this.shown);
        if (hadFocus) rows[0]?.querySelector("button")?.focus();
    }

    /** The group that is sorted by comes first, where bars are easiest to compare.
     * @param {Unit} file */
    barOf(file) {
        const parts = GROUPS.map(({key, name}, group) => ({key, name, time: file.groups[group]}))
            .filter(({time}) => time > 0)
            .sort((a, b) => Number(b.key === this.order) - Number(a.key === this.order));
        const titles = parts.map(({name, time}) => `${name} ${seconds(time)}`);
        const segments = parts.map(({key, time}, index) =>
            having(segment(key, time / this.longest), {title: titles[index]}),
        );
        return having(make("div.bar", segments), {role: "img", "aria-label": titles.join(", ")});
    }

    /** @param {Unit} file */
    rowOf(file) {
        const opener = having(make("button.plain.opener", fileLabel(file)), {
            type: "button",
            "aria-expanded": "false",
        });
        const worst = SEVERITIES.find((severity) =>
            file.findings.some((finding) => finding.severity === severity),
        );
        const badges = [
            file.isLink &&
                make("span.badge", file.call.profile.kind === "archive" ? "archive" : "link"),
            OUTCOMES[file.outcome] &&
                make(
                    file.outcome === "failed" ? "span.badge.error" : "span.badge",
                    OUTCOMES[file.outcome],
                ),
            worst &&
                having(make(`span.badge.${worst}`, countOf(file.findings.length, "finding")), {
                    title: file.findings.map((finding) => finding.id).join(", "),
                }),
        ];
        const row = make(
            "tr.ranked",
            make("td.file", opener, badges, this.soughtKernels(file)),
            make("td.phases", this.barOf(file)),
            make("td.number.time", seconds(file.wall)),
            this.hasBaseline && make("td.number.change", changeLabel(file)),
            make("td.number.memory", (["memory", "size"].includes(this.lastColumn) ? bytes : seconds)(ORDERS[this.lastColumn][1](file))),
        );
        row.addEventListener("click", () => this.toggle(file, row, opener));
        return row;
    }

    /** @param {Unit} file @param {HTMLElement} row @param {HTMLElement} opener */
    toggle(file, row, opener) {
        const isOpen = row.classList.toggle("open");
        having(opener, {"aria-expanded": `${isOpen}`});
        if (!isOpen) return row.nextElementSibling?.remove();
        const reveal = button("", "Show on the timeline", () => this.timeline.reveal(file.call));
        const detail = make(
            "div.detail",
            detailOf(this.recording, file.call, [file], (name) => this.isSought(name)),
            make("p", reveal),
        );
        const opened = make("tr.opened", having(make("td", detail), {colspan: this.headings.length}));
        row.after(opened);
        opened.onkeydown = row.onkeydown = (event) => {
            if (event.key !== "Escape" || !row.classList.contains("open")) return;
            this.toggle(file, row, opener);
            opener.focus();
        };
    }
}
