/* Draws the timeline on a canvas: the axis, the lanes, and the memory curve. */

const AXIS_HEIGHT = 22,
    MEMORY_HEIGHT = 84,
    LABEL_HEIGHT = 17,
    MAP_HEIGHT = 12;

/** @typedef {{view: Span, chosen: ?Call, hovered: ?Call, matches: ?Set<Call>, brush: ?Span,
 *             cursor: ?number}} Scene */

class Painter {
    /** @param {HTMLCanvasElement} canvas @param {Recording} recording @param {Call[][]} lanes
     *  @param {Load} load */
    constructor(canvas, recording, lanes, load) {
        this.canvas = canvas;
        this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
        this.recording = recording;
        this.lanes = lanes;
        this.load = load;
        this.laneHeight = clamp(Math.floor(512 / lanes.length), 1, 46);
        this.memoryTop = AXIS_HEIGHT + lanes.length * this.laneHeight + 6;
        this.mapTop = this.memoryTop + MEMORY_HEIGHT;
        this.height = this.mapTop + MAP_HEIGHT;
        canvas.style.height = `${this.height}px`;
        this.width = 1;
        this.view = load.whole;
        /** @type {Record<string, string>} */
        this.colours = {};
        /** @type {Map<Call, Step[][]>} */
        this.rowsOfCall = new Map();
    }

    /** @param {number} time */
    xOf(time) {
        return ((time - this.view.from) / (this.view.to - this.view.from)) * this.width;
    }

    /** @param {number} x */
    timeAt(x) {
        return this.view.from + (x / this.width) * (this.view.to - this.view.from);
    }

    /** @param {number} y */
    laneAt(y) {
        return Math.floor((y - AXIS_HEIGHT) / this.laneHeight);
    }

    /** What is in view of a call's box.
     * @param {Call} call */
    boxOf(call) {
        const gap = Math.min(Math.ceil((this.laneHeight - 3) / 8), 4);
        const left = Math.max(this.xOf(call.start), -4),
            right = Math.min(this.xOf(call.end), this.width + 4);
        return {
            x: left,
            y: AXIS_HEIGHT + call.lane * this.laneHeight,
            width: Math.max(right - left - Math.min((right - left) / 8, 3), 0.75),
            height: this.laneHeight - gap,
        };
    }

    /** Steps that ran side by side, under --threads, get a row each.
     * @param {Call} call */
    rowsOf(call) {
        const rows =
            this.rowsOfCall.get(call) ??
            intoLanes(
                this.recording.stepsOf(call).sort((a, b) => a.start - b.start),
                (step) => [step.start, step.start + step.wall],
            );
        this.rowsOfCall.set(call, rows);
        return rows;
    }

    /** The height of the strip with a call's name, above its steps. */
    get labelHeight() {
        return this.laneHeight >= 28 ? LABEL_HEIGHT : 0;
    }

    /** @param {Call} call @param {number} x @param {number} y */
    stepAt(call, x, y) {
        const box = this.boxOf(call),
            rows = this.rowsOf(call),
            time = this.timeAt(x);
        const row = Math.floor(
            ((y - box.y - this.labelHeight) / (box.height - this.labelHeight)) * rows.length,
        );
        return rows[row]?.find((step) => step.start <= time && time <= step.start + step.wall);
    }

    /** @param {Scene} scene */
    paint(scene) {
        const style = getComputedStyle(this.canvas),
            {pen} = this;
        const names = [
            "text",
            "quiet",
            "line",
            "card",
            "well",
            "worse",
            "accent",
            "curve",
            ...GROUPS.flatMap(({key}) => [key, `on-${key}`]),
        ];
        for (const name of names) this.colours[name] = style.getPropertyValue(`--${name}`).trim();
        this.view = scene.view;
        this.width = this.canvas.clientWidth;
        this.canvas.width = Math.round(this.width * devicePixelRatio);
        this.canvas.height = Math.round(this.height * devicePixelRatio);
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = `11px ${style.fontFamily}`;
        pen.textBaseline = "middle";
        this.paintAxis();
        for (const lane of this.lanes)
            for (
                let at = firstUntil(lane, scene.view.from);
                lane[at]?.start <= scene.view.to;
                at++
            ) {
                const isMatch = scene.matches?.has(lane[at]);
                pen.globalAlpha = isMatch === false ? 0.18 : 1;
                this.paintCall(lane[at], isMatch === true);
            }
        pen.globalAlpha = 1;
        this.paintMemory();
        this.paintMarks(scene);
    }

    /** @param {string} colour @param {number} x @param {number} y @param {number} width
     *  @param {number} height */
    block(colour, x, y, width, height) {
        this.pen.fillStyle = this.colours[colour];
        this.pen.fillRect(x, y, width, height);
    }

    /** Cuts the text to the room it has.
     * @param {string} text @param {string} colour
     *  @param {number} x @param {number} y @param {number} room */
    write(text, colour, x, y, room) {
        if (room < 24) return;
        const {pen} = this,
            width = pen.measureText(text).width;
        const fitting = Math.floor((text.length * (room - 10)) / width);
        pen.fillStyle = this.colours[colour];
        pen.fillText(width <= room ? text : `${text.slice(0, fitting)}…`, x, y, room);
    }

    paintAxis() {
        const {from, to} = this.view,
            step = roundStep(((to - from) * 84) / this.width);
        for (let tick = Math.max(0, Math.ceil(from / step)); tick * step <= to; tick++) {
            const x = Math.round(this.xOf(tick * step)),
                text = moment(tick * step, step);
            this.block("line", x, 2, 1, this.mapTop - 2);
            if (x + 5 + this.pen.measureText(text).width < this.width)
                this.write(text, "quiet", x + 5, 10, 80);
        }
    }

