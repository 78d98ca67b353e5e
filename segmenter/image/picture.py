"""A decoded image, as every later stage sees it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from segmenter.image.display import to_display
from segmenter.image.placement import Placement


@dataclass(frozen=True, eq=False)
class Picture:
    """One upright frame. Results share its arrays, so nothing writes to them."""

    pixels: np.ndarray
    """(H, W, C) in the source's own values and channels, without alpha."""
    values: np.ndarray
    """(H, W, C) to segment: gray, RGB or the chosen channels; uint8, uint16 or float32.

    C-contiguous and finite, in any range. It is `pixels` itself where that qualifies.
    """
    is_rgb: bool
    """Whether `values` is red, green and blue, rather than gray or unrelated channels."""
    valid: np.ndarray | None = None
    """(H, W) bool, False on transparent, NaN and masked pixels; None when all count."""
    alpha: np.ndarray | None = None
    """(H, W) uint8 opacity, where the source has any transparency."""
    name: str = "image"
    """The file, as messages name it."""
    icc_profile: bytes | None = None
    """The colour profile that applies to `display`."""
    pixel_size: tuple[float, float, str] | None = None
    """Width and height of a pixel, and their unit."""
    placement: Placement | None = None
    """Where it lies on the map."""
    tiff_tags: tuple[Any, ...] = ()
    """The same, in the form of tifffile's `extratags`."""
    colors: np.ndarray | None = None
    """(H, W, C) that `display` shows, where `values` are shifted or a few channels of a photo."""
    colors_are_rgb: bool = False
    """Whether `colors` is red, green and blue."""
    peak: float | None = None
    """The value of full brightness, where the source states it."""
    is_plain_file: bool = False
    """Whether it is a JPEG or PNG file of bytes that any reader of EXIF shows as we do."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    def cropped(self, window: np.ndarray) -> "Picture":
        """The values within [[top, left], [bottom, right]], for segmenting only."""
        inside = tuple(map(slice, *window))
        values = np.ascontiguousarray(self.values[inside])
        valid = None if self.valid is None or self.valid[inside].all() else self.valid[inside]
        return Picture(values, values, self.is_rgb, valid, name=self.name)

    def part(self, index: slice | tuple[slice, ...]) -> "Picture":
        """Some of its rows and columns, with all else as it is."""
        return Picture.combined([self], lambda arrays: np.ascontiguousarray(arrays[0][index]))

    def unshifted(self) -> "Picture":
        """With `values` that compare to another picture's: each has a shift of its own."""
        if self.colors is None or self.colors_are_rgb != self.is_rgb:
            return self
        values = self.colors
        if values.dtype not in (np.uint8, np.uint16):
            with np.errstate(over="ignore"):
                values = np.nan_to_num(values.astype(np.float32).clip(-1e30, 1e30), copy=False)
        return replace(self, values=values, colors=None)

    @staticmethod
    def joined(pictures: Sequence["Picture"], axis: int = 0) -> "Picture":
        """Unshifted parts of one source, below one another or side by side."""
        return Picture.combined(pictures, lambda arrays: np.concatenate(arrays, axis))

    @staticmethod
    def combined(
        pictures: Sequence["Picture"], combine: Callable[[list[Any]], np.ndarray]
    ) -> "Picture":
        first, made = pictures[0], dict[str, Any]()
        made["pixels"] = made["values"] = combine([one.pixels for one in pictures])
        if any(one.values is not one.pixels for one in pictures):
            made["values"] = combine([one.values for one in pictures])
        if first.colors is not None:
            made["colors"] = combine([one.colors for one in pictures])
        for name, full in (("valid", np.True_), ("alpha", np.uint8(255))):
            planes = [(getattr(one, name), one.shape) for one in pictures]
            if any(plane is not None for plane, _ in planes):
                plane = combine([np.full(shape, full) if p is None else p for p, shape in planes])
                made[name] = None if (plane == full).all() else plane
        return replace(first, **made)

    @cached_property
    def display(self) -> np.ndarray:
        """(H, W, 3) uint8 RGB in C order, as a person should see the image."""
        if self.colors is None:
            return to_display(self.values, self.valid, self.peak, self.is_rgb)
        return to_display(self.colors, self.valid, self.peak, self.colors_are_rgb)

    @property
    def photo(self) -> np.ndarray:
        """The source's own gray or RGB where they fill a scale of 8 or 16 bits, else `display`."""
        if self.colors is None:
            colours, is_rgb = self.values, self.is_rgb
        else:
            colours, is_rgb = self.colors, self.colors_are_rgb
        fits = colours.dtype == self.pixels.dtype and colours.dtype in (np.uint8, np.uint16)
        full_scale = fits and self.peak in (None, np.iinfo(colours.dtype).max)
        return colours if full_scale and (is_rgb or colours.shape[2] == 1) else self.display
