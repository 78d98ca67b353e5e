"""Marks: numbers that a user gives to some pixels, as an array, an index image or paint."""

from typing import Any

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image import Picture
from segmenter.reading.colors import split_alpha
from segmenter.reading.images import read_companion
from segmenter.reading.pictures import to_picture
from segmenter.reading.raster import Raster
from segmenter.reading.sources import name_of, named_errors
from segmenter.reading.strokes import (
    BACKGROUND,
    OBJECT,
    is_copy,
    paint_labels,
    strokes_on_canvas,
    strokes_on_photo,
)

_LARGEST = np.iinfo(np.int32).max


def read_marks(source: Any, picture: Picture) -> np.ndarray:
    """(H, W) int32 labels, 0 where unmarked. Green paint is 1 (object), red is 2 (background)."""
    with named_errors(name_of(source, "marks")):
        return marks_in(read_companion(source, picture), picture)


def read_object_marks(source: Any, picture: Picture) -> np.ndarray:
    """(H, W) uint8: 1 on the object, 2 on the background, and 0 elsewhere and where left out."""
    with named_errors(name_of(source, "marks")):
        raster = read_companion(source, picture)
        marks = marks_in(raster, picture)
        grays = marks
        if raster.palette is not None and is_gray(shown := to_picture(raster).display):
            grays = shown[..., 0]
        if _is_gray_trimap(grays):
            marks = np.uint8(OBJECT) * (grays == 255) + np.uint8(BACKGROUND) * (grays == 0)
        elif (most := marks.max()) > BACKGROUND:
            raise SegmenterError(
                f"a cut-out's marks are 0 unmarked, 1 object and 2 background, not {most}"
            )
    return (marks if picture.valid is None else marks * picture.valid).astype(np.uint8)


def _is_gray_trimap(grays: np.ndarray) -> bool:
    """As matting tools write one: white for the object, and mostly gray between that and black."""
    if grays.max() != 255:
        return False
    from scipy.ndimage import maximum_filter

    is_white = grays == 255
    beside = grays[~is_white & maximum_filter(is_white, 3)]
    return bool(np.count_nonzero((beside > 63) & (beside < 255)) > len(beside) / 2)


def marks_in(raster: Raster, picture: Picture) -> np.ndarray:
    if raster.model == "channels":
        raise SegmenterError("must be one channel of numbers, or a painted RGB picture")
    if is_one_channel(raster):
        marks = numbers_in(raster)
        # Paint programs turn green and red into gray when they edit a gray photo.
        if _is_continuous(marks) and is_copy(to_picture(raster).display, None, picture.display):
            raise SegmenterError("is a gray copy of the image; convert it to RGB, then paint")
        return marks

    layer = to_picture(raster)
    opaque, indexed = opaque_part(layer), raster.palette is not None
    if is_copy(layer.display, opaque, picture.display):
        return strokes_on_photo(layer.display, opaque, picture.display, raster.lossy or indexed)
    if indexed and is_index_image(raster, opaque):
        return numbers_in(raster)
    marks = strokes_on_canvas(layer.display, opaque)
    if not marks.any() and not raster.lossy and is_gray(layer.pixels):
        return numbers_in(raster)  # an index image that was saved as RGB
    return marks


def is_one_channel(raster: Raster) -> bool:
    return raster.model in ("gray", "white-is-zero") or raster.palette_is_display


def opaque_part(layer: Picture) -> np.ndarray | None:
    """Above half of the strongest paint's opacity, since a whole layer may be translucent."""
    return None if layer.alpha is None else layer.alpha > layer.alpha.max() // 2


def numbers_in(raster: Raster) -> np.ndarray:
    if raster.lossy:
        raise SegmenterError("lossy compression has changed its numbers; save it as PNG")
    numbers = raster.samples[..., 0]
    if not (numbers.min() >= 0 and float(numbers.max()) <= _LARGEST):
        raise SegmenterError(f"must hold numbers from 0 to {_LARGEST}")
    marks = numbers.astype(np.int32, order="C")
    if numbers.dtype.kind == "f" and (marks != numbers).any():
        raise SegmenterError("must hold whole numbers")
    if raster.alpha and (opacity := split_alpha(raster)[1]) is not None:
        marks[opacity < 128] = 0
    if raster.missing is not None:
        marks[raster.missing] = 0
    return marks


def is_index_image(raster: Raster, opaque: np.ndarray | None) -> bool:
    """Whether a palette only colours label numbers, or the file is paint saved with a palette."""
    assert raster.palette is not None
    indices = raster.samples[..., 0]
    counts = np.bincount(indices.ravel() if opaque is None else indices[opaque], minlength=1)
    used = np.flatnonzero(counts)
    colors = raster.palette[used, :3].astype(np.int16)
    labels = paint_labels(colors)
    if not labels.any() or has_pascal_colors(raster.palette):
        return True
    # Paint has a canvas, green, red, and blends of them along the edges of strokes.
    canvas = colors[counts[used].argmax()] if opaque is None else np.zeros(3)
    tint = colors - colors.min(axis=1, keepdims=True)
    hues = paint_labels(tint * (255 / tint.max(axis=1, keepdims=True).clip(1)))
    foreign = (hues == 0) & (np.abs(colors - canvas).max(axis=1) > 24)
    return bool(counts[used][foreign].sum() > 0.02 * counts[used][hues > 0].sum())


def has_pascal_colors(palette: np.ndarray) -> bool:
    """The palette of PASCAL VOC, DAVIS and labelme, in which label 1 is dark red."""
    return palette[:2, :3].tolist() == [[0, 0, 0], [128, 0, 0]]


def _is_continuous(marks: np.ndarray) -> bool:
    """Whether there are values nearly everywhere, and many of them, as in a photo."""
    return int(np.count_nonzero(marks)) > marks.size / 2 and len(np.unique(marks[::3, ::3])) > 32


def is_gray(pixels: np.ndarray) -> bool:
    return bool((pixels == pixels[..., :1]).all())
