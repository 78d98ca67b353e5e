"""How large the things are, from small views, and so at what scale to count them."""

import numpy as np

from segmenter.image import Picture
from segmenter.jobs.count.view import CELL, View

BEST = 17  # pixels across; the network counts things from half to twice this about as well
_SMALL = 9
_SHRINK = 3
_CLEAR = 30  # the largest diameter that a view judges well; the next view takes over
_POWER = 1.2
_SMALLEST_VIEW = 12
_WIDEST, _MOST_OF_SIDE = 330, 0.5


def survey(picture: Picture) -> list[View]:
    """Views at a third, a ninth and so on, until the largest possible thing would be clear."""
    views, scale = [], 1 / _SHRINK
    while min(picture.shape) * scale >= _SMALLEST_VIEW:
        views.append(View.of(picture, scale))
        if widest(picture) * scale < _CLEAR * 1.5:
            break
        scale /= _SHRINK
    return views


def widest(picture: Picture) -> float:
    """What is wider than this is a dish or a sheet, even if it is empty."""
    return max(_WIDEST, _MOST_OF_SIDE * min(picture.shape))


def typical_diameter(views: list[View], picture: Picture) -> float | None:
    """A median in which a thing weighs about as its diameter, so that neither dust nor a dish wins."""
    diameters, weights = [np.empty(0)], [np.empty(0)]
    for view in views:
        odds, size = view.coarse[:, : -(-view.shape[0] // CELL), : -(-view.shape[1] // CELL)]
        share, across = 1 / (1 + np.exp(-odds.clip(-30))), 16 * np.exp(size)
        least = 0 if view is views[0] else _CLEAR / _SHRINK
        most = widest(picture) * view.scale if view is views[-1] else _CLEAR
        own = (across >= least) & (across < most) & (share > 0.03 * across.clip(max=16))
        diameters.append(across[own] / view.scale)
        weights.append(share[own] ** 1.5 / view.scale**2 / diameters[-1] ** _POWER)
    found, weight = np.concatenate(diameters), np.concatenate(weights)
    if not len(found):
        return None
    return float(np.quantile(found, 0.5, weights=weight, method="inverted_cdf"))


def scale_for(diameter: float) -> float:
    """The picture's own scale is kept where it will do."""
    if _SMALL <= diameter <= BEST * 1.15:
        return 1
    return BEST / diameter if diameter > BEST else min(1.3 * _SMALL / diameter, 2)
