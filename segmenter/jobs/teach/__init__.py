"""`teach`: a classifier from marks on a few images, or from the images alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Unpack

import numpy as np

from segmenter.errors import OptionError, SegmenterError, within_memory
from segmenter.jobs import TeachOptions
from segmenter.jobs.classify.classifier import Classifier
from segmenter.jobs.classify.sight import Sight
from segmenter.jobs.teach.describing import joined
from segmenter.jobs.teach.examples import Examples, pooled
from segmenter.jobs.teach.fitting import fit, with_prior
from segmenter.jobs.teach.legend import Legend
from segmenter.jobs.teach.lessons import Key, Lesson, sight_for
from segmenter.jobs.teach.review import Review, review
from segmenter.jobs.teach.sources import Source, some_of, sources_of
from segmenter.options import settled, showing_options
from segmenter.reading import ImageSource
from segmenter.spectral.isolation import isolated

Sources = ImageSource | Sequence[ImageSource | None]
Material = tuple[Sight, list[Examples], list[Key]]

_HELD = 8  # images in memory at once; the sight is chosen on them


@dataclass(frozen=True, eq=False)
class Taught(Classifier):
    """A classifier that still has the examples that it was taught on."""

    _examples: list[Examples] = field(repr=False)

    @property
    def images(self) -> list[str]:
        """The names of those that it was taught on."""
        return [one.name for one in self._examples]

    @isolated()
    def review(self) -> Review:
        """Fit again without some of the marks, and see how those come out."""
        return review(self._examples, self.numbers, self.names)


@showing_options
def teach(
    images: Sources,
    marks: Sources | None = None,
    *,
    masks: Sources | None = None,
    **options: Unpack[TeachOptions],
) -> Taught:
    """Learn classes from `marks`, which has an entry for each image, or find `k` of them.

    An image whose marks are None or empty is skipped. Pixels where its mask is 0 are left out.
    """
    settings = settled(options, TeachOptions)
    return teach_from(sources_of(images, marks, masks, settings["frame"]), settings)


@isolated()
@within_memory("give a smaller scale, or parts of the images")
def teach_from(sources: list[Source], options: TeachOptions, are_strokes: bool = False) -> Taught:
    """`are_strokes` says that unmarked pixels are surely no class."""
    marked = [source for source in sources if source.marks is not None]
    if bool(marked) == (options["k"] is not None):
        raise OptionError("give either marks, or k to find that many classes without")
    sight, examples, keys = _from_marks(marked, options) if marked else _found(sources, options)
    keys = [replace(key, may_lack_ground=False) for key in keys] if are_strokes else keys
    return _fitted(sight, examples, Legend.of(keys, options["names"], options["rest"]), options)


def _from_marks(sources: list[Source], options: TeachOptions) -> Material:
    read = (Lesson.of(one.read(options), one, bool(options["rest"])) for one in sources)
    lessons = (lesson for lesson in read if lesson.marks.any())
    if not (first := list(islice(lessons, _HELD))):
        raise SegmenterError("there are no marks on any of the images")
    sight = sight_for([one.picture for one in first], first, options["weights"], options["scale"])
    examples, keys, images = [], [], len(first if len(first) < _HELD else sources)
    for lesson in chain(first, lessons):
        examples.append(Examples.of(lesson, images, sight, options))
        keys.append(lesson.key)
    return sight, examples, keys


def _found(sources: list[Source], options: TeachOptions) -> Material:
    from segmenter.jobs.teach.discovery import discover

    pictures = [source.read(options) for source in some_of(sources)]
    sight = sight_for(pictures, [], options["weights"], options["scale"])
    examples = discover(pictures, sight, options["k"] or 0, options)
    return sight, examples, [Key(one.name, dict.fromkeys(one.labels.tolist())) for one in examples]


def _fitted(
    sight: Sight, examples: list[Examples], legend: Legend, options: TeachOptions
) -> Taught:
    examples = [
        replace(one, labels=np.array([numbers[n] for n in one.labels.tolist()]))
        for one, numbers in zip(examples, legend.renumberings, strict=True)
    ]
    numbers = tuple(legend.names)
    features, places, marked = pooled(examples, numbers)
    perceptron = fit(features, places, len(numbers), marked)
    channels = options["channels"]
    return Taught(
        tuple(legend.names.values()),
        numbers,
        tuple(legend.colors.values()),
        None if channels is None else tuple(np.atleast_1d(channels).tolist()),
        sight,
        with_prior(perceptron, joined([one.anywhere for one in examples])),
        examples,
    )
