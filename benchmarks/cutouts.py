"""Quality and speed of `cutout` beside its peers: python -m benchmarks.cutouts DATA"""

from collections.abc import Iterator
from functools import partial

import numpy as np

import segmenter
from benchmarks import datasets, peers
from benchmarks.timing import print_table, race, timed
from segmenter.labels.scores import mask_iou


def ours(
    weights: str, image: np.ndarray, box: tuple | None = None, marks: object = None
) -> np.ndarray:
    return segmenter.cutout(image, weights=weights, box=box, marks=marks).labels


def widened_box(truth: np.ndarray) -> tuple[int, ...]:
    """The object's box, with 5% more on each side."""
    corners = np.array([[at.min(), at.max() + 1] for at in np.nonzero(truth == 255)[::-1]]).T
    margin = 0.05 * (corners[1] - corners[0])
    return tuple((corners + np.outer([-1, 1], margin)).round().astype(int).ravel().tolist())


def scored(task: str, cases: list, truths: list, **others: object) -> Iterator[list]:
    methods = {name: partial(ours, name) for name in [*datasets.LEARNT, "color"]}
    for name, (masks, seconds) in race(
        methods | {"grabCut": peers.grabcut} | others, cases
    ).items():
        yield [task, name, np.mean(list(map(mask_iou, masks, truths))), f"{1000 * seconds:.1f}"]


def new_marks(marked: list) -> float:
    """New marks on a prepared image, as a share of a full run."""
    full = again = 0.0
    for image, _, marks in marked:
        full += timed(partial(segmenter.cutout, image, marks=marks))[1]
        prepared = segmenter.prepare(image)
        prepared.cutout(marks=np.where(marks == 1, 1, 0))
        again += timed(partial(prepared.cutout, marks=marks))[1]
    return again / full


def rows(photos: list, marked: list) -> Iterator[list]:
    yield from scored("automatic", [(image,) for image, _ in photos], [mask for _, mask in photos])
    truths = [truth for _, truth, _ in marked]
    yield from scored("box", [(image, widened_box(truth)) for image, truth, _ in marked], truths)
    yield from scored(
        "marks",
        [(image, None, marks) for image, _, marks in marked],
        truths,
        watershed=lambda image, _, marks: peers.watershed(image, marks),
        random_walker=lambda image, _, marks: peers.random_walker(image, marks),
    )


def main() -> None:
    given = datasets.arguments(__doc__)
    photos = datasets.ecssd_last(given.data)[: given.images]
    marked = datasets.scribbles(given.data)[: given.images]
    print_table(["Hint", "Method", "IoU", "ms"], rows(photos, marked))
    print(f"\nNew marks on a prepared image cost {new_marks(marked):.2f} of a full run.")


if __name__ == "__main__":
    main()
