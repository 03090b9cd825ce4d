/* Times, sizes and counts, spelled as the terminal's reports spell them. */
"use strict";

/** @param {number} number */
function twoDigits(number) {
    return String(Math.floor(number)).padStart(2, "0");
}

/** "12ms", "3.4s", "1m 34s", "2h 05m"
 * @param {number} time */
function seconds(time) {
    const whole = Math.round(time);
    if (Number.isNaN(time)) return "";
    if (time < 0.9995) return `${(time * 1000).toFixed(0)}ms`;
    if (time < 59.95) return `${time.toFixed(1)}s`;
    if (whole < 3600) return `${Math.floor(whole / 60)}m ${twoDigits(whole % 60)}s`;
    return `${Math.floor(whole / 3600)}h ${twoDigits((whole / 60) % 60)}m`;
}

/** @param {number} time */
function change(time) {
    return Number.isNaN(time) ? "" : (time <= -0.0005 ? "−" : "+") + seconds(Math.abs(time));
}

/** A moment on an axis, exact enough to tell it from one `step` away.
 * @param {number} time @param {number} step */
function moment(time, step) {
    const digits = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
    const rounded = Number(time.toFixed(digits)),
        rest = rounded % 60;
    const hours = Math.floor(rounded / 3600),
        minutes = Math.floor(rounded / 60) % 60;
    if (rounded < 60) return `${rest.toFixed(rounded ? digits : 0)}s`;
    const head = hours ? `${hours}h ${twoDigits(minutes)}m` : `${minutes}m`;
    return step >= 60 ? head : `${head} ${rest < 10 ? "0" : ""}${rest.toFixed(digits)}s`;
}

/** The least round time that is not under `time`.
 * @param {number} time */
function roundStep(time) {
    const steps = [
        0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300,
        600, 900, 1800, 3600, 7200,
    ];
    return steps.find((step) => step >= time) ?? Math.ceil(time / 18000) * 18000;
}

/** "512 B", "14 KiB", "2.1 GiB"
 * @param {?number} size */
function bytes(size) {
    if (size === null || Number.isNaN(size)) return "";
    const names = ["B", "KiB", "MiB", "GiB", "TiB"];
    let scale = 0;
    for (; size >= 1023.5 && scale + 1 < names.length; scale++) size /= 1024;
    return `${size.toFixed(scale && size < 9.95 ? 1 : 0)} ${names[scale]}`;
}

/** @param {number} share */
function percent(share) {
    return share > 0 && share < 0.005 ? "<1%" : `${(share * 100).toFixed(0)}%`;
}

/** @param {number} before @param {number} after */
function percentChange(before, after) {
    const share = Math.round(100 * (after / before - 1));
    return Number.isFinite(share) ? `${share < 0 ? "−" : "+"}${Math.abs(share)}%` : "";
}

/** @param {?number} number */
function count(number) {
    if (number === null || Number.isNaN(number)) return "";
    return String(number).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** "1 file", "2 files"
 * @param {number} number @param {string} noun */
function countOf(number, noun) {
    return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** In the reader's time zone, to the minute.
 * @param {number} unixSeconds */
function date(unixSeconds) {
    const at = new Date(unixSeconds * 1000);
    return (
        `${at.getFullYear()}-${twoDigits(at.getMonth() + 1)}-${twoDigits(at.getDate())} ` +
        `${twoDigits(at.getHours())}:${twoDigits(at.getMinutes())}`
    );
}

/** @template T @param {Iterable<T>} items @param {(item: T) => number} measure */
function sum(items, measure) {
    let total = 0;
    for (const item of items) total += measure(item) || 0;
    return total;
}

/** At least 0.
 * @template T @param {Iterable<T>} items @param {(item: T) => number} measure */
function largest(items, measure) {
    let most = 0;
    for (const item of items) most = Math.max(most, measure(item) || 0);
    return most;
}

/** @param {number} number @param {number} least @param {number} most */
function clamp(number, least, most) {
    return Math.max(least, Math.min(most, number));
}
