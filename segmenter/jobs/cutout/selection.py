"""One object from its hints: a first answer, and then the corrections in their order."""

from dataclasses import replace

from segmenter.jobs.cutout.automatic import automatic
from segmenter.jobs.cutout.editing import boxed, corrected, marked
from segmenter.jobs.cutout.hints import Hints
from segmenter.jobs.cutout.patch import Patch
from segmenter.jobs.cutout.question import Question
from segmenter.pipeline import ImageGraph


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
    if hints.start:
        before = hints.start
    elif question.box is not None:
        before = boxed(image, question.box).drawn(image.picture).clipped(question.box)
    elif len(question.on):
        before = marked(image, question).drawn(image.picture)
    else:
        labels, confidence = automatic(image, 0)
        before = Patch.of(labels > 0, confidence)
    return _answered(image, replace(question, before=before)), done


def _answered(image: ImageGraph, question: Question) -> Question:
    return replace(question, before=corrected(image, question))


def _memory(_: ImageGraph) -> dict[str, tuple[Hints, Question]]:
    return {}
