"""What a decoder hands over: samples as they are stored, and what they mean."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image.placement import Placement
from segmenter.options import MAX_PIXELS

MOST_PLAIN_CHANNELS = 8  # more could as well be the columns of a stack

Model = Literal["gray", "rgb", "channels", "palette", "white-is-zero", "cmyk", "lab"]


@dataclass(frozen=True, eq=False)
class Raster:
    samples: np.ndarray
    """(H, W, C) of any real dtype and layout. Alpha, if there is any, is the last channel."""
    model: Model
    alpha: Literal["straight", "premultiplied"] | None = None
    peak: float | None = None
    """The value of full brightness and opacity, where the source states it."""
    palette: np.ndarray | None = None
    """(N, 4) uint8 RGBA, which the first channel indexes."""
    palette_is_display: bool = False
    """Whether the indices are measurements, which the palette only colours for the screen."""
    spare: dict[int, np.ndarray] = field(default_factory=dict)
    """(H, W) channels beyond the colour model and alpha, by their number in the source."""
    spare_counts: bool = False
    """Whether those are bands of the picture, rather than padding or a saved selection."""
    missing: np.ndarray | None = None
    """(H, W) bool: pixels that the source declares to hold no data."""
    lossy: bool = False
    """Whether compression may have changed the samples."""
    orientation: int = 1
    icc_profile: bytes | None = None
    pixel_size: tuple[float, float, str] | None = None
    placement: Placement | None = None
    tiff_tags: tuple[Any, ...] = ()
    is_plain_file: bool = False
    """Whether it is a JPEG or PNG file of bytes that any reader of EXIF shows as we do."""
    may_be_slices: bool = False
    """Whether it is a bare 3-D array with so many channels that its rows could be slices."""

    @property
    def alpha_number(self) -> int:
        """Which of the source's channels is alpha."""
        number = self.samples.shape[2] - 1
        while number in self.spare:
            number += 1
        return number


def alpha_as_band(raster: Raster) -> Raster:
    spare = raster.spare | {raster.alpha_number: raster.samples[..., -1]}
    return replace(raster, samples=raster.samples[..., :-1], alpha=None, spare=spare)


def no_data(samples: np.ndarray, value: float) -> np.ndarray:
    """(H, W) bool: where the samples hold GDAL's no-data value."""
    with np.errstate(over="ignore"):
        equal = samples == value
    # 0 and 255 are also honest values of a single band, as in pure red.
    return equal.all(axis=2) if value in (0, 255) else equal.any(axis=2)


def gray_or_rgb(samples: np.ndarray, **fields: Any) -> Raster:
    """A raster from a decoder whose 1 to 4 channels are gray or RGB, then perhaps alpha."""
    samples = np.atleast_3d(samples)
    count = samples.shape[2]
    fields.setdefault("alpha", "straight" if count in (2, 4) else None)
    return Raster(samples, "gray" if count < 3 else "rgb", **fields)


def choose_frame(frame: int | None, count: int) -> int:
    if frame is None and count > 1:
        raise SegmenterError(f"has {count} frames; choose one with frame=0 to frame={count - 1}")
    if frame is not None and frame >= count:
        raise SegmenterError(f"has no frame {frame}; the last is frame {count - 1}")
    return frame or 0


def check_size(width: int, height: int, max_pixels: int | None) -> None:
    max_pixels = max_pixels or MAX_PIXELS
    if width < 1 or height < 1:
        raise SegmenterError(f"has no pixels ({width} x {height})")
    if width * height > max_pixels:
        raise SegmenterError(
            f"{width} x {height} pixels is over the limit of {max_pixels:,}; "
            "raise max_pixels (--max-pixels) to read it"
        )
