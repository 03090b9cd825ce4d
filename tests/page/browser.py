"""Opens a page in Debian's Chromium, and watches its console and its requests."""

import json
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

# The sandbox needs privileges that CI lacks. No host name resolves, so Chromium calls nobody.
SWITCHES = ["--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-proxy-server",
            "--disable-background-networking", "--disable-component-update", "--disable-smooth-scrolling",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--force-color-profile=srgb",
            "--window-size=1400,1200"]


class Browser:
    def __init__(self) -> None:
        options = webdriver.ChromeOptions()
        for switch in SWITCHES:
            options.add_argument(switch)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.opened: set[str] = set()
        self.resize(1280, 1000)
        self.prefer("light")
        # Chromium's own start page is not the one under test.
        self.driver.get("about:blank")
        self.complaints()

    def command(self, name: str, **parameters: Any) -> Any:
        return self.driver.execute_cdp_cmd(name, parameters)

    def resize(self, width: int, height: int, scale: float = 1) -> None:
        self.command("Emulation.setDeviceMetricsOverride", width=width, height=height,
                     deviceScaleFactor=scale, mobile=False)

    def prefer(self, scheme: str) -> None:
        self.command("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def open(self, path: str) -> None:
        address = Path(path).resolve().as_uri()
        self.opened.add(address)
        self.driver.get(address)

    def settle(self) -> None:
        """Waits until what is due has been painted."""
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def evaluate(self, expression: str, *arguments: Any) -> Any:
        self.settle()
        return self.driver.execute_script(f"return {expression}", *arguments)

    def find(self, selector: str) -> Any:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector: str) -> list[Any]:
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        """Of the elements that are shown."""
        return self.evaluate("[...document.querySelectorAll(arguments[0])]"
                             ".filter(each => each.checkVisibility()).map(each => each.textContent)", selector)

    def text(self, selector: str) -> str:
        return "\n".join(self.texts(selector))

    def rows(self, selector: str) -> list[list[str]]:
        return self.evaluate("[...document.querySelectorAll(arguments[0])]"
                             ".map(row => [...row.cells].map(cell => cell.textContent))", selector)

    def complaints(self) -> list[str]:
        """All that the console has said, and every request for anything but the page itself."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        addresses = [event["params"]["request"]["url"] for event in events
                     if event["method"] == "Network.requestWillBeSent"]
        return [entry["message"] for entry in self.driver.get_log("browser")] + [
            f"a request for {address}" for address in addresses
            if address not in self.opened and not address.startswith("data:")]


@contextmanager
def watched_browser() -> Iterator[Browser]:
    browser = Browser()
    try:
        yield browser
        complaints = browser.complaints()
        assert not complaints, "\n".join(complaints)
    finally:
        browser.driver.quit()
