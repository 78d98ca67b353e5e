"""Taught classes, beside a random forest: python -m benchmarks.classes DATA"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment
from threadpoolctl import threadpool_limits

import segmenter
from benchmarks import datasets
from benchmarks.datasets import ClassSet
from benchmarks.forest import Classify, forest, kmeans_on_lab
from benchmarks.sizes import COSTS, costs
from benchmarks.timing import print_table, race, timed
from segmenter.jobs import JOBS
from segmenter.jobs.teach.describing import forget
from segmenter.labels.scores import ClassPixels


def ours(images: list[np.ndarray], marks: list[np.ndarray] | None = None, **options) -> Classify:
    classifier = segmenter.teach(images, marks, **options)
    return lambda image: segmenter.classify(image, classifier).labels


METHODS = {
    **{weights: partial(ours, weights=weights) for weights in ("color", *datasets.LEARNT)},
    "the forest": forest,
    "the lean forest": partial(forest, lean=True),
}


def mean_iou(found: list[np.ndarray], truths: list[np.ndarray]) -> float:
    pooled = sum(map(ClassPixels.of, found, truths), ClassPixels())
    return float(np.mean(list(pooled.ious().values())))


def best_numbered_iou(found: list[np.ndarray], truths: list[np.ndarray], k: int) -> float:
    """With one numbering of the found classes for all the images."""
    cells = (truth.astype(int) * k + one - 1 for one, truth in zip(found, truths, strict=True))
    both = sum(np.bincount(one.ravel(), minlength=k * k + k) for one in cells).reshape(-1, k)[1:]
    ious = both / (both.sum(0) + both.sum(1)[:, None] - both).clip(1)
    return float(ious[linear_sum_assignment(ious, maximize=True)].mean())


def one_more_stroke(marks: list[np.ndarray]) -> list[np.ndarray]:
    changed = marks[0].copy()
    changed[20:24, 20:60] = 1
    return [changed, *marks[1:]]


def teaching_seconds(teach: Callable, own: ClassSet) -> np.ndarray:
    """The first time, and again after one more stroke; the medians of three turns."""
    turns, changed = [], one_more_stroke(own.marks)
    for _ in range(3):
        forget()
        turns.append([timed(partial(teach, own.taught, m))[1] for m in (own.marks, changed)])
    return np.median(turns, axis=0)


def with_strokes(own: ClassSet) -> np.ndarray:
    """For each method: the IoU, and the milliseconds to classify, to teach and to teach again."""
    taught = {name: teach(own.taught, own.marks) for name, teach in METHODS.items()}
    rows = []
    for name, (found, spent) in race(taught, [(image,) for image in own.images]).items():
        seconds = np.r_[spent, teaching_seconds(METHODS[name], own)]
        rows.append([mean_iou(found, own.truths), *1000 * seconds])
    return np.array(rows)


def without_strokes(sets: list[ClassSet]) -> Iterator[list]:
    for name, teach in {"teach": ours, "k-means on Lab": kmeans_on_lab}.items():
        for part in ("taught", "images"):
            scores = []
            for own in sets:
                classify = teach(getattr(own, part), k=len(own.names))
                found = list(map(classify, own.images))
                scores.append(best_numbered_iou(found, own.truths, len(own.names)))
            yield [name, "teach" if part == "taught" else "test", *scores, float(np.mean(scores))]


def interface_rows(own: ClassSet) -> Iterator[list]:
    """The large image is a small one enlarged, and so are those that were taught, strokes too."""
    with TemporaryDirectory() as scratch:
        path, classifier = Path(scratch, "image.jpg"), Path(scratch, "taught.classes")
        for size in (own.images[0].shape[1::-1], (4000, 3000)):
            images = [Image.fromarray(image).resize(size) for image in own.taught]
            marks = [Image.fromarray(m).resize(size, Image.Resampling.NEAREST) for m in own.marks]
            segmenter.teach(images, marks).save(classifier)
            Image.fromarray(own.images[0]).resize(size).save(path, quality=92)
            yield [f"{size[0]}x{size[1]}", *costs(JOBS["classify"], path, classifier=classifier)]


def main() -> None:
    given = datasets.arguments(__doc__)
    sets = datasets.classes(given.data, given.images)
    with threadpool_limits(1):
        figures = np.stack(list(map(with_strokes, sets.values())), axis=2)
        for title, table in zip(
            ("IoU", "Classify, ms", "Teach, ms", "Again, ms"), figures.swapaxes(0, 1), strict=True
        ):
            table = np.c_[table, table.mean(1)]
            cells = table if title == "IoU" else table.round().astype(int)
            rows = ([name, *row] for name, row in zip(METHODS, cells.tolist(), strict=True))
            print_table([title, *sets, "Mean"], rows)
        print_table(["No marks", "Found in", *sets, "Mean"], without_strokes([*sets.values()]))
    print_table(["Image", *COSTS], interface_rows(sets["street"]))


if __name__ == "__main__":
    main()
