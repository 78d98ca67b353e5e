"""The object with no hint: found in the whole image, and then drawn ever closer."""

import numpy as np
from scipy import ndimage

from segmenter.jobs.cutout.contrast import set_apart
from segmenter.jobs.cutout.cues import Cues
from segmenter.jobs.cutout.eyes import network_odds
from segmenter.jobs.cutout.look import Look
from segmenter.jobs.cutout.patch import Patch
from segmenter.jobs.cutout.question import Question, window_around
from segmenter.labels.windows import whole
from segmenter.matting.edge import rough_sketch, surroundings
from segmenter.matting.sketch import cells_in, first_step
from segmenter.pipeline import ImageGraph

_CONTRAST_FIRMNESS = 0.001
SIDES = 224, 320
SHARE = 0.6
STEEP = 1.5
SPECK = 0.02


def automatic(image: ImageGraph) -> Patch:
    if not image.weighting.object_models or not len(image.graph):
        return _by_contrast(image)
    picture, look = image.picture, _looked_twice(image)
    if not (look.odds > 0).any():
        return Patch.of(look.odds > 0, 0)
    chance = _without_specks(0.5 + 0.5 * np.tanh(STEEP * look.odds / 2))
    window = surroundings(look.place(chance > 0.1), picture)
    window = window.clip(*look.window)
    step = first_step(window)
    rough = rough_sketch(window, step, look.with_odds(chance).over(window, cells_in(window, step)))
    confidence = look.expected_overlap(look.odds > 0)
    return Patch.drawn_from(rough.redrawn(picture).detailed(picture), picture, confidence)


def _looked_twice(image: ImageGraph) -> Look:
    models, window = image.weighting.object_models, whole(image.picture.shape)
    first = Look(window, network_odds(image, models, Question(), window, SIDES[0]))
    if not (first.odds > 0).any():
        return first
    window = window_around(first.place(first.odds > -1), image.picture.shape)
    second = network_odds(image, models, Question(), window, SIDES[1], mirrored=True)
    return Look(window, SHARE * second + (1 - SHARE) * first.over(window, second.shape))


def _without_specks(chance: np.ndarray) -> np.ndarray:
    pieces, _ = ndimage.label(chance > 0.05, np.ones((3, 3)))
    sizes = np.bincount(pieces.ravel(), chance.ravel() > 0.5)
    return chance * (sizes >= SPECK * sizes.max())[pieces]


def _by_contrast(image: ImageGraph) -> Patch:
    """A prior from the boundaries, spread by the Laplacian as far as they allow."""
    cues, area = Cues(image.graph, image.affinity), image.graph.area
    chance = cues.spreader(_CONTRAST_FIRMNESS)(set_apart(cues)) if len(area) else np.empty(0)
    found = chance > 0.5
    hits, missed = area[found] @ chance[found], area[~found] @ chance[~found]
    return Patch.of(image.draw(found) > 0, hits / max(area[found].sum() + missed, 1))
