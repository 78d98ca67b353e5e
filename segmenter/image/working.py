"""The picture at the working resolution, in units that do not depend on its value range."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segmenter.image.picture import Picture
from segmenter.image.resample import fit_shape, to_planes
from segmenter.jit import helper, kernel

_MOST_HOT_PIXELS = 24  # fewer than the smallest object that can become a segment
_MOST_COMPONENTS = 32
_MOST_CHANNELS_KEPT = 256  # with more, finding every component takes longer than all else
_LUMA = np.array([0.2125, 0.7154, 0.0721], np.float32)  # Rec. 709, as in scikit-image

Span = tuple[np.ndarray, np.ndarray]
"""(C,) each: the picture's values that become 0, and those that become 1."""


@dataclass(frozen=True, eq=False)
class WorkingImage:
    planes: np.ndarray
    """(C, h, w) float32: the picture's channels, stretched to 0..1."""
    valid: np.ndarray | None
    """(h, w) bool: pixels that cover any valid pixel of the picture."""
    low: np.ndarray
    """(C,) the picture's values that became 0."""
    high: np.ndarray
    """(C,) the picture's values that became 1."""
    is_rgb: bool

    @property
    def shape(self) -> tuple[int, int]:
        return self.planes.shape[1], self.planes.shape[2]

    @cached_property
    def color(self) -> np.ndarray:
        """(3 or more, h, w) float32: Lab / 100, or principal components of unrelated channels."""
        is_visible = self.is_rgb or len(self.planes) == 1
        return to_lab(self.planes) if is_visible else _principal_components(self.planes)

    @property
    def gray(self) -> np.ndarray:
        """(h, w) in 0..1."""
        return np.tensordot(_LUMA, self.planes, 1) if self.is_rgb else self.planes.mean(0)


def working_image(picture: Picture, pixels: float, span: Span | None = None) -> WorkingImage:
    """Shrink the picture to at most about this many pixels, and normalise it.

    With no `span`, the picture's own extremes become 0 and 1.
    """
    height, width = picture.shape
    shape = picture.shape if height * width <= pixels else fit_shape(picture.shape, pixels)
    planes, valid = _shrink(picture, shape)
    if span is None:
        low, high = _stretch(planes, valid, together=picture.is_rgb)
    else:
        low, high = span
        for plane, start, end in zip(planes, low, high, strict=True):
            _stretch_plane(plane.reshape(-1), start, end - start)
    np.clip(planes, 0, 1, out=planes)
    if valid is not None:
        planes = fill_from_nearest(planes, valid)
    return WorkingImage(planes, valid, low, high, picture.is_rgb)


def to_lab(planes: np.ndarray) -> np.ndarray:
    """CIE Lab (D65) divided by 100, from sRGB or gray planes in 0..1."""
    rgb = planes if len(planes) == 3 else planes.repeat(3, axis=0)
    lab = np.empty_like(rgb)
    _rgb_to_lab(*rgb.reshape(3, -1), *lab.reshape(3, -1))
    return lab


