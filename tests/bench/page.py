"""Measures how large the page of a build of 10,000 calls is, and how soon it can be used.

Usage: python3 tests/bench/page.py ROOT
Usable means that the script has run, and that the frame with the timeline has been painted.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(sys.argv[1]).resolve()
sys.dont_write_bytecode = True
sys.path.insert(0, str(ROOT / "tests/page"))
from browser import Browser, watched_browser

ROUNDS, MOST_MS, MOST_MB = 9, 1000, 5


def make_page(name: str, files: int) -> str:
    """Of the second of two builds, so that it has a baseline and a trend."""
    subprocess.run([ROOT / "tests/tools/populate.py", f"{name}.db", str(2 * files), "--files", str(files),
                    "--root", name], check=True)
    subprocess.run([ROOT / "build/nvcc-trace", "export", "--db", f"{name}.db", "--output", f"{name}.html"], check=True)
    return f"{name}.html"


def time_until_usable(browser: Browser, page: str) -> tuple[float, float]:
    """With the CPU time of the page's main thread, which a busy machine changes far less."""
    browser.driver.get("about:blank")
    browser.command("Performance.disable")
    browser.command("Performance.enable", timeDomain="threadTicks")
    browser.open(page)
    for _ in range(100):
        if marks := browser.evaluate("performance.getEntriesByName('usable').map(mark => mark.startTime)"):
            metrics = {each["name"]: each["value"] for each in browser.command("Performance.getMetrics")["metrics"]}
            return marks[0], 1000 * metrics["TaskDuration"]
        time.sleep(0.1)
    sys.exit(f"{page} never became usable")


def main() -> None:
    pages = {"10 calls": make_page("small", 9), "10,000 calls": make_page("large", 9900)}
    with watched_browser() as browser:
        rounds = [[time_until_usable(browser, page) for page in pages.values()] for _ in range(ROUNDS)]
    print(f"The page: median, least and most of {ROUNDS} loads in turn, in Chromium without a GPU")
    for (name, page), loads in zip(pages.items(), zip(*rounds)):
        times, cpu_times = zip(*loads)
        median, size = statistics.median(times), os.path.getsize(page) / 1e6
        print(f"  {name:<14}{size:5.2f} MB, usable after {median:4.0f} ms [{min(times):.0f}, {max(times):.0f}]; "
              f"main thread's CPU time {statistics.median(cpu_times):.0f} ms")
    is_met = median <= MOST_MS and size < MOST_MB
    print(f"  target {MOST_MB} MB and {MOST_MS} ms: {'met' if is_met else 'MISSED'}")
    sys.exit(not is_met)


with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
    os.chdir(folder)
    main()
