"""A sample of an image's marked pixels, with their features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from segmenter.jobs.classify.sight import Sight
from segmenter.jobs.teach.describing import Features, chosen, describe, joined
from segmenter.jobs.teach.lessons import Lesson
from segmenter.labels.pieces import Pieces
from segmenter.options import BackboneOptions

_IN_ALL, _FEWEST, _MOST = 30_000, 200, 1000  # examples of all images, and of each
_OF_A_CLASS = 20


@dataclass(frozen=True, eq=False)
class Examples:
    name: str
    """The image's."""
    features: Features
    labels: np.ndarray
    strokes: np.ndarray
    """The connected piece of the marks that each lies in."""
    anywhere: Features
    """At pixels all over the image, which tell how common each class is."""
    marked: float
    """How many pixels of the sight the marks cover."""

    @classmethod
    def of(cls, lesson: Lesson, images: int, sight: Sight, options: BackboneOptions) -> Self:
        """`images` is how many there are in all."""
        picture, random = lesson.picture, np.random.default_rng(0)
        count = int(np.clip(_IN_ALL // images, _FEWEST, _MOST))
        pieces = Pieces.of(lesson.marks)
        marked, strokes = _sample(pieces, count, random)
        anywhere = random.integers(lesson.marks.size, size=count // 4)
        if picture.valid is not None:
            anywhere = anywhere[picture.valid.take(anywhere)]
        pixels = np.column_stack(np.divmod(np.r_[marked, anywhere], picture.shape[1]))
        features = describe(picture, pixels, sight, options, mirror=True)
        return cls(
            picture.name,
            chosen(features, slice(len(marked))),
            pieces.label[strokes],
            strokes,
            chosen(features, slice(len(marked), None)),
            pieces.area[pieces.label > 0].sum() * sight.scale**2,
        )


def pooled(
    examples: Sequence[Examples], numbers: Sequence[int]
) -> tuple[Features, np.ndarray, float]:
    """Of all the images: the features, each example's place in `numbers`, and the marked pixels."""
    places = np.searchsorted(numbers, np.concatenate([one.labels for one in examples]))
    return joined([one.features for one in examples]), places, sum(one.marked for one in examples)


def _sample(pieces: Pieces, count: int, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Flat indices and their pieces. Classes count alike, and a small dab more than its area."""
    lengths, label = np.diff(pieces.starts), pieces.label[pieces.of_run]
    weights = lengths / np.sqrt(pieces.area[pieces.of_run])
    numbers = np.unique(pieces.label[pieces.label > 0])
    each, runs = max(count // len(numbers), _OF_A_CLASS), []
    for number in numbers:
        own = np.flatnonzero(label == number)
        ends = weights[own].cumsum()
        runs.append(own[ends.searchsorted((np.arange(each) + 0.5) * ends[-1] / each)])
    run = np.concatenate(runs)
    return pieces.starts[run] + random.integers(lengths[run]), pieces.of_run[run]
