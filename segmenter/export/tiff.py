"""Segment numbers as a TIFF that lies over its source in ImageJ or a GIS."""

from functools import partial
from typing import Any

from segmenter.export.formats.tiff import encode_tiff, narrowed
from segmenter.export.kind import Contents, Files, Target
from segmenter.image import Picture
from segmenter.result import Segmentation
from segmenter.result.slide import Slide
from segmenter.result.volume import Volume

_NO_DATA = 42113, "s", 0, "0", True  # GDAL's tag


def files(result: Segmentation, target: Target) -> Files:
    yield f"tiff/{target.stem}.tif", placed_labels(result)


def placed_labels(result: Segmentation) -> Contents:
    picture = result.small.picture
    if isinstance(result, Volume):
        return encode_tiff(narrowed(result.labels), **_stack_tags(result))
    if not isinstance(result, Slide):
        tags = [*picture.tiff_tags, *[_NO_DATA] * (picture.valid is not None)]
        return encode_tiff(narrowed(result.labels), extratags=tags, **scale_tags(picture))
    from segmenter.export.formats.pyramid import write_pyramid

    height, width = result.tiles.shape
    tags = [*picture.tiff_tags, *[_NO_DATA] * (result.counted_pixels < height * width)]
    return partial(write_pyramid, result.tiles, picture.pixel_size, tags, result.threads)


def scale_tags(picture: Picture) -> dict[str, Any]:
    """The options of tifffile that record the pixel size, unless georeferencing already does."""
    if picture.pixel_size is None or picture.tiff_tags:
        return {}
    width, height, unit = picture.pixel_size
    if unit == "mm":
        return {"resolution": (10 / width, 10 / height), "resolutionunit": "CENTIMETER"}
    return _for_imagej(picture.pixel_size, images=1)


def _stack_tags(result: Volume) -> dict[str, Any]:
    depth, spacing = result.stack.depth, result.stack.spacing
    # ImageJ would take a spacing that is not given for 1.
    size, known = (result.picture.pixel_size, {"spacing": spacing}) if spacing else (None, {})
    return _for_imagej(size, images=depth, slices=depth, min=0, max=result.labels.max(), **known)


def _for_imagej(size: tuple[float, float, str] | None, **notes: Any) -> dict[str, Any]:
    """TIFF itself has no unit but inches and centimetres. ImageJ names one in ASCII."""
    tags: dict[str, Any] = {}
    if size:
        tags = {"resolution": (1 / size[0], 1 / size[1]), "resolutionunit": "NONE"}
        notes["unit"] = size[2].replace("µ", "u").encode("unicode_escape").decode()
    lines = "".join(f"{name}={value}\n" for name, value in notes.items())
    return tags | {"description": f"ImageJ=1.11a\n{lines}"}
