"""A label image that is changed a window at a time, at a cost that follows the window."""

import zlib
from typing import Self

import numpy as np

from segmenter.labels.runs import Runs, run_starts
from segmenter.labels.windows import area, sides


class Sheet(Runs):
    @classmethod
    def blank(cls, shape: tuple[int, int]) -> Self:
        return cls.starting(shape, np.arange(shape[0]) * shape[1], np.zeros(shape[0], np.int32))

    @classmethod
    def unpacked(cls, shape: tuple[int, int], data: bytes) -> Self:
        lengths, labels = np.frombuffer(zlib.decompress(data), "<i4").reshape(2, -1)
        if lengths.sum() != shape[0] * shape[1]:
            raise ValueError("its runs do not cover the image")
        return cls.starting(shape, lengths.cumsum() - lengths, labels)

    def packed(self) -> bytes:
        return zlib.compress(self.plain(), 1)

    def plain(self) -> bytes:
        """The runs' lengths and then their labels, as little-endian int32."""
        return np.array([self.lengths, self.labels], "<i4").tobytes()

    def areas(self) -> dict[int, int]:
        pairs = zip(self.numbers.tolist(), self.totals(self.lengths).tolist(), strict=True)
        return {label: int(pixels) for label, pixels in pairs if label}

    def at(self, row: int | np.ndarray, column: int | np.ndarray) -> np.ndarray:
        run = np.searchsorted(self.starts, row * self.shape[1] + column, "right") - 1
        return self.numbers[self.segments[run]]

    def window_of(self, *labels: int) -> np.ndarray:
        """The one that just holds these labels. It has no area if they are absent."""
        if not (own := np.isin(self.labels, labels)).any():
            return np.zeros((2, 2), int)
        rows, columns = np.divmod(self.starts[own], self.shape[1])
        ends = columns + self.lengths[own]
        return np.array([[rows[0], columns.min()], [rows[-1] + 1, ends.max()]])

    def mask_of(self, *labels: int) -> np.ndarray:
        return self.painted(np.isin(self.numbers, labels))

    def within(self, window: np.ndarray) -> np.ndarray:
        """A new array, of the smallest type that has room for one more label."""
        (top, left), (bottom, right), width = *window, self.shape[1]
        own = slice(*np.searchsorted(self.starts, [top * width, bottom * width]))
        columns = self.starts[own] % width
        lengths = (columns + self.lengths[own]).clip(left, right) - columns.clip(left, right)
        labels = self.numbers.astype(np.min_scalar_type(self.numbers[-1] + 1))[self.segments[own]]
        return labels.repeat(lengths).reshape(sides(window))

    def pasted(self, window: np.ndarray, labels: np.ndarray) -> Self:
        if not area(window):
            return self
        (top, left), (bottom, right), width = *window, self.shape[1]
        rows, columns = np.divmod(self.starts, width)
        kept = (rows < top) | (rows >= bottom) | (columns < left) | (columns > right)
        new = np.divmod(run_starts(labels), labels.shape[1])
        resumed = np.arange(top, bottom if right < width else top)
        starts = np.concatenate(
            [self.starts[kept], (new[0] + top) * width + new[1] + left, resumed * width + right]
        )
        values = np.concatenate([self.labels[kept], labels[new], self.at(resumed, right)])
        order = starts.argsort(kind="stable")
        return self._merged(starts[order], values[order])

    def renumbered(self, labels: np.ndarray) -> Self:
        """With these in place of `numbers`."""
        return self._merged(self.starts, labels[self.segments])

    def _merged(self, starts: np.ndarray, labels: np.ndarray) -> Self:
        begins = (np.diff(labels, prepend=-1) != 0) | (starts % self.shape[1] == 0)
        return self.starting(self.shape, starts[begins], labels[begins].astype(np.int32))
