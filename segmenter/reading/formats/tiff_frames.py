"""Which pages of a TIFF are frames, which are channels, and which are only reduced copies."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from segmenter.image.layout import nearest
from segmenter.options import LARGE_PIXELS, MAX_PIXELS
from segmenter.reading.arrays import checked_axis
from segmenter.reading.formats.tiff_pages import read_page
from segmenter.reading.raster import MOST_PLAIN_CHANNELS, check_size

_SIDE_PICTURES = ("thumbnail", "label", "macro", "map", "overview")  # of whole-slide scans
_WITHOUT_METADATA = ("generic", "shaped", "uniform")


@dataclass(frozen=True)
class Stack:
    """A tifffile series, with its axes named: Y, X, C or S for channels, any other for frames."""

    series: Any
    axes: str

    @property
    def size(self) -> tuple[int, int]:
        return self.series.shape[self.axes.index("X")], self.series.shape[self.axes.index("Y")]

    @property
    def frame_shape(self) -> list[int]:
        """The series' shape, with 1 along the axes that lie within a frame."""
        return [1 if a in "YXCS" else n for a, n in zip(self.axes, self.series.shape, strict=True)]

    def read(self, frame: int, window: np.ndarray | None = None) -> np.ndarray:
        """(H, W, C), from only the pages that hold this frame."""
        series, shape = self.series, self.series.shape
        place = np.unravel_index(frame, self.frame_shape)
        index = [slice(None) if a in "YXCS" else i for a, i in zip(self.axes, place, strict=True)]
        # The leading axes count pages, and the rest lie within a page.
        split = next(i for i in range(len(shape)) if math.prod(shape[i:]) <= series.keyframe.size)
        numbers = np.arange(math.prod(shape[:split])).reshape(shape[:split])[tuple(index[:split])]
        pages = [read_page(series, number, window) for number in np.ravel(numbers).tolist()]
        if window is not None:
            sides = dict(zip("YX", window[1] - window[0], strict=True))
            shape = [sides.get(axis, length) for axis, length in zip(self.axes, shape, strict=True)]
        block = pages[0] if len(pages) == 1 else np.stack(pages)
        block = block.reshape(*np.shape(numbers), *shape[split:])[(..., *index[split:])]
        kept = [axis for axis in self.axes if axis in "YXCS"]
        block = np.moveaxis(block, (kept.index("Y"), kept.index("X")), (0, 1))
        return block.reshape(*block.shape[:2], -1)


def find_frames(tiff: Any, channel_axis: int | None, max_pixels: int) -> list[tuple[Stack, int]]:
    """Every frame, as its stack and its number in there."""
    stacks: list[Stack] = []
    for series in tiff.series:
        # Where no metadata says so, tifffile takes any smaller page for a level of a pyramid.
        plain = series.kind in _WITHOUT_METADATA
        for level in series.levels if plain else [series]:
            page = level.keyframe
            aside = page.is_reduced or page.is_mask or level.name.lower() in _SIDE_PICTURES
            if stacks and aside:
                continue
            stack = Stack(level, _name_axes(level, channel_axis))
            check_size(*stack.size, max_pixels)
            if not (plain and stacks and _is_smaller_copy(stack, stacks[-1])):
                stacks.append(stack)
    # A thumbnail may also come first.
    stacks = [stack for stack in stacks if not stack.series.keyframe.is_reduced] or stacks
    frames = [(stack, n) for stack in stacks for n in range(math.prod(stack.frame_shape))]
    if all(
        s.series.kind == "generic" and len(s.series) == math.prod(s.frame_shape) for s in stacks
    ):
        frames.sort(key=lambda frame: frame[0].series[frame[1]].treeindex)  # the file's own order
    return frames


def _name_axes(series: Any, channel_axis: int | None) -> str:
    """tifffile saves an (H, W, C) array as H pages, unless C is 3 or 4."""
    axes, shape = series.axes, series.shape
    if not re.fullmatch("Q+YX|IYX", axes):
        return axes
    if channel_axis is not None:
        position = checked_axis(channel_axis, shape) % len(shape)
        return f"{axes[1:][:position]}C{axes[1:][position:]}"
    ends_in_channels = 2 * shape[-1] <= min(shape[-3:-1]) and (
        axes == "QYX" or (axes[0] == "Q" and shape[-1] <= MOST_PLAIN_CHANNELS)
    )
    return f"{axes[1:]}C" if ends_in_channels else axes


def _is_smaller_copy(small: Stack, large: Stack) -> bool:
    (width, height), (full_width, full_height) = small.size, large.size
    same_aspect = abs(width * full_height - height * full_width) <= full_width + full_height
    if width >= full_width or not same_aspect or small.frame_shape != large.frame_shape:
        return False
    if full_width * full_height > (LARGE_PIXELS if large.series.keyframe.is_tiled else MAX_PIXELS):
        return True  # a slide is never read whole
    expected, found = _sketch(nearest(large.read(0), (height, width), at=0)), _sketch(small.read(0))
    return bool(np.abs(found - expected).mean() <= 0.4 * np.abs(expected - expected.mean()).mean())


def _sketch(samples: np.ndarray) -> np.ndarray:
    """Gray, and coarse enough that it does not matter how a copy was resampled."""
    gray = Image.fromarray(np.nan_to_num(samples.mean(axis=2, dtype=np.float32)))
    return np.asarray(gray.reduce(max(1, min(gray.size) // 16)))
