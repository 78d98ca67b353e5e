"""Teaching from the strokes that were painted in the editor."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from segmenter.edits.edit import Edit
from segmenter.edits.work import color_of
from segmenter.errors import SegmenterError
from segmenter.jobs import TeachOptions
from segmenter.jobs.teach import Taught, teach_from
from segmenter.jobs.teach.sources import Source

Painted = tuple[Any, Any, int | None, Edit]
"""An image, its mask, its frame, and its strokes."""


def painted_classes(edits: Sequence[Edit], colors: dict[str, str]) -> list[str]:
    """Those that have strokes, in their order."""
    used = {name for edit in edits for name in edit.names}
    return [name for name in colors if name in used]


def teach_strokes(
    painted: Sequence[Painted], colors: dict[str, str], options: TeachOptions
) -> Taught:
    names = painted_classes([edit for *_, edit in painted], colors)
    if len(names) < 2:
        raise SegmenterError("paint strokes of at least two classes in the editor first")
    sources = [
        Source(number, image, _marks(edit, names), mask, frame)
        for number, (image, mask, frame, edit) in enumerate(painted)
        if edit.names
    ]
    taught = teach_from(sources, options | {"names": options["names"] or names}, are_strokes=True)
    return replace(taught, colors=tuple(color_of(colors[name]) for name in names))


def _marks(edit: Edit, names: list[str]) -> np.ndarray:
    draft, numbers = edit.draft(), {name: number for number, name in enumerate(names, 1)}
    own = {label: numbers.get(segment.name, 0) for label, segment in draft.segments.items()}
    return draft.sheet.painted(np.array([own.get(n, 0) for n in draft.sheet.numbers], np.uint8))
