"""Segment numbers as a TIFF that lies over its source in ImageJ or a GIS."""

from typing import Any

from segmenter.export.formats.tiff import encode_tiff
from segmenter.export.kind import Files, Target
from segmenter.export.labels import narrowed
from segmenter.image import Picture
from segmenter.result import Segmentation

_TIFF_UNITS = {"inch": "INCH", "cm": "CENTIMETER"}


def files(result: Segmentation, target: Target) -> Files:
    picture = result.picture
    data = encode_tiff(narrowed(result.labels), extratags=picture.tiff_tags, **_scale(picture))
    yield f"tiff/{target.stem}.tif", data


def _scale(picture: Picture) -> dict[str, Any]:
    """The options of tifffile that record the pixel size, unless georeferencing already does."""
    if picture.pixel_size is None or picture.tiff_tags:
        return {}
    width, height, unit = picture.pixel_size
    options = {
        "resolution": (1 / width, 1 / height),
        "resolutionunit": _TIFF_UNITS.get(unit, "NONE"),
    }
    if unit not in _TIFF_UNITS:  # ImageJ's way to name any other
        name = unit.replace("µ", "u").encode("unicode_escape").decode()
        options["description"] = f"ImageJ=1.11a\nimages=1\nunit={name}\n"
    return options
