"""The editor's runs: some of a folder's images, each with the settings that it already has."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from segmenter.batch.annotator import with_image
from segmenter.batch.manifest import Record
from segmenter.batch.plan import Plan, Step
from segmenter.batch.recipe import Recipe
from segmenter.batch.report import thumbnail_kind
from segmenter.batch.request import Request
from segmenter.batch.run import Run
from segmenter.batch.sources import Found, Source
from segmenter.export import KINDS

Pick = tuple[Source, Collection[int | None] | None]
"""A source, with the frames that are wanted, or None for all."""


class RecordedPlan(Plan):
    """Besides the kinds that are asked for, it redoes only what an edit or a new image outdates."""

    def steps(self, source: Source) -> list[Step]:
        """None for a volume, whose outputs those of its frames would replace."""
        records = map(self._folder.manifest.get, self._names.recorded(source))
        is_volume = any(record and record.latest.settings.get("volume") for record in records)
        return [] if is_volume else super().steps(source)

    def _with_companions(self, step: Step, known: Record | None) -> Step:
        recipe = Recipe.of(known, self._request, self._folder.path)
        attempt = replace(step.record.latest, settings=recipe.settings)
        record = replace(
            step.record, latest=replace(attempt, inputs=attempt.inputs | recipe.inputs)
        )
        return replace(step, record=record, companions=recipe.files, stored=recipe.stored)

    def _wanted(self, step: Step, known: Record | None) -> list[str]:
        request, now = self._request, step.record.latest.inputs
        outputs = known.outputs_of(request.job.name) if known else {}
        own = {kind: output.made_by for kind, output in outputs.items() if kind in KINDS}
        kinds = [
            kind
            for kind, made in own.items()
            if any(made.inputs.get(role) != now.get(role) for role in ("image", "edits"))
            or (request.classifier and not made.asks_the_same(step.record.latest))
        ]
        # Only an export replaces the outputs of another job.
        is_free = not (known and known.outputs.keys() & set(request.kinds))
        if self._is_export or (not own and is_free):
            kinds = [*dict.fromkeys([*request.kinds, *kinds])]
        kinds = with_image(kinds) if step.record.frames > 1 else kinds
        return [*kinds, thumbnail_kind(request.job.name)]

    def _notes(self, step: Step, kinds: list[str], known: Record | None) -> dict[str, Any]:
        notes = super()._notes(step, kinds, known)
        asked = self._request.kinds if self._is_export else ()
        for kind, output in known.outputs.items() if known else ():
            if kind in kinds and kind in KINDS and kind not in asked:
                kept = {"finish", "exact_polygons"} & set(KINDS[kind].reads)
                notes |= {n: v for n, v in output.made_by.annotation.items() if n in kept}
        return notes

    @property
    def _is_export(self) -> bool:
        return self._request.run["save"] is not None


class Upkeep(Run):
    """`picks` are taken one by one, so the run ends in good order when they stop."""

    plan_type = RecordedPlan

    def __init__(
        self, request: Request, found: Found, output: Path, picks: Iterable[Pick], count: int
    ) -> None:
        super().__init__(request, found, output)
        self._picks, self.total = picks, count

    def _steps(self) -> Iterator[tuple[Source, list[Step]]]:
        for source, frames in self._picks:
            steps = self._plan.finished(source) or self._plan.steps(source)
            yield (
                source,
                [s for s in steps if frames is None or s.error or s.record.frame in frames],
            )
