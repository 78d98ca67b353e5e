"""What `teach` is given, image by image."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from segmenter.errors import OptionError
from segmenter.image import Picture
from segmenter.options import ReadOptions
from segmenter.reading import read_picture
from segmenter.reading.sources import name_of

Item = TypeVar("Item")

_MOST_UNMARKED = 24


class Source(NamedTuple):
    number: int
    image: Any
    marks: Any
    mask: Any
    frame: int | None

    def read(self, options: ReadOptions) -> Picture:
        options = options.copy()
        options["frame"] = self.frame
        picture = read_picture(self.image, self.mask, options)
        return replace(picture, name=self.named(self.image, f"images[{self.number}]"))

    def named(self, part: Any, role: str) -> str:
        return name_of(part, role) + ("" if self.frame is None else f", frame {self.frame}")


def sources_of(images: Any, marks: Any, masks: Any, frame: int | None) -> list[Source]:
    if not (images := _listed(images)):
        raise OptionError("images is empty")
    rows = zip(
        images, _one_each(marks, images, "marks"), _one_each(masks, images, "masks"), strict=True
    )
    return [Source(number, *row, frame) for number, row in enumerate(rows)]


def some_of(images: list[Item]) -> list[Item]:
    """Those in which classes are sought without marks: a few, from all over."""
    count = min(len(images), _MOST_UNMARKED)
    return [images[turn * len(images) // count] for turn in range(count)]


def _listed(sources: Any) -> list[Any]:
    """One image may stand for a list of one."""
    return list(sources) if isinstance(sources, list | tuple | Iterator) else [sources]


def _one_each(sources: Any, images: list[Any], role: str) -> list[Any]:
    listed = [None] * len(images) if sources is None else _listed(sources)
    if len(listed) != len(images):
        raise OptionError(
            f"{role} needs an entry for each of {len(images)} images, not {len(listed)}"
        )
    return listed
