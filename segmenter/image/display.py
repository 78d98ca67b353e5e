"""Any pixels as 8-bit RGB, for people to look at."""

import numpy as np

from segmenter.image.layout import bands, packed, sample_pixels
from segmenter.image.values import to_values

USUAL_PEAKS = (1, 255, 4095, 65535)


def usual_peak(top: float) -> float:
    """The full brightness that values up to this one most likely have; infinite if none fits."""
    return next((peak for peak in USUAL_PEAKS if top <= 1.05 * peak), np.inf)


def to_display(
    pixels: np.ndarray, valid: np.ndarray | None, peak: float | None, is_rgb: bool
) -> np.ndarray:
    """Show one channel as gray, and more as red, green and blue."""
    count = pixels.shape[2]
    if pixels.itemsize == 8 and (np.abs(sample_pixels(pixels, valid)) > 1e15).any():
        pixels = to_values(pixels, valid)[0]  # too large to subtract safely in float64
    if pixels.dtype == np.uint8 and peak in (None, 255) and (is_rgb or count == 1):
        shown = pixels
    else:
        low, high = _shown_range(sample_pixels(pixels, valid), peak, is_rgb)
        shown = np.empty((*pixels.shape[:2], 1 if count == 1 else 3), np.uint8)
        with np.errstate(over="ignore", invalid="ignore"):
            for band in bands(pixels):
                levels = np.nan_to_num(((pixels[band] - low) / (high - low)).clip(0, 1))
                shown[band] = np.rint(255 * (levels if count in (1, 3) else _blend(levels)))
    return packed(np.broadcast_to(shown, (*shown.shape[:2], 3))) if count == 1 else packed(shown)


def _blend(levels: np.ndarray) -> np.ndarray:
    """Two channels as magenta and green; more take turns at red, green and blue."""
    if levels.shape[2] == 2:
        return levels[..., [0, 1, 0]]
    return np.dstack([levels[..., primary::3].max(axis=2) for primary in range(3)])


def _shown_range(
    sample: np.ndarray, peak: float | None, is_rgb: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The values, per channel, that show as black and as full brightness."""
    sample = sample[np.isfinite(sample).all(axis=1)].astype(np.float64)
    if not sample.size:
        return np.zeros(1), np.ones(1)
    axis = None if is_rgb else 0  # one range for all of red, green and blue keeps the hues
    low, high = np.quantile(sample, [0.001, 0.999], axis=axis, keepdims=True, method="nearest")
    if (low == high).any():
        low, high = sample.min(axis, keepdims=True), sample.max(axis, keepdims=True)
    if low.size == 1 and low.item() >= 0:
        # A picture that makes fair use of its scale is shown on it, and so keeps its colours.
        peak = peak or usual_peak(high.item())
        used = high - low if not is_rgb and high > low else 2 * high
        if used >= peak / 2 and high <= 1.05 * peak:
            return np.zeros(1), np.full(1, float(peak))
        if is_rgb and high > 0 and low < 0.9 * high:
            low = np.zeros(1)
    return low, np.where(high > low, high, np.inf)
