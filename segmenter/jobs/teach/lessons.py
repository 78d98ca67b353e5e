"""An image with its marks, and the sight that suits such images."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image import Picture
from segmenter.jobs.classify.sight import Sight
from segmenter.jobs.classify.units import Units
from segmenter.jobs.teach.sources import Source
from segmenter.labels.runs import Runs
from segmenter.options import MOST_CLASSES
from segmenter.reading.classes import read_classes
from segmenter.reading.paints import Color

REST = 2**31 - 1  # the number of unmarked pixels, where they are a class
_USUAL_PIXELS = 700_000
_THINNEST = 3  # pixels of the sight across the thinnest class's marks
_FINE_PATCHES = 600_000  # pixels up to which the backbone has the time for them

log = logging.getLogger("segmenter")


@dataclass(frozen=True)
class Key:
    """What the numbers in one file of marks stand for."""

    name: str
    colors: dict[int, Color | None]
    is_paint: bool = False
    indices: dict[Color, int] | None = None
    """Where paint has a palette: each colour's place in it."""
    may_lack_ground: bool = False
    """Whether it looks like a whole label image, in which what is unmarked is a class."""


@dataclass(frozen=True, eq=False)
class Lesson:
    picture: Picture
    marks: np.ndarray
    """(H, W) int32, and 0 where unmarked or left out."""
    key: Key

    @classmethod
    def of(cls, picture: Picture, source: Source, has_rest: bool) -> Self:
        role = f"marks[{source.number}]"
        name, read = (
            source.named(source.marks, role),
            read_classes(source.marks, picture, role, source.frame),
        )
        if read.known is not None:
            log.info("%s: 255 is taken as void, and not as a class", name)
        marks = read.numbers
        if has_rest:
            marks = np.where(marks == 0, np.int32(REST), marks)
        for counted in (picture.valid, read.known):
            marks = marks if counted is None else marks * counted
        runs = Runs.of(marks)
        numbers = [number for number in runs.numbers.tolist() if 0 < number < REST]
        if len(numbers) > MOST_CLASSES:
            raise SegmenterError(
                f"{name}: has {len(numbers)} different numbers, but there can be only "
                f"{MOST_CLASSES} classes; number classes, not objects, and use a hard brush"
            )
        colors = {number: read.colors.get(number) for number in numbers}
        is_whole = picture.valid is None and _may_lack_ground(runs)
        return cls(picture, marks, Key(name, colors, read.is_paint, read.indices, is_whole))

    def thinnest(self) -> float:
        """The least width of a class's marks: twice their area over their outline."""
        across, down = Runs.of(self.marks), Runs.of(self.marks.T)
        ends = np.bincount(across.segments) + np.bincount(down.segments)
        return (across.totals(across.lengths) / ends)[across.numbers > 0].min(initial=math.inf)


def _may_lack_ground(runs: Runs) -> bool:
    """Strokes cover little of an image, and those of different classes seldom touch."""
    labels = runs.labels
    unmarked, marked = runs.lengths[labels == 0].sum() / math.prod(runs.shape), labels > 0
    touching = np.count_nonzero(marked[1:] & marked[:-1] & (labels[1:] != labels[:-1]))
    return bool(unmarked > 0.3 and (unmarked < 0.8 or touching > 0.25 * np.count_nonzero(marked)))


def sight_for(
    pictures: Sequence[Picture], lessons: Sequence[Lesson], weights: str, scale: float | None
) -> Sight:
    """Large images are halved towards a usual size, while their thinnest marks stay visible."""
    pixels = float(np.median([math.prod(picture.shape) for picture in pictures]))
    if scale is None:
        halvings = round(math.log2(pixels / _USUAL_PIXELS) / 2)
        for lesson in lessons:
            if halvings > 0:
                halvings = math.floor(min(halvings, math.log2(lesson.thinnest() / _THINNEST)))
        scale = 0.5 ** max(halvings, 0)
    patch = 16 if pixels * scale**2 <= _FINE_PATCHES else 32
    return Sight(weights, Units.of(pictures), float(scale), patch)
