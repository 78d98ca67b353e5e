"""`teach`: a classifier from marks on a few images, or from the images alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, Unpack

import numpy as np

from segmenter.errors import OptionError, SegmenterError, within_memory
from segmenter.image import Picture
from segmenter.jobs import TeachOptions
from segmenter.jobs.classify.classifier import Classifier
from segmenter.jobs.classify.sight import Sight
from segmenter.jobs.teach.describing import joined
from segmenter.jobs.teach.examples import Examples
from segmenter.jobs.teach.fitting import fit, with_prior
from segmenter.jobs.teach.legend import Legend
from segmenter.jobs.teach.lessons import Key, Lesson, sight_for
from segmenter.jobs.teach.review import Review, review
from segmenter.options import settled, showing_options
from segmenter.reading import ImageSource, read_picture
from segmenter.spectral.isolation import isolated

Sources = ImageSource | Sequence[ImageSource | None]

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
@isolated()
@within_memory("give a smaller scale, or parts of the images")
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
    settings, images = settled(options, TeachOptions), _listed(images)
    if (marks is None) == (settings["k"] is None):
        raise OptionError("give either marks, or k to find that many classes without")
    if not images:
        raise OptionError("images is empty")
    sources = list(zip(images, _one_for_each(masks, images, "masks"), strict=True))
    if marks is not None:
        sight, examples, keys = _from_marks(
            sources, _one_for_each(marks, images, "marks"), settings
        )
    else:
        from segmenter.jobs.teach.discovery import discover, spread_over

        pictures = [_read(sources, number, settings) for number in spread_over(len(sources))]
        sight = sight_for(pictures, [], settings["weights"], settings["scale"])
        examples = discover(pictures, sight, settings["k"] or 0, settings)
        keys = [Key(one.name, dict.fromkeys(one.labels.tolist()), False) for one in examples]
    return _fitted(sight, examples, Legend.of(keys, settings["names"], settings["rest"]), settings)


def _from_marks(
    sources: list[tuple[Any, Any]], marks: list[Any], options: TeachOptions
) -> tuple[Sight, list[Examples], list[Key]]:
    keys: list[Key] = []
    marked = [number for number, one in enumerate(marks) if one is not None]

    def lessons() -> Iterator[Lesson]:
        for number in marked:
            picture, role = _read(sources, number, options), f"marks[{number}]"
            lesson = Lesson.of(picture, marks[number], role, options)
            if lesson.marks.any():
                keys.append(lesson.key)
                yield lesson

    later = lessons()
    if not (first := list(islice(later, _HELD))):
        raise SegmenterError("there are no marks on any of the images")
    sight = sight_for([one.picture for one in first], first, options["weights"], options["scale"])
    examples = [Examples.of(one, len(marked), sight, options) for one in chain(first, later)]
    return sight, examples, keys


def _fitted(
    sight: Sight, examples: list[Examples], legend: Legend, options: TeachOptions
) -> Taught:
    examples = [
        replace(one, labels=np.array([numbers[n] for n in one.labels.tolist()]))
        for one, numbers in zip(examples, legend.renumberings, strict=True)
    ]
    numbers = tuple(legend.names)
    places = np.searchsorted(numbers, np.concatenate([one.labels for one in examples]))
    marked = sum(one.marked for one in examples)
    perceptron = fit(joined([one.features for one in examples]), places, len(numbers), marked)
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


def _read(sources: list[tuple[Any, Any]], number: int, options: TeachOptions) -> Picture:
    picture = read_picture(*sources[number], options)
    return replace(picture, name=f"images[{number}]") if picture.name == "image" else picture


def _listed(sources: Any) -> list[Any]:
    """One image may stand for a list of one."""
    return list(sources) if isinstance(sources, list | tuple | Iterator) else [sources]


def _one_for_each(sources: Any, images: list[Any], role: str) -> list[Any]:
    listed = [None] * len(images) if sources is None else _listed(sources)
    if len(listed) != len(images):
        raise OptionError(
            f"{role} needs an entry for each of {len(images)} images, not {len(listed)}"
        )
    return listed
