"""What a file of boxes says of one image."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from segmenter.errors import SegmenterError
from segmenter.options import MOST_HINTS

_OVERHANG = 0.25  # of the image: detectors overshoot its edge, but not by this much


@dataclass(frozen=True)
class Boxes:
    corners: list[list[float]]
    """x0, y0, x1, y1."""
    classes: list[str]
    """One for each box."""
    vocabulary: Sequence[str] = ()
    """All the classes of the data set, in its order, where it lists them."""
    size: tuple[float, float] = (0, 0)
    """The image's width and height, or zeros where the file does not say."""
    in_shares: bool = False

    def in_pixels(self, width: int, height: int) -> list[list[float]]:
        """Checked against the image's upright size, and at least a pixel wide."""
        if all(self.size) and self.size != (width, height):
            turned = "; were they drawn without its EXIF rotation?" * (self.size == (height, width))
            raise SegmenterError(
                f"its boxes are for {self.size[0]:g} x {self.size[1]:g} pixels, "
                f"but the image is {width} x {height} upright{turned}"
            )
        if len(self.corners) > MOST_HINTS:
            raise SegmenterError(f"an image takes at most {MOST_HINTS:,} boxes")
        return [self._fitted(corners, width, height) for corners in self.corners]

    def _fitted(self, corners: list[float], width: int, height: int) -> list[float]:
        spans = []
        for (start, end), side in ((corners[::2], width), (corners[1::2], height)):
            if self.in_shares:
                start, end = start * side, end * side
            if end < start:
                raise SegmenterError(f"the box {corners} has a negative width or height")
            if end < 0 or start > side or max(-start, end - side) > _OVERHANG * side:
                raise SegmenterError(
                    f"the box {corners} lies outside the image's {width} x {height} pixels; "
                    "was it drawn on another size?"
                )
            start = min(max(start, 0), side - 1)
            spans.append((round(start, 2), round(max(min(end, side), start + 1), 2)))
        (x0, x1), (y0, y1) = spans
        if not self.in_shares and max(corners) <= 1 and any(0 < n < 1 for n in corners):
            raise SegmenterError(f"the box {corners} is in shares of the image, not in pixels")
        return [x0, y0, x1, y1]


@dataclass(frozen=True)
class Entry:
    name: str
    """The image's, perhaps with folders or without its extension."""
    file: Path
    read: Callable[[], Boxes]
    is_number: bool = False
    """Whether the name is an id, which a file's name may have zeros before."""


def numbers(values: Any) -> list[float]:
    found = [float(value) for value in values]
    if not all(map(math.isfinite, found)):
        raise ValueError(f"{found} are not all finite")
    return found


def around(coordinates: list[float]) -> list[float]:
    """The box of x, y, x, y, ..."""
    xs, ys = coordinates[::2], coordinates[1::2]
    return [min(xs), min(ys), max(xs), max(ys)]
