"""The things of a picture, from the view that suits most of them and from coarser ones."""

import numpy as np

from segmenter.image import Picture
from segmenter.jobs.count.scale import BEST, scale_for, survey, typical_diameter, widest
from segmenter.jobs.count.splitting import Things
from segmenter.jobs.count.view import View

_LARGE = 50  # pixels across in the main view, from which a coarser one outlines a thing better
_VERY_SURE = 0.85


def find_things(picture: Picture, diameter: float | None) -> tuple[np.ndarray, np.ndarray]:
    """Labels at the picture's size, which may have gaps, and the confidence by label."""
    views = [] if diameter else survey(picture)
    scale = scale_for(diameter or typical_diameter(views, picture) or BEST)
    things = Things.of(View.of(picture, scale))
    if not diameter and things.confidence.any():
        better = scale_for(np.median(things.diameter[things.confidence > 0]) / scale)
        if not 0.55 < better / scale < 1.8:
            things = Things.of(View.of(picture, better))
    labels, confidence = things.drawn(picture.shape, things.confidence > 0), things.confidence
    least = _LARGE / things.view.scale
    for view in views:
        if view.scale < things.view.scale:
            confidence = _add_large(Things.of(view), least, picture, labels, confidence)
            least = _LARGE / view.scale
    return labels, confidence


def _add_large(
    things: Things, least: float, picture: Picture, labels: np.ndarray, confidence: np.ndarray
) -> np.ndarray:
    """Draw those on `labels` that hold no smaller things, and return the confidence of all."""
    diameter = things.diameter / things.view.scale
    large = (things.confidence > _VERY_SURE) & (diameter > least) & (diameter < widest(picture))
    if not large.any():
        return confidence
    drawn = things.drawn(picture.shape, large)
    both = (drawn > 0) & (labels > 0)
    pairs, shared = np.unique(
        drawn[both] * np.int64(len(confidence)) + labels[both], return_counts=True
    )
    outer, inner = np.divmod(pairs, len(confidence))
    is_held = shared > 0.9 * np.bincount(labels.ravel())[inner]
    is_most = shared > 0.7 * np.pi / 4 * diameter[outer] ** 2
    large[outer[(is_held | is_most) & (confidence[inner] > _VERY_SURE)]] = False
    is_part = np.zeros(len(confidence), bool)
    is_part[inner[large[outer] & (shared > 0.5 * np.bincount(labels.ravel())[inner])]] = True
    labels[is_part[labels]] = 0
    np.putmask(labels, large[drawn] & (labels == 0), drawn + len(confidence))
    return np.r_[confidence, things.confidence]
