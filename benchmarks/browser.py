"""The editor in a real Chromium, driven as a person would. The tests use it too."""

import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 120_000  # ms; a first run compiles

Point = Sequence[float]

# The middle of an image's pixel on the screen, while the image is fitted to the stage.
_ON_SCREEN = """([x, y, width, height]) => {
  const stage = document.querySelector("#stage").getBoundingClientRect();
  const scale = Math.min((stage.width - 32) / width, (stage.height - 32) / height);
  return [stage.x + stage.width / 2 + (x + 0.5 - width / 2) * scale,
          stage.y + stage.height / 2 + (y + 0.5 - height / 2) * scale];
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class Server:
    def __init__(self, *arguments: object) -> None:
        command = [sys.executable, "-m", "segmenter", "edit", "--no-browser", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()

    def stop(self) -> int:
        """As a user does, so that the last outputs are written."""
        self.process.terminate()
        self.process.stdout.close()
        return self.process.wait()

    def kill(self) -> None:
        """With its helpers, as a power cut would."""
        own = psutil.Process(self.process.pid)
        for process in [*own.children(recursive=True), own]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()


class Tab:
    def __init__(self, browser: Browser, address: str, **context: Any) -> None:
        context = {"viewport": {"width": 1400, "height": 800}} | context
        self.page: Page = browser.new_page(**context)
        self.page.set_default_timeout(PATIENCE)
        self.errors: list[str] = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.size = (0, 0)
        """The width and height of the open image."""
        self.page.goto(address)

    def open(self, name: str, size: tuple[int, int]) -> None:
        """From the gallery."""
        self.size = size
        self.page.get_by_role("link", name=name, exact=True).click()
        self.page.wait_for_selector("#panel:not([inert])")
        self.rest()

    def rest(self) -> None:
        """Until all that was asked for is there."""
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        self.page.wait_for_function("() => !document.querySelector('[aria-busy=true]')")

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
            self.rest()

    def choose(self, name: str) -> None:
        self.page.get_by_role("button", name=name, exact=True).click()
        self.rest()

    def add_class(self, name: str) -> None:
        self.page.get_by_label("New class").fill(name)
        self.page.keyboard.press("Enter")
        chosen = self.page.get_by_role("button", name=name, exact=True, pressed=True)
        chosen.wait_for()
        self.rest()

    def on_screen(self, point: Point) -> list[float]:
        return self.page.evaluate(_ON_SCREEN, [*map(float, point), *self.size])

    def click(self, point: Point, button: Any = "left") -> None:
        self.page.mouse.click(*self.on_screen(point), button=button)
        self.rest()

    def drag(self, first: Point, *others: Point) -> None:
        self.page.mouse.move(*self.on_screen(first))
        self.page.mouse.down()
        for point in others:
            self.page.mouse.move(*self.on_screen(point), steps=4)
        self.page.mouse.up()
        self.rest()

    def export(self, *kinds: str, scope: str = "All") -> str:
        """Returns what the page says of it."""
        self.page.keyboard.press("x")
        self.page.get_by_role("radio", name=scope).check()
        for box in self.page.locator("[name=kinds]").all():
            box.set_checked(box.get_attribute("value") in kinds)
        self.page.locator("#export .primary").click()
        return self.finish()

    def finish(self) -> str:
        """Wait for an export's end."""
        close = self.page.locator("#task").get_by_role("button", name="Close")
        close.wait_for()
        said = self.page.inner_text("#task")
        close.click()
        return said
