"""The things of a picture, from the view that suits most of them and from coarser ones."""

import numpy as np

from segmenter.image import Picture
from segmenter.image.layout import nearest
from segmenter.jobs.count.enlarging import drawn
from segmenter.jobs.count.scale import LARGE, SURE, Ballot, scale_for, survey, widest
from segmenter.jobs.count.splitting import Things
from segmenter.jobs.count.view import View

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
    diameter = things.diameter
    for coarser in found:
        if coarser.view.scale < things.view.scale:
            large = (coarser.confidence > SURE) & (coarser.diameter < widest(picture))
            large &= coarser.diameter > LARGE / things.view.scale
            if _add_large(coarser, large, (labels, confidence), diameter):
                confidence = np.r_[confidence, coarser.confidence]
                diameter = np.r_[diameter, coarser.diameter]
    return labels, confidence


def _add_large(things: Things, large: np.ndarray, found: Found, diameter: np.ndarray) -> bool:
    """Draw those that hold no sure things over what they hold, with labels after those found."""
    (labels, confidence), count = found, len(diameter)
    if not large.any():
        return False
    rows, columns = np.nonzero(large[things.labels])
    under = nearest(labels, things.labels.shape)[rows, columns]
    pairs, shared = np.unique(
        things.labels[rows, columns] * np.int64(count) + under, return_counts=True
    )
    holders, held = np.divmod(pairs, count)
    is_held = (2 * shared > np.pi / 4 * (diameter[held] * things.view.scale) ** 2) & (held > 0)
    large[holders[is_held & (confidence[held] > SURE)]] = False
    if not large.any():
        return False
    over = drawn(things, large, labels.shape)
    if len(parts := held[is_held & large[holders]]):
        labels *= np.isin(np.arange(count), parts, invert=True).take(labels)
    np.add(over, count, out=labels, where=(over != 0) & (labels == 0))
    return True
