/* The top of the page: how long the build took, how that compares, and what is wrong with it. */

const SEVERITIES = ["error", "warning", "note"];

/** Where the CI job's own page is, if that is a web address.
 * @param {Build} build */
function jobAddress({ci_url: address}) {
    return address !== null && /^https?:\/\//.test(address) && address;
}

/** @param {Recording} recording */
function showIdentity({build, records}) {
    const versions = new Set(records.settings.profiles.map((profile) => profile.toolkit_version));
    const toolkits = [...versions].filter(Boolean).join(", "),
        address = jobAddress(build);
    const facts = (/** @type {Child[]} */ all) => all.map((fact) => fact && make("span", fact));
    fill(
        byId("identity"),
        facts([
            build.project && make("b", build.project),
            build.label,
            build.git_branch,
            build.git_commit && make("code", build.git_commit.slice(0, 7)),
            toolkits && `CUDA ${toolkits}`,
            date(build.started_at),
            address && having(make("a", "CI job"), {href: address}),
        ]),
    );
    fill(
        byId("footer"),
        facts([
            `Build ${build.id}`,
            build.argv && make("code", build.argv.join(" ")),
            build.host,
            build.cores !== null && countOf(build.cores, "core"),
            bytes(build.memory_bytes),
        ]),
    );
}

/** @param {string} verdict of a build or a file */
function toneOf(verdict) {
    if (/^(regression|slower|failed)/.test(verdict)) return "worse";
    return /^(improvement|faster)/.test(verdict) ? "better" : "same";
}

/** @param {Unit[]} files @param {number} whole their compile time */
function describeSlowest(files, whole) {
    const slowest = files.reduce((a, b) => (b.wall > a.wall || Number.isNaN(a.wall) ? b : a));
    const longest = Math.max(...slowest.groups),
        {name} = GROUPS[slowest.groups.indexOf(longest)];
    const share = percent(Math.min(1, slowest.wall / whole));
    return [
        make("b", pathOf(slowest)),
        ` took ${seconds(slowest.wall)}`,
        files.length > 1 && `, the most of any file and ${share} of the compile time`,
        `. Its longest phase is ${name}, at ${seconds(longest)}.`,
    ];
}

/** The three costliest reasons.
 * @param {Unit[]} files */
function describeRebuilds(files) {
    /** @type {Map<string, Unit[]>} */
    const byReason = new Map();
    for (const file of files.filter(({reason}) => reason))
        (byReason.get(file.reason) ?? byReason.set(file.reason, []).get(file.reason))?.push(file);
    return [...byReason]
        .map(([reason, own]) => ({reason, own, time: sum(own, (file) => file.wall)}))
        .sort((a, b) => b.time - a.time)
        .slice(0, 3)
        .map(({reason, own, time}) => `${own.length > 1 ? countOf(own.length, "file") : pathOf(own[0])} (${seconds(time)}) rebuilt because ${reason}.`);
}

/** @param {Recording} recording */
function showHeadline({build, files, records: {comparison}}) {
    const hasFailed = Boolean(build.trouble);
    const took = `${build.ending} ${seconds(build.wall_s)}`;
    document.title = `${took}: ${build.project ?? "build"} ${nameOfBuild(build, build.id)}`;
    fill(byId("headline"), make(hasFailed ? "span.worse" : "span", took));
    if (hasFailed) {
        fill(byId("verdict"), comparison?.summary.sentence ?? `${build.trouble}.`);
    } else if (comparison) {
        const {verdict, sentence, before_s, after_s, not_rebuilt_s: rest} = comparison.summary;
        const against = nameOfBuild(comparison.baseline, comparison.baseline.id);
        const moved =
            verdict === "not-measured" || !(before_s + rest)
                ? "unknown"
                : percentChange(before_s + rest, after_s + rest);
        const text = `${moved} compile time against ${against}`;
        byId("headline").append(
            " ",
            having(make(`a.pill.${toneOf(verdict)}`, text), {href: "#comparison"}),
        );
        fill(byId("verdict"), sentence);
    } else {
        fill(byId("verdict"), build.compile_s ? describeSlowest(files, build.compile_s) : "Nothing was compiled.");
    }
    fill(
        byId("remarks"),
        comparison && !hasFailed && Boolean(build.compile_s) && make("p", describeSlowest(files, build.compile_s ?? 0)),
        describeRebuilds(files).map((sentence) => make("p", sentence)),
    );
    if (build.outcome === "unknown" && !hasFailed) byId("verdict").append(" The build's end was not seen.");
    for (const sentence of build.why_failed ? build.why_failed.split("\n") : [])
        byId("verdict").append(make("br"), sentence);
}

