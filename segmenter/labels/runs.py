"""A label image as horizontal runs.

Runs are found in one pass, and are far fewer than pixels. Work that is done on them does not grow
with pixels times segments, nor with the size of the label numbers.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np


def run_starts(labels: np.ndarray) -> np.ndarray:
    """The flat index of each pixel that begins a row or differs from the one to its left."""
    begins = np.ones(labels.shape, bool)
    np.not_equal(labels[:, 1:], labels[:, :-1], out=begins[:, 1:])
    return np.flatnonzero(begins)


@dataclass(frozen=True, eq=False)
class Runs:
    """Stretches of one label within one row, in reading order. Together they cover the image."""

    shape: tuple[int, int]
    starts: np.ndarray
    """Each run's first pixel, as an index into the flattened image."""
    lengths: np.ndarray
    segments: np.ndarray
    """Each run's index into `numbers`."""
    numbers: np.ndarray
    """The labels that occur, rising, with 0 among them if any pixel is left out."""

    @classmethod
    def of(cls, labels: np.ndarray) -> Self:
        starts = run_starts(labels)
        return cls.starting(labels.shape, starts, labels[np.divmod(starts, labels.shape[1])])

    @classmethod
    def starting(cls, shape: tuple[int, int], starts: np.ndarray, labels: np.ndarray) -> Self:
        """From each run's first pixel and label."""
        numbers, lengths = np.unique(labels), np.diff(starts, append=shape[0] * shape[1])
        return cls(shape, starts, lengths, np.searchsorted(numbers, labels), numbers)

    @property
    def labels(self) -> np.ndarray:
        """Each run's."""
        return self.numbers[self.segments]

    def moved(self, corner: np.ndarray, shape: tuple[int, int]) -> "Runs":
        """As a part of a larger image, which they no longer cover: for measuring only."""
        rows, columns = np.divmod(self.starts, self.shape[1])
        starts = (rows + corner[0]) * shape[1] + columns + corner[1]
        return replace(self, shape=shape, starts=starts)

    def touching(self) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of runs that share an edge, as two arrays of indices. Some come twice."""
        height, width = self.shape
        firsts, seconds = [], []
        # Of two runs that touch, one starts beside, above or below the other.
        for step, inside in (
            (-1, self.starts % width > 0),
            (-width, self.starts >= width),
            (width, self.starts < (height - 1) * width),
        ):
            firsts.append(np.flatnonzero(inside))
            seconds.append(np.searchsorted(self.starts, self.starts[inside] + step, "right") - 1)
        return np.concatenate(firsts), np.concatenate(seconds)

    def totals(self, per_run: np.ndarray) -> np.ndarray:
        """Add up one value per run into one per label."""
        return np.bincount(self.segments, per_run, len(self.numbers))

    def painted(self, per_label: np.ndarray) -> np.ndarray:
        """The image in which each pixel has its label's entry, a value or a colour."""
        pixels = np.repeat(per_label[self.segments], self.lengths, axis=0)
        return pixels.reshape(self.shape + per_label.shape[1:])

    def by_label(self) -> list[tuple[int, np.ndarray]]:
        """Each label but 0, with the indices of its runs in reading order."""
        order = np.argsort(self.segments, kind="stable")
        groups = np.split(order, np.cumsum(np.bincount(self.segments))[:-1])
        return [pair for pair in zip(self.numbers.tolist(), groups, strict=True) if pair[0]]
