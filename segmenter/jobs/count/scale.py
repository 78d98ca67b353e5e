"""How large the things are, from views at several scales, and so at what scale to count them."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from segmenter.image import Picture
from segmenter.jobs.count.contrast import Gauge
from segmenter.jobs.count.splitting import Things, Usual
from segmenter.jobs.count.view import View

# Diameters in a view's pixels. The network counts things from _SMALL to LARGE about equally well.
# Shrinking them to _BEST saves time, and large ones can afford _FINE for their outlines.
_SMALL, _BEST, _FINE, LARGE = 9, 17, 24, 45
_LEAN = 0.7  # of the full size; less would lose the small things that get few votes
SURE = 0.87  # what the network makes of noise, rims and shadows seldom has this confidence
_SHRINK = 3
_CLEAR = 20  # pixels; smaller things are a blur in the first view
_SMALLEST_VIEW = 12
_WIDEST = 330  # pixels, or half the image if that is more
_SHARP = 12  # a thing's vote is this power of its confidence


class Ballot(NamedTuple):
    """What the candidates of several views say, with an entry for each."""

    diameter: np.ndarray
    contrast: np.ndarray
    votes: np.ndarray
    is_sure: np.ndarray

    @classmethod
    def of(cls, found: list[Things], picture: Picture) -> Self:
        diameter, contrast, confidence = np.hstack(
            [np.empty((3, 0)), *([t.diameter, t.contrast, t.confidence] for t in found)]
        )
        # What fills the image may be a dish, and so decides only where there is nothing else.
        weight = np.where(diameter > min(picture.shape) / 2, 0.03, 1)
        fits = diameter < widest(picture)
        return cls(
            diameter, contrast, weight * confidence**_SHARP * fits, fits & (confidence > SURE)
        )

    @classmethod
    def joined(cls, ballots: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*ballots, strict=True)))

    def typical(self) -> float:
        """Large things weigh a little more, so that dust does not decide."""
        weights = self.votes * np.sqrt(self.diameter)
        return np.quantile(self.diameter, 0.5, weights=weights, method="inverted_cdf")

    def quantile(self, share: float) -> float:
        return np.quantile(self.diameter, share, weights=self.votes, method="inverted_cdf")

    def best_scale(self, share: float = 0.2) -> float:
        """For the typical thing, or somewhat finer for this share of smaller ones."""
        small, typical = self.quantile(share), self.typical()
        return max(scale_for(typical), min(_SMALL / small, LARGE / typical, 1))

    def lean_scale(self) -> float:
        """Where there is much to count, and samples may hold too few of the small things."""
        return min(self.best_scale(0.05), max(_SMALL / self.quantile(0.2), _LEAN))

    def usual(self) -> Usual:
        typical = self.typical()
        alike = (self.votes > 0) & (self.diameter > typical / 1.5) & (self.diameter < typical * 1.5)
        contrast = np.average(self.contrast[alike], weights=self.votes[alike])
        return Usual(np.pi / 4 * typical**2, contrast)


def survey(picture: Picture, gauge: Gauge | None = None) -> list[Things]:
    """Finest first: at a third, a ninth and so on, and at full size unless those leave no doubt."""
    found = coarser(picture, 1, gauge)
    if _leave_no_doubt(found, picture):
        return found
    return [Things.of(View.of(picture, 1, gauge)), *found]


def coarser(
    picture: Picture, scale: float, gauge: Gauge | None, shrink: int = _SHRINK
) -> list[Things]:
    """At a third of this scale, a ninth and so on, until the widest thing would be in view."""
    found = []
    while min(picture.shape) * (scale := scale / shrink) >= _SMALLEST_VIEW:
        found.append(Things.of(View.of(picture, scale, gauge)))
        if widest(picture) * scale < LARGE:
            break
    return found


def widest(picture: Picture) -> float:
    """What is wider than this is a dish or a sheet, even if it is empty."""
    return max(_WIDEST, min(picture.shape) / 2)


def scale_for(diameter: float) -> float:
    """The picture's own scale is kept where it will do."""
    if diameter < _SMALL:
        return min(1.3 * _SMALL / diameter, 2)
    return 1 if diameter < 1.15 * _BEST else min(max(diameter / 3, _BEST), _FINE) / diameter


def _leave_no_doubt(found: list[Things], picture: Picture) -> bool:
    """Clumps of smaller things can pass for things, but not for many sure ones."""
    ballot = Ballot.of(found, picture)
    if not ballot.is_sure.any() or ballot.typical() < _CLEAR:
        return False
    confidence = max(found, key=lambda one: Ballot.of([one], picture).votes.sum()).confidence
    return int(np.sum(confidence > SURE)) >= max(3, 0.6 * int(np.sum(confidence > 0)))
