"""What the user said about the objects, checked, in the picture's pixels."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, Self

import numpy as np

from segmenter.errors import OptionError, SegmenterError
from segmenter.image import Picture
from segmenter.jobs import ObjectOptions
from segmenter.jobs.cutout.patch import Patch
from segmenter.jobs.cutout.question import Question
from segmenter.labels.windows import area, common, whole
from segmenter.matting.trimap import is_trimap
from segmenter.options import DEFAULT_CLASS, box_corners, box_list, check_beside_boxes, point_list
from segmenter.reading import read_mask
from segmenter.reading.marks import read_object_marks
from segmenter.reading.strokes import BACKGROUND, OBJECT
from segmenter.result import Segmentation

Click = tuple[int, int, bool]
"""A row, a column, and whether the object is there."""


@dataclass(frozen=True, eq=False)
class Hints:
    box: np.ndarray | None
    marks: np.ndarray | None
    """(H, W) uint8, with none on pixels that are left out."""
    clicks: tuple[Click, ...]
    start: Patch | None
    boxes: list[np.ndarray] | None
    classes: list[str]
    """One for each of `boxes`, or else one for all that is found."""

    @classmethod
    def of(
        cls, picture: Picture, marks: Any, start: Any, boxes: Any, options: ObjectOptions
    ) -> Self:
        box, classes = options["box"], options["classes"]
        if boxes is not None:
            check_beside_boxes({**options, "start": start})
            boxes = [window_of_box(corners, picture) for corners in box_list(boxes)]
        corners = None if box is None else window_of_box(box_corners(box), picture)
        return cls(
            corners,
            None if marks is None else read_object_marks(marks, picture),
            tuple(_clicks(options["points"], picture)),
            None if start is None else _start(start, picture),
            boxes,
            _classes(classes, 1 if boxes is None else len(boxes)),
        )

    @cached_property
    def marked(self) -> Question:
        """The marks, and the one `box`."""
        if self.marks is None:
            return Question(self.box)
        pixels = np.flatnonzero(self.marks != 0)
        places = np.column_stack(np.divmod(pixels, self.marks.shape[1]))
        sides = self.marks.ravel()[pixels]
        return Question(self.box, places[sides == OBJECT], places[sides == BACKGROUND])

    @cached_property
    def trimap(self) -> np.ndarray | None:
        """The marks, if they are so dense that they say where the one object is."""
        is_dense = self.marks is not None and self.boxes is None and is_trimap(self.marks)
        return self.marks if is_dense else None

    @property
    def has_beginning(self) -> bool:
        """Whether there is an object before any click, other than the automatic one."""
        return bool(self.start or self.marked.box is not None or len(self.marked.on))

    @property
    def given(self) -> bool:
        return self.has_beginning or bool(self.clicks or len(self.marked.off))

    def all_marks(self) -> Question:
        """With the clicks among them."""
        return reduce(lambda marks, click: marks.clicked(*click), self.clicks, self.marked)

    def continues(self, earlier: "Hints") -> bool:
        """Whether these are the same, but for any further clicks."""
        same = map(np.array_equal, self._all_but_clicks(), earlier._all_but_clicks())
        return self.clicks[: len(earlier.clicks)] == earlier.clicks and all(same)

    def _all_but_clicks(self) -> list[Any]:
        start = (self.start.window, self.start.mask) if self.start else (None, None)
        return [self.box, self.marks, *start]


def window_of_box(corners: tuple[float, ...], picture: Picture) -> np.ndarray:
    x0, y0, x1, y1 = corners
    window = common(np.array([[y0, x0], [y1, x1]]), whole(picture.shape))
    if not area(window):
        raise _outside("box", corners, picture)
    return window


def _start(source: Any, picture: Picture) -> Patch:
    """Copied, since it is remembered. Whoever gives a mask is taken to trust it."""
    source = source.labels > 0 if isinstance(source, Segmentation) else source
    patch = Patch.of(read_mask(source, picture, "start"), 1)
    return Patch(patch.window, patch.mask.copy(), 1)


def _clicks(points: Any, picture: Picture) -> list[Click]:
    clicks, (height, width) = [], picture.shape
    for x, y, label in point_list(() if points is None else points):
        if not (0 <= x < width and 0 <= y < height):
            raise _outside("point", (x, y), picture)
        if picture.valid is None or picture.valid[int(y), int(x)]:
            clicks.append((int(y), int(x), label == OBJECT))
    return clicks


def _classes(classes: Any, count: int) -> list[str]:
    names = [classes or DEFAULT_CLASS] if isinstance(classes, str | None) else list(classes)
    if len(names) not in (1, count):
        raise OptionError(f"classes must be one name, or one for each of {count}, not {len(names)}")
    return names * count if len(names) == 1 else names


def _outside(what: str, numbers: tuple[float, ...], picture: Picture) -> SegmenterError:
    (height, width), listed = picture.shape, ", ".join(f"{number:g}" for number in numbers)
    return SegmenterError(
        f"{picture.name}: the {what} ({listed}) lies outside its {width}x{height} pixels"
    )
