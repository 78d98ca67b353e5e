"""Redraw the pictures of the docs: python -m benchmarks.pictures"""

import numpy as np
from PIL import Image, ImageDraw

import segmenter
from benchmarks import peers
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
    return np.where(segmenter.cutout(image, **hints).labels[..., None] > 0, image, np.uint8(255))


def cutouts(coffee: np.ndarray, astronaut: np.ndarray) -> list[list[np.ndarray]]:
    box = (165, 12, 415, 310)
    boxed = Image.fromarray(coffee)
    ImageDraw.Draw(boxed).rectangle(box, outline="cyan", width=3)
    marks = Image.new("L", astronaut.shape[1::-1])
    draw = ImageDraw.Draw(marks)
    draw.line([(220, 50), (225, 200), (150, 330), (200, 470)], 1, 7)
    for stroke in ([(50, 30), (40, 200)], [(340, 40), (440, 250)], [(440, 380), (430, 480)]):
        draw.line(stroke, 2, 7)
    strokes = np.asarray(marks)
    paint = np.array([[0, 0, 0], [0, 255, 0], [255, 0, 0]], np.uint8)[strokes]
    painted = np.where(strokes[..., None] > 0, paint, astronaut)
    return [
        [on_white(coffee), np.asarray(boxed), on_white(coffee, box=box)],
        [on_white(astronaut), painted, on_white(astronaut, marks=strokes)],
    ]


def main() -> None:
    names = ("coffee.jpg", "astronaut.jpg", "rocket.jpg", "coins.png")
    coffee, astronaut, rocket, coins = photos = [read(SAMPLES / name) for name in names]
    rows = [[image, segmenter.segment(image).overlay(), on_white(image)] for image in photos[:1]]
    sheet("result", ["photo", "segmenter segment", "segmenter cutout"], rows)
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
    sheet("cutouts", ["no hint", "a box, or strokes", "with that hint"], cutouts(coffee, astronaut))


if __name__ == "__main__":
    main()
