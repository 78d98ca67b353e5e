"""The editor in Chromium: python -m benchmarks.editor DATA"""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import Browser

import segmenter
from benchmarks import datasets
from benchmarks.browser import Server, Tab, chromium
from benchmarks.sizes import mosaic
from benchmarks.timing import print_table, timed

FRAME = 1000 / 60
CLICKS, CLICKS_AN_OBJECT, WALK = 20, 4, 120

# From the input's own time stamp to the end of the frame that shows its answer.
_CLOCK = """(type) => { window.lag = new Promise((done) => {
  addEventListener(type, ({ timeStamp }) => {
    const watcher = new MutationObserver(() => {
      if (document.querySelector("[aria-busy=true]")) return;
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)));
    });
    watcher.observe(document.body, { attributeFilter: ["aria-busy"], subtree: true });
  }, { once: true, capture: true });
}); }"""
_IS_MASKED = """([x, y]) => {
  const canvas = document.querySelector("#under"), place = canvas.getBoundingClientRect();
  const copy = new OffscreenCanvas(1, 1).getContext("2d");
  copy.drawImage(canvas, Math.round(place.x - x), Math.round(place.y - y));
  return copy.getImageData(0, 0, 1, 1).data[3] > 0;
}"""


def lag(tab: Tab, event: str, act: Callable[[], object]) -> float:
    tab.page.evaluate(_CLOCK, event)
    act()
    return tab.page.evaluate("window.lag")


@contextmanager
def editing(browser: Browser, folder: Path, job: str = "cutout") -> Iterator[tuple[Tab, Server]]:
    server = Server(folder, "-o", f"{folder}-out")
    try:
        tab = Tab(browser, f"{server.address}#job={job}&sort=name")
        tab.page.wait_for_selector("figure")
        yield tab, server
        tab.page.close()
    finally:
        server.stop()


def photos(data: Path, folder: Path) -> dict[str, Path]:
    folder.mkdir()
    mosaic(data, (4000, 3000)).save(folder / "mosaic.jpg", quality=90)
    shutil.copy(min(data.glob("large/*.jpg")), folder / "phone.jpg")
    enlarged = {"hair": data / "matting/images/GT03.png"}
    enlarged["scene"] = min(data.glob("objects/val/images/*"))
    for name, path in enlarged.items():
        image = Image.open(path).convert("RGB")
        scale = (12e6 / image.width / image.height) ** 0.5
        size = round(scale * image.width), round(scale * image.height)
        image.resize(size).save(folder / f"{name}.jpg", quality=90)
    return {path.name: path for path in sorted(folder.iterdir())}


def clicks(tab: Tab, random: np.random.Generator) -> list[float]:
    """Anywhere: one on a mask removes, and any other adds. Outputs are written in the pauses."""
    lags = []
    for number in range(CLICKS):
        if number and not number % CLICKS_AN_OBJECT:
            tab.press("n")
        place = tab.on_screen(random.uniform(0.1, 0.9, 2) * tab.size)
        side = "right" if tab.page.evaluate(_IS_MASKED, place) else "left"
        time.sleep(random.uniform(0.3, 1.5))
        lags.append(lag(tab, "pointerup", partial(tab.page.mouse.click, *place, button=side)))
    return lags


def responses(browser: Browser, paths: dict[str, Path]) -> Iterator[list]:
    arrays, random = {n: datasets.read(path) for n, path in paths.items()}, np.random.default_rng(0)
    plain = {
        name: 1e3 * np.median([timed(partial(segmenter.segment, array))[1] for _ in range(9)])
        for name, array in arrays.items()
    }
    with editing(browser, next(iter(paths.values())).parent) as (tab, _):
        tab.page.get_by_text(f"0 of {len(paths)} checked").wait_for()
        turn = "-"
        for number, (name, array) in enumerate(arrays.items()):
            if number:
                turn = f"{lag(tab, 'keydown', partial(tab.page.keyboard.press, 'ArrowRight')):.0f}"
                tab.size = array.shape[1::-1]
            else:
                tab.open(name, array.shape[1::-1])
            figures = (
                plain[name],
                2 * plain[name] + FRAME,
                *np.quantile(clicks(tab, random), [0.5, 0.9]),
            )
            yield [name, *(f"{figure:.0f}" for figure in figures), turn]


