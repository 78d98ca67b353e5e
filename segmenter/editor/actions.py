"""What the page can do to an image. Each saves a step, and may return the label to select."""

from collections.abc import Callable
from typing import Any

from segmenter import drafts
from segmenter.drafts import Draft
from segmenter.drafts.brush import Path
from segmenter.editor.session import Session
from segmenter.edits.edit import Edit
from segmenter.errors import SegmenterError

_MOST_REGIONS = 200


def click(
    session: Session, x: float, y: float, add: bool, label: int | None, name: str | None = None
) -> int:
    """A first click within the guess picks a thing of its own, as it does with no guess shown."""
    draft = session.draft()
    hit = draft.label_at(x, y)
    if not (add or hit):
        raise SegmenterError("click inside an object, on what does not belong to it")
    if add and hit and label:
        draft = _without_guess(session)
    label = draft.target(label or None) if add else hit
    changed = drafts.click(draft, session.work.prepared, x, y, label, bool(add))
    return _saved(session, changed, label, None if label in draft.segments else name)


def box(session: Session, corners: list[float], label: int | None, name: str | None = None) -> int:
    draft = _without_guess(session) if label else session.draft()
    changed = drafts.box(draft, session.work.prepared, corners)
    if draft.next_label not in changed.segments:
        raise SegmenterError("nothing new was found in that box")
    return _saved(session, changed, draft.next_label, name)


def place(session: Session, regions: Session, labels: list[int]) -> int:
    draft, sheet = _without_guess(session), regions.draft().sheet
    if not set(labels) & sheet.areas().keys():
        raise SegmenterError("pick some regions first")
    return _saved(session, drafts.place(draft, sheet.mask_of(*labels)), draft.next_label)


def paint(
    session: Session, path: Path, size: int, label: int | None, name: str | None = None
) -> int:
    """Strokes of one class share a label."""
    draft = session.draft()
    if session.job == "classify" and label != 0:
        label = next((n for n, one in draft.segments.items() if one.name == name), None)
        name = _known(session, name)
    label = draft.target(label)
    changed = draft.painted(path, size, label)
    return _saved(session, changed, label, None if label in draft.segments else name)


def name(session: Session, label: int | None, name: str) -> None:
    if label in session.draft().segments:
        session.save(session.draft().named(label, _known(session, name)))


def delete(session: Session, label: int) -> None:
    session.save(session.draft().without(label))


def wipe(session: Session, path: Path) -> None:
    if not (labels := drafts.touched(session.draft(), path)):
        raise SegmenterError("there is no thing there")
    session.save(session.draft().without(*labels))


def add(session: Session, x: float, y: float) -> int:
    draft = session.draft()
    return _saved(session, drafts.add(draft, session.work.prepared, x, y), draft.next_label)


def split(session: Session, path: Path) -> None:
    session.save(drafts.split(session.draft(), path))


def join(session: Session, path: Path) -> None:
    session.save(drafts.join(session.draft(), path))


def recut(session: Session, k: int, gesture: Any = None) -> None:
    if k not in range(1, _MOST_REGIONS + 1):
        raise SegmenterError(f"there can be 1 to {_MOST_REGIONS} regions")
    edit = Edit({"settings": session.work.settings, "k": int(k)})
    session.save(Draft.of(session.work.result(edit)), edit, gesture)


def undo(session: Session) -> None:
    if history := session.history():
        history.move(-1)


def redo(session: Session) -> None:
    if history := session.history():
        history.move(1)


def reset(session: Session) -> None:
    if history := session.history():
        history.push(history.edit(step=0))


def _table(*own: Callable[..., int | None]) -> dict[str, Callable[..., int | None]]:
    return {action.__name__: action for action in (*own, undo, redo, reset)}


ACTIONS = {
    "cutout": _table(click, box, paint, name, delete),
    "segment": _table(recut),
    "count": _table(add, box, wipe, split, join, paint),
    "classify": _table(paint),
}


def _without_guess(session: Session) -> Draft:
    return Draft.blank(session.work.picture.shape) if session.is_guess else session.draft()


def _known(session: Session, name: str | None) -> str:
    if name is None or name not in session.classes.colors():
        raise SegmenterError("choose one of the classes first")
    return name


def _saved(session: Session, draft: Draft, label: int, name: str | None = None) -> int:
    if name is not None:
        draft = draft.named(label, _known(session, name))
    session.save(draft)
    return label
