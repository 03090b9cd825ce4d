"""Checks of the flame graph, of searches and of figures that the command line gives too."""

from browser import Browser
from expected import equal, has, report, spells
from selenium.webdriver import ActionChains, Keys


def block(browser: Browser, *path: str) -> str:
    """Zooms along `path`, and returns what the graph then says."""
    for name in path:
        next(each for each in browser.find_all(".block") if each.get_attribute("textContent") == name).click()
    return browser.text("#flame-summary")


def check_flame(browser: Browser) -> None:
    files = report("report", "--build", "after")
    spells(block(browser).split(",")[0], files["summary"]["wall_s"], 0.01)
    [hungry] = [row for row in report("report", "--build", "after", "--templates")["templates"] if row["name"] == "hungry"]
    spells(block(browser, "hungry.cu", "ptxas", "hungry").split(",")[0], hungry["ptxas_s"])
    equal(browser.texts(".block"), ["The whole build", "hungry.cu", "ptxas", "hungry"])
    ActionChains(browser.driver).send_keys(Keys.ESCAPE).perform()
    has(browser.text("#flame-summary"), "ptxas:")
    ActionChains(browser.driver).send_keys(Keys.UP, Keys.ENTER).perform()
    has(browser.text("#flame-summary"), "hungry.cu:")
    browser.find("#measure option[value=bytes]").click()
    spells(block(browser, "hungry.cu").split(",")[0], hungry["code_bytes"])
    has(block(browser, "The whole build", "varied.cu", "reverse<...>", "reverse<64>"), "reverse<64>:")


def check_figures(browser: Browser) -> None:
    answer = report("report", "--build", "after")
    legend = browser.text("#legend")
    for phase in answer["phases"]:
        if phase["phase"] in ("cicc", "ptxas", "cudafe++"):
            [shown] = [line for line in browser.texts("#legend li") if line.startswith(phase["phase"])]
            assert abs(int(shown.split()[-1].strip("<%")) - 100 * phase["share"]) <= 0.6, (legend, phase)
    has(browser.text("#remarks"), answer["files"][0]["source"].split("/")[-1], "the most of any file")
    [program] = [file for file in answer["files"] if file["source"] is None]
    spells(browser.texts(".figure")[2], program["output_bytes"])


def check_sorted_figure(browser: Browser) -> None:
    files = report("report", "--build", "after")["files"]
    for width in 1280, 360:
        browser.resize(width, 800)
        for order, key in ("cpu", "cpu_s"), ("memory", "peak_rss_bytes"), ("size", "output_bytes"):
            browser.find(f"#order option[value={order}]").click()
            spells(browser.texts(".ranked .memory")[0], max(file[key] for file in files))


def check_exact_search(browser: Browser) -> None:
    def search(words: str) -> list[str]:
        browser.find("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, words)
        return browser.texts(".ranked .opener")

    equal(search("-G"), ["k.cu → dbg/k.o"])
    equal(search("device-debug"), ["k.cu → dbg/k.o"])
    equal(search("failed"), ["broken.cu"])
    equal(search("constructor"), ["thirty.cu"])
    equal(search("kernel_29"), ["thirty.cu"])
    has(browser.text(".ranked"), "kernel_29")
    browser.find(".opener").click()
    equal(browser.rows(".opened .kernels tbody tr")[0][0], "kernel_29")
    ActionChains(browser.driver).send_keys(Keys.ESCAPE).perform()
    equal(browser.find_all(".opened"), [])
    has(browser.text("#verdict"), "broken.cu failed in")


def check_detail_in_view(browser: Browser) -> None:
    for width, height in (1280, 800), (360, 640):
        browser.resize(width, height)
        browser.driver.refresh()
        browser.evaluate("timeline.scrollIntoView()")
        chart = browser.find("#chart")
        for down in range(30, 120, 3):
            if not browser.text("#opened"):
                box = browser.evaluate("chart.getBoundingClientRect()")
                actions = ActionChains(browser.driver, duration=0)
                actions.w3c_actions.pointer_action.move_to_location(int(box["x"] + chart.size["width"] * 0.6), int(box["y"] + down))
                actions.click().perform()
        top = browser.evaluate("document.querySelector('#opened h3').getBoundingClientRect().top")
        assert 0 < top < height - 100, (top, height)


def check_costs(browser: Browser) -> None:
    templates = report("report", "--build", "after", "--templates")["templates"]
    browser.find("#costs-by option[value=template]").click()
    equal([name.get_attribute("title") for name in browser.find_all("#costs code")], [row["name"] for row in templates])
    for row, template in zip(browser.rows("#costs tbody tr"), templates):
        spells(row[0], template["wall_s"])
    [place] = [index for index, row in enumerate(templates) if row["name"] == "grid::reverse<...>"]
    browser.find_all("#costs tbody button")[place].click()
    equal(browser.texts(".ranked .base"), ["varied.cu"])
    browser.find("#grouping option[value=template]").click()
    spells(block(browser, "reverse<...>").split(",")[0], templates[place]["wall_s"], 0.01)
    has(browser.text("#blocks"), "varied.cu")
