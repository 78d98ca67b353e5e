"""Masks as people save them: exact, painted on a layer, feathered, or blurred by compression."""

from functools import reduce

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image import Picture
from segmenter.image.layout import sample_pixels
from segmenter.reading.pictures import to_picture
from segmenter.reading.raster import Raster

_LEAST_WHITE = 32  # whole numbers that all lie below this are labels, not shades
_DARKEST = 0.25  # of the brightest shade: what still passes for black
_MOST_PROBES = 200_000


class Mask:
    """The one reading of a mask, for leaving pixels out and for scoring."""

    def __init__(self, raster: Raster) -> None:
        self._raster, picture = raster, to_picture(raster)
        self.opacity = picture.alpha
        self.shades = _shades(picture, raster)
        """(H, W): the strongest channel, and 0 where the source has no data."""

    def inside(self) -> np.ndarray:
        """(H, W) bool: what a drawn mask shows, or else where its numbers are not 0."""
        raster, shades = self._raster, self.shades
        if (drawn := self.drawn()) is not None:
            return drawn
        if shades.all() and raster.palette is not None and not raster.palette_is_display:
            return raster.samples[..., 0] != 0  # a label image whose 0 is not drawn black
        if shades.all() and _is_two_toned(raster, shades):
            raise SegmenterError("has no black or transparent part; draw the mask white on black")
        return shades != 0

    def drawn(self) -> np.ndarray | None:
        """(H, W) bool for a picture of a mask; None where the values are exact as they stand."""
        shades, opacity, lossy = self.shades, self.opacity, self._raster.lossy
        if opacity is not None and (opacity.min() <= opacity.max() // 2):
            return _on_layer(shades, opacity > opacity.max() // 2)
        low, top = float(shades.min()), float(shades.max())
        if top < _LEAST_WHITE and (shades.dtype.kind != "f" or (shades == shades.round()).all()):
            if lossy and top:
                raise SegmenterError("lossy compression has changed its numbers; save it as PNG")
            return None
        if low > _DARKEST * top:
            return None
        bright = shades > (low + top) / 2
        return bright if lossy or _is_shaded(shades, bright, low, top) else None


def _shades(picture: Picture, raster: Raster) -> np.ndarray:
    is_stored = picture.colors is None or raster.palette_is_display
    values = np.abs(picture.values if is_stored else np.asarray(picture.colors))
    shades = np.nan_to_num(reduce(np.maximum, np.moveaxis(values, 2, 0)), copy=False)
    return shades if picture.valid is None else shades * picture.valid


def _on_layer(shades: np.ndarray, opaque: np.ndarray) -> np.ndarray:
    """The opaque part, unless that is itself a mask in black and white."""
    if not opaque.any():
        return opaque
    seen = sample_pixels(shades[..., None], opaque)
    top = seen.max()
    dark, light = np.mean(seen <= _DARKEST * top), np.mean(seen >= 0.9 * top)
    if dark < 0.02 or light < 0.001 or dark + light < 0.9 or not top:
        return opaque
    if opaque.mean() > 0.75:
        return opaque & (shades > (top / 2 if top >= _LEAST_WHITE else 0))
    if light < 0.02:  # a dark thing with a highlight
        return opaque
    raise SegmenterError(
        "has black, white and transparent parts, so either could be the mask; "
        "flatten it to white on black"
    )


def _is_shaded(shades: np.ndarray, bright: np.ndarray, low: float, top: float) -> bool:
    """Whether the values between black and white are blends of the two, rather than labels.

    Labels lie in flat patches with steps between them. Blends form a slope or a thin fringe.
    """
    lights = sample_pixels(shades[..., None], bright)
    white = np.quantile(lights, 0.5, method="nearest")
    is_mostly_white = bool(white >= 0.75 * top)
    between = (shades > low + 0.1 * (top - low)) & (shades != white)
    if between.any():
        steps = _steps(shades, between)
        flat = np.mean(steps == 0)
        # A very gentle slope has flat terraces, but no step of more than a level or two.
        is_slope = steps.max() <= ((top - low) / 8 if flat < 0.5 else min(2, (top - low) / 100))
        return bool(is_slope or (is_mostly_white and flat < 0.25))
    nearly_black = (shades > 0) & ~bright
    if not is_mostly_white or not nearly_black.any():
        return False
    is_ground = np.count_nonzero(nearly_black) > 100 * np.count_nonzero(shades == 0)
    return bool(is_ground or np.mean(_steps(shades, nearly_black) == 0) < 0.25)


def _steps(shades: np.ndarray, where: np.ndarray) -> np.ndarray:
    """At a sample of these pixels, the largest difference from a neighbour."""
    places = np.flatnonzero(where)
    rows, columns = np.divmod(places[:: 1 + len(places) // _MOST_PROBES], shades.shape[1])
    own, steps = shades[rows, columns].astype(float), np.zeros(len(rows))
    for down, right in ((0, 1), (1, 0), (0, -1), (-1, 0)):
        y, x = (rows + down).clip(0, len(shades) - 1), (columns + right).clip(0, len(shades.T) - 1)
        steps = np.maximum(steps, np.abs(shades[y, x] - own))
    return steps


def _is_two_toned(raster: Raster, shades: np.ndarray) -> bool:
    """Whether it is a shape on a ground, such as red on white, rather than labels from 1 up."""
    tones = np.unique(sample_pixels(raster.samples), axis=0, return_counts=True)[1]
    is_flat = np.sort(tones)[-2:].sum() > 0.8 * tones.sum()
    return bool(shades.min() > 1 and shades.max() >= _LEAST_WHITE and len(tones) > 1 and is_flat)
