/* What the timeline shows, before any pixel: lanes, and the load on the machine over time. */

/** Puts each span into the first lane that is free.
 * @template T @param {T[]} spans by start @param {(span: T) => [number, number]} bounds */
function intoLanes(spans, bounds) {
    /** @type {T[][]} */
    const lanes = [];
    /** @type {number[]} */
    const ends = [];
    for (const span of spans) {
        // Times are rounded to milliseconds, which must not make neighbours overlap.
        const [start, end] = bounds(span);
        let lane = 0;
        while (lane < ends.length && ends[lane] > start + 0.0011) lane++;
        (lanes[lane] ??= []).push(span);
        ends[lane] = end;
    }
    return lanes;
}

/** The position of the first call of a lane that ends at `time` or later.
 * @param {Call[]} lane @param {number} time */
function firstUntil(lane, time) {
    let low = 0,
        high = lane.length;
    while (low < high) {
        const middle = (low + high) >> 1;
        if (lane[middle].end < time) low = middle + 1;
        else high = middle;
    }
    return low;
}

/** @param {Call} call @param {number} time */
function distance(call, time) {
    return Math.max(call.start - time, time - call.end, 0);
}

/** @param {Call[]} lane @param {number} time */
function nearest(lane, time) {
    const next = Math.min(firstUntil(lane, time), lane.length - 1),
        before = Math.max(next - 1, 0);
    return lane[distance(lane[before], time) < distance(lane[next], time) ? before : next];
}

/** A value that is the sum of what spans add while they last. */
class Curve {
    /** Times are kept in slots of at least a millisecond, so nothing needs sorting.
     * @param {Span} whole */
    constructor(whole) {
        this.from = whole.from;
        this.slot = Math.max(0.001, (whole.to - whole.from) / 100000);
        this.values = new Float64Array(this.slotOf(whole.to) + 2);
    }

    /** @param {number} time */
    slotOf(time) {
        return Math.round((time - this.from) / this.slot);
    }

    /** @param {number} start @param {number} end @param {number} value */
    add(start, end, value) {
        this.values[this.slotOf(start)] += value;
        this.values[Math.min(this.slotOf(end), this.values.length - 1)] -= value;
    }

    /** After the last `add`. Returns the highest value. */
    finish() {
        const {values} = this;
        for (let slot = 1; slot < values.length; slot++) values[slot] += values[slot - 1];
        return this.highest(this.from, Infinity);
    }

    /** @param {number} from @param {number} to */
    highest(from, to) {
        const last = Math.min(this.slotOf(to), this.values.length - 1);
        let most = 0;
        for (let slot = Math.max(this.slotOf(from), 0); slot <= last; slot++)
            if (this.values[slot] > most) most = this.values[slot];
        return most;
    }
}

/** Memory counts each step at its peak for as long as it ran, so it is an upper estimate. */
class Load {
    /** @param {Recording} recording */
    constructor({build, calls, steps}) {
        const end = Math.max(
            build.wall_s,
            largest(calls, (call) => call.end),
            0.001,
        );
        this.whole = {from: Math.min(0, calls[0]?.start ?? 0), to: end};
        this.memory = new Curve(this.whole);
        this.running = new Curve(this.whole);
        for (const call of calls) {
            this.running.add(call.start, call.end, 1);
            if (!call.endStep) this.memory.add(call.start, call.end, call.peak || 0);
            for (let row = call.firstStep; row < call.endStep; row++)
                this.memory.add(
                    steps.start[row],
                    steps.start[row] + steps.wall[row],
                    steps.peakKib[row] * 1024 || 0,
                );
        }
        // A step shorter than a slot leaves no mark on the curve.
        this.mostMemory = Math.max(
            this.memory.finish(),
            largest(calls, (call) => call.peak),
        );
        this.running.finish();
    }
}

/** Says how well the build used its jobs.
 * @param {Recording} recording @param {Load} load */
function paceOf({build, calls}, {running, whole}) {
    const length = whole.to - whole.from,
        average = sum(calls, (call) => call.end - call.start) / length;
    const parts = [countOf(calls.length, "call")];
    if (calls.length > 1)
        parts.push(
            `${average.toFixed(1)} at a time on average${build.jobs ? ` with -j${build.jobs}` : ""}`,
        );
    let alone = 0,
        idle = 0;
    running.values.forEach((value) => {
        if (value === 1) alone += running.slot;
        else if (value === 0) idle += running.slot;
    });
    if (calls.some((call) => call.lane) && alone > length / 20)
        parts.push(`one ran alone for ${seconds(alone)}`);
    if (calls.length > 1 && idle > length / 20) parts.push(`none ran for ${seconds(idle)}`);
    return parts.join("; ");
}
