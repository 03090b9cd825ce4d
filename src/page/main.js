/* Starts the page. If anything here fails, the short report stays. */

/** A viewer of CI artifacts may forbid storage, and the choice then lasts only for this visit.
 * @param {string} [choice] */
function rememberedTheme(choice) {
    try {
        if (choice) localStorage.setItem("nvcc-trace-theme", choice);
        return localStorage.getItem("nvcc-trace-theme");
    } catch {
        return null;
    }
}

/** The reader's own choice. */
let chosenTheme = rememberedTheme();

/** Follows the system until the reader chooses.
 * @param {() => void} repaint @param {AbortSignal} signal */
function followTheme(repaint, signal) {
    const system = matchMedia("(prefers-color-scheme: dark)"),
        {classList} = document.documentElement;
    const apply = (/** @type {boolean} */ isDark) => {
        classList.toggle("dark", isDark);
        fill(byId("theme"), isDark ? "Light" : "Dark");
        having(byId("theme"), {"aria-label": `Switch to the ${isDark ? "light" : "dark"} theme`});
        repaint();
    };
    const follow = () => apply(chosenTheme ? chosenTheme === "dark" : system.matches);
    system.addEventListener("change", follow, {signal});
    byId("theme").addEventListener("click", () => {
        chosenTheme = classList.contains("dark") ? "light" : "dark";
        rememberedTheme(chosenTheme);
        follow();
    });
    follow();
}

/** @param {Records} records @param {AbortSignal} signal ends what outlives the page's elements */
function show(records, signal) {
    const recording = new Recording(records);
    const load = new Load(recording),
        timeline = new Timeline(recording, load);
    const ranking = new Ranking(recording, timeline),
        findFiles = ranking.find.bind(ranking);
    followTheme(() => timeline.update({}), signal);
    showIdentity(recording);
    showHeadline(recording);
    showFigures(recording, load);
    showFindings(recording, findFiles);
    showComparison(recording, findFiles);
    byId("page").hidden = false;
    showTrend(recording.records);
    showCosts(recording, findFiles);
    new Flame(recording);
    followWidth(byId("chart"), () => timeline.update({}));
    addEventListener("keydown", (event) => {
        if (event.key === "Escape") hideTip();
        if (event.key !== "/" || event.target === ranking.search || event.ctrlKey || event.metaKey)
            return;
        event.preventDefault();
        ranking.search.focus();
    }, {signal});
}

/** Each series has a whole page, so that no figure of another stays in sight.
 * @param {Records[]} all @param {number} chosen @param {Node} blank the page before it was filled */
function showSeries(all, chosen, blank) {
    const ending = new AbortController();
    byId("page").replaceWith(blank.cloneNode(true));
    show(all[chosen], ending.signal);
    const picker = /** @type {HTMLSelectElement} */ (byId("series"));
    if (all.length < 2) return byId("series-choice").remove();
    const names = all.map(({overview}, index) => `${overview.build.series}${index ? "" : " (this build)"}`);
    fill(picker, names.map((name) => make("option", name)));
    picker.selectedIndex = chosen;
    picker.addEventListener("change", () => {
        ending.abort();
        showSeries(all, picker.selectedIndex, blank);
        byId("series").focus();
    });
}

function main() {
    const read = (/** @type {string} */ id) => JSON.parse(byId(id).textContent ?? "");
    showSeries([read("data"), ...read("others")], 0, byId("page").cloneNode(true));
    addEventListener("resize", hideTip);
    byId("plain").remove();
    // Frames are called in order, so the first paint of the timeline comes before this.
    requestAnimationFrame(() => setTimeout(() => performance.mark("usable")));
}

main();
