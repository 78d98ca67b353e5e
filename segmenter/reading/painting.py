"""Finding the paints in a painted picture, whatever their colours."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy import ndimage

from segmenter.errors import SegmenterError
from segmenter.image.layout import bands, sample_pixels
from segmenter.options import MOST_CLASSES
from segmenter.reading.paints import ALIKE, Color, name_of_color
from segmenter.reading.raster import Raster
from segmenter.reading.strokes import NOISE, SMALLEST_DAB, distance, noise_of

Found = tuple[np.ndarray, list[Color]]
"""(H, W) int32 numbers from 1, and the colour of each."""

_AROUND = np.ones((3, 3), bool)
_LUMA = np.array([0.299, 0.587, 0.114])  # JPEG's
_BIN = 16
_MOST_SOFT_PAINTS = 40
_TOO_THIN = "lossy compression has changed the colours of its thin strokes; save it as PNG"


@dataclass(frozen=True, eq=False)
class Painting:
    shape: tuple[int, int]
    pixels: np.ndarray
    """Flat indices of those that differ from the ground."""
    colors: np.ndarray
    """(n, 3) int16"""
    ground: np.ndarray
    """(n, 3) int16: what lay there before. On a transparent layer, the paint itself."""
    is_noisy: bool
    """Whether compression, a palette or a change of profile has moved the colours."""
    lossy: bool
    """Whether compression has blurred them, as JPEG and its like do."""

    @classmethod
    def on_photo(
        cls, painted: np.ndarray, opaque: np.ndarray | None, photo: np.ndarray, raster: Raster
    ) -> Self:
        noise = noise_of(painted, photo, raster.lossy or raster.palette is not None)
        return cls._of(painted, opaque, photo, noise, raster.lossy)

    @classmethod
    def on_canvas(cls, painted: np.ndarray, opaque: np.ndarray | None, lossy: bool) -> Self:
        """The canvas is a gray that fills most of it, or else transparency, or else black."""
        shown = sample_pixels(painted, opaque).astype(np.int16)
        canvas = np.median(shown, axis=0).astype(np.int16) if len(shown) else np.zeros(3, np.int16)
        share = np.mean(distance(shown, canvas) <= 8) if len(shown) else 0
        if np.ptp(canvas) > 8 or share * (1 if opaque is None else opaque.mean()) <= 0.5:
            if opaque is not None and not opaque.all():
                return cls._of(painted, opaque, painted, -1, lossy)
            canvas[:] = 0
        ground = np.broadcast_to(canvas, painted.shape)
        return cls._of(painted, opaque, ground, NOISE if lossy else 8, lossy)

    @classmethod
    def _of(
        cls,
        painted: np.ndarray,
        opaque: np.ndarray | None,
        ground: np.ndarray,
        noise: int,
        lossy: bool,
    ) -> Self:
        changed = np.empty(painted.shape[:2], bool)
        for band in bands(painted):
            changed[band] = noise < distance(painted[band].astype(np.int16), ground[band]).T
        pixels = np.flatnonzero(changed if opaque is None else changed & opaque)
        where = np.divmod(pixels, painted.shape[1])
        colors, before = (one[where].astype(np.int16) for one in (painted, ground))
        return cls(painted.shape[:2], pixels, colors, before, noise == NOISE or lossy, lossy)

    def is_translucent(self) -> bool:
        """Whether the photo's own detail shows through the middles of the strokes."""
        inner = ndimage.binary_erosion(self._image(True), _AROUND, iterations=4).take(self.pixels)
        pairs = np.flatnonzero(inner[1:] & inner[:-1] & (np.diff(self.pixels) == 1))
        now, before = (
            (one[pairs + 1] - one[pairs]).sum(1).clip(-60, 60) for one in (self.colors, self.ground)
        )
        return bool(now @ before > 0.2 * (before @ before) > 1000)

    def hard(self) -> Found | None:
        """Each colour as a paint of its own, unless some are the soft edges of others."""
        if self.is_noisy:
            return None
        codes = self.colors @ np.array([1 << 16, 1 << 8, 1])
        changes = np.flatnonzero(np.diff(codes, prepend=-1))
        used, first = np.unique(codes[changes], return_index=True)
        if len(used) > MOST_CLASSES:
            return None
        colors, places = self.colors[changes[first]], used.searchsorted(codes)
        numbers = self._image((places + 1).astype(np.int32))
        for place in np.setdiff1d(np.arange(len(used)), _solid(numbers) - 1):
            others, own = np.delete(colors, place, 0), changes[first[place]]
            if _is_blend(self.colors[own], self.ground[own], others, 4).any():
                return None
        return numbers, [(red, green, blue) for red, green, blue in colors.tolist()]

    def soft(self) -> Found:
        """The paints are taken out one by one, each with the edges and the noise around it."""
        blobs = ndimage.label(self._image(True), _AROUND)[0].take(self.pixels)
        left = np.bincount(blobs)[blobs] >= SMALLEST_DAB * (2 if self.is_noisy else 1)
        # Edges are fainter than the middle of their stroke.
        strength = np.square(self.colors - self.ground, dtype=np.float32).sum(1) + 1
        bins = self.colors // _BIN @ np.array([256, 16, 1])
        numbers, paints = np.zeros(len(left), np.int32), list[Color]()
        for _ in range(_MOST_SOFT_PAINTS):
            if np.count_nonzero(left) < SMALLEST_DAB:
                return self._image(numbers), paints
            paint = self._commonest(left, bins, strength)
            core = (numbers == 0) & (distance(self.colors, paint) <= ALIKE)
            fresh = core & left
            if not self._has_dab(fresh):
                left &= ~core
                if np.count_nonzero(fresh) < SMALLEST_DAB:
                    return self._image(numbers), paints
                continue
            own = np.bincount(blobs[fresh], minlength=blobs.max() + 1)[blobs] >= SMALLEST_DAB // 2
            if self.lossy and self._may_be_washed_out(fresh, paints):
                raise SegmenterError(_TOO_THIN)
            paints.append(tuple(paint.tolist()))
            numbers[core & own] = len(paints)
            edge = _is_blend(
                self.colors, self.ground, paint, ALIKE if self.is_noisy else ALIKE // 2
            )
            beside = ndimage.maximum_filter(self._image(core & own), 7 if self.is_noisy else 5)
            left &= ~(core | (own & edge) | beside.take(self.pixels))
        raise SegmenterError(
            "is neither paint in clearly different colours nor a copy of the image"
        )

    def _commonest(self, among: np.ndarray, bins: np.ndarray, strength: np.ndarray) -> np.ndarray:
        votes = np.bincount(bins[among], strength[among] ** 2, 16**3).reshape(16, 16, 16)
        best = (votes + ndimage.uniform_filter(votes, 3) * 9 * (votes > 0)).argmax()
        return np.median(self.colors[among & (bins == best)], axis=0).astype(np.int16)

    def _may_be_washed_out(self, chosen: np.ndarray, paints: list[Color]) -> bool:
        """JPEG blurs colour but not brightness, so thin strokes take on their ground's tint."""
        if ndimage.minimum_filter(self._image(True), 4).take(self.pixels[chosen]).mean() > 0.1:
            return False
        colors, ground = self.colors[chosen], self.ground[chosen]
        pale = (
            _is_blend(_tint(colors), _tint(ground), _tint(paint), ALIKE)
            & (np.abs((colors - paint) @ _LUMA) < ALIKE)
            for paint in map(np.array, paints)
        )
        hue = name_of_color(tuple(np.median(colors, axis=0)))
        return hue in map(name_of_color, paints) or any(one.mean() > 0.5 for one in pale)

    def _has_dab(self, chosen: np.ndarray) -> bool:
        pieces = ndimage.label(self._image(chosen), _AROUND)[0].take(self.pixels[chosen])
        return bool(np.bincount(pieces, minlength=1).max() >= SMALLEST_DAB)

    def _image(self, values: np.ndarray | bool) -> np.ndarray:
        image = np.zeros(self.shape, np.asarray(values).dtype)
        image.put(self.pixels, values)
        return image


def _solid(numbers: np.ndarray) -> np.ndarray:
    """The numbers of the pixels whose four diagonal neighbours have the same."""
    middle, sides = numbers[1:-1, 1:-1], (slice(2, None), slice(None, -2))
    return middle[np.all([numbers[corner] == middle for corner in product(sides, sides)], axis=0)]


def _tint(colors: np.ndarray) -> np.ndarray:
    return colors - (colors @ _LUMA)[..., None]


def _is_blend(color: np.ndarray, ground: np.ndarray, paint: np.ndarray, slack: int) -> np.ndarray:
    """Whether each colour lies between its ground and a paint. Either side may be many."""
    change, full = (np.atleast_2d(one - ground).astype(np.float32) for one in (color, paint))
    share = ((change * full).sum(-1) / np.square(full).sum(-1).clip(1)).clip(0, 1)
    return distance(change, share[:, None] * full) <= slack
