"""The pixels under a round brush."""

from collections.abc import Collection
from typing import Any

import numpy as np

from segmenter.errors import OptionError
from segmenter.jit import kernel
from segmenter.jobs.cutout.patch import Patch
from segmenter.labels.windows import holding, sides, widened
from segmenter.options import path_points

Path = Collection[Collection[float]]
"""Points (x, y) in pixels."""


def stroke(path: Path, size: Any, shape: tuple[int, int]) -> Patch:
    """`size` is the brush's width in pixels."""
    if not (isinstance(size, int) and 0 < size < 2**31):
        raise OptionError(f"a brush's size must be a whole number of pixels, not {size!r}")
    # Set on a pixel's centre, or for an even size on its corner, a dab is exactly that wide.
    offset = size % 2 / 2
    points = np.floor(np.array(path_points(path))[:, ::-1] + 0.5 - offset) + offset
    window = widened(holding(points), size / 2, shape)
    mask = np.zeros(sides(window), bool)
    _sweep(mask, np.ascontiguousarray(points - window[0] - 0.5), size / 2)
    return Patch(window, mask, 1)


@kernel
def _sweep(mask: np.ndarray, points: np.ndarray, radius: float) -> None:
    """Set the pixels within `radius` of the line through `points`, of rows and columns."""
    height, width = mask.shape
    for end in range(len(points)):
        y0, x0 = points[max(end - 1, 0)]
        down, across = points[end, 0] - y0, points[end, 1] - x0
        squared = max(down**2 + across**2, 1e-9)
        top, left = int(y0 + min(down, 0) - radius), int(x0 + min(across, 0) - radius)
        bottom, right = int(y0 + max(down, 0) + radius), int(x0 + max(across, 0) + radius)
        for y in range(max(top, 0), min(bottom + 1, height)):
            for x in range(max(left, 0), min(right + 1, width)):
                along = min(max(((y - y0) * down + (x - x0) * across) / squared, 0), 1)
                gap = (y - y0 - along * down) ** 2 + (x - x0 - along * across) ** 2
                mask[y, x] |= gap <= radius**2
