"""How large a TIFF's pixels are, and the tags that place them on a map."""

import math
import re
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree

from segmenter.options import UNIT_SPELLINGS
from segmenter.reading.resolution import METRES, size_from_dpi

# Pixel scale, tie points, transformation, the three tags of GeoKeys, and rational polynomials.
_GEO_TAGS = (33550, 33922, 34264, 34735, 34736, 34737, 50844)
_RESOLUTION_UNITS = {2: "inch", 3: "cm", 4: "mm", 5: "µm"}  # the last two are DNG's

Size = tuple[float, float, str]


def geo_tags(page: Any) -> tuple[Any, ...]:
    """The georeferencing, as tifffile's `extratags`."""
    tags = [page.tags[code] for code in _GEO_TAGS if code in page.tags]
    # Text goes as bytes, since tifffile refuses to write any that is not ASCII.
    values = [tag.value.encode() if isinstance(tag.value, str) else tag.value for tag in tags]
    return tuple(
        (tag.code, int(tag.dtype), tag.count, value, True)
        for tag, value in zip(tags, values, strict=True)
    )


def pixel_size(series: Any) -> Size | None:
    """Width, height and unit, from OME, Aperio, ImageJ or the resolution tags."""
    size = series.kind == "ome" and _from_ome(series)
    size = size or _from_aperio(series.keyframe) or _from_resolution(series)
    return size if size and 0 < size[0] < math.inf and 0 < size[1] < math.inf else None


def slice_spacing(series: Any) -> tuple[float, str] | None:
    """With its unit, from OME or ImageJ."""
    if "T" in series.axes and "Z" not in series.axes:
        return None
    if series.kind == "ome":
        pixels = _ome_pixels(series)
        spacing, unit = pixels.get("PhysicalSizeZ", 0), pixels.get("PhysicalSizeZUnit", "µm")
    else:
        imagej = series.parent.imagej_metadata or {}
        unit = imagej.get("zunit", imagej.get("unit", ""))
        # A spacing of 1 is left out, as is one that was never set. It is credible only in µm.
        spacing = imagej.get(
            "spacing", "Z" in series.axes and UNIT_SPELLINGS.get(unit, unit) == "µm"
        )
    is_given = unit and 0 < abs(float(spacing)) < math.inf
    return (abs(float(spacing)), UNIT_SPELLINGS.get(unit, str(unit))) if is_given else None


def _ome_pixels(series: Any) -> dict[str, str]:
    images = _ome_images(series.parent.ome_metadata)
    is_matched = len(images) == len(series.parent.series)
    return images[series.parent.series.index(series)] if is_matched else {}


@lru_cache(1)
def _ome_images(text: str) -> list[dict[str, str]]:
    """Parsed once for all frames: the text grows with their number."""
    return [one.attrib for one in ElementTree.fromstring(text).findall("{*}Image/{*}Pixels")]


def _from_ome(series: Any) -> Size | None:
    pixels = _ome_pixels(series)
    if "PhysicalSizeX" not in pixels:
        return None
    width, unit = float(pixels["PhysicalSizeX"]), pixels.get("PhysicalSizeXUnit", "µm")
    if "PhysicalSizeY" not in pixels:
        return _in_one_unit(width, unit, width, unit)
    height, height_unit = float(pixels["PhysicalSizeY"]), pixels.get("PhysicalSizeYUnit", "µm")
    return _in_one_unit(width, unit, height, height_unit)


def _from_aperio(page: Any) -> Size | None:
    if page.is_svs and (found := re.search(r"\|\s*MPP\s*=\s*(\d*[.,]?\d+)", page.description)):
        microns = float(found[1].replace(",", "."))
        return microns, microns, "µm"
    return None


def _from_resolution(series: Any) -> Size | None:
    tags = series.keyframe.tags
    fractions = [tags.valueof(name, (0, 0)) for name in ("XResolution", "YResolution")]
    if not all(isinstance(part, tuple) and len(part) == 2 and all(part) for part in fractions):
        return None
    across, down = (pixels / units for pixels, units in fractions)
    imagej = series.parent.imagej_metadata or {}
    unit = str(imagej.get("unit", "pixel"))
    size = _in_one_unit(1 / across, unit, 1 / down, str(imagej.get("yunit", unit)))
    if size and size[2] != "inch":  # ImageJ takes inches over from any photo that it opens
        return size
    unit = "inch" if size else _RESOLUTION_UNITS.get(tags.valueof("ResolutionUnit", 2), "")
    if not unit:
        return None
    size = size or (1 / across, 1 / down, unit)
    units_per_inch = METRES["inch"] / METRES[unit]
    named = {name: tags.valueof(name, "") for name in ("Make", "Model", "Software")}
    named |= tags.valueof("ExifTag") or {}
    is_real = size_from_dpi(units_per_inch / size[0], units_per_inch / size[1], named)
    return size if is_real else None


def _in_one_unit(width: float, unit: str, height: float, height_unit: str) -> Size | None:
    unit, height_unit = (UNIT_SPELLINGS.get(name, name) for name in (unit, height_unit))
    if height_unit != unit:
        height *= METRES.get(height_unit, math.nan) / METRES.get(unit, math.nan)
    return None if unit == "pixel" else (width, height, unit)
