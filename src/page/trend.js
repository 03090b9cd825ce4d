/* Compile time from build to build, marked where the toolkit or the flags changed. */

/** Edges, in pixels. With many jobs a build takes far less than its files do, so the line and the
 * bars each have a scale. */
const TREND = {
    top: 30,
    lineBottom: 170,
    barTop: 190,
    barBottom: 236,
    height: 258,
    left: 58,
    right: 8,
};

/** @param {TrendPoint} point */
function hasFailed(point) {
    return point.outcome === "failed" || point.outcome === "interrupted";
}

/** @param {TrendPoint} point */
function remarkOn(point) {
    const lack = point.not_measured ? `incomplete: ${count(point.not_measured)} not measured` : "incomplete";
    return [hasFailed(point) && point.outcome, !point.is_complete && lack].filter(Boolean).join("; ");
}

/** @param {TrendPoint} point */
function describePoint(point) {
    return [
        make("b", nameOfBuild(point, point.build_id)),
        make(
            "p.quiet",
            [
                date(point.started_at),
                point.git_commit?.slice(0, 7),
                point.toolkit_version && `CUDA ${point.toolkit_version}`,
            ]
                .filter(Boolean)
                .join(", "),
        ),
        make(
            "p",
            `All outputs: ${seconds(point.total_s)}`,
            point.step_change_s !== null && `, a step of ${change(point.step_change_s)}`,
        ),
        point.why_rise && make("p.quiet", point.why_rise),
        remarkOn(point) && make("p.worse", remarkOn(point)),
        make("p", `Built ${countOf(point.compiled, "file")} in ${seconds(point.wall_s)}`),
        point.shipped_bytes !== null && make("p", `Size: ${bytes(point.shipped_bytes)}`),
        point.moved_file &&
            make(
                "p",
                `Moved most: ${point.moved_file.replace(/.*\//, "")}, ${change(point.moved_change_s ?? NaN)}`,
            ),
        point.changes && make("p", `Changed: ${point.changes}`),
    ];
}

class TrendChart {
    /** @param {TrendPoint[]} points @param {Map<string | undefined, string>} roles by id */
    constructor(points, roles) {
        this.points = points;
        this.roles = roles;
        this.marked = points.filter((point) => point.changes || point.step_change_s !== null);
        const most = largest(points, (point) => point.total_s);
        this.longestBuild = largest(points, (point) => point.wall_s) || 1;
        this.step = roundStep(most / 4);
        this.most = Math.max(Math.ceil(most / this.step), 1) * this.step;
        this.slot = 1;
        this.chosen = points.length;
        this.cursor = shape("rect", {
            class: "cursor",
            y: TREND.top,
            height: TREND.barBottom - TREND.top,
        });
        this.element = having(make("div.trend-chart"), {
            tabindex: 0,
            role: "application",
            "aria-label": "Compile time by build. Arrow keys go from build to build.",
        });
        this.listen();
    }

    /** @param {number} index */
    xOf(index) {
        return TREND.left + (index + 0.5) * this.slot;
    }

    /** @param {number} time */
    yOf(time) {
        return TREND.top + (1 - time / this.most) * (TREND.lineBottom - TREND.top);
    }

    listen() {
        const {element} = this;
        const point = (/** @type {PointerEvent} */ event) =>
            this.choose(
                Math.floor(
                    (event.clientX - element.getBoundingClientRect().x - TREND.left) / this.slot,
                ),
            );
        element.addEventListener("pointermove", point);
        element.addEventListener("pointerdown", point);
        for (const name of ["mouseleave", "blur"])
            element.addEventListener(name, () => {
                having(this.cursor, {width: 0});
                hideTip();
            });
        element.addEventListener("keydown", (event) => {
            const move = {ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity}[event.key];
            if (!move) return;
            event.preventDefault();
            this.choose(this.chosen + move);
            speak(describePoint(this.points[this.chosen]));
        });
    }

