"""Mending a count: a thing that was missed, two that were taken for one, and the reverse."""

import numpy as np
from scipy import ndimage

from segmenter.drafts.brush import Path, stroke
from segmenter.drafts.draft import Draft, Segment
from segmenter.drafts.objects import patch_of
from segmenter.errors import SegmenterError
from segmenter.jobs.cutout.editing import marked
from segmenter.jobs.cutout.eyes import look_at
from segmenter.jobs.cutout.question import Question
from segmenter.labels.measures import diameters
from segmenter.labels.windows import holding, widened
from segmenter.options import path_points
from segmenter.prepared import Prepared
from segmenter.spectral.isolation import isolated

_REACH = 1.1  # typical diameters around a click, within which its thing is sought
_SMALLEST, _LARGEST = 0.1, 4  # of the typical area; anything else is no such thing
_CUT = 2  # pixels: a line that no piece leaks through
_SLIVER = 0.05  # of a thing


@isolated()
def add(draft: Draft, image: Prepared, x: float, y: float) -> Draft:
    """One more thing, at a point of the ground: a disc of the usual size, if none shows there."""
    if draft.label_at(x, y):
        raise SegmenterError("there is a thing there already; split it, if it is two")
    question = Question().clicked(*draft.pixel(x, y), True)
    if not draft.segments:
        patch = marked(image, question).drawn(image.picture).obeying(question.on, question.off)
        window, found = patch.window, patch.mask
    else:
        typical = np.median(list(draft.sheet.areas().values()))
        size = float(diameters(typical))
        window = widened(holding(question.on), _REACH * size + 3, draft.sheet.shape)
        found = look_at(image, question, window).over(window) > 0
        pieces, _ = ndimage.label(found & (draft.sheet.within(window) == 0))
        own = pieces[*(question.on[0] - window[0])]
        found = ndimage.binary_fill_holes(pieces == own)
        if not (own and _SMALLEST < np.count_nonzero(found) / typical < _LARGEST):
            found = stroke([(x, y)], round(size), draft.sheet.shape).within(window)
    labels = draft.sheet.within(window)
    labels[found & (labels == 0)] = draft.next_label
    return draft.pasted(window, labels, {draft.next_label: _like_the_others(draft)})


def split(draft: Draft, path: Path) -> Draft:
    """Cut the things that a line crosses. One point cuts its thing there, across its length."""
    points, count = np.array(path_points(path)), len(draft.segments)
    for label in touched(draft, path):
        draft = _split(draft, label, points)
    if len(draft.segments) == count:
        raise SegmenterError("draw the line across a thing")
    return draft


def join(draft: Draft, path: Path) -> Draft:
    """Make one of the things that a line touches."""
    if len(labels := touched(draft, path)) < 2:
        raise SegmenterError("draw the line from one thing to another")
    return draft.merged(labels, labels[0])


def touched(draft: Draft, path: Path) -> tuple[int, ...]:
    """The labels under a line."""
    line = stroke(path, 1, draft.sheet.shape)
    return tuple(np.setdiff1d(draft.sheet.within(line.window)[line.mask], 0).tolist())


def _split(draft: Draft, label: int, points: np.ndarray) -> Draft:
    patch = patch_of(draft, label)
    if np.ptp(points, axis=0).max() < 1:
        across = np.linalg.eigh(np.cov(np.nonzero(patch.mask.T), bias=True))[1][:, 0]
        points = points[0] + np.outer([-0.1, 0.1], across)
    for _ in range(2):  # a line that stops short of the rim goes on to it
        if patch.at(points[-1:, ::-1].astype(int))[0]:
            way = points[-1] - points[0]
            points = np.vstack([points, points[-1] + way / np.hypot(*way) * sum(patch.mask.shape)])
        points = points[::-1]
    cut = stroke(points, _CUT, draft.sheet.shape).within(patch.window)
    pieces, _ = ndimage.label(patch.mask & ~cut)
    sizes = np.bincount(pieces.ravel())[1:]
    kept = np.flatnonzero(sizes > _SLIVER * sizes.sum()) + 1
    if len(kept) < 2:
        return draft
    nearest = ndimage.distance_transform_edt(~np.isin(pieces, kept), None, False, True)
    numbers = np.append(label, draft.next_label + np.arange(len(kept) - 1))
    own = numbers[np.searchsorted(kept, pieces[*nearest])]
    labels = np.where(patch.mask, own, draft.sheet.within(patch.window))
    return draft.pasted(
        patch.window, labels, dict.fromkeys(numbers.tolist(), draft.segments[label])
    )


def _like_the_others(draft: Draft) -> Segment:
    return Segment(next(iter(draft.segments.values()), Segment()).name)
