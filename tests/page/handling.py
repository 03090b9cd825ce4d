"""Checks of the page under a real mouse, fingers and keys."""

import os
import time
from typing import Any

from browser import Browser
from expected import IN_LAST, LAST, equal, has, query, quantity
from selenium.webdriver import ActionChains, Keys

FIRST_LANE_Y, CONTROL = 50, 2


class Chart:
    """Places on the timeline are shares of its width."""

    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        [[self.wall]] = query(f"SELECT wall_s FROM builds WHERE id = {LAST}")

    def point(self, share: float, y: float = FIRST_LANE_Y) -> dict[str, float]:
        box = self.browser.evaluate("chart.getBoundingClientRect()")
        return {"x": box["x"] + share * box["width"], "y": box["y"] + y % box["height"]}

    def mouse(self, kind: str, share: float, y: float = FIRST_LANE_Y, **more: Any) -> None:
        self.browser.command("Input.dispatchMouseEvent", type=f"mouse{kind}", **self.point(share, y), **more)

    def drag(self, start: float, end: float) -> None:
        self.mouse("Pressed", start, button="left", clickCount=1)
        if start != end:
            self.mouse("Moved", end, button="left")
        self.mouse("Released", end, button="left", clickCount=1)

    def touch(self, *moments: list[float]) -> None:
        """Each moment has a place for each finger."""
        for index, shares in enumerate(moments):
            points = [dict(self.point(share), id=finger) for finger, share in enumerate(shares)]
            self.browser.command("Input.dispatchTouchEvent", type="touchMove" if index else "touchStart",
                                 touchPoints=points)
        self.browser.command("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def view(self) -> list[float]:
        span = self.browser.text("#span")
        return [quantity(end)[0] / self.wall for end in span.split(" to ")] if span else [0, 1]

    def shows(self, start: float, end: float) -> None:
        view = self.view()
        assert abs(view[0] - start) < 0.03 and abs(view[1] - end) < 0.03, f"shown: {view}, wanted: {start, end}"

    def first_call(self) -> tuple[str, float]:
        """Its name, and where its cudafe++ step is."""
        [step] = query(f"SELECT source, started_at + wall_s / 2 - (SELECT started_at FROM builds WHERE id = {LAST}) "
                       f"FROM phases WHERE phase = 'cudafe++' AND call_id = "
                       f"(SELECT id FROM calls WHERE build_id = {LAST} ORDER BY started_at LIMIT 1)")
        return os.path.basename(step[0]), step[1] / self.wall


def press(browser: Browser, keys: str) -> None:
    ActionChains(browser.driver).send_keys(keys).perform()


def tab_to(browser: Browser, selector: str) -> None:
    for _ in range(60):
        press(browser, Keys.TAB)
        if browser.evaluate("document.activeElement.matches(arguments[0])", selector):
            equal(browser.evaluate("getComputedStyle(document.activeElement).outlineStyle"), "solid")
            return
    raise AssertionError(f"Tab does not reach {selector}")


def check_mouse(browser: Browser) -> None:
    chart = Chart(browser)
    name, place = chart.first_call()
    chart.mouse("Moved", place)
    has(browser.text("#tip"), name, "cudafe++")
    chart.mouse("Moved", place, -30)
    has(browser.text("#tip"), "At most", "MiB", "2 calls running")
    chart.drag(place, place)
    equal(browser.text("#opened h3"), name)
    has(browser.text("#opened"), "ptxas sm_80", "-O2")

    whole = browser.evaluate("chart.toDataURL()")
    chart.drag(0.25, 0.75)
    chart.shows(0.25, 0.75)
    assert browser.evaluate("chart.toDataURL()") != whole
    chart.drag(0.7, 0.3)
    chart.shows(0.45, 0.95)
    chart.drag(0.9, 0.1)
    chart.shows(0.5, 1)
    browser.find("#zoom-all").click()
    chart.shows(0, 1)
    chart.mouse("Wheel", 0.8, deltaX=0, deltaY=-120, modifiers=CONTROL)
    start, end = chart.view()
    assert end - start < 0.7 and abs(start + 0.8 * (end - start) - 0.8) < 0.03, (start, end)
    browser.find("#zoom-out").click()
    browser.find("#zoom-out").click()
    chart.shows(0, 1)
    chart.mouse("Wheel", 0.5, deltaX=0, deltaY=120)
    chart.shows(0, 1)
    assert browser.evaluate("scrollY") > 0, "the plain wheel scrolls the page"

    browser.find(".opener").click()
    browser.find(".opened p button").click()
    has(browser.text("#spoken"), browser.text(".open .base"))
    assert chart.view() != [0, 1]


def check_touch(browser: Browser) -> None:
    browser.resize(390, 1400)
    browser.command("Emulation.setTouchEmulationEnabled", enabled=True, maxTouchPoints=2)
    chart = Chart(browser)
    name, place = chart.first_call()
    chart.touch([place])
    equal(browser.text("#opened h3"), name)
    chart.touch([0.3, 0.7], [0.2, 0.8], [0.1, 0.9])
    chart.shows(0.25, 0.75)
    chart.touch([0.7], [0.5], [0.3])
    chart.shows(0.45, 0.95)
    has(browser.text("#hint span"), "Pinch")


def check_sorting_and_searching(browser: Browser) -> None:
    def column(selector: str) -> list[float]:
        return [quantity(text)[0] for text in browser.texts(f".ranked {selector}")]

    def search(words: str) -> list[str]:
        browser.find("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, words)
        return sorted(browser.texts(".ranked .base"))

    equal(column(".time"), sorted(column(".time"), reverse=True))
    for order, is_descending in ("memory", True), ("memory", False), ("change", True), ("time", True):
        browser.find(f"[data-order={order}] button").click()
        equal(column(f".{order}"), sorted(column(f".{order}"), reverse=is_descending))
        equal(browser.find(f"[data-order={order}]").get_attribute("aria-sort") == "descending", is_descending)
    browser.find("[data-order=name] button").click()
    equal(browser.texts(".ranked .base"), ["c.c", "hungry.cu", "k.cu", "m.cu", "program", "varied.cu"])
    browser.find("#order option[value=ptxas]").click()
    equal(browser.text("[data-order=ptxas]"), "ptxas")
    equal(column(".memory"), sorted(column(".memory"), reverse=True))

    unmarked = browser.evaluate("chart.toDataURL()")
    equal(search("VARIED"), ["varied.cu"])
    assert browser.evaluate("chart.toDataURL()") != unmarked, "the timeline shows what matches"
    equal(search("reverse<64>"), ["varied.cu"])
    equal(search("api_token"), ["hungry.cu", "k.cu", "m.cu", "varied.cu"])
    equal(search("api_token k.cu"), ["k.cu"])
    equal(search("(["), [])
    has(browser.text("#matches"), "0 of 6")
    [finding] = [each for each in browser.find_all(".finding") if "register-cap" in each.text]
    finding.click()
    finding.find_element("css selector", "button").click()
    equal(browser.texts(".ranked .base"), ["hungry.cu"])


def check_keyboard(browser: Browser) -> None:
    chart = Chart(browser)
    tab_to(browser, ".finding summary")
    press(browser, Keys.ENTER)
    has(browser.text(".finding[open]"), "Evidence")
    tab_to(browser, "#chart")
    press(browser, "w")
    chart.shows(0.1875, 0.8125)
    press(browser, "d")
    chart.shows(0.3125, 0.9375)
    press(browser, "0")
    chart.shows(0, 1)
    visited = set()
    for key in [Keys.HOME, *[Keys.RIGHT] * 5, Keys.HOME, Keys.DOWN, *[Keys.LEFT] * 5, *[Keys.RIGHT] * 5]:
        press(browser, key)
        visited.add(browser.text("#spoken").split(". ")[0])
    equal(visited, {"c.c", "hungry.cu", "k.cu", "m.cu", "program (link)", "varied.cu"})
    press(browser, Keys.HOME + Keys.ENTER + "f")
    equal(browser.text("#opened h3"), chart.first_call()[0])
    assert chart.view()[1] < 0.9
    press(browser, Keys.ESCAPE)
    equal(browser.text("#opened"), "")

    press(browser, "/hungry")
    equal(browser.texts(".ranked .base"), ["hungry.cu"])
    tab_to(browser, ".opener")
    press(browser, Keys.SPACE)
    has(browser.text(".opened"), "Steps", "-maxrregcount=32", "Registers")
    equal(browser.find(".opener").get_attribute("aria-expanded"), "true")
    tab_to(browser, ".trend-chart")
    press(browser, Keys.END + Keys.LEFT)
    has(browser.text("#spoken"), "before", "All outputs")


def check_opening(browser: Browser) -> None:
    """The window is so low that the detail starts below it, and the page scrolls."""
    for width in 1280, 390:
        browser.resize(width, 500)
        browser.command("Emulation.setTouchEmulationEnabled", enabled=width == 390, maxTouchPoints=2)
        chart = Chart(browser)
        name, place = chart.first_call()
        [[end]] = query(f"SELECT (calls.started_at + calls.wall_s - builds.started_at) / builds.wall_s FROM calls "
                        f"JOIN builds ON builds.id = build_id WHERE build_id = {LAST} ORDER BY calls.started_at LIMIT 1")
        browser.evaluate("document.getElementById('chart').scrollIntoView({block: 'end'})")
        if width == 390:
            chart.touch([end - 0.005])
        else:
            point = chart.point(place)
            for count in 1, 2:
                for kind in "mousePressed", "mouseReleased":
                    browser.command("Input.dispatchMouseEvent", type=kind, **point, button="left", clickCount=count)
        time.sleep(1)
        equal(browser.text("#opened h3"), name)
        browser.evaluate("chart.focus()")
        press(browser, Keys.ESCAPE + "0")
        equal(browser.text("#opened"), "")
