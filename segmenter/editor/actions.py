"""What the page can do to an image. Each saves a step, and may return the label to select."""

from collections.abc import Callable
from typing import Any

from segmenter import drafts
from segmenter.drafts import Draft
from segmenter.drafts.brush import Path
from segmenter.editor.opened import OpenImage
from segmenter.edits.edit import Edit
from segmenter.errors import SegmenterError

_MOST_REGIONS = 200


def click(
    opened: OpenImage, x: float, y: float, add: bool, label: int | None, name: str | None = None
) -> int:
    """A first click within the guess picks a thing of its own, as it does with no guess shown."""
    draft = opened.draft()
    hit = draft.label_at(x, y)
    if not (add or hit):
        raise SegmenterError("click inside an object, on what does not belong to it")
    if add and hit and label:
        draft = _without_guess(opened)
    label = draft.target(label or None) if add else hit
    changed = drafts.click(draft, opened.work.prepared, x, y, label, bool(add))
    return _saved(opened, changed, label, None if label in draft.segments else name)


def box(opened: OpenImage, corners: list[float], label: int | None, name: str | None = None) -> int:
    draft = _without_guess(opened) if label else opened.draft()
    changed = drafts.box(draft, opened.work.prepared, corners)
    if draft.next_label not in changed.segments:
        raise SegmenterError("nothing new was found in that box")
    return _saved(opened, changed, draft.next_label, name)


def place(opened: OpenImage, regions: OpenImage, labels: list[int]) -> int:
    draft, sheet = _without_guess(opened), regions.draft().sheet
    if not set(labels) & sheet.areas().keys():
        raise SegmenterError("pick some regions first")
    return _saved(opened, drafts.place(draft, sheet.mask_of(*labels)), draft.next_label)


def paint(
    opened: OpenImage, path: Path, size: int, label: int | None, name: str | None = None
) -> int:
    """Strokes of one class share a label."""
    draft = opened.draft()
    if opened.job == "classify" and label != 0:
        label = next((n for n, one in draft.segments.items() if one.name == name), None)
        name = _known(opened, name)
    label = draft.target(label)
    changed = draft.painted(path, size, label)
    return _saved(opened, changed, label, None if label in draft.segments else name)


def name(opened: OpenImage, label: int | None, name: str) -> None:
    if label in opened.draft().segments:
        opened.save(opened.draft().named(label, _known(opened, name)))


def delete(opened: OpenImage, label: int) -> None:
    opened.save(opened.draft().without(label))


def wipe(opened: OpenImage, path: Path) -> None:
    if not (labels := drafts.touched(opened.draft(), path)):
        raise SegmenterError("there is no thing there")
    opened.save(opened.draft().without(*labels))


def add(opened: OpenImage, x: float, y: float) -> int:
    draft = opened.draft()
    return _saved(opened, drafts.add(draft, opened.work.prepared, x, y), draft.next_label)


def split(opened: OpenImage, path: Path) -> None:
    opened.save(drafts.split(opened.draft(), path))


def join(opened: OpenImage, path: Path) -> None:
    opened.save(drafts.join(opened.draft(), path))


def recut(opened: OpenImage, k: int, gesture: Any = None) -> None:
    if k not in range(1, _MOST_REGIONS + 1):
        raise SegmenterError(f"there can be 1 to {_MOST_REGIONS} regions")
    edit = Edit({"settings": opened.work.settings, "k": int(k)})
    opened.save(Draft.of(opened.work.result(edit)), edit, gesture)


def undo(opened: OpenImage) -> None:
    if history := opened.history():
        history.move(-1)


def redo(opened: OpenImage) -> None:
    if history := opened.history():
        history.move(1)


def reset(opened: OpenImage) -> None:
    if history := opened.history():
        history.push(history.edit(step=0))


def _table(*own: Callable[..., int | None]) -> dict[str, Callable[..., int | None]]:
    return {action.__name__: action for action in (*own, undo, redo, reset)}


ACTIONS = {
    "cutout": _table(click, box, paint, name, delete),
    "segment": _table(recut),
    "count": _table(add, box, wipe, split, join, paint),
    "classify": _table(paint),
}


def _without_guess(opened: OpenImage) -> Draft:
    return Draft.blank(opened.work.picture.shape) if opened.is_guess else opened.draft()


def _known(opened: OpenImage, name: str | None) -> str:
    if name is None or name not in opened.classes.colors():
        raise SegmenterError("choose one of the classes first")
    return name


def _saved(opened: OpenImage, draft: Draft, label: int, name: str | None = None) -> int:
    if name is not None:
        draft = draft.named(label, _known(opened, name))
    opened.save(draft)
    return label
