/* What an opened file or call shows: its steps, its flags and its kernels. */

const LEFT_OUT = "left out to keep this page small; 'nvcc-trace show FILE' has them.";

/** @param {Step[]} steps */
function stepTable(steps) {
    if (!steps.length) return make("p.quiet", "No step was seen.");
    const from = steps.reduce((least, step) => Math.min(least, step.start), Infinity);
    const length = largest(steps, (step) => step.start + step.wall - from);
    return table(
        steps,
        [
            [
                "Step",
                "whole",
                (step) => [
                    swatch(step.group),
                    nameOfStep(step),
                    Boolean(step.status) && make("span.badge.error", `exit ${step.status}`),
                ],
            ],
            [
                "",
                "wide.optional",
                (step) =>
                    make(
                        "div.bar.thin",
                        segment(
                            GROUPS[step.group].key,
                            step.wall / length,
                            (step.start - from) / length,
                        ),
                    ),
            ],
            ["Time", "number", (step) => seconds(step.wall)],
            ["CPU", "number.optional", (step) => seconds(step.cpu)],
            ["Memory", "number", (step) => bytes(step.peak)],
        ],
        40,
    );
}

/** By where they came from.
 * @param {Recording} recording @param {Call} call */
function flagList(recording, call) {
    const flags = recording.sets("flags"),
        {rows, isWhole} = flags.rowsOfSet(call.flagSet);
    /** @type {Map<string, Child[]>} */
    const byOrigin = new Map();
    for (const row of rows) {
        const origin = flags.text("origin", row),
            spelled = byOrigin.get(origin) ?? [];
        spelled.push(
            make(
                flags.numbers.matters[row] ? "code.flag.matters" : "code.flag",
                flags.text("spelling", row),
            ),
            " ",
        );
        byOrigin.set(origin, spelled);
    }
    return [
        definitions([["in effect", call.profile.label], ...byOrigin]),
        !isWhole && make("p.quiet", `${rows.length ? "More" : "Its"} flags are ${LEFT_OUT}`),
    ];
}

/** @param {Recording} recording @param {Unit[]} units @param {(name: string) => boolean} isSought */
function kernelTable(recording, units, isSought) {
    const kernels = recording.sets("kernels"),
        cells = kernels.numbers;
    const sets = units.map((unit) => kernels.rowsOfSet(unit.kernelSet));
    const rows = sets
        .flatMap((set) => set.rows)
        .sort(
            (a, b) =>
                Number(isSought(kernels.text("name", b))) - Number(isSought(kernels.text("name", a))) ||
                cells.spill_store_bytes[b] - cells.spill_store_bytes[a] ||
                cells.registers[b] - cells.registers[a],
        );
    const isWhole = sets.every((set) => set.isWhole);
    if (!rows.length && isWhole) return [];
    return [
        make("h4", "Kernels"),
        rows.length > 0 &&
            table(
                rows,
                [
                    ["Kernel", "name", (row) => having(make("code", kernels.text("label", row)), {title: kernels.text("name", row)})],
                    ["Arch", "whole", (row) => kernels.text("arch", row)],
                    ["Registers", "number", (row) => count(cells.registers[row])],
                    [
                        "Spills",
                        "number",
                        (row) =>
                            make(
                                cells.spill_store_bytes[row] ? "b.worse" : "span",
                                bytes(cells.spill_store_bytes[row]),
                            ),
                    ],
                    ["Stack", "number", (row) => bytes(cells.stack_bytes[row])],
                    ["Shared", "number", (row) => bytes(cells.shared_bytes[row])],
                    ["Code", "number", (row) => bytes(cells.code_bytes[row])],
                    [
                        "Est. occupancy",
                        "number",
                        (row) =>
                            cells.occupancy_percent[row] >= 0 && `${cells.occupancy_percent[row]}%`,
                    ],
                ],
                8,
            ),
        !isWhole && make("p.quiet", `${rows.length ? "More" : "Its"} kernels are ${LEFT_OUT}`),
    ];
}

/** @param {Call} call @param {Unit[]} units */
function factList({profile, start, status}, units) {
    const made = units[units.length - 1],
        only = units.length === 1 && made;
    const findings = [...new Set(units.flatMap((unit) => unit.findings))];
    return definitions([
        [
            "output",
            made?.output &&
                made.output + (made.outputBytes >= 0 ? ` (${bytes(made.outputBytes)})` : ""),
        ],
        [
            "compiler",
            (profile.compiler ?? "") +
                (profile.toolkit_version ? ` (CUDA ${profile.toolkit_version})` : ""),
        ],
        ["started at", seconds(Math.max(start, 0))],
        ["rebuilt because", only && only.reason],
        ["CPU time", only && seconds(only.cpu)],
        ["exit status", status > 0 && `${status}`],
        [
            "baseline",
            only &&
                only.verdict &&
                `${seconds(only.before)}, now ${seconds(only.after)}: ${only.verdict}`,
        ],
        [
            "findings",
            findings.length > 0 &&
                findings.map(({severity, id}) => make(`span.badge.${severity}`, id)),
        ],
    ]);
}

/** @param {Recording} recording @param {Unit} unit */
function historyChart(recording, unit) {
    const history = recording.sets("history"),
        {wall_ms: walls, started_at: starts} = history.numbers;
    const {rows} = history.rowsOfSet(recording.units.indexOf(unit)),
        most = largest(rows, (row) => walls[row]);
    if (rows.length < 2) return [];
    const titles = rows.map((row) => `${date(starts[row])}: ${seconds(walls[row] / 1000)}`);
    const bars = rows.map((row, index) => {
        const bar = having(make("i"), {title: titles[index]});
        bar.style.height = `${(100 * walls[row]) / most}%`;
        return bar;
    });
    const least = Math.min(...rows.map((row) => walls[row]));
    return [
        make(
            "h4",
            `Last ${rows.length} compiles `,
            make("span.quiet", `${seconds(least / 1000)} to ${seconds(most / 1000)}`),
        ),
        having(make("div.history", bars), {role: "img", "aria-label": titles.join(", ")}),
    ];
}

/** `units` are all of the call's, or one.
 * @param {Recording} recording @param {Call} call @param {Unit[]} units
 * @param {(name: string) => boolean} isSought tells the kernels that come first */
function detailOf(recording, call, units, isSought = () => false) {
    const steps = recording
        .stepsOf(call)
        .filter(
            (step) =>
                units.length === call.units.length || call.units[step.unit ?? -1] === units[0],
        );
    return [
        make(
            "div.columns",
            make("div.steps", make("h4", "Steps"), stepTable(steps)),
            make(
                "div.flags",
                make("h4", "Flags"),
                flagList(recording, call),
                make("h4", "Call"),
                factList(call, units),
                units.length === 1 && historyChart(recording, units[0]),
            ),
        ),
        make("div.kernels", kernelTable(recording, units, isSought)),
    ];
}
