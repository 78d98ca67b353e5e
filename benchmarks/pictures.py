"""Redraw the pictures of the docs: python -m benchmarks.pictures"""

import shutil
from contextlib import chdir
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw

import segmenter
from benchmarks import peers
from benchmarks.browser import Server, Tab, chromium
from benchmarks.datasets import SAMPLES, read
from benchmarks.recipe import recipe
from segmenter.labels.drawing import overlay
from segmenter.reading import read_image

FOLDER = SAMPLES.parent / "docs" / "pictures"
WIDTH, GAP, CAPTION = 360, 6, 26


def sheet(name: str, captions: list[str], rows: list[list[np.ndarray]]) -> None:
    heights = [WIDTH * row[0].shape[0] // row[0].shape[1] for row in rows]
    size = len(captions) * (WIDTH + GAP) - GAP, CAPTION + sum(heights) + GAP * (len(rows) - 1)
    canvas, top = Image.new("RGB", size, "white"), CAPTION
    for row, height in zip(rows, heights, strict=True):
        for column, tile in enumerate(row):
            canvas.paste(
                Image.fromarray(tile).resize((WIDTH, height)), (column * (WIDTH + GAP), top)
            )
        top += height + GAP
    for column, caption in enumerate(captions):
        ImageDraw.Draw(canvas).text((column * (WIDTH + GAP) + 2, 3), caption, "black", font_size=16)
    FOLDER.mkdir(exist_ok=True)
    canvas.save(FOLDER / f"{name}.jpg", quality=86)


def on_white(image: np.ndarray, **hints: object) -> np.ndarray:
    return segmenter.cutout(image, **hints).rgba(background="white")[..., :3]


def matted(image: np.ndarray) -> list[np.ndarray]:
    result = segmenter.cutout(image)
    return [image, np.uint8(255 * result.alpha()), result.rgba(background="teal")[..., :3]]


def from_boxes(image: np.ndarray, boxes: list[tuple[int, ...]]) -> np.ndarray:
    drawn = Image.fromarray(segmenter.cutout(image, boxes=boxes).overlay())
    for box in boxes:
        ImageDraw.Draw(drawn).rectangle(box, outline="cyan", width=2)
    return np.asarray(drawn)


def from_clicks(image: np.ndarray, points: list[tuple[int, int, int]]) -> np.ndarray:
    drawn = Image.fromarray(on_white(image, points=points))
    for x, y, label in points:
        ImageDraw.Draw(drawn).circle((x, y), 7, "lime" if label == 1 else "red", "black")
    return np.asarray(drawn)


def objects(astronaut: np.ndarray) -> list[list[np.ndarray]]:
    boxes = [(20, 14, 366, 512), (276, 342, 512, 512), (354, 0, 468, 288)]
    points = [(170, 330, 1), (400, 440, 1)]
    return [[from_boxes(astronaut, boxes), *(from_clicks(astronaut, points[:n]) for n in (1, 2))]]


def classes(coffee: np.ndarray) -> list[list[np.ndarray]]:
    """With strokes on the left half alone."""
    painted = Image.fromarray(coffee)
    strokes = {
        "lime": [(20, 30, 70, 10), (15, 150, 40, 370), (60, 380, 150, 385)],
        "magenta": [(100, 200, 130, 290), (170, 330, 260, 365), (215, 230, 250, 270)],
        "blue": [(230, 135, 290, 165)],
        "yellow": [(190, 80, 230, 40), (230, 65, 290, 50)],
    }
    for color, lines in strokes.items():
        for line in lines:
            ImageDraw.Draw(painted).line(line, color, width=7)
    found = segmenter.classify(coffee, segmenter.teach(coffee, painted))
    return [[np.asarray(painted), found.overlay()]]


def jobs(coffee: np.ndarray, coins: np.ndarray) -> list[np.ndarray]:
    cut = segmenter.cutout(coffee).rgba(background="teal")[..., :3]
    counted = segmenter.count(coins[:230]).overlay()
    return [segmenter.segment(coffee).overlay(), cut, classes(coffee)[0][1], counted]


def editor() -> None:
    objects = {
        "cup": ([(170, 16), (411, 305)], [(390, 292)]),
        "spoon": ([(322, 225), (408, 328)], []),
        "saucer": ([(72, 70), (484, 391)], []),
    }
    with TemporaryDirectory() as scratch, chdir(scratch), chromium() as browser:
        shutil.copytree(SAMPLES, "photos")
        server = Server("photos")
        tab = Tab(browser, f"{server.address}#job=cutout", viewport={"width": 1240, "height": 700})
        tab.open("coffee.jpg", (600, 400))
        for name, (corners, wrong) in objects.items():
            tab.drag(*corners)
            for point in wrong:
                tab.click(point, "right")
            tab.add_class(name)
        tab.page.screenshot(path=FOLDER / "editor.jpg", quality=88)
        server.stop()


def main() -> None:
    names = ("coffee.jpg", "astronaut.jpg", "rocket.jpg", "coins.png")
    coffee, astronaut, rocket, coins = photos = [read(SAMPLES / name) for name in names]
    sheet("jobs", ["segment", "cutout", "teach, classify", "count"], [jobs(coffee, coins)])
    weightings = ["gray", "learned", "deep"]
    rows = [
        [segmenter.segment(i, weights=w).overlay() for w in weightings]
        for i in (astronaut, rocket, coins)
    ]
    sheet("weightings", weightings, rows)
    others = {
        "OpenCV HFS": peers.hfs,
        "felzenszwalb": peers.felzenszwalb,
        "scikit-image recipe": recipe,
    }
    rows = [
        [segmenter.segment(image).overlay()]
        + [overlay(read_image(image), peer(image).astype(np.int32) + 1) for peer in others.values()]
        for image in photos
    ]
    sheet("peers", ["segmenter", *others], rows)
    sheet("objects", ["three boxes", "one click", "a second click"], objects(astronaut))
    sheet("cutouts", ["photo", "alpha()", "--background teal"], [matted(astronaut), matted(coffee)])
    sheet("classes", ["strokes", "segmenter classify"], classes(coffee))
    sheet("count", ["photo", "segmenter count"], [[coins, segmenter.count(coins).overlay()]])
    editor()


if __name__ == "__main__":
    main()
