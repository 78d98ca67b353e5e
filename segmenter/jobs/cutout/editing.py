"""Finding an object from its first hint, and changing only what a later one points at."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from segmenter.jobs.cutout.eyes import look_at
from segmenter.jobs.cutout.look import Look
from segmenter.jobs.cutout.patch import Patch
from segmenter.jobs.cutout.question import Question, window_around
from segmenter.labels.windows import area, holding, joined, overlap, part, sides, whole
from segmenter.matting.band import grown
from segmenter.pipeline import ImageGraph

_MOST_LOOKS = 3
_NEAR_ENOUGH = 0.7  # the IoU of two windows at which the second would show nothing new
_SPECK = 0.02  # of the object's largest piece
_SURE = 4.0  # log odds
_BOX_LEAN = 0.5  # log odds: the IoU is best where a doubtful rim is taken in
_CLOSE_UP = 0.3  # of the object's length: a smaller change gets a window of this size
_REACH = 8  # cells around a mark within which even a sliver is what it points at
_TOUCHING = np.ones((3, 3))


def boxed(image: ImageGraph, box: np.ndarray) -> Look:
    look = look_at(image, Question(box), window_around(box, image.picture.shape))
    lean = _BOX_LEAN if image.weighting.hint_models else 0
    return _without_specks(look.with_odds(look.odds + lean), Question())


def marked(image: ImageGraph, question: Question) -> Look:
    """Look at the whole image, and then closer at what the marks have picked."""
    window = whole(image.picture.shape)
    for _ in range(_looks(image)):
        look = _without_specks(_heeding(image, question, window), question)
        thing = look.place((look.odds > 0) | look.under(question.on))
        window = window_around(thing, image.picture.shape)
        if overlap(window, look.window) > _NEAR_ENOUGH:
            break
    return look


def corrected(image: ImageGraph, question: Question) -> Patch:
    """`question.before`, with what its marks object to mended."""
    patch = question.before
    assert patch
    if len(question.on) and question.box is None and not patch.mask.any():
        patch = marked(image, replace(question, before=None)).drawn(image.picture)
        question = replace(question, before=patch)
    for is_object, marks in zip((True, False), question.objections(), strict=True):
        if len(marks):
            patch = _mended(image, replace(question, before=patch), marks, is_object)
    return patch.obeying(question.on, question.off)


def _mended(image: ImageGraph, question: Question, marks: np.ndarray, is_object: bool) -> Patch:
    before, shape = question.before, image.picture.shape
    assert before
    thing, confidence = before.reach(holding(marks)), before.confidence
    window = window_around(thing, shape)
    for count in range(_looks(image)):
        look = _heeding(image, question, window)
        was = before.on_grid(look.window, look.odds.shape)
        change = _pointed_at(((look.odds > 0) == is_object) & (was != is_object), look.under(marks))
        if area(look.window) >= area(thing):
            confidence = look.expected_overlap(was ^ change)
        place, close_up = look.place(change), _CLOSE_UP * sides(thing).max()
        if sides(place).max() < close_up and area(thing) > look.odds.size:
            window = window_around(place + np.outer([-0.5, 0.5], close_up - sides(place)), shape)
        else:
            window = window_around(joined(thing, place), shape)
        is_growing = area(window) > area(look.window)  # only that is worth a third look
        if overlap(window, look.window) > _NEAR_ENOUGH or (count and not is_growing):
            break
    others = look.under(question.off if is_object else question.on)
    crumbs = _crumbs((was != is_object) & ~change, change, others)
    look = look.with_odds(np.where(crumbs, _SURE if is_object else -_SURE, look.odds))
    # A little wider than the change, or a seam could stay between it and the rest.
    allowed = grown(change | crumbs, 2)
    drawn = look.drawn(image.picture, allowed)
    free = look.pixels_of(allowed, drawn.window)
    window = before.reach(drawn.window)
    mask = before.within(window)
    inside = part(mask, drawn.window - window[0])
    if is_object:
        inside |= drawn.mask & free
    else:
        inside &= drawn.mask | ~free
    return Patch.of(mask, confidence, window[0])


def _looks(image: ImageGraph) -> int:
    """Only a network sees more from closer."""
    return _MOST_LOOKS if image.weighting.hint_models else 1


def _heeding(image: ImageGraph, question: Question, window: np.ndarray) -> Look:
    """A look in which each mark has won the cells around it, unless others lie there."""
    look = look_at(image, question, window)
    on, off = look.under(question.on), look.under(question.off)
    odds = np.where(grown(off & (look.odds > 0), 1) & ~on, -_SURE, look.odds)
    return look.with_odds(np.where(grown(on & (odds <= 0), 1) & ~off, _SURE, odds))


def _without_specks(look: Look, question: Question) -> Look:
    pieces, _ = ndimage.label(look.odds > 0, _TOUCHING)
    sizes = np.bincount(pieces.ravel())
    kept = sizes >= _SPECK * sizes[1:].max(initial=0)
    kept[pieces[look.under(question.on)]] = kept[0] = True
    return look.with_odds(np.where(kept[pieces], look.odds, -look.odds))


def _pointed_at(changed: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The connected changes under the marks, less slivers along the rest of the outline."""
    solid = grown(~grown(~changed, 1), 1) | (grown(marks, _REACH) & changed) | marks
    pieces, _ = ndimage.label(solid, _TOUCHING)
    return grown(np.isin(pieces, pieces[marks]), 1) & changed | marks


def _crumbs(left: np.ndarray, change: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The specks that a change has cut off and left unchanged, unless they are marked."""
    pieces, _ = ndimage.label(left, _TOUCHING)
    is_crumb = np.zeros(pieces.max() + 1, bool)
    is_crumb[pieces[grown(change, 1)]] = True
    is_crumb &= np.bincount(pieces.ravel()) < _SPECK * np.count_nonzero(change)
    is_crumb[pieces[marks]] = is_crumb[0] = False
    return is_crumb[pieces]
