"""Checks that the page reaches nothing, runs nothing of a user's, and outlives its script."""

import socket

from browser import Browser
from expected import equal, has, report
from looks import open_everything


def reload_without_script(browser: Browser) -> str:
    browser.command("Emulation.setScriptExecutionDisabled", value=True)
    browser.driver.refresh()
    return browser.find("body").text


def check_without_script(browser: Browser) -> None:
    text = " ".join(reload_without_script(browser).split())
    has(text, "Built in", report("diff", "before", "after")["summary"]["sentence"], "register-cap",
        "varied.cu", "cicc")
    assert not browser.find("#page").is_displayed()


def check_policy(browser: Browser) -> None:
    equal(browser.complaints(), [])
    with socket.create_server(("127.0.0.1", 0)) as server:
        browser.driver.execute_async_script(
            """const [address, done] = arguments, image = new Image();
               const failed = new Promise(resolve => image.onerror = resolve);
               image.src = address;
               Promise.race([Promise.allSettled([fetch(address), failed]),
                             new Promise(resolve => setTimeout(resolve, 5000))]).then(() => done());""",
            f"http://127.0.0.1:{server.getsockname()[1]}/")
        server.setblocking(False)
        try:
            server.accept()
            raise AssertionError("the page reached a server")
        except BlockingIOError:
            pass
    equal(browser.evaluate("(() => { try { tip.innerHTML = '<b>' } catch (error) { return error.name } })()"),
          "TypeError")
    has("\n".join(browser.complaints()), "Content Security Policy")


def check_hostile(browser: Browser, name: str) -> None:
    """An alert would fail the next command."""
    open_everything(browser)
    for selector in ("#identity", "#footer", ".pill", ".finding", ".opener", ".opened .flag", ".opened .kernels",
                     ".opened .steps", "#opened .flags", ".marks", ".builds", ".differences", ".pairs-of-files",
                     "#comparison .kernels"):
        has(f"{selector}: {browser.text(selector)}", name)
    has(browser.driver.title, name)
    has(browser.text(".opened .kernels"), f"{name}\ufffd")
    equal(browser.find_all("#identity a"), [])
    equal((browser.find_all("img"), len(browser.find_all("script"))), ([], 3))
    has(reload_without_script(browser), name.split()[0])
    has(browser.driver.title, name)
    equal((browser.find_all("img"), len(browser.find_all("script"))), ([], 3))
