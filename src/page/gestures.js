/* What the mouse, fingers and keys do to the timeline. */

/** A pointer that moves no farther than this has clicked. */
const CLICK_PIXELS = 4;
/** A tap this near to a call means that call. */
const FINGER_PIXELS = 12;

/** @param {Timeline} timeline */
function followPointers(timeline) {
    const {painter} = timeline,
        {canvas} = painter;
    /** Where each pointer that is down was last.
     * @type {Map<number, number>} */
    const down = new Map();
    let press = {x: 0, hasMoved: false, mode: "pan"};

    canvas.addEventListener("pointerdown", (event) => {
        if (event.button) return;
        canvas.setPointerCapture(event.pointerId);
        down.set(event.pointerId, event.offsetX);
        const pans = timeline.isZoomed && !event.shiftKey && event.offsetY >= AXIS_HEIGHT;
        const mode = !pans ? "select" : event.offsetY >= painter.mapTop ? "scroll" : "pan";
        press = {x: event.offsetX, hasMoved: down.size > 1, mode: down.size > 1 ? "pan" : mode};
    });
    canvas.addEventListener("pointermove", ({pointerId, offsetX: x, offsetY: y}) => {
        const last = down.get(pointerId),
            other = [...down].find(([id]) => id !== pointerId)?.[1];
        if (last === undefined) return timeline.hover(x, y);
        press.hasMoved ||= Math.abs(x - press.x) > CLICK_PIXELS;
        if (!press.hasMoved) return;
        down.set(pointerId, x);
        timeline.leave();
        if (other !== undefined)
            timeline.zoom(
                Math.max(Math.abs(x - other), 10) / Math.max(Math.abs(last - other), 10),
                painter.timeAt(other),
            );
        else if (press.mode === "select")
            timeline.setBrush(painter.timeAt(press.x), painter.timeAt(x));
        else if (press.mode === "scroll") timeline.centreOnShare(x / painter.width);
        else timeline.pan((last - x) / painter.width);
    });
    canvas.addEventListener("pointerup", ({pointerId, pointerType, offsetX: x, offsetY: y}) => {
        if (!down.delete(pointerId)) return;
        if (press.hasMoved) timeline.endBrush(press.mode === "select");
        else if (press.mode === "scroll") timeline.centreOnShare(x / painter.width);
        else timeline.open(timeline.callAt(x, y, pointerType === "touch" ? FINGER_PIXELS : 2));
    });
    canvas.addEventListener("pointercancel", ({pointerId}) => {
        down.delete(pointerId);
        timeline.endBrush(false);
    });
    canvas.addEventListener("pointerleave", () => timeline.leave());
    canvas.addEventListener("dblclick", (event) =>
        timeline.fit(timeline.callAt(event.offsetX, event.offsetY)),
    );
}

/** The plain wheel is left to scroll the page. A touchpad's pinch comes as Ctrl+wheel.
 * @param {Timeline} timeline */
function followWheel(timeline) {
    const {painter} = timeline;
    painter.canvas.addEventListener(
        "wheel",
        (event) => {
            const pixels = event.deltaMode ? 30 : 1;
            if (event.ctrlKey || event.metaKey)
                timeline.zoom(
                    Math.exp(clamp(-event.deltaY * pixels, -50, 50) / 100),
                    painter.timeAt(event.offsetX),
                );
            else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
                timeline.pan(((event.deltaX || event.deltaY) * pixels) / painter.width);
            else return;
            event.preventDefault();
        },
        {passive: false},
    );
}

/** W, A, S, D and F do what they do in Perfetto.
 * @param {Timeline} timeline */
function followKeys(timeline) {
    const zoomIn = () => timeline.zoom(1.6),
        zoomOut = () => timeline.zoom(1 / 1.6);
    const showAll = () => timeline.fit(null),
        {calls} = timeline.recording;
    /** @type {Record<string, () => void>} */
    const actions = {
        w: zoomIn,
        "+": zoomIn,
        "=": zoomIn,
        s: zoomOut,
        "-": zoomOut,
        0: showAll,
        a: () => timeline.pan(-0.2),
        d: () => timeline.pan(0.2),
        f: () => timeline.fit(timeline.scene.chosen),
        arrowleft: () => timeline.move(-1, 0),
        arrowright: () => timeline.move(1, 0),
        arrowup: () => timeline.move(0, -1),
        arrowdown: () => timeline.move(0, 1),
        home: () => timeline.choose(calls[0]),
        end: () => timeline.choose(calls[calls.length - 1]),
        enter: () => timeline.open(timeline.scene.chosen),
        escape: () => timeline.open(null),
    };
    timeline.painter.canvas.addEventListener("keydown", (event) => {
        const action = actions[event.key.toLowerCase()];
        if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        action();
    });
    timeline.painter.canvas.addEventListener("blur", hideTip);
    byId("zoom-in").addEventListener("click", zoomIn);
    byId("zoom-out").addEventListener("click", zoomOut);
    byId("zoom-all").addEventListener("click", showAll);
}
