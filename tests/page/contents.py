"""Checks that what the page says is what the database holds."""

import base64
import io
import os
import re

from browser import Browser
from expected import IN_LAST, LAST, equal, has, query, quantity, report, spells
from PIL import Image

PHASES = {"preprocess": ["preprocess"], "cudafe++": ["cudafe++"], "cicc": ["cicc"], "ptxas": ["ptxas"],
          "host compiler": ["cc1plus", "cc1"], "link": ["nvlink", "link"]}


def check_shows(browser: Browser, *wishes: str) -> None:
    """Each wish is SELECTOR=TEXT."""
    for wish in wishes:
        selector, text = wish.split("=", 1)
        has(browser.text(selector), text)
    assert not re.search("NaN|undefined|null|Infinity", browser.text("#page")), browser.text("#page")
    equal(browser.find_all("img"), [])


def check_answer(browser: Browser) -> None:
    [[wall]] = query(f"SELECT wall_s FROM builds WHERE id = {LAST}")
    spells(browser.text("#headline > span"), wall)
    spells(browser.texts(".figure")[0], query(f"SELECT sum(wall_s) FROM calls WHERE build_id = {LAST}")[0][0])
    summary = report("diff", "before", "after")["summary"]
    equal(browser.text("#verdict"), summary["sentence"])
    share = round(100 * summary["change_s"] / summary["before_s"])
    equal(browser.text(".pill").replace("−", "-"), f"{share:+}% compile time against before")
    findings = report("check", "--build", "after", "--baseline", "before")["findings"]
    has(" ".join(finding["id"] for finding in findings), "register-cap", "spill-regression")
    equal(browser.texts(".finding .message"), [finding["message"] for finding in findings])
    browser.find(".finding summary").click()
    has(browser.text(".finding[open]"), findings[0]["evidence"], findings[0]["fix"])
    equal(browser.find("#identity a").get_attribute("href"), "https://example.invalid/a/b/actions/runs/7")
    tops = [browser.find(f"#{name}").rect["y"]
            for name in ("headline", "findings", "timeline", "files", "trend", "comparison")]
    equal(tops, sorted(tops))
    check_shows(browser)


def compare_opened_file(browser: Browser, call: int) -> None:
    steps = query("SELECT * FROM phases WHERE call_id = ? ORDER BY started_at", call)
    for (name, _, wall, cpu, memory), step in zip(browser.rows(".opened .steps tbody tr"), steps, strict=True):
        has(name, step["phase"], step["arch"] or "")
        spells(wall, step["wall_s"])
        spells(cpu, step["cpu_s"])
        spells(memory, step["peak_rss_bytes"])
    bar = {title.rsplit(" ", 1)[0]: title.rsplit(" ", 1)[1]
           for title in browser.find(".open .bar").get_attribute("aria-label").split(", ")}
    # Steps that ran side by side share the file's time.
    pace = min(1, query("SELECT wall_s FROM calls WHERE id = ?", call)[0][0] / sum(step["wall_s"] for step in steps))
    for group, phases in PHASES.items():
        times = [step["wall_s"] for step in steps if step["phase"] in phases]
        spells(bar.get(group, "0ms"), pace * sum(times), 0.001 * len(times) + 0.002 * (pace < 1))
    flags = [row["flag"] for row in query("SELECT flag FROM flags WHERE call_id = ?", call)]
    equal(*([flag for flag in side if "TOKEN" not in flag] for side in (browser.texts(".opened .flag"), flags)))
    kernels = query("SELECT arch, registers, code_bytes FROM kernels WHERE call_id = ? ORDER BY 1, 2, 3", call)
    shown = sorted(browser.rows(".opened .kernels tbody tr"), key=lambda row: (row[1], int(row[2]), quantity(row[6])))
    for row, kernel in zip(shown, kernels, strict=True):
        equal((row[1], int(row[2])), (kernel["arch"], kernel["registers"]))
        spells(row[6], kernel["code_bytes"])


def check_numbers(browser: Browser) -> None:
    calls = {os.path.basename(call["source"] or call["output"]): call
             for call in query(f"SELECT * FROM calls WHERE build_id = {LAST}")}
    names = browser.texts(".ranked .base")
    equal(sorted(names), sorted(calls))
    for name, (_, _, wall, _, memory), opener in zip(names, browser.rows(".ranked"), browser.find_all(".opener")):
        spells(wall, calls[name]["wall_s"])
        spells(memory, calls[name]["peak_rss_bytes"])
        opener.click()
        compare_opened_file(browser, calls[name]["id"])
        history = browser.find_all(".opened .history i")
        past = query("SELECT wall_s FROM calls WHERE output = ? ORDER BY started_at", calls[name]["output"])
        for bar, (time,) in zip(history, past, strict=True):
            spells(bar.get_attribute("title").split(": ")[1], time)
        if name == "varied.cu":
            has(browser.text(".opened .kernels"), "reverse<1024>")
        opener.click()
    equal(browser.find_all(".opened"), [])


