"""From a raster's colour model to gray or RGB."""

import imagecodecs
import numpy as np

from segmenter.image.layout import bands, packed
from segmenter.reading.raster import Raster

# CIE xy of red, green and blue, by their number in ITU-T H.273: BT.2020 and Display P3.
_PRIMARIES = {
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    12: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),
}
_D65 = (0.3127, 0.3290)


def peak_of(raster: Raster) -> float:
    """The value of full brightness and opacity."""
    dtype = raster.samples.dtype
    return raster.peak or (np.iinfo(dtype).max if dtype.kind in "iu" else 1)


def split_alpha(raster: Raster) -> tuple[np.ndarray, np.ndarray | None]:
    """(H, W, C) pixels with any palette applied, and (H, W) uint8 opacity unless all is opaque."""
    pixels, opacity = raster.samples, None
    if raster.alpha:
        pixels, stored = pixels[..., :-1], pixels[..., -1]
        opacity = _to_opacity(stored, peak_of(raster))
        if raster.alpha == "premultiplied":
            pixels = _unmultiply(pixels, stored, peak_of(raster))
    if raster.palette is not None:
        indices = pixels[..., 0]
        if not raster.palette_is_display:
            pixels = through_palette(indices, raster.palette)
        if opacity is None and raster.palette[:, 3].min() < 255:
            opacity = raster.palette[:, 3][indices]
    return pixels, None if opacity is None or opacity.min() == 255 else opacity


def through_palette(indices: np.ndarray, palette: np.ndarray) -> np.ndarray:
    """(H, W, 3), or (H, W, 1) if the palette is gray."""
    colors = palette[:, :3]
    return colors[:, :1][indices] if (colors == colors[:, :1]).all() else colors[indices]


def to_gray_or_rgb(pixels: np.ndarray, raster: Raster) -> np.ndarray:
    """The pixels as they look. Gray, RGB and unrelated channels come back unchanged."""
    if raster.model == "white-is-zero":
        return peak_of(raster) - pixels if pixels.dtype.kind != "i" else ~pixels
    if raster.model == "lab":
        return _to_srgb(pixels, imagecodecs.cms_profile("lab4"), "lab")
    if raster.model != "cmyk":
        return pixels
    if profile := profile_for(b"CMYK", raster.icc_profile):
        return _to_srgb(pixels, profile, "cmyk")
    rgb, peak = np.empty((*pixels.shape[:2], 3), pixels.dtype), peak_of(raster)
    for band in bands(pixels):
        paper = 1 - pixels[band].astype(np.float32) / peak
        rgb[band] = _rounded(paper[..., :3] * paper[..., 3:] * peak, rgb.dtype)
    return rgb


def profile_for(space: bytes, profile: bytes | None) -> bytes | None:
    """The profile, if it is an ICC profile of this colour space."""
    return profile if profile and (profile[16:20], profile[36:40]) == (space, b"acsp") else None


def profile_of_primaries(code: int) -> bytes | None:
    """An ICC profile for a wide gamut that a file names by number, with sRGB's tone curve."""
    if code not in _PRIMARIES:
        return None
    level = np.linspace(0, 1, 1024, dtype=np.float32)
    profile = imagecodecs.cms_profile(
        "rgb",
        whitepoint=(*_D65, 1),
        primaries=[number for xy in _PRIMARIES[code] for number in (*xy, 1)],
        transferfunction=np.where(level > 0.04045, ((level + 0.055) / 1.055) ** 2.4, level / 12.92),
    )
    # A fixed date of creation keeps output files the same from run to run.
    return profile[:24] + np.array([2025, 1, 1, 0, 0, 0], ">u2").tobytes() + profile[36:]


def _to_srgb(pixels: np.ndarray, profile: bytes, space: str) -> np.ndarray:
    srgb = imagecodecs.cms_profile("srgb")
    return imagecodecs.cms_transform(
        packed(pixels), profile, srgb, colorspace=space, outcolorspace="rgb"
    )


def _to_opacity(stored: np.ndarray, peak: float) -> np.ndarray:
    if stored.dtype == np.uint8 and peak == 255:
        return np.ascontiguousarray(stored)
    opacity = np.empty(stored.shape, np.uint8)
    for band in bands(stored):
        share = np.nan_to_num(stored[band].astype(np.float32) / peak).clip(0, 1)
        opacity[band] = np.maximum(np.rint(share * 255), share > 0)
    return opacity


def _unmultiply(pixels: np.ndarray, opacity: np.ndarray, peak: float) -> np.ndarray:
    straight = np.empty(pixels.shape, pixels.dtype)
    for band in bands(pixels):
        share = opacity[band, :, None] / peak
        color = pixels[band] / np.where(share > 0, share, 1)
        straight[band] = color if pixels.dtype.kind == "f" else np.rint(color).clip(None, peak)
    return straight


def _rounded(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    return values if dtype.kind == "f" else np.rint(values)
