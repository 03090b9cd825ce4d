/* The timeline's state: what is in view, and which call is chosen. */

const SHORTEST_VIEW = 0.01;

class Timeline {
    /** @param {Recording} recording @param {Load} load */
    constructor(recording, load) {
        this.recording = recording;
        this.load = load;
        /** The timer that will scroll to an opened call. */
        this.scrolling = 0;
        this.lanes = intoLanes(recording.calls, (call) => [call.start, call.end]);
        this.lanes.forEach((calls, lane) => calls.forEach((call) => (call.lane = lane)));
        const canvas = /** @type {HTMLCanvasElement} */ (byId("chart"));
        this.painter = new Painter(canvas, recording, this.lanes, load);
        /** @type {Scene} */
        this.scene = {
            view: load.whole,
            chosen: null,
            hovered: null,
            matches: null,
            brush: null,
            cursor: null,
        };
        this.isPaintDue = false;
        fill(byId("pace"), paceOf(recording, load));
        fill(byId("legend"), legendOf(recording.files));
        byId("pale").hidden = this.painter.labelHeight > 0;
        followPointers(this);
        followWheel(this);
        followKeys(this);
    }

    get length() {
        return this.scene.view.to - this.scene.view.from;
    }

    get isZoomed() {
        return this.length < (this.load.whole.to - this.load.whole.from) * 0.9999;
    }

    /** Paints once for each frame, however much changes in it.
     * @param {Partial<Scene>} changes */
    update(changes) {
        Object.assign(this.scene, changes);
        this.painter.view = this.scene.view;
        if (this.isPaintDue) return;
        this.isPaintDue = true;
        requestAnimationFrame(() => {
            this.isPaintDue = false;
            this.painter.paint(this.scene);
        });
    }

    /** Keeps the view within the build.
     * @param {number} from @param {number} length */
    show(from, length) {
        const {whole} = this.load;
        length = Math.min(Math.max(length, SHORTEST_VIEW), whole.to - whole.from);
        from = clamp(from, whole.from, whole.to - length);
        this.update({view: {from, to: from + length}});
        const ends = [from, from + length].map((time) => moment(Math.max(time, 0), length / 20));
        fill(byId("span"), this.isZoomed && ends.join(" to "));
        this.painter.canvas.classList.toggle("zoomed", this.isZoomed);
    }

    /** @param {number} factor @param {number} [anchor] the time that stays in its place */
    zoom(factor, anchor) {
        const {view, chosen} = this.scene,
            length = Math.max(this.length / factor, SHORTEST_VIEW);
        const middle = chosen ? (chosen.start + chosen.end) / 2 : NaN;
        anchor ??= view.from <= middle && middle <= view.to ? middle : (view.from + view.to) / 2;
        hideTip();
        this.show(anchor - ((anchor - view.from) * length) / this.length, length);
    }

    /** @param {number} share of the view */
    pan(share) {
        hideTip();
        this.show(this.scene.view.from + share * this.length, this.length);
    }

    /** @param {number} share of the build */
    centreOnShare(share) {
        const {whole} = this.load;
        this.show(whole.from + share * (whole.to - whole.from) - this.length / 2, this.length);
    }

    /** @param {?Call} call null for the whole build */
    fit(call) {
        hideTip();
        if (!call) return this.show(this.load.whole.from, Infinity);
        const length = call.end - call.start;
        this.show(call.start - length * 0.05, length * 1.1);
    }

    /** @param {number} one @param {number} other */
    setBrush(one, other) {
        this.update({brush: {from: Math.min(one, other), to: Math.max(one, other)}});
    }

    /** @param {boolean} zooms */
    endBrush(zooms) {
        const {brush} = this.scene;
        if (brush && zooms) this.show(brush.from, brush.to - brush.from);
        this.update({brush: null});
    }

    /** @param {number} x @param {number} y */
    callAt(x, y, reach = 2) {
        const lane = this.lanes[this.painter.laneAt(y)],
            time = this.painter.timeAt(x);
        const call = lane && nearest(lane, time);
        return call && distance(call, time) <= (reach * this.length) / this.painter.width ? call : null;
    }

