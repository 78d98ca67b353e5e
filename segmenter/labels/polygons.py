"""Exact outlines of the connected pieces of a label image, traced along the edges of its pixels.

Every run has a left side, walked upwards, and a right side, walked downwards. Between two rows,
the n-th side of a piece to arrive is followed by the n-th to leave. That links the sides into
rings, with the piece on the walker's right. Points are (x, y), and pixel (0, 0) spans 0 to 1.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np

from segmenter.jit import kernel
from segmenter.labels.pieces import Pieces
from segmenter.labels.runs import Runs

_INSET = 0.01
_SLIT_DEPTH = 0.25  # within the row, and clear of the pixel centres that some readers test


def polygons_with_holes(
    labels: np.ndarray, inside: bool = False
) -> Iterator[tuple[int, list[np.ndarray]]]:
    """Each piece's label, and its rings of integer points: the outer one, then the holes.

    No ring touches itself, so the polygons are valid by the OGC's rules. Labels come in order.
    With `inside`, points lie as those of `polygons_with_slits` do.
    """
    sides = _Sides.of(labels, cross_corners=True)
    for _, group in groupby(
        sides.rings(_INSET if inside else 0), key=lambda ring: sides.piece[ring[0]]
    ):
        firsts, rings = zip(*group, strict=True)
        yield int(sides.label[firsts[0]]), list(rings)


def polygons_with_slits(labels: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each piece's label, and one ring of points, which reaches each hole through a slit.

    Points lie just inside the piece. Readers that truncate them to pixels and fill the outline too,
    as OpenCV and Pillow do, then draw the same pixels as readers that take them as they are.
    """
    sides = _Sides.of(labels, cross_corners=False).slit()
    for first, ring in sides.rings(inset=_INSET):
        yield int(sides.label[first]), ring


@dataclass(frozen=True, eq=False)
class _Sides:
    """Vertical steps. Side 2i is the left of run i, and side 2i + 1 its right."""

    label: np.ndarray
    piece: np.ndarray
    x: np.ndarray
    end_y: np.ndarray
    following: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, *, cross_corners: bool) -> Self:
        """Where two pixels of a piece meet at a corner, a ring may cross from one to the other."""
        runs = Runs.of(labels)
        kept = np.flatnonzero(runs.labels)
        run, right = np.repeat(kept, 2), np.arange(2 * len(kept)) % 2
        row, column = np.divmod(runs.starts[run], labels.shape[1])
        piece, x = Pieces.of(labels).of_run[run], column + right * runs.lengths[run]
        tie = right if cross_corners else 1 - right
        arriving = np.lexsort((tie, x, row + right, piece))
        leaving = np.lexsort((tie, x, row + 1 - right, piece))
        following = np.empty_like(arriving)
        following[arriving] = leaving
        return cls(runs.numbers[runs.segments[run]], piece, x, row + right, following)

    def slit(self) -> Self:
        """Join each hole to the ring on its left, by cutting the run between them lengthwise."""
        order, begins = self._walk()
        rights = order[begins & (order % 2 == 1)]  # only a hole's leftmost side is a right side
        cut = np.column_stack([rights - 1, rights]).ravel()
        # Each cut side stops at the slit, and a copy of it walks the rest of its way.
        copied = np.concatenate([np.arange(len(self.x)), cut])
        end_y, following = self.end_y[copied].astype(float), self.following[copied]
        end_y[cut] = np.repeat(self.end_y[rights - 1], 2) + _SLIT_DEPTH
        following[cut] = len(self.x) + (np.arange(len(cut)) ^ 1)
        return type(self)(self.label[copied], self.piece[copied], self.x[copied], end_y, following)

    def rings(self, inset: float) -> list[tuple[int, np.ndarray]]:
        """Each ring's leftmost side, and its corners."""
        order, begins = self._walk()
        turns = self.x[order] != self.x[self.following[order]]
        ends = np.column_stack([order[turns], self.following[order[turns]]])
        y = self.end_y[ends[:, :1]] + inset * np.sign(np.diff(self.x[ends]))
        x = self.x[ends] + inset * (1 - 2 * (ends % 2))
        corners = np.stack(np.broadcast_arrays(x, y), axis=2).reshape(-1, 2)
        offsets = 2 * (np.cumsum(turns) - turns)[begins]
        return list(zip(order[begins].tolist(), np.split(corners, offsets)[1:], strict=True))

    def _walk(self) -> tuple[np.ndarray, np.ndarray]:
        """The sides ring by ring, each piece's outer ring first, and which sides begin a ring."""
        begins = np.zeros(len(self.x), bool)
        order = np.empty_like(self.following)
        _follow(self.following, np.lexsort((self.x, self.piece, self.label)), order, begins)
        return order, begins


@kernel
def _follow(
    following: np.ndarray, seeds: np.ndarray, order: np.ndarray, begins: np.ndarray
) -> None:
    """List the cycles of a permutation in `order`, each from the first of `seeds` that is on it."""
    unlisted = following.copy()
    count = 0
    for side in seeds:
        if unlisted[side] >= 0:
            begins[count] = True
        while unlisted[side] >= 0:
            order[count] = side
            count += 1
            unlisted[side] = -1
            side = following[side]
