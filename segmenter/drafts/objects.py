"""Objects from clicks, boxes and masks. A change to one spares the others."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from segmenter.drafts.draft import Draft, Segment
from segmenter.errors import SegmenterError
from segmenter.jobs.cutout.editing import boxed, corrected
from segmenter.jobs.cutout.hints import window_of_box
from segmenter.jobs.cutout.patch import Patch
from segmenter.jobs.cutout.question import Question
from segmenter.options import box_list
from segmenter.prepared import Prepared
from segmenter.spectral.isolation import isolated

_LIES_ON = 0.7  # of a new object: where another holds so much of it, that one gives way
_SAMPLES = 100_000
_REMNANT = 0.1  # of an object that has given way


@isolated()
def click(
    draft: Draft, image: Prepared, x: float, y: float, label: int | None = None, add: bool = True
) -> Draft:
    """Add what lies at the point to an object, or take it away. With no label, it is a new one."""
    label, pixel = draft.target(label or None), draft.pixel(x, y)
    segment, before = draft.segments.get(label, Segment()), patch_of(draft, label)
    clicks = [
        (row, column, side)
        for row, column, side in segment.clicks
        if (draft.sheet.at(row, column) == label) == side and (row, column) != pixel
    ]
    clicks.append((*pixel, add))
    question = Question(None if segment.box is None else np.array(segment.box), before=before)
    for one in clicks:
        question = question.clicked(*one)
    question = question.reaching_its_marks()
    patch = replace(question, before=corrected(image, question)).answer(image.picture, 0)
    box = None if question.box is None else segment.box
    segment = Segment(segment.name, round(patch.confidence, 3), box, tuple(clicks))
    return _claimed(draft, label, segment, patch, pixel)


@isolated()
def box(draft: Draft, image: Prepared, corners: Collection[float]) -> Draft:
    """A new object, in the box (x0, y0, x1, y1)."""
    window = window_of_box(box_list([corners])[0], image.picture)
    patch = boxed(image, window).drawn(image.picture).clipped(window)
    segment = Segment(confidence=round(patch.confidence, 3), box=window.tolist())
    return _claimed(draft, draft.next_label, segment, patch)


def place(draft: Draft, mask: np.ndarray) -> Draft:
    """A new object of exactly these pixels."""
    if np.shape(mask) != draft.sheet.shape:
        raise SegmenterError(
            "the mask must have the draft's {1}x{0} pixels".format(*draft.sheet.shape)
        )
    patch, label = Patch.of(np.asarray(mask, bool), 1), draft.next_label
    labels = draft.sheet.within(patch.window)
    labels[patch.mask] = label
    return draft.pasted(patch.window, labels, {label: Segment()})


def patch_of(draft: Draft, label: int) -> Patch:
    window = draft.sheet.window_of(label)
    confidence = draft.segments.get(label, Segment()).confidence
    return Patch(window, draft.sheet.within(window) == label, confidence)


def _claimed(
    draft: Draft, label: int, segment: Segment, patch: Patch, pixel: tuple[int, int] | None = None
) -> Draft:
    """Brushed pixels stay, and so do other objects, unless the click is on them."""
    is_new, before = label not in draft.segments, patch_of(draft, label)
    window = before.reach(patch.window) if patch.mask.size else before.window
    change = Patch.of(before.within(window) ^ patch.within(window), 1, window[0])
    labels, changed = draft.sheet.within(change.window), change.mask
    yielding = {0, label, int(draft.sheet.at(*pixel)) if pixel else 0}
    if is_new:
        step = max(1, int((labels.size / _SAMPLES) ** 0.5))
        shares = np.bincount(labels[::step, ::step][changed[::step, ::step]])
        yielding.update(np.flatnonzero(shares > _LIES_ON * shares.sum()).tolist())
    elif not (pixel and draft.brushed.at(*pixel)):
        changed = changed & (draft.brushed.within(change.window) == 0)
    was_own = labels == label
    for number in yielding - {label}:
        np.copyto(labels, label, where=changed & (labels == number))
    np.copyto(labels, 0, where=changed & was_own)
    areas, draft = draft.sheet.areas(), draft.pasted(change.window, labels, {label: segment})
    left = draft.sheet.areas()
    return draft.without(*(n for n in left if n != label and left[n] < _REMNANT * areas[n]))
