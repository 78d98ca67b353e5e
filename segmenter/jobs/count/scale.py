"""How large the things are, from views at several scales, and so at what scale to count them."""

import numpy as np

from segmenter.image import Picture
from segmenter.jobs.count.splitting import Things
from segmenter.jobs.count.view import View

# Diameters in a view's pixels. The network counts things from _SMALL to LARGE about equally well.
# Shrinking them to _BEST saves time, and large ones can afford _FINE for their outlines.
_SMALL, _BEST, _FINE, LARGE = 9, 17, 24, 45
SURE = 0.87  # what the network makes of noise, rims and shadows seldom has this confidence
_SHRINK = 3
_CLEAR = 20  # pixels; smaller things are a blur in the first view
_SMALLEST_VIEW = 12
_WIDEST = 330  # pixels, or half the image if that is more
_SHARP = 12  # a thing's vote is this power of its confidence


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
    return max(_WIDEST, min(picture.shape) / 2)


def best_scale(found: list[Things], picture: Picture) -> float | None:
    """For the typical thing, or somewhat finer for the smaller ones. None for an empty field."""
    if not (sizes := _sizes(found, picture)):
        return None
    small, typical = sizes
    return max(scale_for(typical), min(_SMALL / small, LARGE / typical, 1))


def scale_for(diameter: float) -> float:
    """The picture's own scale is kept where it will do."""
    if diameter < _SMALL:
        return min(1.3 * _SMALL / diameter, 2)
    return 1 if diameter < 1.15 * _BEST else min(max(diameter / 3, _BEST), _FINE) / diameter


def _leave_no_doubt(found: list[Things], picture: Picture) -> bool:
    """Clumps of smaller things can pass for things, but not for many sure ones."""
    if not (sizes := _sizes(found, picture)) or sizes[1] < _CLEAR:
        return False
    confidence = max(found, key=lambda things: _votes(things, picture).sum()).confidence
    return int(np.sum(confidence > SURE)) >= max(3, 0.6 * int(np.sum(confidence > 0)))


def _sizes(found: list[Things], picture: Picture) -> tuple[float, float] | None:
    """A small and a typical diameter over all views, if any thing is sure."""
    if not any(np.any((t.confidence > SURE) & (t.diameter < widest(picture))) for t in found):
        return None
    votes = np.concatenate([_votes(things, picture) for things in found])
    diameters = np.concatenate([things.diameter for things in found])
    # Large things weigh a little more, so that dust does not decide.
    return (
        np.quantile(diameters, 0.2, weights=votes, method="inverted_cdf"),
        np.quantile(diameters, 0.5, weights=votes * np.sqrt(diameters), method="inverted_cdf"),
    )


def _votes(things: Things, picture: Picture) -> np.ndarray:
    """What fills the image may be a dish, and so decides only where there is nothing else."""
    weight = np.where(things.diameter > min(picture.shape) / 2, 0.03, 1)
    return weight * things.confidence**_SHARP * (things.diameter < widest(picture))
