/* Starts the page. If anything here fails, the short report stays. */

/** Follows the system until the reader chooses.
 * @param {() => void} repaint */
function followTheme(repaint) {
    const system = matchMedia("(prefers-color-scheme: dark)"),
        {classList} = document.documentElement;
    const apply = (/** @type {boolean} */ isDark) => {
        classList.toggle("dark", isDark);
        fill(byId("theme"), isDark ? "Light" : "Dark");
        having(byId("theme"), {"aria-label": `Switch to the ${isDark ? "light" : "dark"} theme`});
        repaint();
    };
    system.addEventListener("change", () => apply(system.matches));
    byId("theme").addEventListener("click", () => apply(!classList.contains("dark")));
    apply(system.matches);
}

function main() {
    const recording = new Recording(JSON.parse(byId("data").textContent ?? ""));
    const load = new Load(recording),
        timeline = new Timeline(recording, load);
    const ranking = new Ranking(recording, timeline),
        findFiles = ranking.find.bind(ranking);
    followTheme(() => timeline.update({}));
    showIdentity(recording);
    showHeadline(recording);
    showFigures(recording, load);
    showFindings(recording, findFiles);
    showComparison(recording, findFiles);
    byId("page").hidden = false;
    showTrend(recording.records);
    followWidth(byId("chart"), () => timeline.update({}));
    addEventListener("resize", hideTip);
    addEventListener("keydown", (event) => {
        if (event.key !== "/" || event.target === ranking.search || event.ctrlKey || event.metaKey)
            return;
        event.preventDefault();
        ranking.search.focus();
    });
    byId("plain").remove();
    // Frames are called in order, so the first paint of the timeline comes before this.
    requestAnimationFrame(() => setTimeout(() => performance.mark("usable")));
}

main();
