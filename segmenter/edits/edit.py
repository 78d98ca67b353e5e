"""What a person has made of one image in one job, in the form that is stored."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

if TYPE_CHECKING:
    from segmenter.drafts import Draft

_SUBJECT = "of", "channels"  # with other values of these, a job looks for other things


class Edit(NamedTuple):
    """Pixels are stored, and not only the clicks, so that new models cannot change them."""

    state: dict[str, Any]
    """The `settings` that it began with, and either `k` or a draft's `shape` and `segments`."""
    labels: bytes = b""
    brushed: bytes = b""

    @classmethod
    def of(cls, draft: "Draft", settings: Mapping[str, Any]) -> Self:
        segments = [[label, *segment] for label, segment in draft.segments.items()]
        state = {"settings": settings, "shape": draft.sheet.shape, "segments": segments}
        return cls(state, draft.sheet.packed(), draft.brushed.packed())

    def draft(self, is_count: bool = False) -> "Draft":
        from segmenter.drafts.draft import Draft, Segment
        from segmenter.labels.sheet import Sheet

        height, width = self.state["shape"]
        sheet, brushed = (Sheet.unpacked((height, width), d) for d in (self.labels, self.brushed))
        segments = {
            label: Segment(name, confidence, box, tuple(map(tuple, clicks)))
            for label, name, confidence, box, clicks in self.state["segments"]
        }
        return Draft(sheet, segments, brushed, is_count)

    @property
    def names(self) -> list[str]:
        """Each segment's class."""
        return [segment[1] for segment in self.state.get("segments", ())]

    def digest(self) -> str:
        whole = json.dumps(self.state).encode() + self.labels + self.brushed
        return hashlib.sha256(whole).hexdigest()[:16]

    def suits(self, settings: Mapping[str, Any]) -> bool:
        return all(self.state["settings"].get(name) == settings.get(name) for name in _SUBJECT)


class Stored(NamedTuple):
    """An earlier run's label image, which the job may no longer be able to repeat."""

    path: Path
    is_mask: bool
    confidence: float