def _shrink(picture: Picture, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray | None]:
    if picture.valid is None:
        return to_planes(picture.values, shape), None
    counted = picture.valid[..., None]
    share = to_planes(counted.view(np.uint8), shape)[0]
    valid = picture.valid
    for axis, cells in enumerate(shape):
        valid = np.logical_or.reduceat(valid, np.arange(cells) * valid.shape[axis] // cells, axis)
    return to_planes(picture.values * counted, shape) / share.clip(1e-12), valid


def _stretch(
    planes: np.ndarray, valid: np.ndarray | None, together: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Map the planes' range to 0..1 in place, ignoring and replacing a few hot pixels."""
    samples = planes.reshape(len(planes), -1) if valid is None else planes[:, valid]
    if not samples.size:
        return np.zeros(len(planes), np.float32), np.ones(len(planes), np.float32)
    ignored = min(_MOST_HOT_PIXELS, samples.shape[1] // 400)
    low, high = np.array([_inner_range(row, ignored) for row in samples], np.float32).T.copy()
    if together:
        low[:], high[:] = low.min(), high.max()
    # Rounding in the resize must not be stretched into a picture.
    flat = high - low <= 1e-5 * np.maximum(np.abs(low), np.abs(high)) + 1e-30
    high[flat] = np.inf
    for plane, start, end in zip(planes, low, high, strict=True):
        if _stretch_plane(plane.reshape(-1), start, end - start):
            _replace_hot_pixels(plane, valid)
    return low, high


def _inner_range(values: np.ndarray, ignored: int) -> tuple[float, float]:
    """The range without the `ignored` highest and lowest values."""
    # The extremes of groups bound it, and leave few to sort: a full partition costs ten times this.
    groups = min(len(values), 512)
    table = values[: len(values) // groups * groups].reshape(-1, groups)
    low, high = (
        np.partition(table.min(0), ignored)[ignored],
        -np.partition(-table.max(0), ignored)[ignored],
    )
    below, above = np.sort(values[values < low]), np.sort(values[values > high])
    return (
        below[ignored] if ignored < len(below) else low,
        above[-1 - ignored] if ignored < len(above) else high,
    )


@kernel
def _stretch_plane(values: np.ndarray, low: float, span: float) -> int:
    """Returns how many values lie far outside 0..1."""
    outliers = 0
    for i in range(len(values)):
        values[i] = (values[i] - low) / span
        outliers += abs(values[i] - np.float32(0.5)) > 1
    return outliers


def _replace_hot_pixels(plane: np.ndarray, valid: np.ndarray | None) -> None:
    """By the median of the ordinary pixels around each."""
    hot = np.abs(plane - 0.5) > 1
    ordinary = ~hot if valid is None else ~hot & valid
    for y, x in np.argwhere(hot if valid is None else hot & valid):
        around = np.s_[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3]
        if ordinary[around].any():
            plane[y, x] = np.median(plane[around][ordinary[around]])


def fill_from_nearest(planes: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Hide what lies under the mask, so that neither it nor the mask's rim looks like an edge."""
    from scipy.ndimage import distance_transform_edt

    rows, columns = distance_transform_edt(~valid, return_distances=False, return_indices=True)
    return np.ascontiguousarray(planes[:, rows, columns])


def _principal_components(planes: np.ndarray) -> np.ndarray:
    """Rotate the channels so that the first looks like lightness and the next like chroma."""
    samples = planes.reshape(len(planes), -1)
    centred = samples - samples.mean(1, keepdims=True)
    if len(planes) > _MOST_CHANNELS_KEPT:
        axes = _leading_axes(centred)
    else:
        axes = np.linalg.eigh(np.cov(centred, bias=True))[1].T[::-1]
    axes *= np.where(axes.sum(1, keepdims=True) < 0, -1, 1)
    components = np.zeros((max(3, len(axes)), samples.shape[1]), np.float32)
    components[: len(axes)] = axes.astype(np.float32) @ centred
    components[0] -= components[0].min()
    return (components / max(components[0].max(), 1)).reshape(-1, *planes.shape[1:])


def _leading_axes(centred: np.ndarray) -> np.ndarray:
    """By subspace iteration (Halko, Martinsson and Tropp, 2011), at a cost linear in channels."""
    basis = np.random.default_rng(0).standard_normal((len(centred), _MOST_COMPONENTS), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(centred @ (centred.T @ basis))[0]
    return np.linalg.eigh(np.cov(basis.T @ centred, bias=True))[1].T[::-1] @ basis.T


@kernel
def _rgb_to_lab(
    red: np.ndarray,
    green: np.ndarray,
    blue: np.ndarray,
    lightness: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
) -> None:
    f = np.float32
    for i in range(len(red)):
        lr, lg, lb = _linear(red[i]), _linear(green[i]), _linear(blue[i])
        # Each row sums to 1 and is written on differences, so gray has exactly no chroma.
        x = _lab_curve(lg + f(0.43395) * (lr - lg) + f(0.18984) * (lb - lg))
        y = _lab_curve(lg + f(0.21267) * (lr - lg) + f(0.07217) * (lb - lg))
        z = _lab_curve(lg + f(0.01776) * (lr - lg) + f(0.87277) * (lb - lg))
        lightness[i], a[i], b[i] = f(1.16) * y - f(0.16), f(5) * (x - y), f(2) * (y - z)


@helper
def _linear(value: np.float32) -> np.float32:
    """sRGB to linear light. t^2.4 comes from square roots, which vectorise where pow does not."""
    f = np.float32
    t = (value + f(0.055)) * f(1 / 1.055)
    root = np.sqrt(t)
    power = t * t * (f(0.63851) * root + f(0.43703) * np.sqrt(root) - f(0.02885) * t - f(0.04669))
    return power if value > f(0.04045) else value * f(1 / 12.92)


@helper
def _lab_curve(value: np.float32) -> np.float32:
    """Lab's cube root, by one Halley step from a guess made of square roots."""
    f = np.float32
    root = np.sqrt(value)
    guess = f(0.385) * root + f(0.615) * np.sqrt(root) - f(0.018) * (f(1) - root)
    cube = guess * guess * guess
    cube_root = guess * (cube + f(2) * value) / (f(2) * cube + value)
    return cube_root if value > f(0.008856) else f(7.787) * value + f(16 / 116)