    /** @param {number} x @param {number} y */
    hover(x, y) {
        const call = this.callAt(x, y),
            {painter} = this,
            time = painter.timeAt(x);
        const isOnMemory = y >= painter.memoryTop && y < painter.mapTop;
        const cursor = isOnMemory ? time : null,
            box = painter.canvas.getBoundingClientRect();
        if (call !== this.scene.hovered || cursor !== this.scene.cursor)
            this.update({hovered: call, cursor});
        painter.canvas.classList.toggle("on-call", Boolean(call));
        if (call) showTip(box.x + x, box.y + y, describeCall(call, painter.stepAt(call, x, y)));
        else if (isOnMemory)
            showTip(box.x + x, box.y + y, this.describeLoad(time, painter.timeAt(x + 1)));
        else hideTip();
    }

    leave() {
        hideTip();
        this.update({hovered: null, cursor: null});
    }

    /** @param {number} from @param {number} to */
    describeLoad(from, to) {
        const {memory, running} = this.load;
        return [
            make("b", `At most ${bytes(memory.highest(from, to))}`),
            make(
                "p",
                `${countOf(running.highest(from, to), "call")} running at ${moment(from, this.length / 100)}`,
            ),
            make("p.quiet", "Each running step counts at its peak."),
        ];
    }

    /** To a neighbour of the chosen call.
     * @param {number} along @param {number} across */
    move(along, across) {
        const {chosen, view} = this.scene;
        if (!chosen) return this.choose(this.lanes[0] && nearest(this.lanes[0], view.from));
        const lane = this.lanes[chosen.lane + across];
        if (!lane) return;
        this.choose(
            across
                ? nearest(lane, (chosen.start + chosen.end) / 2)
                : lane[lane.indexOf(chosen) + along],
        );
    }

    /** Brings a call into view, and says what it is.
     * @param {Call | undefined} call */
    choose(call) {
        if (!call) return;
        const {view} = this.scene,
            {painter} = this;
        if (call.start < view.from || call.end > view.to)
            this.show((call.start + call.end - this.length) / 2, this.length);
        if (byId("opened").firstChild) this.open(call, false);
        this.update({chosen: call});
        const {x, y, height} = painter.boxOf(call),
            box = painter.canvas.getBoundingClientRect();
        showTip(box.x + Math.max(x, 0), box.y + y + height - 8, describeCall(call));
        speak(describeCall(call));
    }

    /** Shows a call in full under the chart.
     * @param {?Call} call null closes it */
    open(call, scrolls = true) {
        hideTip();
        clearTimeout(this.scrolling);
        this.update({chosen: call});
        if (!call) return void fill(byId("opened"));
        const close = button("", "Close", () => {
            this.open(null);
            this.painter.canvas.focus();
        });
        const title = make(
            "div.title",
            make("h3", nameOfCall(call, pathOf)),
            make(
                "div.controls",
                button("", "Zoom to it", () => this.fit(call)),
                close,
            ),
        );
        fill(byId("opened"), make("div.detail", title, detailOf(this.recording, call, call.units)));
        byId("opened").onkeydown = (event) => {
            if (event.key === "Escape") close.click();
        };
        if (scrolls) this.scrolling = setTimeout(scrollToDetail, DOUBLE_CLICK_MS);
    }

    /** For a link from elsewhere on the page.
     * @param {Call} call */
    reveal(call) {
        byId("timeline").scrollIntoView();
        this.painter.canvas.focus({preventScroll: true});
        this.open(null);
        this.fit(call);
        this.update({chosen: call});
        speak(describeCall(call));
    }
}

/** The page waits this long before it scrolls. Else a second click, or the one that a browser makes of
 * a tap, would land on whatever had moved under it. */
const DOUBLE_CLICK_MS = 500;

/** Under many lanes the detail starts below the window. */
function scrollToDetail() {
    const {top} = byId("opened").getBoundingClientRect();
    if (top > 0.6 * innerHeight) scrollBy(0, top - 0.4 * innerHeight);
}

/** @param {Call} call @param {Step} [step] */
function describeCall(call, step) {
    const usage = (/** @type {number} */ time, /** @type {number} */ peak) =>
        [seconds(time), bytes(peak)].filter(Boolean).join(", ");
    return [
        make("b", nameOfCall(call, pathOf)),
        make(
            "p",
            usage(call.end - call.start, call.peak),
            `, from ${seconds(Math.max(call.start, 0))}`,
            call.status > 0 && make("span.worse", `; exit status ${call.status}`),
        ),
        step &&
            make("p", swatch(step.group), `${nameOfStep(step)}: ${usage(step.wall, step.peak)}`),
        make("p.quiet", call.profile.label),
    ];
}
