"""How large the things are, from views at several scales, and so at what scale to count them."""

import numpy as np

from segmenter.image import Picture
from segmenter.jobs.count.splitting import Things
from segmenter.jobs.count.view import View

# Diameters in a view's pixels. The network counts things from SMALL to LARGE about equally well.
_SMALL, _BEST, _FINE, LARGE = 9, 17, 24, 45
_SHRINK = 3
_SMALLEST_VIEW = 12
_WIDEST, _MOST_OF_SIDE = 330, 0.5
SURE = 0.87
_SHARP, _POWER = 16, 0.5
_ENOUGH, _LEAST = 0.6, 20
_LOW, _LOWD = 0.2, 9


def survey(picture: Picture) -> list[Things]:
    """Finest first: at a third, a ninth and so on, and at full size unless those leave no doubt."""
    found, scale = [], 1 / _SHRINK
    while min(picture.shape) * scale >= _SMALLEST_VIEW:
        found.append(Things.of(View.of(picture, scale)))
        if widest(picture) * scale < LARGE:
            break
        scale /= _SHRINK
    if _leave_no_doubt(found, picture):
        return found
    return [Things.of(View.of(picture, 1)), *found]


def widest(picture: Picture) -> float:
    """What is wider than this is a dish or a sheet, even if it is empty."""
    return max(_WIDEST, _MOST_OF_SIDE * min(picture.shape))


def best_scale(found: list[Things], picture: Picture) -> float | None:
    """For the typical thing, or somewhat finer for the smaller ones. None for an empty field."""
    if not (sizes := _sizes(found, picture)):
        return None
    small, typical = sizes
    return max(scale_for(typical), min(_LOWD / small, LARGE / typical, 1))


def scale_for(diameter: float) -> float:
    """The picture's own scale is kept where it will do."""
    if diameter < _SMALL:
        return min(1.3 * _SMALL / diameter, 2)
    return 1 if diameter < 1.15 * _BEST else min(max(diameter / 3, _BEST), _FINE) / diameter


def _leave_no_doubt(found: list[Things], picture: Picture) -> bool:
    if not (sizes := _sizes(found, picture)) or sizes[1] < _LEAST:
        return False
    confidence = max(found, key=lambda things: _votes(things, picture).sum()).confidence
    return int(np.sum(confidence > SURE)) >= max(3, _ENOUGH * int(np.sum(confidence > 0)))


def _sizes(found: list[Things], picture: Picture) -> tuple[float, float] | None:
    """A small and a typical diameter over all views, if any thing is sure."""
    votes = np.concatenate([[0], *(_votes(things, picture) for things in found)])
    if votes.max() < SURE**_SHARP:
        return None
    diameters = np.concatenate([[0], *(things.diameter for things in found)])
    # Large things weigh a little more, so that neither dust nor a single large thing decides.
    return (
        np.quantile(diameters, _LOW, weights=votes, method="inverted_cdf"),
        np.quantile(diameters, 0.5, weights=votes * diameters**_POWER, method="inverted_cdf"),
    )


def _votes(things: Things, picture: Picture) -> np.ndarray:
    return things.confidence**_SHARP * (things.diameter < widest(picture))
