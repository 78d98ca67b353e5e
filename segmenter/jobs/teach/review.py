"""How the classes hold up on marks that were left out of the fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segmenter.jobs.teach.describing import chosen
from segmenter.jobs.teach.examples import Examples, pooled
from segmenter.jobs.teach.fitting import fit

_FOLDS = 4


@dataclass(frozen=True)
class Review:
    classes: dict[str, float | None]
    """For each class, the share of its left-out marks that came out right.

    None for a class with a single stroke, which cannot be left out.
    """
    mistaken_for: dict[str, str | None]
    """For each class, the one that its left-out marks were most often taken for."""
    images: list[tuple[str, float]]
    """Each image with the share of its left-out marks that came out right, worst first."""


def review(examples: Sequence[Examples], numbers: Sequence[int], names: Sequence[str]) -> Review:
    features, places, marked = pooled(examples, numbers)
    images = np.repeat(np.arange(len(examples)), [len(one.labels) for one in examples])
    strokes = images << 32 | np.concatenate([one.strokes for one in examples])
    folds, guesses = _folds(places, images, strokes), np.full(len(places), -1)
    for fold in np.unique(folds[folds >= 0]):
        out = folds == fold
        perceptron = fit(chosen(features, ~out), places[~out], len(names), marked)
        guesses[out] = perceptron.at_points(chosen(features, out)).argmax(0)

    def share_right(among: np.ndarray) -> float | None:
        among = among & (folds >= 0)
        return round(float(np.mean(guesses[among] == places[among])), 3) if among.any() else None

    def rival(place: int) -> str | None:
        wrong = guesses[(places == place) & (guesses != place) & (folds >= 0)]
        return names[int(np.bincount(wrong).argmax())] if len(wrong) else None

    by_image = ((one.name, share_right(images == n)) for n, one in enumerate(examples))
    return Review(
        {name: share_right(places == place) for place, name in enumerate(names)},
        {name: rival(place) for place, name in enumerate(names)},
        sorted(((name, s) for name, s in by_image if s is not None), key=lambda pair: pair[1]),
    )


def _folds(places: np.ndarray, images: np.ndarray, strokes: np.ndarray) -> np.ndarray:
    """Whole images are left out, as new ones will be. A class that lacks others goes by strokes."""
    folds = images % _FOLDS
    for place in np.unique(places):
        own = places == place
        if np.ptp(folds[own]) == 0:
            turns = np.unique(strokes[own], return_inverse=True)[1]
            folds[own] = turns % _FOLDS if turns.any() else -1
    return folds