    /** @param {number} index */
    choose(index) {
        this.chosen = clamp(index, 0, this.points.length - 1);
        const x = this.xOf(this.chosen),
            point = this.points[this.chosen],
            box = this.element.getBoundingClientRect();
        having(this.cursor, {x: x - this.slot / 2, width: this.slot});
        showTip(box.x + x, box.y + this.yOf(point.total_s), describePoint(point));
    }

    draw() {
        const width = this.element.clientWidth,
            {points} = this;
        this.slot = Math.max(width - TREND.left - TREND.right, 1) / points.length;
        fill(
            this.element,
            fill(
                shape("svg", {width: "100%", height: TREND.height, "aria-hidden": "true"}),
                this.cursor,
                this.grid(width),
                this.names(),
                this.bars(),
                this.marks(),
                this.line(),
                points.map((point, index) => this.dot(point, index)),
            ),
        );
    }

    /** A rise from an incomplete point may be only a file's first measurement, so it is dotted. */
    line() {
        return this.points.slice(1).map((point, index) =>
            shape("line", {
                class: point.is_complete && this.points[index].is_complete ? "total" : "total incomplete",
                x1: this.xOf(index),
                y1: this.yOf(this.points[index].total_s),
                x2: this.xOf(index + 1),
                y2: this.yOf(point.total_s),
            }),
        );
    }

    /** @param {TrendPoint} point @param {number} index */
    dot(point, index) {
        const x = this.xOf(index),
            y = this.yOf(point.total_s);
        if (hasFailed(point)) return shape("path", {class: "failed", d: `M${x - 5},${y - 5}l10,10m0,-10l-10,10`});
        return (
            (this.slot > 9 || point.step_change_s !== null) &&
            shape("circle", {class: point.is_complete ? "dot" : "dot incomplete", cx: x, cy: y, r: 3.5})
        );
    }

    /** @param {number} width */
    grid(width) {
        const rule = (/** @type {number} */ y, /** @type {string} */ label) => [
            shape("line", {class: "grid", x1: TREND.left, x2: width, y1: y, y2: y}),
            shape("text", {x: TREND.left - 6, y: y + 4, "text-anchor": "end"}, label),
        ];
        const times = Array.from(
            {length: Math.round(this.most / this.step) + 1},
            (_, tick) => tick * this.step,
        );
        return [
            ...times.flatMap((time) => rule(this.yOf(time), moment(time, this.step))),
            ...rule(TREND.barTop, seconds(this.longestBuild)),
            ...rule(TREND.barBottom, "0s"),
        ];
    }

    bars() {
        const width = clamp(this.slot * 0.6, 1, 28);
        return this.points.map((point, index) => {
            const height =
                (Math.max(point.wall_s, 0) / this.longestBuild) * (TREND.barBottom - TREND.barTop);
            return shape("rect", {
                class: "took",
                x: this.xOf(index) - width / 2,
                y: TREND.barBottom - height,
                width,
                height,
            });
        });
    }

    /** As many as fit, counted from this build. */
    names() {
        const last = this.points.length - 1,
            every = Math.ceil(84 / this.slot);
        return this.points.map((point, index) => {
            const name = this.roles.get(point.build_id) ?? nameOfBuild(point, point.build_id);
            const isAtEdge = index === last && this.slot < 60;
            return (
                (last - index) % every === 0 &&
                shape(
                    "text",
                    {
                        x: this.xOf(index) + (isAtEdge ? this.slot / 2 : 0),
                        y: TREND.height - 6,
                        "text-anchor": isAtEdge ? "end" : "middle",
                    },
                    name.length > 11 ? `…${name.slice(-10)}` : name,
                )
            );
        });
    }

    /** A number is left out where it would cover a later one. */
    marks() {
        let taken = Infinity;
        return this.marked
            .map((point, index) => ({number: index + 1, x: this.xOf(this.points.indexOf(point))}))
            .reverse()
            .flatMap(({number, x}) => {
                const fits = taken - x >= 20;
                if (fits) taken = x;
                return [
                    shape("line", {class: "mark", x1: x, x2: x, y1: 20, y2: this.yOf(0)}),
                    fits && shape("circle", {class: "number", cx: x, cy: 11, r: 9}),
                    fits &&
                        shape(
                            "text",
                            {class: "number", x, y: 15, "text-anchor": "middle"},
                            `${number}`,
                        ),
                ];
            });
    }
}