    /** @param {Call} call @param {boolean} isMatch */
    paintCall(call, isMatch) {
        const {x, y, width, height} = this.boxOf(call),
            top = this.labelHeight;
        if (top) this.block("well", x, y, width, top);
        if (top && width > 12) this.block("quiet", x, y, 1, top);
        // A narrow call is a pale block in the colour of its longest phase, so long ones stand out.
        const isWide = width >= (top ? 6 : 28),
            {globalAlpha} = this.pen;
        if (!isWide && !top && !isMatch) this.pen.globalAlpha *= 0.45;
        this.block(GROUPS[isWide ? OTHER : call.group].key, x, y + top, width, height - top);
        this.pen.globalAlpha = globalAlpha;
        if (isWide) this.paintSteps(call, {x, y: y + top, width, height: height - top});
        const hasFailed = call.units.some((unit) => unit.outcome === "failed");
        if (hasFailed) this.outline(call, "worse", 2);
        if (width < 34 || height < 13) return;
        const mark = hasFailed ? "✕ " : "";
        const name = `${mark}${nameOfCall(call)}  ${seconds(call.end - call.start)}`;
        const left = Math.max(x, 0) + 4,
            room = x + width - left - 3;
        if (top)
            return this.write(name, hasFailed ? "worse" : "text", left, y + top / 2 + 0.5, room);
        // With no strip of its own, a name must leave most of the steps in view.
        const length = this.pen.measureText(name).width + 8;
        if (length > width / 2) return;
        this.block("well", left - 4, y, length, 11);
        this.write(name, "text", left, y + 6, length);
    }

    /** @param {Call} call @param {{x: number, y: number, width: number, height: number}} box */
    paintSteps(call, box) {
        const rows = this.rowsOf(call),
            height = box.height / rows.length;
        rows.forEach((steps, row) =>
            steps.forEach((step) => {
                const left = Math.max(this.xOf(step.start), box.x),
                    y = box.y + row * height;
                const width = Math.min(this.xOf(step.start + step.wall), box.x + box.width) - left;
                if (width < 0.2) return;
                const {key} = GROUPS[step.group];
                this.block(key, left, y, width, height);
                if (width > 8) this.block("card", left + width - 0.5, y, 0.5, height);
                if (width < 28 || height < 12 || !this.labelHeight) return;
                const name = nameOfStep(step),
                    x = Math.max(left, 0) + 4,
                    room = left + width - x - 2;
                const text = [`${name}  ${seconds(step.wall)}`, name, step.phase].find(
                    (choice) => this.pen.measureText(choice).width <= room,
                );
                if (text)
                    this.write(text, `on-${key}`, x, y + height / 2 + 0.5, Math.max(room, 24));
            }),
        );
    }

    paintMemory() {
        const {pen, load} = this,
            top = this.memoryTop + 20,
            bottom = this.mapTop - 1;
        const yOf = (/** @type {number} */ size) =>
            bottom - (size / (load.mostMemory || 1)) * (bottom - top);
        const curve = new Path2D();
        for (let x = 0; x < this.width; x++) {
            const y = yOf(load.memory.highest(this.timeAt(x), this.timeAt(x + 1)));
            curve.lineTo(x, y);
            curve.lineTo(x + 1, y);
        }
        pen.strokeStyle = pen.fillStyle = this.colours.curve;
        pen.stroke(curve);
        curve.lineTo(this.width, bottom);
        curve.lineTo(0, bottom);
        pen.globalAlpha = 0.22;
        pen.fill(curve);
        pen.globalAlpha = 1;
        const machine = this.recording.build.memory_bytes;
        if (machine && machine < load.mostMemory)
            this.block("worse", 0, yOf(machine), this.width, 1);
        const peak = load.mostMemory ? `peak ${bytes(load.mostMemory)}` : "unknown";
        const title = `Memory, upper estimate: ${peak}${machine ? ` of ${bytes(machine)}` : ""}`;
        this.block("card", 0, this.memoryTop + 1, pen.measureText(title).width + 6, 16);
        this.write(title, "quiet", 0, this.memoryTop + 9, this.width);
    }

    /** @param {Call} call @param {string} colour @param {number} weight */
    outline(call, colour, weight) {
        const {x, y, width, height} = this.boxOf(call);
        if (call.end < this.view.from || call.start > this.view.to) return;
        this.pen.strokeStyle = this.colours[colour];
        this.pen.lineWidth = weight;
        this.pen.strokeRect(x, y, width, height);
        this.pen.lineWidth = 1;
    }

    /** What follows the pointer, and a scroll bar that shows where the view is.
     * @param {Scene} scene */
    paintMarks({view, chosen, hovered, brush, cursor}) {
        const {whole} = this.load,
            scale = this.width / (whole.to - whole.from);
        if (hovered) this.outline(hovered, "text", 1);
        if (chosen) this.outline(chosen, "text", 2.5);
        if (cursor !== null)
            this.block("text", this.xOf(cursor), AXIS_HEIGHT, 1, this.mapTop - AXIS_HEIGHT);
        if (view.to - view.from < whole.to - whole.from) {
            this.block("well", 0, this.mapTop + 5, this.width, 6);
            this.block(
                "accent",
                (view.from - whole.from) * scale,
                this.mapTop + 5,
                Math.max((view.to - view.from) * scale, 4),
                6,
            );
        }
        if (!brush) return;
        this.pen.globalAlpha = 0.25;
        this.block(
            "accent",
            this.xOf(brush.from),
            0,
            this.xOf(brush.to) - this.xOf(brush.from),
            this.mapTop,
        );
    }
}

/** @param {Step} step */
function nameOfStep({phase, program, arch}) {
    return (phase === "other" && program ? `${program} (other)` : phase) + (arch ? ` ${arch}` : "");
}
