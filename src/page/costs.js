/* The build's kernels, ranked by origin or by template. A row leads to its files. */

/** An origin with this share of the compile time is named at the top of the page. */
const LEADING_ORIGIN = 0.05;

/** @param {Recording} recording @param {(search: string) => void} findFiles */
function showCosts({records: {costs, charges}}, findFiles) {
    const menu = /** @type {HTMLSelectElement} */ (byId("costs-by"));
    if (!costs.templates.length) return byId("costs").remove();
    const show = () => {
        const by = menu.value === "origin" ? "origin" : "template",
            rows = by === "origin" ? costs.origins : costs.templates,
            nameOf = (/** @type {CostRow} */ row) => row.origin ?? row.template ?? row.name;
        fill(byId("costs-summary"), `${nameOf(rows[0])} costs most: about ${seconds(rows[0].wall_s)}`, charges.cut && ". Only the slowest CUDA files may be counted.");
        fill(
            byId("costs-body"),
            table(rows, [
                ["About", "number", (row) => seconds(row.wall_s)],
                ["Share", "number", (row) => percent(row.share)],
                [by === "origin" ? "Origin" : "Template", "name", (row) => having(make("code", nameOf(row)), {title: row.name})],
                ["At", "whole", (row) => row.place],
                ["Code", "number", (row) => row.code_bytes > 0 && bytes(row.code_bytes)],
                ["Kernels", "number", (row) => row.instances !== null && count(row.kernels ?? row.instances)],
                ["In", "whole", (row) => button("plain", countOf(row.sources, "file"), () => findFiles(`${by}:${row.name.replace(/\s/g, "")}`))],
            ]),
        );
    };
    const [first] = costs.origins;
    if (first.share >= LEADING_ORIGIN)
        byId("remarks").prepend(
            make("p", `Of the kernels, those for ${first.origin}${first.place ? ` (${first.place})` : ""} cost most: about ${seconds(first.wall_s)}.`),
        );
    menu.addEventListener("change", show);
    show();
}
