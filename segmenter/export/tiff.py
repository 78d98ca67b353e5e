"""Segment numbers as a TIFF that lies over its source in ImageJ or a GIS."""

from typing import Any

from segmenter.export.formats.tiff import encode_tiff
from segmenter.export.kind import Files, Target
from segmenter.export.labels import narrowed
from segmenter.image import Picture
from segmenter.result import Segmentation

_GDAL_NODATA = 42113


def files(result: Segmentation, target: Target) -> Files:
    picture = result.picture
    no_data = [] if picture.valid is None else [(_GDAL_NODATA, "s", 0, "0", True)]
    tags = [*picture.tiff_tags, *no_data]
    data = encode_tiff(narrowed(result.labels), extratags=tags, **scale_tags(picture))
    yield f"tiff/{target.stem}.tif", data


def scale_tags(picture: Picture) -> dict[str, Any]:
    """The options of tifffile that record the pixel size, unless georeferencing already does."""
    if picture.pixel_size is None or picture.tiff_tags:
        return {}
    width, height, unit = picture.pixel_size
    if unit == "mm":
        return {"resolution": (10 / width, 10 / height), "resolutionunit": "CENTIMETER"}
    # TIFF itself has no other metric unit. ImageJ names one in an ASCII description.
    name = unit.replace("µ", "u").encode("unicode_escape").decode()
    return {
        "resolution": (1 / width, 1 / height),
        "resolutionunit": "NONE",
        "description": f"ImageJ=1.11a\nimages=1\nunit={name}\n",
    }
