"""A label image that is too large to hold, as the packed runs of its tiles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from isal import isal_zlib

from segmenter.jit import kernel
from segmenter.labels.runs import run_starts
from segmenter.labels.windows import sides


def packed(labels: np.ndarray, present: np.ndarray | None = None) -> bytes:
    """With `present`, each label is stored as its place among those."""
    starts = run_starts(labels)
    own = labels[np.divmod(starts, labels.shape[1])]
    runs = (
        np.diff(starts, append=labels.size),
        own if present is None else present.searchsorted(own),
    )
    return isal_zlib.compress(np.array(runs, np.int32).data)


@dataclass(frozen=True, eq=False)
class TiledLabels:
    shape: tuple[int, int]
    cores: np.ndarray
    """(tiles, 2, 2): the windows that share the image out."""
    runs: list[bytes]
    """Each tile's own labels, `packed`."""
    numbers: list[np.ndarray]
    """What each tile's own labels stand for."""

    @cached_property
    def largest(self) -> int:
        return max(int(numbers.max()) for numbers in self.numbers)

    def within(
        self, window: np.ndarray, step: int = 1, dtype: type | np.dtype = np.int32
    ) -> np.ndarray:
        """Every `step`th row and column of a window, from its corner."""
        out = np.zeros(-(-sides(window) // step), dtype)
        is_in = ((self.cores[:, 0] < window[1]) & (self.cores[:, 1] > window[0])).all(1)
        for tile in np.flatnonzero(is_in):
            core, data = self.cores[tile], isal_zlib.decompress(self.runs[tile])
            lengths, own = np.frombuffer(data, np.int32).reshape(2, -1)
            _paint(
                lengths, own, self.numbers[tile], sides(core)[1], *core[0] - window[0], step, out
            )
        return out


@kernel
def _paint(
    lengths: np.ndarray,
    own: np.ndarray,
    numbers: np.ndarray,
    width: int,
    top: int,
    left: int,
    step: int,
    out: np.ndarray,
) -> None:
    """A tile whose corner lies at `top` and `left` of the window that `out` samples."""
    y, x, is_sampled = top, left, False
    for run in range(len(lengths)):
        if x == left:
            is_sampled = y % step == 0 and 0 <= y < step * len(out)
        if is_sampled and own[run]:
            end = min(-(-(x + lengths[run]) // step), out.shape[1])
            row, number = out[y // step], numbers[own[run]]
            for column in range(max(-(-x // step), 0), end):
                row[column] = number
        x += lengths[run]
        if x == left + width:
            y, x = y + 1, left
