"""Any real array as finite uint8, uint16 or float32, with its contrast intact."""

import numpy as np

from segmenter.image.layout import bands, packed, sample_pixels

_LARGEST = 1e15  # squares of this, and sums of them, still fit in float32


def to_values(pixels: np.ndarray, valid: np.ndarray | None) -> tuple[np.ndarray, np.ndarray | None]:
    """Convert (H, W, C) pixels, and take those with a NaN out of `valid`."""
    if pixels.dtype in (np.uint8, np.uint16):
        return packed(pixels), valid
    low, high = pixels.min(), pixels.max()
    if pixels.dtype.kind in "iu":
        start = 0 if low >= 0 and high <= 65535 else low
        if int(high) - int(start) <= 65535:
            # Both casts wrap around alike, so the difference is exact.
            values = pixels.astype(np.uint16, order="C")
            values -= np.uint16(int(start) % 65536)
            return values, valid
    tame = max(-float(low), float(high)) <= _LARGEST and not np.isnan(low)
    if not tame:
        if np.isnan(low):
            known = ~np.isnan(pixels).any(axis=2)
            valid = known if valid is None else known & valid
        counted = np.isfinite(pixels) if valid is None else np.isfinite(pixels) & valid[..., None]
        low, high = _finite_range(pixels, counted)
    offset, scale = _offset_and_scale(sample_pixels(pixels, valid), low, high)
    if tame and not offset and scale == 1:
        return packed(pixels.astype(np.float32, copy=False)), valid
    values = np.empty(pixels.shape, np.float32)
    with np.errstate(over="ignore"):
        for band in bands(pixels):
            moved = _difference(pixels[band].clip(low, high), offset) / scale
            values[band] = np.nan_to_num(moved).clip(-_LARGEST, _LARGEST)
    return values, valid


def _finite_range(pixels: np.ndarray, counted: np.ndarray) -> tuple[np.number, np.number]:
    """Where infinities are clipped to: the counted values' range, widened if that is one value."""
    first = pixels.flat[counted.argmax()] if counted.any() else pixels.dtype.type(0)
    low, high = pixels.min(where=counted, initial=first), pixels.max(where=counted, initial=first)
    if low == high and pixels.dtype.kind == "f":
        margin = max(abs(low) / 2, 1)
        with np.errstate(over="ignore"):
            low, high = np.nan_to_num(np.array([low - margin, high + margin], pixels.dtype))
    return low, high


def _offset_and_scale(
    sample: np.ndarray, low: np.number, high: np.number
) -> tuple[np.number, float]:
    """What to subtract and divide by, where float32 could not hold the differences as they are."""
    ordered = np.sort(sample[np.isfinite(sample)])
    if not ordered.size:
        ordered = np.array([low])
    first, middle, last = ordered[np.array([1, 50, 99]) * len(ordered) // 100]
    spread = float(last) - float(first)
    offset = middle if spread < 1e-3 * abs(float(middle)) else middle.dtype.type(0)
    size = min(spread or float(high) - float(low), 1e308)
    return offset, size if size and not 1e-9 < size < 1e9 else 1.0


def _difference(values: np.ndarray, offset: np.number) -> np.ndarray:
    if values.dtype.kind == "f":
        return values.astype(np.float64) - offset
    # Subtract before rounding: float64 cannot tell large neighbouring integers apart.
    distance = (np.maximum(values, offset) - np.minimum(values, offset)).view(f"u{values.itemsize}")
    return np.where(values < offset, -1.0, 1.0) * distance
