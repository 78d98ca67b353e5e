"""Marks so dense that they leave only a band between them. That band is the doubt."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import distance_transform_edt

from segmenter.image import Picture
from segmenter.labels.windows import bounds, whole, widened
from segmenter.matting.band import RING, Band
from segmenter.matting.laplacian import opacity_of
from segmenter.matting.sketch import Sketch, cells_in, first_step
from segmenter.reading.strokes import BACKGROUND, OBJECT

_WIDEST = 0.25  # the band's mean width, as a share of the image's size
_MOST_UNMARKED = 0.7
_LOOSE = 2e-4  # how firmly the last solve holds to the one before: colours say more
_DOUBT = 0.04  # lower than usual, since the marks say that the edge is soft


def is_trimap(marks: np.ndarray) -> bool:
    step = max(1, round(marks.size**0.5 / 128))
    sample = marks[::step, ::step]
    if np.mean(sample == 0) > _MOST_UNMARKED or not {OBJECT, BACKGROUND} <= set(np.unique(sample)):
        return False
    widths = distance_transform_edt(sample != OBJECT) + distance_transform_edt(sample != BACKGROUND)
    return bool(widths[sample == 0].sum() <= _WIDEST * sample.size**0.5 * np.sum(sample == 0))


def between_marks(picture: Picture, marks: np.ndarray, is_learned: bool) -> Sketch:
    """Solved from afar, redrawn ever closer, and solved again where it is still open."""

    def reopened(sketch: Sketch) -> Sketch:
        return replace(sketch, is_open=np.ones_like(sketch.is_open)).obeying(marks)

    window = whole(marks.shape)
    step = 2 * first_step(window)
    window = widened(bounds(marks != BACKGROUND), 2 * RING * step, marks.shape)
    unknown = np.full(cells_in(window, step), 128, np.uint8)
    sketch = _solved(picture, reopened(Sketch(window, step, unknown, unknown > 0)), 1e-6)
    while not sketch.is_final:
        sketch = reopened(sketch.closer())
        if is_learned:
            sketch = sketch.redrawn(picture, _DOUBT).obeying(marks)
    return _solved(picture, sketch, _LOOSE)


def _solved(picture: Picture, sketch: Sketch, firmness: float) -> Sketch:
    band, opacity = Band.of(picture, sketch), sketch.opacity.copy()
    opacity[*band.cells().T] = 255 * opacity_of(band, firmness) + 0.5
    return replace(sketch, opacity=opacity, firmness=np.inf)
