"""Headless Chromium with no network, and what a person does with the page in it."""

import json
import os
import shutil

import product

product.need_program("chromium", "chromium")
product.need_program("chromedriver", "chromium-driver")
try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.by import By
    from selenium.webdriver.common.keys import Keys
except ImportError:
    product.skip_unless(False, "needs Selenium (Debian: python3-selenium)")

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND"]


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def open(self, path, width=1360, height=1000, theme="light"):
        """Loads a page from its file. Gives the seconds until it was painted."""
        self.resize(width, height)
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": theme}]})
        self.driver.get("about:blank")
        self.driver.get_log("performance")
        self.url = path.as_uri()
        self.driver.get(self.url)
        return self.wait_for_page()

    def wait_for_page(self):
        self.settle()
        product.wait_until(lambda: self.script("return performance.getEntriesByName('unpacked')")
                           or self.fail_on_problems(), "the page to unpack its calls")
        marks = self.script("return performance.getEntriesByName('drawn').map(m => m.startTime)")
        assert marks, self.problems()
        return marks[0] / 1000

    def fail_on_problems(self):
        assert self.problems() == []

    def tap(self, selector, x, y):
        box = self.box(selector)
        point = {"x": box["left"] + x, "y": box["top"] + y}
        for kind, points in ("touchStart", [point]), ("touchEnd", []):
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent",
                                        {"type": kind, "touchPoints": points})
        self.settle()

    def resize(self, width, height):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def settle(self):
        """Waits until what the page has put off for its next frames is done."""
        self.driver.execute_async_script("""
            const wait = (n) => n ? requestAnimationFrame(() => wait(n - 1)) : arguments[0]();
            wait(3);""")

    def problems(self):
        """Console messages, and requests for anything but the page, since the last call."""
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        urls = [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
        return ([entry["message"] for entry in self.driver.get_log("browser")]
                + [url for url in urls if url not in (self.url, "data:,")])

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def text(self, selector):
        text, = self.texts(selector)
        return text

    def facts(self, selector):
        """A definition list, as a dict."""
        return dict(zip(self.texts(selector + " dt"), self.texts(selector + " dd")))

    def reveal(self, selector):
        element = self.find(selector)
        self.script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def click(self, selector):
        self.reveal(selector).click()
        self.settle()

    def type(self, selector, *keys):
        self.reveal(selector).send_keys(*keys)
        self.settle()

    def press(self, *keys):
        self.perform(webdriver.ActionChains(self.driver).send_keys(*keys))

    def tab_to(self, selector):
        for _ in range(40):
            webdriver.ActionChains(self.driver).send_keys(Keys.TAB).perform()
            if self.script("return document.activeElement.matches(arguments[0])", selector):
                return
        raise AssertionError(f"Tab does not reach {selector}")

    def control_wheel(self, selector, turn):
        box = self.box(selector)
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
            "type": "mouseWheel", "modifiers": 2, "deltaX": 0, "deltaY": turn,
            "x": box["left"] + box["width"] / 2, "y": box["top"] + box["height"] / 2})
        self.settle()

    def box(self, selector):
        return self.script("return arguments[0].getBoundingClientRect()", self.reveal(selector))

    def pointer_at(self, selector, x, y):
        """Actions that begin at (x, y) from an element's top left; `perform` runs them."""
        box = self.box(selector)
        actions = webdriver.ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(box["left"] + x, box["top"] + y)
        actions.w3c_actions.key_action.pause()
        return actions

    def perform(self, actions):
        actions.perform()
        self.settle()
