"""Label images, as numbers."""

from typing import Any, NamedTuple

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.reading.masks import Mask
from segmenter.reading.raster import Raster
from segmenter.reading.sources import name_of, named_errors
from segmenter.reading.stacks import as_one_raster

_UNSCORED, _VOID = 128, 255
_SHIFTS = 32, 16, 0
_VOID_COLOR = [224, 224, 192]  # PASCAL VOC's


class Labels(NamedTuple):
    numbers: np.ndarray
    """(H, W): gray values or palette indices; in a colour image, one number per colour."""
    void: np.ndarray
    """(H, W) bool: the pixels that a truth marks as not to be scored."""
    classes: np.ndarray
    """As `numbers`, but an image that has one class beside 0 keeps that one's number."""


def read_labels(source: Any) -> Labels:
    """A drawn mask is read as `mask` reads it, and gives 0 and 1. A stack is one volume."""
    with named_errors(name_of(source, "labels")):
        raster = as_one_raster(source)
        numbers, mask = _numbers(raster), Mask(raster)
        if mask.opacity is None and (void := _void(raster, numbers, mask)):
            return Labels(numbers, numbers == void, numbers)
        labels = _labels(numbers, mask, raster.lossy)
        is_numbered = numbers.max() != _VOID and np.array_equal(labels != 0, numbers != 0)
        return Labels(labels, np.zeros(numbers.shape, bool), numbers if is_numbered else labels)


def color_name(number: int) -> str:
    """The colour that a label's number stands for."""
    return "#" + "".join(f"{int(number) >> shift & 0xFFFF:02x}" for shift in _SHIFTS)


def _labels(numbers: np.ndarray, mask: Mask, lossy: bool) -> np.ndarray:
    if lossy and not _is_black_and_white(mask.shades):
        raise SegmenterError("lossy compression has changed its labels; use PNG or TIFF")
    if mask.opacity is not None and _is_patchwork(numbers, mask.opacity > 0):
        return np.where(mask.opacity, numbers, 0)
    if (drawn := mask.drawn()) is not None:
        return drawn.view(np.uint8)
    # Which of two palette entries or fax codes is the object shows only in their colours.
    shown = mask.shades != 0
    is_mask = all(
        len(side) and side.min() == side.max() for side in (numbers[shown], numbers[~shown])
    )
    return shown.view(np.uint8) if is_mask else numbers


def _numbers(raster: Raster) -> np.ndarray:
    samples = raster.samples[..., :-1] if raster.alpha else raster.samples
    if samples.shape[2] == 1 or (samples == samples[..., :1]).all():
        return samples[..., 0]
    if raster.model != "rgb" or samples.dtype.kind != "u" or samples.itemsize > 2:
        raise SegmenterError(f"has {samples.shape[2]} channels, and is not a label image")
    return samples @ (1 << np.array(_SHIFTS))


def _void(raster: Raster, numbers: np.ndarray, mask: Mask) -> int | None:
    """128 in a mask of 0 and 255; 255 in VOC's palette, or where it stands far above the labels."""
    if numbers.max() not in (_UNSCORED, _VOID) or raster.lossy:
        return None
    used = np.unique(numbers)
    if set(used.tolist()) - {0, _VOID} == {_UNSCORED}:
        return _UNSCORED
    if used[-1] != _VOID:
        return None
    if raster.palette is not None and raster.palette[_VOID, :3].tolist() == _VOID_COLOR:
        return None if _VOID - 1 in used else _VOID
    gaps = np.diff(used.astype(int), prepend=0)
    is_apart = len(used) > 2 and gaps[:-1].max() < 32 and gaps[-1] > 64
    labelled = np.count_nonzero(numbers) / np.count_nonzero(numbers == _VOID) - 1
    return _VOID if is_apart and labelled > 0.05 and mask.drawn() is None else None


def _is_patchwork(numbers: np.ndarray, opaque: np.ndarray) -> bool:
    """Whether a layer holds flat patches of several labels."""
    shown = opaque[:, 1:] & (numbers[:, 1:] != 0)
    flat = numbers[:, 1:][shown & (numbers[:, 1:] == numbers[:, :-1])]
    counts = np.unique(flat, return_counts=True)[1]
    return bool(len(flat) > 0.8 * shown.sum() and counts.max() < 0.9 * len(flat))


def _is_black_and_white(shades: np.ndarray) -> bool:
    top = shades.max()
    between = np.count_nonzero((shades > 0.2 * top) & (shades < 0.8 * top))
    return bool(shades.min() < 0.2 * top and between < 0.2 * np.count_nonzero(shades > top / 2))
