/* Builds elements. A string only ever becomes a text node, so no name can turn into markup. */

/** @typedef {Node | string | null | undefined | false} Child */

/** @param {string} id */
function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Replaces the children of `parent`.
 * @template {Element} T @param {T} parent @param {...(Child | Child[])} children */
function fill(parent, ...children) {
    parent.replaceChildren();
    for (const child of children.flat()) if (child) parent.append(child);
    return parent;
}

/** @param {string} kind "tag.class.class" @param {...(Child | Child[])} children */
function make(kind, ...children) {
    const [tag, ...classes] = kind.split(".");
    const element = document.createElement(tag);
    element.classList.add(...classes.filter(Boolean));
    return fill(element, ...children);
}

/** @template {Element} T @param {T} element @param {Record<string, string | number>} attributes */
function having(element, attributes) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
    return element;
}

/** @param {string} tag @param {Record<string, string | number>} attributes
 * @param {Child} [child] */
function shape(tag, attributes, child) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    return fill(having(element, attributes), child);
}

/** @param {string} kind @param {Child | Child[]} label @param {() => void} action */
function button(kind, label, action) {
    const element = having(make(`button.${kind}`, label), {type: "button"});
    element.addEventListener("click", action);
    return element;
}

/** @param {number} group */
function swatch(group) {
    return make(`i.swatch.${GROUPS[group].key}`);
}

/** A part of a bar, in shares of its width.
 * @param {string} kind @param {number} width */
function segment(kind, width, offset = 0) {
    const element = make(`i.${kind}`);
    element.style.width = `${100 * (width || 0)}%`;
    element.style.marginLeft = `${100 * (offset || 0)}%`;
    return element;
}

/** @template T
 * @typedef {[heading: string, kind: string, cell: (row: T) => Child | Child[]]} Column */

/** A table that shows its first rows, and more on request. Empty columns are left out.
 * @template T @param {T[]} rows @param {Column<T>[]} offered */
function table(rows, offered, first = 10) {
    const columns = offered.filter(([, , cell]) => rows.some((row) => cell(row)));
    const body = make("tbody"),
        more = button("more", "", () => extend(100));
    const extend = (/** @type {number} */ number) => {
        for (const row of rows.slice(body.children.length, body.children.length + number))
            body.append(
                make(
                    "tr",
                    columns.map(([, kind, cell]) => make(`td.${kind}`, cell(row))),
                ),
            );
        offerMore(more, rows.length - body.children.length);
    };
    extend(rows.length > first + 2 ? first : rows.length);
    const head = make(
        "thead",
        make(
            "tr",
            columns.map(([name, kind]) => make(`th.${kind}`, name)),
        ),
    );
    return make("div", make("div.scroll", make("table", head, body)), more);
}

/** @param {HTMLElement} more @param {number} left */
function offerMore(more, left) {
    more.hidden = left <= 0;
    more.textContent = left > 100 ? `Show 100 more of ${count(left)}` : `Show ${left} more`;
}

/** @param {[string, Child | Child[]][]} pairs those without a value are left out */
function definitions(pairs) {
    const known = pairs.filter(([, value]) => value);
    return make(
        "dl.pairs",
        known.flatMap(([term, value]) => [make("dt", term), make("dd", value)]),
    );
}

/** Beside a point of the window.
 * @param {number} x @param {number} y @param {Child[]} content */
function showTip(x, y, content) {
    const tip = fill(byId("tip"), content),
        gap = 14;
    tip.hidden = false;
    const left = clamp(x + gap, 0, document.documentElement.clientWidth - tip.offsetWidth - 4);
    const fits = y + gap + tip.offsetHeight < innerHeight;
    const top = scrollY + (fits ? y + gap : y - gap - tip.offsetHeight);
    tip.style.transform = `translate(${left}px, ${top}px)`;
}

function hideTip() {
    byId("tip").hidden = true;
}

/** For screen readers.
 * @param {Child[]} content */
function speak(content) {
    byId("spoken").textContent = content
        .map((line) => (line instanceof Node ? line.textContent : line))
        .filter(Boolean)
        .join(". ");
}

/** Calls `draw` now, and whenever the element's width changes.
 * @param {HTMLElement} element @param {() => void} draw */
function followWidth(element, draw) {
    let width = element.clientWidth;
    draw();
    new ResizeObserver(() => {
        if (width !== element.clientWidth) requestAnimationFrame(draw);
        width = element.clientWidth;
    }).observe(element);
}
