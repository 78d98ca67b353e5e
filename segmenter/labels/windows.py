"""Rectangles of an image, as [[top, left], [bottom, right]] in pixels."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product

import numpy as np
from PIL import Image


def bounds(mask: np.ndarray) -> np.ndarray:
    """The window that just holds a mask, which must not be empty."""
    rows = np.flatnonzero(mask.any(1))
    columns = np.flatnonzero(mask[rows[0] : rows[-1] + 1].any(0))
    return np.array([[rows[0], columns[0]], [rows[-1] + 1, columns[-1] + 1]])


def joined(*windows: np.ndarray) -> np.ndarray:
    return np.array([np.min(windows, 0)[0], np.max(windows, 0)[1]])


def widened(window: np.ndarray, margin: float | np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """With so many more pixels on each side, out to whole pixels, as far as the image goes."""
    outer = window + np.array([[-1], [1]]) * margin
    return np.array([np.floor(outer[0]), np.ceil(outer[1])]).clip(0, shape[:2]).astype(int)


def cuts(length: int, side: int, margin: int = 0, stride: int = 1) -> list[int]:
    """From 0 to `length`, in even steps of at most about `side`. The ends need no `margin`."""
    count = max(1, -(-(length - 2 * margin) // side))
    return [*(n * length // count // stride * stride for n in range(count)), length]


def between_cuts(rows: Sequence[int], columns: Sequence[int]) -> Iterator[np.ndarray]:
    """In reading order."""
    return (np.array(ends).T for ends in product(pairwise(rows), pairwise(columns)))


def sides(window: np.ndarray) -> np.ndarray:
    return window[1] - window[0]


def part(array: np.ndarray, window: np.ndarray) -> np.ndarray:
    """A view of the first two axes."""
    (top, left), (bottom, right) = window
    return array[top:bottom, left:right]


def within(planes: np.ndarray, window: np.ndarray) -> np.ndarray:
    """A view of (C, h, w) planes."""
    return planes[:, *map(slice, *window)]


def whole(shape: tuple[int, ...]) -> np.ndarray:
    return np.array([[0, 0], shape[:2]])


def holding(pixels: np.ndarray) -> np.ndarray:
    """The window that just holds these (N, 2) rows and columns."""
    return np.array([pixels.min(0), pixels.max(0) + 1])


def holds(window: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    return ((pixels >= window[0]) & (pixels < window[1])).all(1)


def common(window: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Where two overlap. It has no area if they do not."""
    start = np.maximum(window[0], other[0])
    return np.array([start, np.minimum(window[1], other[1]).clip(start)])


def area(window: np.ndarray) -> float:
    return sides(window).prod()


def overlap(window: np.ndarray, other: np.ndarray) -> float:
    """Intersection over union."""
    both = area(common(window, other))
    return both / (area(window) + area(other) - both)


def resized_part(plane: np.ndarray, window: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """Of a float32 plane. The window may begin and end within pixels."""
    (top, left), (bottom, right) = window.clip(0, plane.shape).tolist()
    size, box = (int(shape[1]), int(shape[0])), (left, top, right, bottom)
    return np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR, box))
