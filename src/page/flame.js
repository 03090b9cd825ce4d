/* The build as a flame graph: by folder, file and phase, by origin, or by template. */

/** A block narrower than this share of the view is one with its narrow neighbours, and one
 * narrower than the second has no label. */
const NARROWEST_BLOCK = 0.003,
    NARROWEST_LABEL = 0.025;
/** A file with this share of the view has room for its whole name. */
const WIDE_FILE = 0.08;
/** The columns of the table of charges, by the group of phases that each belongs to.
 * @type {Record<string, string>} */
const CHARGED = {cicc: "cicc_ms", ptxas: "ptxas_ms", host: "host_ms", other: "fatbinary_ms"};

class Block {
    /** @param {string} name @param {string} kind a class for its colour @param {?Block} parent */
    constructor(name, kind, parent) {
        this.name = name;
        this.kind = kind;
        this.parent = parent;
        this.amount = 0;
        /** @type {Map<string, Block>} */
        this.children = new Map();
    }

    /** @param {string} name @param {string} kind */
    child(name, kind) {
        const child = this.children.get(name) ?? new Block(name, kind, this);
        this.children.set(name, child);
        return child;
    }

    /** Adds to this block and those above it, up to `end`.
     * @param {number} amount @param {?Block} end */
    add(amount, end = null) {
        this.amount += amount;
        if (this.parent !== end) this.parent?.add(amount, end);
    }

    /** The largest first. The others come last as one block, which can be opened.
     * @param {number} least @param {boolean} isWhole whether it fills the view */
    parts(least, isWhole) {
        const all = [...this.children.values()].sort((a, b) => b.amount - a.amount);
        const wide = all.filter((child) => child.amount >= least),
            narrow = all.slice(wide.length).filter((child) => child.amount > 0);
        if (!wide.length && isWhole) return narrow.slice(0, Math.ceil(1 / NARROWEST_BLOCK));
        const rest = new Block(`${count(narrow.length)} smaller`, "folder", this);
        rest.amount = sum(narrow, (child) => child.amount);
        rest.children = new Map(narrow.map((child) => [child.name, child]));
        return wide.length && rest.amount >= least ? [...wide, rest] : wide;
    }

    /** A folder that holds only one other becomes one block with it. */
    joinFolders() {
        for (let [only] = this.children.values(); this.parent && this.children.size === 1 && only.kind === "folder"; [only] = this.children.values()) {
            this.name += only.name;
            this.children = only.children;
            for (const child of this.children.values()) child.parent = this;
        }
        for (const child of this.children.values()) if (child.kind === "folder") child.joinFolders();
    }
}

/** The namespaces of a name are left out, but for the last `kept`.
 * @param {string} name */
function withoutNamespaces(name, kept = 0) {
    return name.split("::").slice(-1 - kept).join("::");
}

/** @param {Block} parent @param {Columns} charges @param {number} row @param {string} kind */
function instanceBlock(parent, charges, row, kind) {
    const template = withoutNamespaces(charges.text("template", row));
    return (template.endsWith("<...>") ? parent.child(template, kind) : parent).child(charges.text("name", row), kind);
}

/** From origin to template to file, or from template to origin to file.
 * @param {Recording} recording @param {boolean} byBytes @param {boolean} byOrigin */
function flameOfKernels(recording, byBytes, byOrigin) {
    const root = new Block("All kernels", "folder", null),
        charges = recording.sets("charges");
    charges.numbers.set.forEach((position, row) => {
        const template = withoutNamespaces(charges.text("template", row)),
            isOwn = charges.text("origin", row) === charges.text("template", row),
            origin = withoutNamespaces(charges.text("origin", row), 1);
        const both = byOrigin ? [origin, template] : [template, origin];
        const milliseconds = sum(Object.values(CHARGED), (key) => charges.numbers[key][row]);
        (isOwn ? [template] : both)
            .reduce((block, name) => block.child(name, name === template ? "ptxas" : "cicc"), root)
            .child(recording.units[position].name, "source")
            .child(charges.text("name", row), "ptxas")
            .add(byBytes ? charges.numbers.code_bytes[row] : milliseconds / 1000);
    });
    return root;
}

