"""Where a TIFF's pixels lie on the map, and how large they are."""

import math
from typing import Any
from xml.etree import ElementTree

from segmenter.image.formats.pillow import size_from_dpi

_PIXEL_SCALE, _TRANSFORMATION = 33550, 34264
# With those two: tie points, the three tags of GeoKeys, and rational polynomial coefficients.
_GEO_TAGS = (_PIXEL_SCALE, 33922, _TRANSFORMATION, 34735, 34736, 34737, 50844)
_MAP_UNITS = {9001: "m", 9002: "ft", 9003: "ft"}
_RESOLUTION_UNITS = {2: "inch", 3: "cm", 4: "mm", 5: "µm"}  # the last two are DNG's
_METRES = {"m": 1, "cm": 1e-2, "mm": 1e-3, "µm": 1e-6, "nm": 1e-9}
_MICRONS = ("micron", "microns", "um", "\\u00B5m", "\u03bcm")  # as ImageJ's files spell it


def geo_tags(page: Any) -> tuple[Any, ...]:
    """The georeferencing, as tifffile's `extratags`."""
    tags = [page.tags[code] for code in _GEO_TAGS if code in page.tags]
    # Text goes as bytes, since tifffile refuses to write any that is not ASCII.
    values = [tag.value.encode() if isinstance(tag.value, str) else tag.value for tag in tags]
    return tuple(
        (tag.code, int(tag.dtype), tag.count, value, True)
        for tag, value in zip(tags, values, strict=True)
    )


def pixel_size(series: Any) -> tuple[float, float, str] | None:
    """Width, height and unit, from GeoTIFF, OME, ImageJ or the resolution tags."""
    if _PIXEL_SCALE in series.keyframe.tags or _TRANSFORMATION in series.keyframe.tags:
        size = _on_map(series.keyframe)
    else:
        size = (series.kind == "ome" and _from_ome(series)) or _from_resolution(series)
    return size if size and 0 < size[0] < math.inf and 0 < size[1] < math.inf else None


def _on_map(page: Any) -> tuple[float, float, str] | None:
    keys = page.geotiff_tags or {}
    if keys.get("GTModelTypeGeoKey") != 1:  # not projected: a degree is no fixed length
        return None
    unit = _MAP_UNITS.get(keys.get("ProjLinearUnitsGeoKey", 0), "map unit")
    if _PIXEL_SCALE in page.tags:
        width, height = page.tags[_PIXEL_SCALE].value[:2]
        return abs(width), abs(height), unit
    matrix = page.tags[_TRANSFORMATION].value
    return math.hypot(matrix[0], matrix[4]), math.hypot(matrix[1], matrix[5]), unit


def _from_ome(series: Any) -> tuple[float, float, str] | None:
    images = ElementTree.fromstring(series.parent.ome_metadata).findall("{*}Image/{*}Pixels")
    if len(images) != len(series.parent.series):
        return None
    pixels = images[series.parent.series.index(series)].attrib
    if "PhysicalSizeX" not in pixels:
        return None
    width, unit = float(pixels["PhysicalSizeX"]), pixels.get("PhysicalSizeXUnit", "µm")
    if "PhysicalSizeY" not in pixels:
        return width, width, unit
    height, height_unit = float(pixels["PhysicalSizeY"]), pixels.get("PhysicalSizeYUnit", "µm")
    if height_unit != unit:
        height *= _METRES.get(height_unit, math.nan) / _METRES.get(unit, math.nan)
    return width, height, unit


def _from_resolution(series: Any) -> tuple[float, float, str] | None:
    tags = series.keyframe.tags
    fractions = [tags.valueof(name, (0, 0)) for name in ("XResolution", "YResolution")]
    if not all(isinstance(part, tuple) and len(part) == 2 and all(part) for part in fractions):
        return None
    across, down = (pixels / units for pixels, units in fractions)
    unit = str((series.parent.imagej_metadata or {}).get("unit", "pixel"))
    if unit not in ("pixel", "pixels"):
        return 1 / across, 1 / down, "µm" if unit in _MICRONS else unit
    unit = _RESOLUTION_UNITS.get(tags.valueof("ResolutionUnit", 2), "")
    if unit == "inch":
        return size_from_dpi(across, down)
    return (1 / across, 1 / down, unit) if unit else None
