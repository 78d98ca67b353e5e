"""An object for each box, in one label image."""

from dataclasses import replace

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image import Picture
from segmenter.jobs.cutout.editing import boxed, corrected
from segmenter.jobs.cutout.hints import Hints
from segmenter.jobs.cutout.look import Look
from segmenter.jobs.cutout.patch import Patch
from segmenter.jobs.cutout.question import Question
from segmenter.labels.windows import area, common, holds, part, sides, widened
from segmenter.pipeline import ImageGraph

_SMALL_LEAN = 2  # log odds for each e-fold of area: small things mostly lie on large ones
_DOUBLE = 0.8  # two masks that share so much are one thing, and the earlier box has it
_LEAST_SHARE = 0.1  # of its own mask, which an object keeps whoever else claims it


def objects_in_boxes(
    image: ImageGraph, boxes: list[np.ndarray], hints: Hints, min_area: int
) -> tuple[np.ndarray, np.ndarray]:
    """The labels, and each object's confidence."""
    picture, looks, patches = image.picture, [], []
    questions = _questions(boxes, hints.all_marks())
    for box, question in zip(boxes, questions, strict=True):
        looks.append(boxed(image, box))
        first = looks[-1].drawn(picture).clipped(box)
        asked = replace(question.reaching_its_marks(), before=first)
        patch = replace(asked, before=corrected(image, asked)).answer(picture, min_area)
        patches.append(patch if patch.mask.any() else _stand_in(first, question, picture))
    labels = np.zeros(picture.shape, np.int32)
    sizes = np.array([np.count_nonzero(patch.mask) for patch in patches])
    for index in range(len(patches)):
        _claim(labels, index, patches, looks, _SMALL_LEAN * np.log(sizes))
    for number, question in enumerate(questions, 1):
        labels[*question.on.T] = number
    kept = _revived(labels, patches, sizes)
    if not kept.all():
        raise SegmenterError(f"{picture.name}: box {kept.argmin() + 1} has no pixel of its own")
    # Losing a little to a neighbour is ordinary, and losing most says that a box is double.
    return labels, np.array([p.confidence for p in patches]) * np.minimum(2 * kept / sizes, 1)


def _questions(boxes: list[np.ndarray], marks: Question) -> list[Question]:
    """An object's mark goes to the smallest box that holds it, or else to the nearest."""
    on, owner = marks.on, np.zeros(len(marks.on), int)
    least = np.full(len(on), np.inf)
    for index in sorted(range(len(boxes)), key=lambda index: area(boxes[index])):
        gap = np.linalg.norm(on + 0.5 - (on + 0.5).clip(*boxes[index]), axis=1)
        owner[gap < least], least = index, np.minimum(gap, least)
    return [
        Question(box, on[owner == index], marks.off[holds(box.round(), marks.off)])
        for index, box in enumerate(boxes)
    ]


def _stand_in(first: Patch, question: Question, picture: Picture) -> Patch:
    """A box says that there is an object, though none could be seen or none is left."""
    assert question.box is not None
    window = widened(question.box, 0, picture.shape)
    filled = first if first.mask.any() else Patch(window, np.ones(sides(window), bool), 0)
    patch = replace(question, box=window, before=filled).answer(picture, 0)
    if not patch.mask.any():
        (y0, x0), (y1, x1) = window
        raise SegmenterError(
            f"{picture.name}: the object in the box ({x0}, {y0}, {x1}, {y1}) has only pixels that "
            "are left out or marked as background"
        )
    return replace(patch, confidence=0)


def _claim(
    labels: np.ndarray, index: int, patches: list[Patch], looks: list[Look], handicaps: np.ndarray
) -> None:
    """Give an object its pixels, but for those that an earlier one has better odds of."""
    patch = patches[index]
    held, won = part(labels, patch.window), patch.mask.copy()
    for rival in np.unique(held[won & (held > 0)]) - 1:
        theirs, both = patches[rival], common(patch.window, looks[index].window)
        contested = (held == rival + 1) & won
        shared = np.count_nonzero(contested)
        if shared > _DOUBLE * max(np.count_nonzero(one.mask) for one in (patch, theirs)):
            won &= ~contested
        elif area(both := common(both, common(theirs.window, looks[rival].window))):
            own, other = (looks[one].over(both) - handicaps[one] for one in (index, rival))
            part(won, both - patch.window[0])[
                part(contested, both - patch.window[0]) & (other >= own)
            ] = 0
    np.putmask(held, won, index + 1)


def _revived(labels: np.ndarray, patches: list[Patch], sizes: np.ndarray) -> np.ndarray:
    """Give each object that has lost nearly all the middle of its mask. Returns their areas."""
    spared = [0]
    while True:
        kept = np.array(
            [np.count_nonzero(part(labels, p.window) == n) for n, p in enumerate(patches, 1)], int
        )
        starved = np.setdiff1d(np.flatnonzero(kept < _LEAST_SHARE * sizes) + 1, spared)
        if not len(starved):
            return kept
        for number in starved:
            patch, share = patches[number - 1], int(np.ceil(_LEAST_SHARE * sizes[number - 1]))
            held = part(labels, patch.window)
            free = np.argwhere(patch.mask & ~np.isin(held, spared[1:]))
            gaps = np.linalg.norm(free - sides(patch.window) / 2, axis=1)
            held[*free[gaps.argsort(kind="stable")[:share]].T] = number
            spared.append(number)
