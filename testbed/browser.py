"""Drives the studio in Chromium as a user would. The studio's tests use it too."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

PRESS = 100  # milliseconds that a person holds the button down

# Playwright's own locators need scripts to run in the frame, so the studio's window does the measuring.
_PLACE = """([text, part]) => {
    const frame = document.getElementById("page"), page = frame.contentDocument;
    const leaves = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT), range = page.createRange();
    while (leaves.nextNode()) {
        const leaf = leaves.currentNode;
        if (leaf.data !== text || !leaf.parentNode.checkVisibility()) continue;
        leaf.parentNode.scrollIntoView({block: "center", behavior: "instant"});
        range.setStart(leaf, text.indexOf(part));
        range.setEnd(leaf, text.indexOf(part) + part.length);
        const [box] = range.getClientRects(), {x, y} = frame.getBoundingClientRect();
        return [x + box.left, x + box.right, y + box.top + box.height / 2];
    }
    throw new Error(`the page does not show ${text}`);
}"""

_MIDDLE = """([selector, nth]) => {
    const frame = document.getElementById("page");
    const element = [...frame.contentDocument.querySelectorAll(selector)].filter((each) => each.checkVisibility())[nth];
    element.scrollIntoView({block: "center", behavior: "instant"});
    const [box] = element.getClientRects(), {x, y} = frame.getBoundingClientRect();
    return [x + box.left + Math.min(box.width / 2, 12), y + box.top + Math.min(box.height / 2, 12)];
}"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-quic"], ignore_default_args=["--hide-scrollbars"]
        )
        yield browser
        browser.close()


class User:
    def __init__(self, tab, url, server=None):
        self.tab, self.url, self.server = tab, url, server
        self.errors = []
        tab.on("pageerror", lambda error: self.errors.append(error))
        tab.set_default_timeout(15_000)
        tab.goto(url)
        self.wait()

    def wait(self):
        self.tab.wait_for_selector("body[aria-busy=false]")

    def press(self, name, nth=0):
        self.tab.get_by_role("button", name=name, exact=True).nth(nth).click(delay=PRESS)
        self.wait()

    def add(self, name, inside="page", how_many=None, kind=None):
        self.press(inside)
        self.choose("Inside", inside)
        if kind:
            self.choose("Kind", kind)
        self.tab.get_by_label("Name of a new field").fill(name)
        if how_many:
            self.tab.get_by_label("How many").select_option(how_many)
        self.press("Add")

    def name(self, name):
        """Name a new field, and leave everything else to the studio."""
        self.tab.get_by_label("Name of a new field").fill(name)
        self.tab.keyboard.press("Enter")
        self.wait()

    def show_rules(self):
        self.tab.get_by_text("How it is found", exact=True).click()

    def _place(self, text, part):
        """The left, right and height of part of a text on the sample page."""
        return self.tab.evaluate(_PLACE, [text, part])

    def click(self, text, *, shift=False):
        left, right, height = self._place(text, text)
        if shift:
            self.tab.keyboard.down("Shift")
        self.tab.mouse.click((left + right) / 2, height, delay=PRESS)
        self.tab.keyboard.up("Shift")
        self.wait()

    def drag_over(self, text, part):
        left, right, height = self._place(text, part)
        devtools = self.tab.context.new_cdp_session(self.tab)  # Playwright's drag waits for a timer in every frame
        for kind, x in [
            ("Pressed", left + 1),
            ("Moved", (left + right) / 2),
            ("Moved", right - 1),
            ("Released", right - 1),
        ]:
            event = {"type": f"mouse{kind}", "x": x, "y": height, "button": "left", "buttons": 1, "clickCount": 1}
            devtools.send("Input.dispatchMouseEvent", event)
        self.wait()

    def click_element(self, selector, nth=0):
        self.tab.mouse.click(*self.tab.evaluate(_MIDDLE, [selector, nth]), delay=PRESS)
        self.wait()

    @property
    def status(self):
        return self.tab.get_by_role("status").inner_text()

    def on_page(self, selector, what="element.textContent"):
        found = "[...document.getElementById('page').contentDocument.querySelectorAll(selector)]"
        return self.tab.evaluate(f"(selector) => {found}.map((element) => {what})", selector)

    def choose(self, label, option):
        self.tab.get_by_label(label, exact=True).first.select_option(option)
        self.wait()

    def shown(self, tab):
        self.tab.get_by_role("tab", name=tab).click()
        return self.tab.locator("#elog").input_value() if tab == "Elog" else self.tab.locator("#preview").inner_text()


@contextmanager
def studio(browser, *arguments, state=None):
    """`state` is the folder for unsaved work."""
    command = [sys.executable, "-m", "fastwrap", "studio", "--no-browser", *map(str, arguments)]
    with (
        tempfile.TemporaryDirectory() as own,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | {"XDG_STATE_HOME": str(state or own)}
        ) as server,
    ):
        try:
            url = re.search(r"http\S+", server.stdout.readline())[0]
            with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
                user = User(context.new_page(), url, server)
                yield user
                assert not user.errors
        finally:
            server.kill()
