"""Boxes and clicks, beside SAM 2.1 tiny: python -m benchmarks.objects DATA"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import segmenter
from benchmarks import clicks, datasets
from benchmarks.timing import print_table, seconds, timed
from segmenter.labels.scores import mask_iou

SAM = "SAM 2.1 tiny"
ERROR = 0.05  # of a box's width or height


class Ours:
    def __init__(self, weights: str, image: np.ndarray) -> None:
        self.prepared, self.confidence = segmenter.prepare(image, weights=weights), ()

    def boxed(self, boxes: np.ndarray) -> np.ndarray:
        result = self.prepared.cutout(boxes=boxes)
        self.confidence = result.confidence
        return result.masks()

    def clicked(self, points: list) -> np.ndarray:
        return self.prepared.cutout(points=points).labels > 0


def moved(boxes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return boxes + shares * np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def box_rows(methods: dict[str, Callable], photos: list) -> Iterator[list]:
    """The methods take turns, photo by photo."""
    random = np.random.default_rng(0)
    scores, confidence = {name: [] for name in methods}, {name: [] for name in methods}
    spent = dict.fromkeys(methods, 0.0)
    for method in methods.values():
        method(photos[0][0]).boxed(photos[0][1])
    for image, boxes, truths in photos:
        errors = random.uniform(-ERROR, ERROR, boxes.shape)
        for name, method in methods.items():
            seen, to_see = timed(partial(method, image))
            masks, to_cut = timed(partial(seen.boxed, boxes))
            spent[name] += to_see + to_cut
            confidence[name] += list(getattr(seen, "confidence", ()))
            rough = [seen.boxed(moved(boxes, e)) for e in (errors, ERROR * np.sign(errors))]
            scores[name] += zip(*(map(mask_iou, m, truths) for m in (masks, *rough)), strict=True)
    for name in methods:
        overlaps, doubtful = np.array(scores[name]), np.argsort(confidence[name])
        is_bad = overlaps[:, 0] < 0.5
        caught = is_bad[doubtful[: len(doubtful) // 5]].sum() if len(doubtful) else "-"
        times = f"{1000 * spent[name] / len(photos):.0f}", f"{spent[SAM] / spent[name]:.1f}"
        yield [name, *overlaps.mean(0), is_bad.sum(), caught, *times]


def click_rows(methods: dict[str, Callable], marked: list) -> Iterator[list]:
    for name, method in methods.items():
        curves = [clicks.overlaps(method(image).clicked, truth) for image, truth, _ in marked]
        changes = np.concatenate([np.diff(curve) for curve in curves])
        count, first = np.mean(list(map(len, curves))), np.mean([curve[0] for curve in curves])
        yield [name, f"{count:.2f}", first, f"{np.mean(changes < -0.05):.1%}"]


def large_rows(data: Path, marked: list) -> Iterator[list]:
    """Clicks on enlarged photos follow their errors, and those on phone photos are random."""
    random, size = np.random.default_rng(0), (4000, 3000)
    enlarged = []
    for image, truth, _ in marked[:12]:
        image = np.array(Image.fromarray(image).resize(size, Image.Resampling.BICUBIC))
        seen, scale, points = Ours("learned", image), np.divide(size, truth.shape[::-1]), []
        mask = np.zeros(truth.shape, bool)
        for _ in range(5):
            x, y, label = clicks.next_click(mask, truth)
            points.append((*(scale * [x + 0.5, y + 0.5]), label))
            mask = np.array(Image.fromarray(seen.clicked(points)).resize(truth.shape[::-1], 0))
        enlarged.append(click_times(image, points))
    phone = []
    for image in map(datasets.read, sorted(data.glob("large/*.jpg"))):
        places = random.random((12, 2)) * image.shape[1::-1]
        phone.append(click_times(image, [(*xy, 1 + n % 2) for n, xy in enumerate(places)]))
    for name, times in (("enlarged", enlarged), ("phone", phone)):
        whole, each = np.mean([t[0] for t in times]), np.concatenate([t[1] for t in times])
        yield [name, *(f"{1000 * t:.0f}" for t in (whole, each.mean(), np.quantile(each, 0.9)))]


def click_times(image: np.ndarray, points: list) -> tuple[float, list[float]]:
    """Seconds for `segment`, and for each click after the first."""
    prepared = segmenter.prepare(image)
    each = [timed(partial(prepared.cutout, points=points[: n + 1]))[1] for n in range(len(points))]
    return seconds(partial(segmenter.segment, image)), each[1:]


def main() -> None:
    from benchmarks.sam import Sam

    given = datasets.arguments(__doc__)
    methods = {name: partial(Ours, name) for name in datasets.LEARNT} | {SAM: Sam}
    marked = datasets.scribbles(given.data)[: given.images]
    print_table(
        ["12 MP photos", "segment, ms", "A further click, ms", "Nine in ten are under"],
        large_rows(given.data, marked),
    )
    header = ["Method", "IoU", "Up to 5% off", "5% off", "Under 0.5", "Of those, doubted"]
    photos = datasets.objects(given.data)[: given.images]
    print_table([*header, "ms a photo", "Times as fast"], box_rows(methods, photos))
    header = ["Method", "Clicks to 0.90", "IoU of the first", "Clicks that lose 0.05"]
    print_table(header, click_rows(methods, marked))


if __name__ == "__main__":
    main()
