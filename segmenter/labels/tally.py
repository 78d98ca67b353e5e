"""What is measured of segments, in a form that can be added up over the tiles of an image."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from segmenter.image import Picture
from segmenter.labels import shapes
from segmenter.labels.measures import boxes, centroids, intensities, physical_areas
from segmenter.labels.runs import Runs


class Tally(NamedTuple):
    """Each has a row for each segment."""

    label: np.ndarray
    area: np.ndarray
    physical_area: np.ndarray
    perimeter: np.ndarray
    physical_perimeter: np.ndarray
    convex_area: np.ndarray
    touches_edge: np.ndarray
    box: np.ndarray
    centroid: np.ndarray
    spread: np.ndarray
    mean: np.ndarray
    std: np.ndarray
    min: np.ndarray
    max: np.ndarray
    sum: np.ndarray

    @classmethod
    def of(
        cls,
        picture: Picture,
        labels: np.ndarray,
        within: tuple[np.ndarray, tuple[int, int]] | None = None,
        continued: np.ndarray | None = None,
    ) -> Self:
        """By rising label. A tile lies `within` an image, at a corner and of a shape.

        Where segments go on in other tiles, `continued` shows that, so that the cut is no outline.
        """
        own, outlined = Runs.of(labels), labels if continued is None else continued
        runs = own.moved(*within) if within else own
        area, box, middles = runs.totals(runs.lengths), boxes(runs), centroids(runs)
        perimeter = shapes.perimeters(outlined, own)
        width, height, _ = picture.pixel_size or (1, 1, "")
        at_frame = ((box[:, :2] == 0) | (box[:, 2:] == runs.shape[::-1])).any(1)
        return cls(
            runs.numbers,
            area,
            physical_areas(picture, runs) if picture.pixel_size else area,
            perimeter,
            perimeter * width
            if width == height
            else shapes.perimeters(outlined, own, width, height),
            shapes.convex_areas(runs),
            at_frame | np.isin(runs.numbers, beside_gaps(picture.valid, labels)),
            box,
            middles,
            shapes.spreads(runs, middles).T,
            *intensities(own, picture.pixels),
        ).rows(runs.numbers > 0)

    @classmethod
    def joined(cls, tallies: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*tallies, strict=True)))

    def rows(self, index: np.ndarray) -> Self:
        return type(self)(*(column[index] for column in self))

    def merged(self) -> "Tally":
        """With one row for each label. The hull of a segment in several rows is not known."""
        own = self.rows(np.argsort(self.label, kind="stable"))
        label, firsts, group = np.unique(own.label, return_index=True, return_inverse=True)

        def over(how: np.ufunc, values: np.ndarray) -> np.ndarray:
            return how.reduceat(values, firsts)

        def mean(values: np.ndarray) -> np.ndarray:
            return over(np.add, values * own.area[:, None]) / over(np.add, own.area)[:, None]

        (x, y), gaps = (
            (own.centroid - mean(own.centroid)[group]).T,
            own.mean - mean(own.mean)[group],
        )
        return Tally(
            label,
            over(np.add, own.area),
            over(np.add, own.physical_area),
            over(np.add, own.perimeter),
            over(np.add, own.physical_perimeter),
            np.where(np.bincount(group) == 1, own.convex_area[firsts], np.nan),
            over(np.logical_or, own.touches_edge),
            np.c_[over(np.minimum, own.box[:, :2]), over(np.maximum, own.box[:, 2:])],
            mean(own.centroid),
            mean(own.spread + np.c_[x * x, y * y, x * y]),
            mean(own.mean),
            np.sqrt(mean(own.std**2 + gaps**2)),
            over(np.minimum, own.min),
            over(np.maximum, own.max),
            over(np.add, own.sum),
        )


def at_edge(valid: np.ndarray | None, labels: np.ndarray) -> np.ndarray:
    """The labels that touch the edge or pixels that are left out, and so may be cut off."""
    faces = (labels.take((0, -1), axis).ravel() for axis in range(labels.ndim))
    return np.unique(np.concatenate([*faces, beside_gaps(valid, labels)]))


def beside_gaps(valid: np.ndarray | None, labels: np.ndarray) -> np.ndarray:
    rims = [np.empty(0, labels.dtype)]
    for axis in range(labels.ndim) if valid is not None else ():
        inside, own = np.moveaxis(np.asarray(valid), axis, 0), np.moveaxis(labels, axis, 0)
        changes = inside[1:] != inside[:-1]
        rims += own[1:][changes], own[:-1][changes]
    return np.concatenate(rims)