def other_work(browser: Browser, path: Path) -> Iterator[list]:
    size, folder = Image.open(path).size, path.parent
    with editing(browser, folder, "segment") as (tab, _):
        tab.page.get_by_text("0 of 4 checked").wait_for()
        tab.open(path.name, size)
        more = partial(tab.page.keyboard.press, "]")
        yield ["One more region", f"{np.median([lag(tab, 'keydown', more) for _ in range(9)]):.0f}"]
    with editing(browser, folder, "classify") as (tab, _):
        tab.open(path.name, size)
        lags = []
        for number, height in enumerate(np.linspace(0.1, 0.9, 9) * size[1]):
            tab.add_class(f"class {number // 3}")
            lags.append(lag(tab, "pointerup", partial(tab.drag, (500, height), (1500, height))))
        yield ["A stroke, to the new prediction", f"{np.median(lags[4:]):.0f}"]


def openings(browser: Browser, scratch: Path, data: Path) -> Iterator[list]:
    small = Image.open(min(data.glob("bsds500/val/images/*"))).resize((96, 64))
    for count in (100, 10_000):
        (folder := scratch / str(count)).mkdir()
        for number in range(count):
            small.save(folder / f"{number}.jpg")
    for has_results in (False, True):
        for count in (100, 10_000):
            folder, runs = scratch / str(count), []
            if has_results:
                segmenter.cutout_folder(folder, f"{folder}-out", weights="color")
            for _ in range(3):
                start = time.perf_counter()
                with editing(browser, folder) as (tab, _):
                    runs.append([time.perf_counter() - start, _reload(tab)])
                if not has_results:
                    shutil.rmtree(f"{folder}-out", ignore_errors=True)
            seconds = (f"{1e3 * figure:,.0f}" for figure in np.median(runs, axis=0))
            yield [f"{count:,}", "yes" if has_results else "no", *seconds]


def _reload(tab: Tab) -> float:
    start = time.perf_counter()
    tab.page.reload()
    tab.page.wait_for_selector("figure")
    return time.perf_counter() - start


def memory(browser: Browser, paths: dict[str, Path], folder: Path) -> Iterator[list]:
    folder.mkdir()
    for number in range(WALK):
        shutil.copy([*paths.values()][number % len(paths)], folder / f"{number}.jpg")
    with editing(browser, folder) as (tab, server):
        tab.page.get_by_text(f"0 of {WALK} checked").wait_for()
        tab.open("0.jpg", (1, 1))
        for number in range(1, WALK + 1):
            tab.click((0, 0))
            time.sleep(1)  # in which its outputs are begun
            if not number % 30:
                own = psutil.Process(server.process.pid)
                helpers = own.children(recursive=True)
                pages = [p for p in psutil.Process().children(True) if "chrom" in p.name()]
                yield [number, *(_megabytes(group) for group in ([own], helpers, pages))]
            tab.press("ArrowRight")


def _megabytes(processes: list[psutil.Process]) -> str:
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return f"{total / 1e6:,.0f}"


def main() -> None:
    data = datasets.arguments(__doc__).data
    with TemporaryDirectory() as name, chromium() as browser:
        scratch = Path(name)
        paths = photos(data, scratch / "photos")
        header = [
            "12 MP",
            "segment, ms",
            "Twice and a frame",
            "Click",
            "9 in 10 within",
            "Next image",
        ]
        print_table(header, responses(browser, paths))
        print_table(["On the phone photo", "ms"], other_work(browser, paths["phone.jpg"]))
        header = ["Images", "With results", "From the command, ms", "Reload, ms"]
        print_table(header, openings(browser, scratch, data))
        header = ["Photos edited", "Server, MB", "Its writers", "Chromium"]
        print_table(header, memory(browser, paths, scratch / "walk"))


if __name__ == "__main__":
    main()
