"""Counting, beside Otsu's threshold and a watershed: python -m benchmarks.counting DATA"""

from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import segmenter
from benchmarks import datasets
from benchmarks.sizes import COSTS, costs
from benchmarks.timing import print_table, race
from benchmarks.watershed import otsu_and_watershed
from segmenter.jobs import JOBS
from segmenter.labels.scores import object_scores

METHODS = {"count": lambda image: segmenter.count(image).labels, "the script": otsu_and_watershed}
SMALLEST_AREA = np.pi * 3**2
Slides = list[tuple[np.ndarray, np.ndarray]]


def method_rows(slides: Slides) -> Iterator[list]:
    for name, (found, spent) in race(METHODS, [(image,) for image, _ in slides]).items():
        scores = [object_scores(one, truth) for one, (_, truth) in zip(found, slides, strict=True)]
        f1, errors = np.array([(one["f1"], one["count_error"]) for one in scores]).T
        yield [name, f1.mean(), f"{np.mean(errors <= 0.1):.0%}", f"{1000 * spent:.1f}"]


def resized(image: np.ndarray, truth: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    size = [round(side * scale) for side in truth.shape[::-1]]
    return (
        np.array(Image.fromarray(image).resize(size, Image.Resampling.BICUBIC)),
        np.array(Image.fromarray(truth).resize(size, Image.Resampling.NEAREST)),
    )


def changed_f1(slides: Slides, scale: float = 1, inverted: bool = False) -> float:
    """Things that shrink below 6 pixels are not scored, nor finds on them or of that size."""
    scores = []
    for image, truth in (resized(*slide, scale) for slide in slides):
        labels = segmenter.count(255 - image if inverted else image).labels
        if scale < 1:
            tiny = (np.bincount(truth.ravel()) < SMALLEST_AREA)[truth] & (truth > 0)
            truth, area = truth * ~tiny, np.bincount(labels.ravel())
            on_tiny, on_others = (np.bincount(labels.ravel(), m.ravel()) for m in (tiny, truth > 0))
            excused = (on_tiny > on_others) | ((area < SMALLEST_AREA) & (on_others < area / 2))
            labels = labels * ~excused[labels]
        if truth.any():
            scores.append(object_scores(labels, truth)["f1"])
    return float(np.mean(scores))


def mosaic(slides: Slides, shape: tuple[int, int], side: int) -> np.ndarray:
    tiles = cycle(image for image, _ in slides if image.shape == shape)
    return np.block([list(islice(tiles, side)) for _ in range(side)])


def interface_rows(slides: Slides) -> Iterator[list]:
    with TemporaryDirectory() as scratch:
        for side in (1, 3, 6):
            image = Image.fromarray(mosaic(slides, (520, 696), side))
            image.save(path := Path(scratch, "slide.jpg"), quality=92)
            yield [f"{image.width}x{image.height}", *costs(JOBS["count"], path)]


def large_rows(slides: Slides) -> Iterator[list]:
    """A mosaic of 64 images, whose things are small, and one enlarged image."""
    middling = next(slide for slide in slides if slide[0].shape == (520, 696))
    images = {"mosaic": mosaic(slides, (256, 256), 8), "enlarged": resized(*middling, 3.33)[0]}
    for name, image in images.items():
        raced = race(METHODS, [(image,)] * 20).values()
        yield [name, *(f"{1000 * spent:.0f}" for _, spent in raced)]


def main() -> None:
    given = datasets.arguments(__doc__)
    slides = datasets.counting(given.data)
    print_table(["4 MP", *(f"{name}, ms" for name in METHODS)], large_rows(slides))
    print_table(["Image", *COSTS], interface_rows(slides))
    slides = slides[: given.images]
    print_table(["Method", "Object F1", "Counts within 10%", "ms"], method_rows(slides))
    changes = {"a third": {"scale": 1 / 3}, "3 times": {"scale": 3}, "inverted": {"inverted": True}}
    rows = ([name, changed_f1(slides, **change)] for name, change in changes.items())
    print_table(["Change", "Object F1"], rows)


if __name__ == "__main__":
    main()
