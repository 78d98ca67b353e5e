"""A solved band, carried to the picture's own pixels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from segmenter.image import Picture
from segmenter.labels.windows import area, common, part, sides, whole
from segmenter.matting import pixels
from segmenter.matting.band import Band, rgb_of
from segmenter.matting.colours import sides_colours
from segmenter.matting.edge import Edge
from segmenter.matting.laplacian import opacity_of
from segmenter.matting.sketch import Sketch
from segmenter.spectral.isolation import isolated

_STRIP_PIXELS = 1 << 18  # how many are made at a time
_FAINTEST = 0.01  # the squared contrast under which a pixel's colour says little of its opacity
_MIXED = 12  # a cell is trusted to be mixed from about a tenth of either side


@dataclass(frozen=True, eq=False)
class Matte:
    picture: Picture
    labels: np.ndarray
    known: np.ndarray | None
    sketch: Sketch
    band: Band
    lines: np.ndarray
    colours: np.ndarray

    @classmethod
    @isolated()
    def of(cls, picture: Picture, labels: np.ndarray, edge: Edge) -> Self:
        known = edge.known(labels)
        sketch = edge.sketched(picture, labels, known)
        band = Band.of(picture, sketch)
        opacity = opacity_of(band, sketch.firmness)
        colours = sides_colours(band, opacity)
        lines = _lines(band, opacity, colours)
        return cls(picture, labels, known, sketch, band, lines, band.peak * colours)

    def strips(self, window: np.ndarray | None = None) -> Iterator[np.ndarray]:
        """Rows of 8- or 16-bit RGBA. Transparent pixels are black, so no background survives."""
        (top, left), (bottom, right) = whole(self.labels.shape) if window is None else window
        height = max(1, _STRIP_PIXELS // (right - left))
        for start in range(top, bottom, height):
            yield self._rgba(np.array([[start, left], [min(start + height, bottom), right]]))

    def _rgba(self, window: np.ndarray) -> np.ndarray:
        picture, photo, band, sketch = self.picture, rgb_of(self.picture), self.band, self.sketch
        rgba, full = np.zeros((*sides(window), 4), photo.dtype), np.iinfo(photo.dtype).max
        if not area(drawn := common(window, sketch.window)):
            return rgba
        canvas = photo, drawn, window[0], full, rgba
        pixels.copy_object(self.labels, *canvas)
        cells = sketch.window[0], sketch.step, band.node_at, band.is_open
        known = np.empty((0, 0), np.uint8) if self.known is None else self.known
        pixels.unmix(*cells, self.lines, self.colours, known, *canvas)
        if picture.alpha is not None:
            own = part(rgba, drawn - window[0])
            own[..., 3] = (own[..., 3] * part(picture.alpha, drawn).astype(np.uint32) + 127) // 255
            own[own[..., 3] == 0] = 0
        return rgba


def _lines(band: Band, opacity: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """(nodes, 4): opacity as a linear function of red, green, blue and 1, within each cell.

    That lets a pixel's own colour sharpen the edge. On either side, texture is no sign of mixing.
    """
    gap = colours[:, 0] - colours[:, 1]
    trust = np.minimum(1, _MIXED * opacity * (1 - opacity)) / (
        np.einsum("nc,nc->n", gap, gap) + _FAINTEST
    )
    slope = gap * trust[:, None].astype(np.float32)
    offset = opacity - np.einsum("nc,nc->n", slope, band.colours)
    return np.column_stack([slope / band.peak, offset.astype(np.float32)])
