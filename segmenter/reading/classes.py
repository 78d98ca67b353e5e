"""Marks of any number of classes: numbers, a whole label image, or paint in any colours."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image import Picture
from segmenter.reading.images import read_companion
from segmenter.reading.marks import (
    has_pascal_colors,
    is_gray,
    is_index_image,
    is_one_channel,
    marks_in,
    numbers_in,
    opaque_part,
)
from segmenter.reading.painting import Painting
from segmenter.reading.paints import Color, color_named, in_order, name_of_color
from segmenter.reading.pictures import to_picture
from segmenter.reading.raster import Raster
from segmenter.reading.sources import name_of, named_errors
from segmenter.reading.strokes import BACKGROUND, OBJECT, is_copy

_VOID = 255


class ClassMarks(NamedTuple):
    numbers: np.ndarray
    """(H, W) int32, and 0 where unmarked. Paints are numbered `in_order`."""
    colors: dict[int, Color]
    """By number, where the file shows any."""
    is_paint: bool = False
    known: np.ndarray | None = None
    """(H, W) bool: False where a label image says that the class is unknown."""
    indices: dict[Color, int] | None = None
    """Where paint has a palette: each colour's place in it."""


def read_classes(
    source: Any, picture: Picture, role: str = "marks", frame: int | None = None
) -> ClassMarks:
    with named_errors(name_of(source, role)):
        return _classes_in(read_companion(source, picture, frame), picture)


def read_segment_marks(source: Any, picture: Picture) -> np.ndarray:
    """Unless there is paint of a third hue, any green is 1 and any red is 2."""
    with named_errors(name_of(source, "marks")):
        raster = read_companion(source, picture)
        try:
            marks = _classes_in(raster, picture)
        except SegmenterError as unclear:
            with suppress(SegmenterError):
                return marks_in(raster, picture)
            raise unclear
        hues = {name_of_color(color) for color in marks.colors.values()}
        if marks.is_paint and hues <= {"green", "red", "white", "gray", "black"}:
            return marks_in(raster, picture)
        return marks.numbers


def _classes_in(raster: Raster, picture: Picture) -> ClassMarks:
    if raster.model == "channels" or is_one_channel(raster):
        return _numbered(marks_in(raster, picture), None)
    layer, indexed = to_picture(raster), raster.palette is not None
    opaque = opaque_part(layer)
    if is_copy(layer.display, opaque, picture.display):
        painting = Painting.on_photo(layer.display, opaque, picture.display, raster)
        if painting.is_translucent():
            colors = {OBJECT: color_named("green"), BACKGROUND: color_named("red")}
            return ClassMarks(marks_in(raster, picture), colors, is_paint=True)
        found = painting.hard()
    elif not indexed and not raster.lossy and opaque is None and _is_numbers_as_rgb(layer):
        return _numbered(numbers_in(raster), None)
    else:
        painting = Painting.on_canvas(layer.display, opaque, raster.lossy)
        found = painting.hard()
        if indexed and _holds_numbers(raster, opaque, painting, is_hard=found is not None):
            return _numbered(numbers_in(raster), raster.palette)
    numbers, paints = found or painting.soft()
    colors_in_order, number_of = in_order([paints])
    renumbered = np.array([0, *map(number_of.get, paints)], np.int32).take(numbers)
    indices = None
    if raster.palette is not None:
        used = np.unique(raster.samples[..., 0][renumbered > 0]).tolist()
        indices = {tuple(raster.palette[index, :3].tolist()): index for index in used}
    return ClassMarks(renumbered, dict(enumerate(colors_in_order, 1)), True, indices=indices)


def _is_numbers_as_rgb(layer: Picture) -> bool:
    """In all channels, or low ones in the first alone. All white is a canvas left blank."""
    if is_gray(layer.pixels):
        return bool(layer.display.min() < 255)
    return bool(layer.pixels.max() < 64 and not layer.pixels[..., 1:].any())


def _holds_numbers(
    raster: Raster, opaque: np.ndarray | None, painting: Painting, is_hard: bool
) -> bool:
    """Paint that was saved with a palette has soft edges, or a canvas that is not number 0."""
    assert raster.palette is not None
    if has_pascal_colors(raster.palette) or is_gray(raster.palette[None, :, :3]):
        return True
    used = np.unique(raster.samples[..., 0].take(painting.pixels))
    has_canvas = 2 * len(painting.pixels) < raster.samples[..., 0].size
    is_apart = len(np.unique(raster.palette[used, :3], axis=0)) == len(used)
    is_clean = is_hard and (is_apart or opaque is None)
    return is_clean and is_index_image(raster, opaque) and not (0 in used and has_canvas)


def _numbered(numbers: np.ndarray, palette: np.ndarray | None) -> ClassMarks:
    """255 is void in PASCAL VOC's palette, and where it stands apart in a whole label image."""
    known = None
    if numbers.max() == _VOID:
        others = numbers[(numbers > 0) & (numbers < _VOID)]
        is_apart = (
            len(others) > np.count_nonzero(numbers == _VOID) + numbers.size // 20
            and others.max() < 50
        )
        if is_apart or (palette is not None and has_pascal_colors(palette)):
            known = numbers != _VOID
    if palette is None or is_gray(palette[None, :, :3]):
        return ClassMarks(numbers, {}, known=known)
    colors = enumerate(palette[:, :3].tolist())
    return ClassMarks(numbers, {n: (r, g, b) for n, (r, g, b) in colors}, known=known)
