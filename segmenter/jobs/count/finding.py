"""The things of a picture, from the view that suits most of them and from coarser ones."""

import numpy as np

from segmenter.image import Picture
from segmenter.jobs.count.enlarging import drawn
from segmenter.jobs.count.scale import LARGE, SURE, Ballot, scale_for, survey, widest
from segmenter.jobs.count.splitting import Things
from segmenter.jobs.count.view import View
from segmenter.labels.runs import Runs

Found = tuple[np.ndarray, np.ndarray]
"""Labels at the picture's size, which may have gaps, and the confidence by label."""

_NARROWEST = 5  # pixels; an image with a shorter side shows no thing


def find_things(picture: Picture, diameter: float | None) -> Found:
    found = [] if diameter else survey(picture)
    if not diameter and not (ballot := Ballot.of(found, picture)).is_sure.any():
        return nothing(picture)
    scale = scale_for(diameter) if diameter else ballot.best_scale()
    suited = (things for things in found if 0.85 < things.view.scale / scale < 1.5)
    return with_larger(next(suited, None) or Things.of(View.of(picture, scale)), found, picture)


def shows_anything(picture: Picture) -> bool:
    return min(picture.shape) >= _NARROWEST and (picture.valid is None or bool(picture.valid.any()))


def nothing(picture: Picture) -> Found:
    return np.zeros(picture.shape, np.int32), np.zeros(1)


def with_larger(things: Things, found: list[Things], picture: Picture) -> Found:
    """The things of one view, and those too large for it that coarser ones have `found`."""
    labels, confidence = drawn(things, things.confidence > 0, picture.shape), things.confidence
    least = LARGE / things.view.scale
    for coarser in found:
        if coarser.view.scale < things.view.scale:
            confidence = _add_large(coarser, least, picture, labels, confidence)
    return labels, confidence


def _add_large(
    things: Things, least: float, picture: Picture, labels: np.ndarray, confidence: np.ndarray
) -> np.ndarray:
    """Draw those on `labels` that hold no sure things, and return the confidence of all."""
    diameter = things.diameter
    large = (things.confidence > SURE) & (diameter > least) & (diameter < widest(picture))
    if not large.any():
        return confidence
    over, count = drawn(things, large, picture.shape), len(confidence)
    pixels = np.flatnonzero(over)
    above, below = over.take(pixels), labels.take(pixels)
    pairs, shared = np.unique(above * np.int64(count) + below, return_counts=True)
    runs = Runs.of(labels)
    area = np.bincount(runs.labels, runs.lengths)
    area[0] = np.inf  # the ground is held by nothing
    holders, held = np.divmod(pairs[2 * shared > area[pairs % count]], count)
    large[holders[confidence[held] > SURE]] = False
    if len(parts := held[large[holders]]):
        labels[np.isin(labels, parts)] = 0
    is_free = large[above] & (labels.take(pixels) == 0)
    labels.put(pixels[is_free], above[is_free] + count)
    return np.r_[confidence, things.confidence]
