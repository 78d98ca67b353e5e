"""How large the things are, from views at several scales, and so at what scale to count them."""

import numpy as np

from segmenter.image import Picture
from segmenter.jobs.count.splitting import Things
from segmenter.jobs.count.view import View

BEST = 17  # pixels across; the network counts things from half to twice this about as well
_FINE = 24
_SMALL = 9
_SHRINK = 3
_CLEAR = 45  # the largest diameter that a view judges well
_SMALLEST_VIEW = 12
_WIDEST, _MOST_OF_SIDE = 330, 0.5
_DOUBT, _SHARP, _POWER = 0.78, 16, 0.5
_PLAIN, _ENOUGH, _LEAST = 0.88, 0.6, 20


def survey(picture: Picture) -> list[Things]:
    """Finest first: at a third, a ninth and so on, and at full size unless those leave no doubt."""
    found, scale = [], 1 / _SHRINK
    while min(picture.shape) * scale >= _SMALLEST_VIEW:
        found.append(Things.of(View.of(picture, scale)))
        if widest(picture) * scale < _CLEAR:
            break
        scale /= _SHRINK
    if _leave_no_doubt(found, picture):
        return found
    return [Things.of(View.of(picture, 1)), *found]


def _leave_no_doubt(found: list[Things], picture: Picture) -> bool:
    if (typical_diameter(found, picture) or 0) < _LEAST:
        return False
    best = max(found, key=lambda things: _votes(things, picture).sum())
    confidence = best.confidence[best.confidence > 0]
    return np.sum(confidence > _PLAIN) >= max(3, _ENOUGH * len(confidence))


def widest(picture: Picture) -> float:
    """What is wider than this is a dish or a sheet, even if it is empty."""
    return max(_WIDEST, _MOST_OF_SIDE * min(picture.shape))


def typical_diameter(found: list[Things], picture: Picture) -> float | None:
    """The median over all views, in the picture's pixels."""
    votes = [_votes(things, picture) for things in found]
    if not any(map(np.any, votes)):
        return None
    diameters = np.concatenate([things.diameter for things in found])
    return float(np.quantile(diameters, 0.5, weights=np.concatenate(votes), method="inverted_cdf"))


def _votes(things: Things, picture: Picture) -> np.ndarray:
    """Sure things count most, and large ones a little more, so that neither dust nor a dish wins."""
    sureness = things.confidence**_SHARP * (things.confidence > _DOUBT)
    return sureness * things.diameter**_POWER * (things.diameter < widest(picture))


def scale_for(diameter: float) -> float:
    """The picture's own scale is kept where it will do."""
    if _SMALL <= diameter <= BEST * 1.15:
        return 1
    return (
        np.clip(diameter / 3, BEST, _FINE) / diameter
        if diameter > BEST
        else min(1.3 * _SMALL / diameter, 2)
    )
