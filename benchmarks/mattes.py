"""Mattes beside pymatting's closed form, and holes: python -m benchmarks.mattes DATA"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import ndimage

import segmenter
from benchmarks import datasets
from benchmarks.timing import print_table, race

_LEAST_HOLE = 100  # pixels


def ours(weights: str, image: np.ndarray, trimap: np.ndarray | None = None) -> np.ndarray:
    return segmenter.cutout(image, marks=trimap, weights=weights).alpha()


def closed_form(image: np.ndarray, trimap: np.ndarray) -> np.ndarray:
    from pymatting import estimate_alpha_cf

    return estimate_alpha_cf(image / 255, trimap / 255)


def matte_error(alpha: np.ndarray, truth: np.ndarray) -> float:
    """The sum of absolute differences, in thousands."""
    return np.abs(alpha - truth).sum() / 1000


def left_in_holes(photos: list, weights: str = "learned") -> np.ndarray:
    """For each hole, the share of it that the mask covers."""
    shares = []
    for image, truth in photos:
        holes = ndimage.label(ndimage.binary_fill_holes(truth) & ~truth)[0].ravel()
        kept = segmenter.cutout(image, weights=weights).labels.ravel()
        sizes, covered = np.bincount(holes)[1:], np.bincount(holes, kept)[1:]
        shares += list((covered / sizes)[sizes >= _LEAST_HOLE])
    return np.array(shares)


def rows(photos: list) -> Iterator[list]:
    automatic = {name: partial(ours, name) for name in datasets.LEARNT}
    marked = automatic | {"color": partial(ours, "color"), "pymatting": closed_form}
    for hint, methods, given in (("none", automatic, 1), ("trimap", marked, 2)):
        for name, (alphas, seconds) in race(methods, [one[:given] for one in photos]).items():
            errors = list(map(matte_error, alphas, (truth for *_, truth in photos)))
            figures = f"{np.mean(errors):.2f}", f"{np.median(errors):.2f}", f"{1000 * seconds:.0f}"
            yield [hint, name, *figures]


def main() -> None:
    given = datasets.arguments(__doc__)
    photos = datasets.matting(given.data)[: given.images]
    print_table(["Hint", "Method", "Mean error", "Median", "ms"], rows(photos))
    left = {name: left_in_holes(datasets.holes(given.data), name) for name in datasets.LEARNT}
    print_table(
        ["Weights", "Holes", "Over half clear", "Over four fifths clear"],
        ([name, len(one), np.sum(one < 0.5), np.sum(one < 0.2)] for name, one in left.items()),
    )


if __name__ == "__main__":
    main()