/** @param {Recording} recording @param {Load} load */
function showFigures(
    {
        build,
        files,
        records: {
            overview: {findings},
        },
    },
    load,
) {
    const tally = (/** @type {(file: Unit) => boolean} */ test) => files.filter(test).length;
    const links = tally((file) => file.isLink),
        cached = tally((file) => file.outcome === "cached");
    const severities = SEVERITIES.flatMap((severity) => {
        const number = findings.filter((finding) => finding.severity === severity).length;
        return number ? [countOf(number, severity)] : [];
    });
    const others = cached
        ? `, ${count(cached)} cached`
        : links
          ? `, ${countOf(links, "link")}`
          : "";
    const figures = [
        [
            "Compile time",
            seconds(build.compile_s ?? 0),
            countOf(files.length - links, "file") + others,
        ],
        ["Peak memory", load.mostMemory ? bytes(load.mostMemory) : "unknown", "upper estimate"],
        ...(build.shipped_bytes === null ? [] : [["Size", bytes(build.shipped_bytes), links ? "of its binaries" : "of its objects"]]),
        ["Findings", findings.length ? count(findings.length) : "None", severities.join(", ")],
    ];
    fill(
        byId("figures"),
        figures.map(([name, value, note]) =>
            make("div", make("dt", name), make("dd.figure", value), make("dd", note)),
        ),
    );
}

/** @param {string} severity @param {string} message @param {string} id @param {Child[]} body */
function notice(severity, message, id, body) {
    const summary = make(
        "summary",
        make(`span.badge.${severity}`, severity),
        make("span.message", message),
        make("code.quiet", id),
    );
    return make("details.finding", summary, make("div", body));
}

/** @param {Recording} recording @param {(search: string) => void} findFiles */
function showFindings({files, records: {overview}}, findFiles) {
    const offer = (/** @type {string} */ search) =>
        button("", "Show these files", () => findFiles(search));
    const blamed = new Set(files.flatMap((file) => file.findings));
    const notices = [
        ...overview.findings.map((finding) =>
            notice(finding.severity, finding.message, finding.id, [
                definitions([
                    ["Evidence", finding.evidence],
                    ["Cost", finding.cost],
                    ["Fix", finding.fix],
                ]),
                blamed.has(finding) && offer(`is:${finding.id}`),
            ]),
        ),
        ...overview.problems.map(({message}) =>
            notice("note", "The record of this build is incomplete", "", [make("p", message)]),
        ),
    ];
    if (notices.length === 1) notices[0].toggleAttribute("open");
    fill(byId("findings"), notices).hidden = !notices.length;
}

/** The time of `files` by group, as a legend.
 * @param {Unit[]} files */
function legendOf(files) {
    const times = GROUPS.map((_, group) => sum(files, (file) => file.stepTimes[group]));
    const total = sum(times, (time) => time);
    return make(
        "ul.legend",
        GROUPS.map(
            ({name, about}, group) =>
                times[group] > 0 &&
                having(
                    make(
                        "li",
                        swatch(group),
                        name,
                        " ",
                        make("span.quiet", percent(times[group] / total)),
                    ),
                    {title: `${about}: ${seconds(times[group])}`},
                ),
        ),
    );
}
