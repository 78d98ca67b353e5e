"""How an image's result was made, so that the editor can show it and make it again."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from segmenter.batch.folder import is_inside
from segmenter.batch.hints import kept_hints
from segmenter.batch.manifest import Attempt, Output, Record
from segmenter.batch.request import Request
from segmenter.batch.sources import still_shows
from segmenter.edits.edit import Stored

_OF_CLASSIFIER = "classifier", "classes", "colors"


@dataclass(frozen=True)
class Recipe:
    settings: dict[str, Any]
    inputs: dict[str, Any] = field(default_factory=dict)
    """The identities of its mask, marks and start."""
    files: dict[str, str] = field(default_factory=dict)
    stored: Stored | None = None

    @classmethod
    def of(cls, record: Record | None, request: Request, folder: Path) -> Self:
        """The request's own, where its job has no result yet. Its classifier counts in any case."""
        if not (record and (own := record.outputs_of(request.job.name))):
            return cls(request.settings)
        made = [*own.values()][-1].made_by
        inputs = {r: made.inputs[r] for r in ("mask", "marks", "start") if made.inputs.get(r)}
        kept = kept_hints(record, Attempt({}, {}), request.job, folder)
        files = dict(kept.files) if kept else {}
        if "mask" in inputs:
            files["mask"] = str(folder.resolve() / inputs["mask"]["path"])
        if request.classifier:
            settings = made.settings | {name: request.settings[name] for name in _OF_CLASSIFIER}
            return cls(settings, inputs, files)
        is_own = "edits" not in made.inputs and still_shows(folder / (record.source or ""), made)
        return cls(made.settings, inputs, files, _stored(own, made, folder) if is_own else None)


def _stored(outputs: dict[str, Output], made: Attempt, folder: Path) -> Stored | None:
    is_one_object = made.settings["command"] == "cutout" and made.k == 1
    for kind in ("labels", "mask") if is_one_object else ("labels",):
        if kind in outputs and outputs[kind].made_by.asks_the_same(made):
            for path in filter(is_inside, outputs[kind].files):
                return Stored(folder.absolute() / path, kind == "mask", made.confidence or 0)
    return None
