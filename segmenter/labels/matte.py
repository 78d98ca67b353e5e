"""From a hard mask to a soft edge that carries none of the background's colour.

A pixel near the edge is taken as a mixture I = a F + (1 - a) B of the object's and the background's
colours nearby. Where those differ clearly, that gives its opacity a. Where they do not, the
smoothed mask does.
"""

import math
from collections.abc import Iterator

import numpy as np

from segmenter.image import Picture
from segmenter.jit import kernel

_BACKGROUND, _OBJECT, _LEFT_OUT = 0, 1, 2
_BAND_PIXELS = 1 << 19  # how many pixels are worked on at a time
_LARGE_SIDE = 2000  # larger photos have softer edges
_RIM_WEIGHT = 0.01  # rim pixels are mixtures, so they count as samples only where all else is rim
_NOISE = 3 * (2 / 255) ** 2  # the least variance of a colour: two levels in each channel
_SLACK = 0.5  # standard deviations from a side's colour that still count as that colour
# Colour is ignored once the two sides' deviations add up to this share of their contrast. Away
# from the mask's edge a wrong opacity is a speck, so colour must be clearer there.
_MOST_DOUBT_AT_EDGE, _MOST_DOUBT_APART = 0.8, 0.35


def matted_bands(picture: Picture, labels: np.ndarray) -> Iterator[np.ndarray]:
    """Cut out the picture, as 8- or 16-bit RGB, and yield it in bands of RGBA rows.

    Transparent pixels are black, so nothing of the background survives.
    """
    photo = picture.photo if picture.photo.shape[2] == 3 else picture.display
    height, width = labels.shape
    radius = 3 if max(height, width) > _LARGE_SIDE else 2
    margin, step = 3 * radius, max(1, _BAND_PIXELS // width)
    for top in range(0, height, step):
        rows = slice(max(0, top - margin), top + step + margin)
        own = slice(top - rows.start, top - rows.start + step)
        sides = (labels[rows] != 0).view(np.uint8)
        if picture.valid is not None:
            sides[~picture.valid[rows]] = _LEFT_OUT
        band = np.zeros((*sides[own].shape, 4), photo.dtype)
        if len(reached := np.flatnonzero((sides == _OBJECT).any(0))):
            columns = slice(max(0, reached[0] - margin), reached[-1] + 1 + margin)
            band[:, columns] = _matted(photo[rows, columns], sides[:, columns], radius, own)
        if picture.alpha is not None:
            band[..., 3] = (band[..., 3] * picture.alpha[rows][own].astype(np.uint32) + 127) // 255
            band[band[..., 3] == 0] = 0
        yield band


def _matted(photo: np.ndarray, sides: np.ndarray, radius: int, rows: slice) -> np.ndarray:
    """The RGBA of some rows. The others are only looked at."""
    rim = _near(sides == _OBJECT, radius) & _near(sides == _BACKGROUND, radius)
    rim &= sides != _LEFT_OUT
    rgba = np.empty((*sides[rows].shape, 4), photo.dtype)
    _matte(photo.copy(), sides.copy(), rim, radius, rows.start, np.iinfo(photo.dtype).max, rgba)
    return rgba


def _near(mask: np.ndarray, radius: int) -> np.ndarray:
    """Grow `mask` in place by `radius` pixels in each direction."""
    for view in (mask, mask.T):
        for _ in range(radius):
            view[1:] |= view[:-1]
            view[:-1] |= view[1:]
    return mask


@kernel
def _matte(
    photo: np.ndarray,
    sides: np.ndarray,
    rim: np.ndarray,
    radius: int,
    top: int,
    full: int,
    band: np.ndarray,
) -> None:
    """Fill `band` with the RGBA of the rows from `top` on."""
    sums = np.empty((2, 5))
    for row in range(len(band)):
        y = top + row
        for x in range(band.shape[1]):
            opaque = full if sides[y, x] == _OBJECT else 0
            band[row, x, 0] = photo[y, x, 0] & opaque
            band[row, x, 1] = photo[y, x, 1] & opaque
            band[row, x, 2] = photo[y, x, 2] & opaque
            band[row, x, 3] = opaque
        for x in range(band.shape[1]):
            if rim[y, x]:
                _sample(photo, sides, rim, y, x, radius, sums)
                _unmix(photo[y, x], sums, _coverage(sides, y, x), full, band[row, x])


@kernel
def _sample(
    photo: np.ndarray,
    sides: np.ndarray,
    rim: np.ndarray,
    y: int,
    x: int,
    radius: int,
    sums: np.ndarray,
) -> None:
    """For each side, sum red, green, blue, their squares and 1 over the pixels nearby."""
    for side in range(2):
        for entry in range(5):
            sums[side, entry] = 0.0
    for row in range(y - 2 * radius, y + 2 * radius + 1):
        for column in range(x - 2 * radius, x + 2 * radius + 1):
            if not (0 <= row < sides.shape[0] and 0 <= column < sides.shape[1]):
                continue
            side = sides[row, column]
            if side == _LEFT_OUT:
                continue
            weight = _RIM_WEIGHT if rim[row, column] else 1.0
            squares = 0.0
            for channel in range(3):
                value = float(photo[row, column, channel])
                sums[side, channel] += weight * value
                squares += value * value
            sums[side, 3] += weight * squares
            sums[side, 4] += weight


@kernel
def _coverage(sides: np.ndarray, y: int, x: int) -> float:
    """The object's share of the 3x3 pixels around, weighted 1, 3, 1 each way."""
    covered = total = 0
    for row in range(y - 1, y + 2):
        for column in range(x - 1, x + 2):
            if 0 <= row < sides.shape[0] and 0 <= column < sides.shape[1]:
                weight = (3 if row == y else 1) * (3 if column == x else 1)
                covered += weight * (sides[row, column] == _OBJECT)
                total += weight * (sides[row, column] != _LEFT_OUT)
    return covered / total


@kernel
def _unmix(
    colour: np.ndarray, sums: np.ndarray, coverage: float, full: int, out: np.ndarray
) -> None:
    """Write one pixel's opacity, and its colour with the background's share taken out."""
    contrast, along = 1e-9, 0.0
    front_spread = sums[_OBJECT, 3] / sums[_OBJECT, 4]
    back_spread = sums[_BACKGROUND, 3] / sums[_BACKGROUND, 4]
    for channel in range(3):
        front = sums[_OBJECT, channel] / sums[_OBJECT, 4]
        back = sums[_BACKGROUND, channel] / sums[_BACKGROUND, 4]
        sums[_OBJECT, channel] = front - back
        front_spread -= front * front
        back_spread -= back * back
        contrast += (front - back) * (front - back)
        along += (colour[channel] - back) * (front - back)
    mixed = _unit(along / contrast)
    # A departure from either colour that its own texture explains is no sign of mixing.
    back_slack = math.sqrt((back_spread + _NOISE * full * full) / contrast)
    front_slack = math.sqrt((front_spread + _NOISE * full * full) / contrast)
    doubt = back_slack + front_slack
    by_colour = _unit((mixed - _SLACK * back_slack) / max(1 - _SLACK * doubt, 0.1))
    most_doubt = _MOST_DOUBT_AT_EDGE if 0 < coverage < 1 else _MOST_DOUBT_APART
    trust = _unit(1.2 * (1 - doubt / most_doubt))
    opacity = trust * by_colour + (1 - trust) * coverage
    alpha = int(full * opacity + 0.5)
    for channel in range(3):
        value = colour[channel] + (1 - mixed) * sums[_OBJECT, channel] * (alpha < full)
        out[channel] = int(full * _unit(value / full) + 0.5) * (alpha > 0)
    out[3] = alpha


@kernel
def _unit(value: float) -> float:
    return min(max(value, 0.0), 1.0)
