"""The object with no hint: found by a network, settled by the graph, and drawn ever closer."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from segmenter.jobs.cutout.contrast import set_apart
from segmenter.jobs.cutout.cues import Cues
from segmenter.jobs.cutout.eyes import evened, network_odds
from segmenter.jobs.cutout.look import Look
from segmenter.jobs.cutout.patch import Patch
from segmenter.jobs.cutout.question import Question, window_around
from segmenter.labels.pieces import Pieces
from segmenter.labels.windows import whole
from segmenter.matting.edge import rough_sketch, surroundings
from segmenter.matting.sketch import cells_in, first_step
from segmenter.models import shipped
from segmenter.pipeline import ImageGraph

_FIRMNESS = 0.001  # so low that a region nearly agrees with itself
_CLOSER_SHARE = 0.6
_GRAPH_SAY = 4.0  # log odds
_RESOLVE = 8.0  # doubt is not translucency, so what is left of it is decided
_UNSURE, _WIDE = 3.0, 7  # log odds, and cells
_SURE = 2.0  # log odds
_SPECK = 0.02  # of what is sure in the main piece
_CRUMB = 0.002  # the same, for what the closer looks have broken off
_GUESS = 0.5  # how much less of a piece may be sure than of the main one
_FAINT = 12  # of 255: a thread of this opacity still joins two pieces


def automatic(image: ImageGraph) -> Patch:
    if not image.weighting.object_models:
        return _by_contrast(image)
    picture, seen = image.picture, _looked_twice(image)
    look = _settled(image, seen)
    opacity = (127.5 * (1 + np.tanh(look.odds)) + 0.5).astype(np.uint8)
    opacity = _without_specks(opacity, seen.odds > _SURE, _SPECK)
    if opacity.max() <= 127:
        return Patch.of(opacity > 127, 0)
    window = surroundings(look.place(opacity > _FAINT), picture).clip(*look.window)
    step = first_step(window)
    rough = look.with_odds(opacity / 255).over(window, cells_in(window, step))
    sketch = rough_sketch(window, step, rough).redrawn(picture).detailed(picture)
    sketch = replace(sketch, opacity=_without_specks(sketch.opacity, sketch.opacity > 127, _CRUMB))
    return Patch.drawn_from(sketch, picture, seen.expected_overlap(opacity > 127))


def _looked_twice(image: ImageGraph) -> Look:
    """At the whole, and then closer and mirrored, so that the two err in different places."""
    models, window = image.weighting.object_models, whole(image.picture.shape)
    far, close = shipped(models[0][0]).settings["sides"]
    first = Look(window, network_odds(image, models, Question(), window, far))
    if not (first.odds > 0).any():
        return first
    window = window_around(first.place(first.odds > -1), image.picture.shape)
    second = network_odds(image, models, Question(), window, close, mirrored=True)
    return Look(
        window, _CLOSER_SHARE * second + (1 - _CLOSER_SHARE) * first.over(window, second.shape)
    )


def _settled(image: ImageGraph, look: Look) -> Look:
    """Wide doubt goes the way of its region. Of holes and thin parts the graph knows too little."""
    is_wide = ndimage.grey_opening((np.abs(look.odds) < _UNSURE).view(np.uint8), _WIDE)
    if not is_wide.any():
        return look
    doubt = ndimage.uniform_filter(is_wide, _WIDE - 2, np.float32)
    spread = Cues(image.graph, image.affinity).spreader(_FIRMNESS)
    odds = look.odds + _GRAPH_SAY * doubt * evened(image, look, spread)
    return look.with_odds(odds * (1 + _RESOLVE * doubt))


def _without_specks(opacity: np.ndarray, is_sure: np.ndarray, least: float) -> np.ndarray:
    """Without pieces that are small or mostly guessed. Loose strands have no core, and stay."""
    pieces = Pieces.of((opacity > _FAINT).astype(np.int32))
    solid, sure = (
        np.bincount(
            pieces.of_run, np.add.reduceat(cells.ravel(), pieces.starts[:-1], dtype=np.int32)
        )
        for cells in (opacity > 127, is_sure)
    )
    is_guessed = sure < _GUESS * solid * sure.max() / solid[sure.argmax()].clip(1)
    if not (is_speck := (solid > 0) & (is_guessed | (sure < least * sure.max()))).any():
        return opacity
    return opacity * ~is_speck[pieces.of_run].repeat(np.diff(pieces.starts)).reshape(opacity.shape)


def _by_contrast(image: ImageGraph) -> Patch:
    """A prior from the boundaries, spread by the Laplacian as far as they allow."""
    cues, area = Cues(image.graph, image.affinity), image.graph.area
    chance = cues.spreader(_FIRMNESS)(set_apart(cues)) if len(area) else np.empty(0)
    found = chance > 0.5
    hits, missed = area[found] @ chance[found], area[~found] @ chance[~found]
    return Patch.of(image.draw(found) > 0, hits / max(area[found].sum() + missed, 1))
