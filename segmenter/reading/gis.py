"""What GDAL makes of a georeferenced file and its sidecars: its place, and its valid pixels."""

import io
import logging
import math
import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

import affine
import numpy as np
import pyproj
import rasterio
import tifffile
from rasterio.enums import Compression, MaskFlags
from rasterio.errors import NotGeoreferencedWarning
from rasterio.windows import Window

from segmenter.image.layout import sample_pixels
from segmenter.image.placement import Placement
from segmenter.reading.arrays import is_opacity
from segmenter.reading.colors import peak_of
from segmenter.reading.formats.decoder import Decoder
from segmenter.reading.formats.tiff_scale import geo_tags
from segmenter.reading.gdal_files import open_dataset, sidecar_text
from segmenter.reading.raster import Raster, alpha_as_band, no_data

log = logging.getLogger("segmenter")
warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)  # a mask alone is no fault


def with_gis_data(
    raster: Raster, decoder: Decoder, sidecars: dict[str, str], window: np.ndarray | None = None
) -> Raster:
    """`window` is the part of its frame that the raster shows, if it is not all."""
    with open_dataset(decoder, sidecars) as dataset:
        shape = raster.samples.shape[:2] if window is None else decoder.sizes[0][::-1]
        if dataset.shape != shape:  # GDAL has read another page
            return raster
        if len(decoder.sizes) == 1:
            raster = replace(raster, missing=_missing(dataset, raster, window))
        if not (placement := _placement(dataset, sidecars)):
            return raster
    size = placement.pixel_size(shape)
    raster = replace(
        raster,
        placement=placement,
        pixel_size=size if 0 < size[0] * size[1] < math.inf else None,
        tiff_tags=_tags(placement) if sidecars or not raster.tiff_tags else raster.tiff_tags,
        spare_counts=True,
    )
    # GDAL tags any fourth band of bytes as alpha unless told not to, near infrared included.
    is_band = raster.alpha == "straight" and raster.palette is None and not _is_mask(raster)
    return alpha_as_band(raster) if is_band else raster


def with_gaps(
    raster: Raster, decoder: Decoder, sidecars: dict[str, str], window: np.ndarray
) -> Raster:
    """A window with only the pixels that GDAL leaves out: its place is known already."""
    with open_dataset(decoder, sidecars) as dataset:
        return replace(raster, missing=_missing(dataset, raster, window))


def _is_mask(raster: Raster) -> bool:
    """Whether the last channel is mostly opaque, or else nearly all 0 and one other value."""
    last = raster.samples[..., -1:]
    shown = sample_pixels(last, last[..., 0] != 0)
    is_flat = not shown.size or np.mean(shown == shown.max()) > 0.9
    return bool(is_flat or is_opacity(last, peak_of(raster)))


def _missing(dataset: Any, raster: Raster, window: np.ndarray | None) -> np.ndarray | None:
    found = [] if raster.missing is None else [raster.missing]
    flags, part = (
        set(dataset.mask_flag_enums[0]),
        None if window is None else Window.from_slices(*window.T.tolist()),
    )
    if flags == {MaskFlags.nodata}:
        found.append(no_data(raster.samples, dataset.nodata))
    elif not flags & {MaskFlags.all_valid, MaskFlags.alpha}:
        found.append((dataset.read_masks(window=part) == 0).any(axis=0))
    lerc = Compression.lerc, Compression.lerc_deflate, Compression.lerc_zstd
    if dataset.compression in lerc and raster.samples.dtype.kind == "f":
        found.append(np.isnan(dataset.read(window=part)).any(axis=0))  # tifffile reads these as 0
    return np.logical_or.reduce(found) if found else None


def _placement(dataset: Any, sidecars: dict[str, str]) -> Placement | None:
    grid, crs = dataset.transform, dataset.crs
    if grid.is_identity and "wld" in sidecars:
        grid = _world_file(sidecars["wld"]) or grid
    if grid.is_identity:
        grid, crs = dataset.gcps
        if len(grid) < 3:
            if "wld" in sidecars:
                log.warning("%s gives no place on a map, and is ignored", sidecars["wld"])
            return None
    system = pyproj.CRS(crs.to_wkt(version="WKT2_2019")) if crs else _named_beside(sidecars)
    if not system:
        return Placement(grid, None, is_on_earth=False)
    is_earth = system.ellipsoid and abs(system.ellipsoid.semi_major_metre - 6.375e6) < 3e4
    return Placement(grid, system.to_wkt(), bool(is_earth))


def _world_file(path: str) -> affine.Affine | None:
    """GDAL reads no lines of text through rasterio's opener."""
    with suppress(ValueError):
        grid = affine.loadsw(" ".join(sidecar_text(path).replace(",", ".").split()[:6]))
        return None if grid.is_degenerate else grid
    return None


def _named_beside(sidecars: dict[str, str]) -> pyproj.CRS | None:
    try:
        return pyproj.CRS(sidecar_text(sidecars["prj"]).strip()) if "prj" in sidecars else None
    except pyproj.exceptions.CRSError:
        log.warning(
            "%s names no known coordinate system, so areas are in map units", sidecars["prj"]
        )
        return None


def _tags(placement: Placement) -> tuple[Any, ...]:
    """GeoTIFF's tags for this placement, as GDAL writes them."""
    grid = {"gcps" if isinstance(placement.grid, list) else "transform": placement.grid}
    file = io.BytesIO()
    with rasterio.open(file, "w", "GTiff", 1, 1, 1, placement.crs, dtype="uint8", **grid):
        pass
    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        return geo_tags(tiff.pages.first)
