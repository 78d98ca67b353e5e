"""One object from its hints: a first answer, and then the corrections in their order."""

from dataclasses import replace

import numpy as np

from segmenter.jobs.cutout.automatic import automatic
from segmenter.jobs.cutout.editing import boxed, corrected, marked
from segmenter.jobs.cutout.hints import Hints
from segmenter.jobs.cutout.patch import Patch
from segmenter.jobs.cutout.question import Question
from segmenter.labels.windows import part
from segmenter.matting.trimap import between_marks
from segmenter.pipeline import ImageGraph
from segmenter.reading.strokes import OBJECT


def selected(image: ImageGraph, hints: Hints) -> Question:
    """All the marks, with the mask that they lead to as `before`.

    The image remembers its last answer, so that one more click costs one correction.
    """
    memory = image.kept(_memory)
    last = memory.get("last")
    if last and hints.continues(last[0]):
        question, done = last[1], len(last[0].clicks)
    else:
        question, done = _begun(image, hints)
    for click in hints.clicks[done:]:
        question = question.clicked(*click)
        question = _answered(image, question.reaching_its_marks() if click[2] else question)
    if hints.clicks or hints.has_beginning:  # or else a first click would begin afresh
        memory["last"] = hints, question
    return question


def _begun(image: ImageGraph, hints: Hints) -> tuple[Question, int]:
    """The answer to all but the clicks, and how many of those it took to get one."""
    question, done = hints.marked, 0
    if not hints.has_beginning and hints.clicks and hints.clicks[0][2]:
        question, done = question.clicked(*hints.clicks[0]), 1
    if hints.trimap is not None:
        before = matted(image, hints.trimap)
    elif hints.start:
        before = hints.start
    elif question.box is not None:
        before = boxed(image, question.box).drawn(image.picture).clipped(question.box)
    elif len(question.on):
        before = marked(image, question).drawn(image.picture)
    else:
        before = image.kept(automatic)
    return _answered(image, replace(question, before=before)), done


def matted(image: ImageGraph, trimap: np.ndarray) -> Patch:
    sketch = between_marks(image.picture, trimap, bool(image.weighting.object_models))
    opacity = sketch.opacity / 255
    agreement = opacity[opacity > 0.5].sum() / max(np.maximum(opacity, opacity > 0.5).sum(), 1)
    patch = Patch.drawn_from(sketch, image.picture, agreement)
    own = part(trimap, window := sketch.window)
    mask = np.where(own > 0, own == OBJECT, patch.within(window))
    return replace(patch, window=window, mask=mask)


def _answered(image: ImageGraph, question: Question) -> Question:
    return replace(question, before=corrected(image, question))


def _memory(_: ImageGraph) -> dict[str, tuple[Hints, Question]]:
    return {}
