"""How to count an image that is too large to survey whole, from samples of it."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from segmenter.image import Picture
from segmenter.jobs.count.contrast import Gauge
from segmenter.jobs.count.finding import Found, nothing, shows_anything, with_larger
from segmenter.jobs.count.scale import Ballot, coarser, survey
from segmenter.jobs.count.splitting import Things, Usual
from segmenter.jobs.count.view import View
from segmenter.jobs.tiles.scan import Scan
from segmenter.spectral.isolation import isolated

_SHRINK = 5  # which brings things that are too large for a view to the smallest size that will do
_PATCH = 384  # pixels a side
_FEWEST, _MOST, _PIXELS_EACH = 16, 100, 10_000_000  # patches, and the image for each
_FOR_OVERVIEW = 100  # pixels; a wider thing is better judged there than in a patch
_FINE_OVERVIEW = 12  # from this step on, such things need the overview's full size


@dataclass(frozen=True, eq=False)
class Finder:
    """Finds things in any part of one image alike."""

    scale: float
    gauge: Gauge
    reach: float
    """Nearly all things are narrower than this."""
    usual: Usual | None = None
    """None where the user has given their diameter."""

    @classmethod
    def of(cls, ballot: Ballot, gauge: Gauge) -> Self | None:
        if not ballot.is_sure.any():
            return None
        return cls(ballot.lean_scale(), gauge, 1.3 * ballot.quantile(0.95), ballot.usual())

    @classmethod
    def for_diameter(cls, diameter: float, gauge: Gauge) -> Self:
        one = Ballot(np.array([diameter]), *np.ones((3, 1)))
        return cls(one.lean_scale(), gauge, 2 * diameter)

    def __call__(self, picture: Picture) -> Found:
        if not shows_anything(picture) or picture.values.min() == picture.values.max():
            return nothing(picture)
        things = Things.of(View.of(picture, self.scale, self.gauge), self.usual)
        larger = coarser(picture, self.scale, self.gauge, _SHRINK) if self.usual else []
        return with_larger(things, larger, picture)


def finder_for(
    scan: Scan, overview: Picture, diameter: float | None, executor: Executor
) -> Finder | None:
    """None for an empty field."""
    if not shows_anything(overview):
        return None
    if diameter and diameter > _FOR_OVERVIEW:
        return Finder.for_diameter(diameter, Gauge.of(overview))
    from_afar = None if diameter else executor.submit(_from_afar, overview, scan.step)
    least = max(_FEWEST, min(math.prod(scan.shape) // _PIXELS_EACH, _MOST))
    for count in (least, least + _MOST):  # the second many only where the first show nothing
        windows, weight = _patches(scan, overview, count)
        patches = list(executor.map(scan.picture, windows))
        gauge = Gauge.of(Picture.joined(patches))
        if not from_afar:
            return Finder.for_diameter(diameter or 0, gauge)
        near = Ballot.joined(executor.map(partial(ballot_of, gauge), patches))
        far, far_gauge = from_afar.result()
        ballot = Ballot.joined([near._replace(votes=near.votes * weight), far])
        if ballot.is_sure.any():
            return Finder.of(ballot, far_gauge if ballot.typical() > _FOR_OVERVIEW else gauge)
    return None


@isolated()
def ballot_of(gauge: Gauge, picture: Picture) -> Ballot:
    return Ballot.of(survey(picture, gauge) if shows_anything(picture) else [], picture)


def busy_ones(spreads: np.ndarray, count: int) -> tuple[np.ndarray, float]:
    """Some of the parts that vary more than the ground does, and how many each stands for."""
    calm = np.quantile(spreads[spreads > 0], 0.1) if spreads.any() else 1
    excess = np.square((spreads - calm).clip(0))
    shares = excess / (excess + calm**2) + 1e-5 * (spreads > 0) + 1e-12
    count = min(count, len(shares))
    chosen = np.random.default_rng(0).choice(len(shares), count, False, shares / shares.sum())
    return np.sort(chosen), max(shares.sum() ** 2 / (shares @ shares) / count, 1)


def _patches(scan: Scan, overview: Picture, count: int) -> tuple[list[np.ndarray], float]:
    size = np.minimum(_PATCH, scan.shape)
    tall, wide = (size // scan.step).clip(1)
    rows, columns = np.floor_divide(overview.shape, (tall, wide))
    cells, shape = (
        overview.part(np.s_[: rows * tall, : columns * wide]),
        (rows, tall, columns, wide),
    )
    planes = np.moveaxis(cells.values, 2, 0)
    spreads = sum(plane.reshape(shape).std((1, 3), np.float32) for plane in planes)
    if cells.valid is not None:  # the rim of a gap is busy, but shows nothing
        spreads *= cells.valid.reshape(shape).mean((1, 3)) ** 4
    chosen, weight = busy_ones(np.ravel(spreads), count)
    corners = np.c_[np.divmod(chosen, columns)] * (tall, wide) * scan.step
    return [np.array([at, at + size]) for at in np.minimum(corners, scan.shape - size)], weight


@isolated()
def _from_afar(overview: Picture, step: int) -> tuple[Ballot, Gauge]:
    """The large things, from the overview."""
    gauge = Gauge.of(overview)
    found = survey(overview, gauge) if step >= _FINE_OVERVIEW else coarser(overview, 1, gauge)
    ballot = Ballot.of(found, overview)
    ballot = ballot._replace(diameter=ballot.diameter * step)
    return Ballot(*(column[ballot.diameter > _FOR_OVERVIEW] for column in ballot)), gauge
