"""From a hard mask to a soft edge that carries none of the background's colour.

A pixel near the edge is taken as a mixture I = a F + (1 - a) B of the object's and the background's
colours nearby. Where those differ clearly, that gives its opacity a. Where they do not, the
smoothed mask does.
"""

from collections.abc import Iterator

import numpy as np

from segmenter.image import Picture
from segmenter.jit import kernel

_BACKGROUND, _OBJECT, _LEFT_OUT = 0, 1, 2
_BAND_PIXELS = 1 << 19  # how many pixels are worked on at a time
_LARGE_SIDE = 2000  # larger photos have softer edges
_RIM_WEIGHT = 0.01  # rim pixels are mixtures, so they count as samples only where all else is rim
_NOISE = 48.0  # a squared colour distance that says nothing: 4 levels in each channel
_CLUTTER = 1.0
_SNAP = 0.04  # opacities this near 0 or 1 are noise


def matted_bands(picture: Picture, labels: np.ndarray) -> Iterator[np.ndarray]:
    """The cut-out as bands of RGBA rows. Transparent pixels are black: no background survives."""
    photo = picture.display
    height, width = labels.shape
    radius = 3 if max(height, width) > _LARGE_SIDE else 2
    margin, step = 3 * radius, max(1, _BAND_PIXELS // width)
    for top in range(0, height, step):
        rows = slice(max(0, top - margin), top + step + margin)
        own = slice(top - rows.start, top - rows.start + step)
        sides = (labels[rows] != 0).view(np.uint8)
        if picture.valid is not None:
            sides[~picture.valid[rows]] = _LEFT_OUT
        rim = _near(sides == _OBJECT, radius) & _near(sides == _BACKGROUND, radius)
        rim &= sides != _LEFT_OUT
        band = np.empty((*sides[own].shape, 4), np.uint8)
        _matte(np.array(photo[rows], order="C"), sides, rim, radius, own.start, band)
        if picture.alpha is not None:
            band[..., 3] = (band[..., 3] * picture.alpha[rows][own].astype(np.uint16) + 127) // 255
            band[band[..., 3] == 0] = 0
        yield band


def _near(mask: np.ndarray, radius: int) -> np.ndarray:
    """Grow `mask` in place by `radius` pixels in each direction."""
    for view in (mask, mask.T):
        for _ in range(radius):
            view[1:] |= view[:-1]
            view[:-1] |= view[1:]
    return mask


@kernel
def _matte(
    photo: np.ndarray, sides: np.ndarray, rim: np.ndarray, radius: int, top: int, band: np.ndarray
) -> None:
    """Fill `band` with the RGBA of the rows from `top` on."""
    sums = np.empty((2, 5))
    for row in range(len(band)):
        y = top + row
        for x in range(band.shape[1]):
            opaque = 255 if sides[y, x] == _OBJECT else 0
            band[row, x, 0] = photo[y, x, 0] & opaque
            band[row, x, 1] = photo[y, x, 1] & opaque
            band[row, x, 2] = photo[y, x, 2] & opaque
            band[row, x, 3] = opaque
        for x in range(band.shape[1]):
            if rim[y, x]:
                _sample(photo, sides, rim, y, x, radius, sums)
                _unmix(photo[y, x], sums, _coverage(sides, y, x), band[row, x])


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
    """For each side, sum red, green, blue, their squares and 1 over every other pixel nearby."""
    for side in range(2):
        for entry in range(5):
            sums[side, entry] = 0.0
    for row in range(y - 2 * radius, y + 2 * radius + 1, 2):
        for column in range(x - 2 * radius, x + 2 * radius + 1, 2):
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
    """The object's share of the 3x3 pixels around, weighted 1, 4, 1 each way."""
    covered = total = 0
    for row in range(y - 1, y + 2):
        for column in range(x - 1, x + 2):
            if 0 <= row < sides.shape[0] and 0 <= column < sides.shape[1]:
                weight = (4 if row == y else 1) * (4 if column == x else 1)
                covered += weight * (sides[row, column] == _OBJECT)
                total += weight * (sides[row, column] != _LEFT_OUT)
    return covered / total


@kernel
def _unmix(colour: np.ndarray, sums: np.ndarray, coverage: float, out: np.ndarray) -> None:
    """Write one pixel's opacity, and its colour with the background's share taken out."""
    if sums[_OBJECT, 4] == 0 or sums[_BACKGROUND, 4] == 0:
        return  # beside a hairline that the samples missed, the hard mask stands
    contrast = along = 0.0
    spread = sums[_OBJECT, 3] / sums[_OBJECT, 4] + sums[_BACKGROUND, 3] / sums[_BACKGROUND, 4]
    for channel in range(3):
        front = sums[_OBJECT, channel] / sums[_OBJECT, 4]
        back = sums[_BACKGROUND, channel] / sums[_BACKGROUND, 4]
        sums[_OBJECT, channel] = front - back
        spread -= front * front + back * back
        contrast += (front - back) ** 2
        along += (colour[channel] - back) * (front - back)
    mixed = min(max(along / (contrast + 1e-9), 0.0), 1.0)
    ratio = (_NOISE + _CLUTTER * spread) / (contrast + 1e-9)
    trust = min(max(1.1 - 2 * ratio, 0.0), 1.0)
    opacity = trust * mixed + (1 - trust) * coverage
    opacity = 0.0 if opacity < _SNAP else 1.0 if opacity > 1 - _SNAP else opacity
    out[3] = int(255 * opacity + 0.5)
    for channel in range(3):
        value = colour[channel] + (1 - mixed) * sums[_OBJECT, channel] * (opacity < 1)
        out[channel] = int(min(max(value, 0.0), 255.0) + 0.5) * (opacity > 0)