/** @param {Recording} recording @param {boolean} byBytes */
function flameOf(recording, byBytes) {
    const root = new Block("The whole build", "folder", null),
        charges = recording.sets("charges");
    const charged = new Set(charges.numbers.set);
    recording.units.forEach((unit, position) => {
        if (unit.outcome === "unranked") return;
        const file = (unit.folder.match(/[^/]*\//g) ?? [])
            .reduce((block, folder) => block.child(folder, "folder"), root)
            .child(unit.isAmbiguous ? `${unit.name} → ${unit.output}` : unit.name, "source");
        const {rows} = charged.has(position) ? charges.rowsOfSet(position) : {rows: []};
        if (byBytes) {
            for (const row of rows) instanceBlock(file, charges, row, "ptxas").add(charges.numbers.code_bytes[row]);
            return;
        }
        GROUPS.forEach(({key, name}, group) => {
            if (!(unit.groups[group] > 0)) return;
            const phase = file.child(name, key);
            phase.add(unit.groups[group]);
            for (const row of CHARGED[key] ? rows : [])
                instanceBlock(phase, charges, row, key).add(charges.numbers[CHARGED[key]][row] / 1000, phase);
        });
    });
    root.joinFolders();
    return root;
}

class Flame {
    /** @param {Recording} recording */
    constructor(recording) {
        this.recording = recording;
        this.menu = /** @type {HTMLSelectElement} */ (byId("measure"));
        this.element = byId("blocks");
        this.grouping = /** @type {HTMLSelectElement} */ (byId("grouping"));
        this.root = this.zoomed = flameOf(recording, false);
        /** @type {Map<Block, HTMLElement>} */
        this.shown = new Map();
        for (const menu of [this.menu, this.grouping]) menu.addEventListener("change", () => this.regroup());
        this.element.addEventListener("mouseleave", hideTip);
        this.element.addEventListener("focusout", hideTip);
        this.zoom(this.root);
        // In a large build no file is wide enough for its name, but its origins are.
        const hasNamedFile = [...this.shown].some(([block]) => block.kind === "source" && block.amount > WIDE_FILE * this.root.amount);
        if (hasNamedFile || !recording.sets("charges").size) return;
        this.grouping.value = "origin";
        this.regroup();
    }

    regroup() {
        const byBytes = this.menu.value === "bytes",
            by = this.grouping.value;
        this.root = by === "folder" ? flameOf(this.recording, byBytes) : flameOfKernels(this.recording, byBytes, by === "origin");
        this.zoom(this.root);
    }

    /** @param {Block} block */
    describe(block) {
        const amount = this.menu.value === "bytes" ? bytes(block.amount) : seconds(block.amount);
        return `${amount}, ${percent(block.amount / this.root.amount)}`;
    }

    /** @param {Block} block */
    zoom(block) {
        const hadFocus = this.element.contains(document.activeElement);
        hideTip();
        this.zoomed = block;
        this.shown.clear();
        let top = this.draw(block, 1);
        for (let above = block.parent; above; above = above.parent)
            top = make("div.stack", this.buttonOf(above), make("div.below", top));
        fill(this.element, this.root.amount > 0 && top);
        fill(
            byId("flame-summary"),
            this.root.amount > 0 ? `${block.name}: ${this.describe(block)}` : "There is nothing to show.",
            this.recording.sets("charges").cut && ". Quicker files have no templates, to keep this page small.",
        );
        having(/** @type {HTMLElement} */ (this.shown.get(block)), {tabindex: 0});
        if (hadFocus) this.shown.get(block)?.focus();
    }

    /** @param {Block} block @param {number} width in shares of the view @returns {HTMLElement} */
    draw(block, width) {
        const own = this.buttonOf(block);
        if (width < NARROWEST_LABEL) own.classList.add("unlabelled");
        const children = block
            .parts((NARROWEST_BLOCK * block.amount) / width, width === 1)
            .map((child) => {
                const stack = this.draw(child, (width * child.amount) / block.amount);
                stack.style.width = `${(100 * child.amount) / block.amount}%`;
                return stack;
            });
        return make("div.stack", own, make("div.below", children));
    }

    /** @param {Block} block */
    buttonOf(block) {
        const element = having(
            button(`block.${block.kind}`, block.name, () => this.zoom(block)),
            {tabindex: -1, "aria-label": `${block.name}: ${this.describe(block)}`},
        );
        const tell = (/** @type {number} */ x, /** @type {number} */ y) => showTip(x, y, [make("b", block.name), make("p", this.describe(block))]);
        element.addEventListener("mousemove", (event) => tell(event.clientX, event.clientY));
        element.addEventListener("focus", () => {
            const {x, bottom} = element.getBoundingClientRect();
            tell(x, bottom - 10);
        });
        element.addEventListener("keydown", (event) => this.followKey(event, block));
        this.shown.set(block, element);
        return element;
    }

    /** @param {KeyboardEvent} event @param {Block} block */
    followKey(event, block) {
        const under = (/** @type {?Block} */ parent) => [...this.shown.keys()].filter((each) => each.parent === parent);
        const row = under(block.parent),
            moves = {ArrowUp: block.parent, ArrowDown: under(block)[0], ArrowLeft: row[row.indexOf(block) - 1], ArrowRight: row[row.indexOf(block) + 1]};
        if (event.key === "Escape" && this.zoomed.parent) this.zoom(this.zoomed.parent);
        else if (event.key in moves) this.shown.get(moves[/** @type {keyof moves} */ (event.key)] ?? block)?.focus();
        else return;
        event.preventDefault();
    }
}
