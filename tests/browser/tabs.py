"""A page in real Chromium, read as the text on its terminal.

With SCREENSHOTS set to a folder, the tests leave pictures there.
"""

import os
import re
import time
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.openssh import PATIENCE

DESKTOP = {"viewport": {"width": 1440, "height": 800}}
_TOUCH = {"has_touch": True, "is_mobile": True, "device_scale_factor": 2}
# What a small phone has left under its browser's bars.
PHONE = {"viewport": {"width": 667, "height": 331}, **_TOUCH}
UPRIGHT = {"viewport": {"width": 375, "height": 553}, **_TOUCH}
_ROWS = """async () => {
    const { terminal } = await import("./screen.js");
    const { active } = terminal.buffer;
    const line = (_, row) => active.getLine(row).translateToString(false, 0, terminal.cols);
    return Array.from({ length: terminal.rows }, line);
}"""


class Tab:
    def __init__(self, page):
        self.page = page

    @property
    def rows(self):
        return self.page.evaluate(_ROWS)

    @property
    def text(self):
        return "\n".join(self.rows)

    @property
    def grid(self):
        return self.page.locator(".xterm-screen").bounding_box()

    def until(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            seen = self.page.inner_text("body")
            assert time.monotonic() < deadline, f"Waited in vain for {what}:\n{self.text}\n{seen}"
            self.page.wait_for_timeout(50)
        return value

    def wait_for(self, pattern):
        return self.until(lambda: re.search(pattern, self.text), f"/{pattern}/")

    def place_of(self, words):
        self.wait_for(re.escape(words))
        rows, grid = self.rows, self.grid
        y = next(y for y, row in enumerate(rows) if words in row)
        return (
            grid["x"] + (rows[y].index(words) + 0.5) * grid["width"] / len(rows[0]),
            grid["y"] + (y + 0.5) * grid["height"] / len(rows),
        )

    def tap(self, words):
        self.page.touchscreen.tap(*self.place_of(words))

    def click(self, words):
        self.page.mouse.click(*self.place_of(words))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def picture(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"))


class Browsers:
    """Each tab that it opens is in a browser of its own. None may complain, or ask another host."""

    def __init__(self, chromium):
        self._chromium = chromium
        self._contexts = []
        self._complaints = []

    def open(self, url, device=DESKTOP, **options):
        context = self._chromium.new_context(**device, **options)
        context.set_default_timeout(PATIENCE * 1000)
        self._contexts.append(context)

        def check_host(request):
            if urlsplit(request.url).netloc not in ("", urlsplit(url).netloc):
                self._complaints.append(request.url)

        def check_message(message):
            if message.type == "error" and "WebSocket connection" not in message.text:
                self._complaints.append(message.text)

        context.on("request", check_host)
        context.on("console", check_message)
        context.on("weberror", lambda error: self._complaints.append(str(error.error)))
        page = context.new_page()
        page.goto(url)
        return Tab(page)

    def close(self):
        for context in self._contexts:
            context.close()
        assert not self._complaints