/** The cause of a step may be any commit since the build before.
 * @param {TrendPoint} point */
function commitsOf({git_commit: commit, since_commit: since, commits}) {
    return since && commit && commits !== 0 && commits !== 1 ? `${since.slice(0, 7)}..${commit.slice(0, 7)}` : commit?.slice(0, 7);
}

/** @param {TrendPoint[]} marked */
function markTable(marked) {
    return table(
        [...marked].reverse(),
        [
            ["", "whole", (point) => make("span.mark-number", `${marked.indexOf(point) + 1}`)],
            ["Build", "", (point) => nameOfBuild(point, point.build_id)],
            ["Commit", "whole", (point) => make("code", commitsOf(point))],
            [
                "What changed",
                "name",
                ({changes, cause, moved_file: file, step_change_s: step, why_rise: why}) => [
                    [changes, cause].filter(Boolean).join("; ") || make("span.quiet", "neither toolkit nor flags"),
                    step !== null && file && make("p.quiet.small", `Most in ${file}`),
                    why && make("p.quiet.small", why),
                ],
            ],
            [
                "Step",
                "number",
                ({step_change_s: step}) =>
                    step !== null && make(step > 0 ? "span.worse" : "span.better", change(step)),
            ],
        ],
        5,
    );
}

/** @param {TrendPoint[]} points from the first that can be compared with the last */
function describeCourse(points) {
    const first = points[0],
        last = points[points.length - 1];
    if (first === last)
        return last.is_complete
            ? `${seconds(last.total_s)}; the earlier points are incomplete`
            : `At least ${seconds(last.total_s)}; every point is incomplete`;
    return (
        `${countOf(points.length, "build")} since ${date(first.started_at)}: ` +
        `from ${seconds(first.total_s)} to ${seconds(last.total_s)} (${percentChange(first.total_s, last.total_s)})`
    );
}

/** @param {Records} records */
function showTrend({overview: {build}, comparison, trend: {about, points}}) {
    if (points.length < 2)
        return void fill(
            byId("trend-summary"),
            "No earlier build of this series and branch is on record. " +
                "Keep the database from one build to the next to see a trend.",
        );
    const first = points.find((point) => point.build_id === about.first_whole) ?? points[0],
        roles = new Map([
            [build.id, "this build"],
            [comparison?.baseline.id, "baseline"],
        ]),
        chart = new TrendChart(points, roles);
    fill(byId("trend-summary"), build.series && `${build.series}: `, describeCourse(points.slice(points.indexOf(first))));
    const everyBuild = table([...points].reverse(), [
        ["Build", "name", (point) => nameOfBuild(point, point.build_id)],
        ["Started", "whole", (point) => date(point.started_at)],
        ["CUDA", "whole", (point) => point.toolkit_version],
        ["Remark", "", (point) => remarkOn(point)],
        ["Compiled", "number", (point) => count(point.compiled)],
        ["Took", "number", (point) => seconds(point.wall_s)],
        ["All outputs", "number", (point) => seconds(point.total_s)],
        ["Size", "number", (point) => bytes(point.shipped_bytes)],
    ]);
    fill(
        byId("trend-body"),
        make(
            "ul.legend",
            make(
                "li",
                make("i.swatch.total"),
                "Compile time of all sources, each at its last compile",
            ),
            make("li", make("i.swatch.took"), "Time that the build took"),
            points.some((point) => !point.is_complete) && make("li", make("i.swatch.incomplete"), "Incomplete: some files have no time"),
            points.some(hasFailed) && make("li", make("span.worse", "✕ "), "Failed or stopped"),
        ),
        chart.element,
        chart.marked.length > 0 && make("div.marks", markTable(chart.marked)),
        make("details.builds", make("summary.quiet", "As a table"), everyBuild),
    );
    followWidth(chart.element, () => chart.draw());
}