def check_drawing(browser: Browser) -> None:
    """Reads the canvas back, down lines that keep clear of the ends of steps."""
    [build] = query(f"SELECT * FROM builds WHERE id = {LAST}")
    steps = query(f"SELECT started_at - ? AS start, * FROM phases WHERE {IN_LAST}", build["started_at"])
    colours = dict(browser.evaluate("[...document.querySelectorAll('#legend li')].map(item =>"
                                    "[item.childNodes[1].data, getComputedStyle(item.firstChild).backgroundColor])"))
    edges = [edge for step in steps for edge in (step["start"], step["start"] + step["wall_s"])]
    canvas = Image.open(io.BytesIO(base64.b64decode(browser.evaluate("chart.toDataURL()").split(",")[1])))
    heights = []
    for time in (build["wall_s"] * (index + 0.5) / 60 for index in range(60)):
        if min(abs(time - edge) for edge in edges) < build["wall_s"] / 250:
            continue
        running = [step for step in steps if 0 < time - step["start"] < step["wall_s"]]
        pixels = [canvas.getpixel((int(time / build["wall_s"] * canvas.width), y)) for y in range(canvas.height)]
        solid = [f"rgb({r}, {g}, {b})" for r, g, b, alpha in pixels if alpha == 255]
        equal({group for group in PHASES if solid.count(colours[group]) >= 3},
              {group for group in PHASES for step in running if step["phase"] in PHASES[group]})
        filled = sum(40 < alpha < 70 for *_, alpha in pixels[-80:])
        # A grid line hides the curve's shade.
        if not all(alpha == 255 for *_, alpha in pixels[-80:-20]):
            heights.append((filled, sum(step["peak_rss_bytes"] for step in running)))
    peak = max(sum(step["peak_rss_bytes"] for step in steps if 0 <= time - step["start"] < step["wall_s"])
               for time in (edge + 0.001 for edge in edges))
    shown, digit = quantity(browser.texts(".figure")[1])
    assert peak - digit <= shown <= peak * 1.5, (shown, peak)
    assert len(heights) >= 10 and all(abs(filled - 63 * size / shown) <= 4 for filled, size in heights), heights


def check_comparison(browser: Browser) -> None:
    diff = report("diff", "before", "after")
    files = {os.path.basename(file["source"] or file["output"]): file for file in diff["files"]}
    rows = browser.rows(".pairs-of-files tbody tr")
    equal(sorted(row[0] for row in rows), sorted(files))
    for name, _, before, after, change, verdict in rows:
        spells(before, files[name]["before_s"])
        spells(after, files[name]["after_s"])
        spells(change, files[name]["change_s"])
        equal(verdict, files[name]["verdict"])
    for (text, _, change), cause in zip(browser.rows(".causes tbody tr"), diff["causes"], strict=True):
        has(text, cause["kind"], cause["subject"], cause["evidence"])
        spells(change, cause["change_s"])
    phases = browser.rows("#comparison .phases tbody tr")
    assert len(phases) >= 5
    for (name, _, _, _, change), phase in zip(phases, diff["phases"]):
        equal(name, phase["phase"])
        spells(change, phase["change_s"])
    has(browser.text(".differences"), "sm_80 sm_90", "-maxrregcount=32")
    [kernel] = diff["kernels"]
    has(browser.text("#comparison .kernels"), "hungry", f"{kernel['before_registers']} → 32")


def check_trend(browser: Browser) -> None:
    totals = query("SELECT label, sum(calls.wall_s) AS total_s FROM builds JOIN calls ON build_id = builds.id "
                   "GROUP BY builds.id ORDER BY builds.started_at")
    dots = browser.find_all("#trend .dot")
    equal(len(dots), 30)
    browser.find(".trend-chart").send_keys("\ue011")
    for build in totals:
        name, _, total, *_ = browser.texts("#tip > *")
        equal(name, build["label"])
        spells(total.split(",")[0], build["total_s"])
        browser.find(".trend-chart").send_keys("\ue014")
    marks = {row[1]: row[3] for row in browser.rows(".marks tbody tr") if "neither" not in row[3]}
    equal(list(marks), ["run-20", "run-10"])
    has(marks["run-10"], "13.0.88", "13.2.51")
    has(marks["run-20"], "-O1")
    lines = {line.get_attribute("x1") for line in browser.find_all("#trend .mark")}
    assert {dots[10].get_attribute("cx"), dots[20].get_attribute("cx")} <= lines


def check_large(browser: Browser, kernels: str) -> None:
    """`kernels` is "whole" or "cut"."""
    calls = query(f"SELECT source, wall_s FROM calls WHERE build_id = {LAST} ORDER BY wall_s DESC")
    has(browser.text("#pace"), f"{len(calls):,} calls")
    browser.find("#more").click()
    equal(len(browser.find_all(".ranked")), 115)
    spells(browser.texts(".ranked .time")[114], calls[114]["wall_s"])
    browser.find(".opener").click()
    equal(len(browser.rows(".opened .kernels tbody tr")), 8)
    fastest = [call["source"] for call in calls if (call["source"] or "").endswith(".cu")][-1]
    browser.find("#search").send_keys(f"/{os.path.basename(fastest)}")
    has(browser.text("#matches"), f"1 of {len(calls):,}")
    browser.find(".opener").click()
    equal(len(browser.rows(".opened .steps tbody tr")), 11)
    equal(len(browser.rows(".opened .kernels tbody tr")), 8 if kernels == "whole" else 0)
    equal("left out" in browser.text(".opened .kernels"), kernels == "cut")
    browser.find("#search").send_keys("nosuchkernel")
    has(browser.text("#matches"), "0 of")
    equal("kernels of quicker files are not on this page" in browser.text("#matches"), kernels == "cut")


def check_series(browser: Browser) -> None:
    check_shows(browser, "#identity=night", "#headline=Built in", "#trend=No earlier build")
    equal(browser.texts(".ranked .base"), ["other.c"])
    browser.find_all("#series option")[1].click()
    check_shows(browser, "#identity=broken", "#headline=Failed after", "#findings=c.c", ".legend=Incomplete")
    equal((len(browser.find_all("#trend svg .failed")), len(browser.find_all("#trend .dot.incomplete"))), (1, 2))
    browser.find_all("#series option")[0].click()
    check_shows(browser, "#identity=night", "#headline=Built in")
