"""Deciding what is left to do for each source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segmenter.batch.annotator import Annotator, with_image
from segmenter.batch.companions import Companions
from segmenter.batch.edited import Edited
from segmenter.batch.folder import OutputFolder
from segmenter.batch.hints import HINT_FILES, given_hints, hints_kind, kept_hints
from segmenter.batch.manifest import Attempt, Record
from segmenter.batch.names import Names
from segmenter.batch.report import thumbnail_kind
from segmenter.batch.request import Request, listed
from segmenter.batch.sources import Found, Source, source_key, still_shows
from segmenter.batch.summaries import has_report
from segmenter.batch.task import Task, annotates, describe
from segmenter.edits.edit import Edit, Stored
from segmenter.errors import OptionError, SegmenterError
from segmenter.export import KINDS, Target
from segmenter.files import stamp
from segmenter.options import MAX_PIXELS

if TYPE_CHECKING:
    from segmenter.batch.boxes import BoxFiles
    from segmenter.reading import Header

_BYTES_PER_NODE = 4000
_HINTS_LOST = (
    "the hints given for it earlier have changed or are gone; give them again, or use --overwrite"
)


@dataclass(frozen=True)
class Step:
    """One frame of one source."""

    source: Source
    record: Record
    """The one in the manifest if there is nothing to do, or else the one to be."""
    kinds: list[str]
    """Those that are missing or stale."""
    companions: dict[str, str]
    header: "Header | None" = None
    """Once that has been read."""
    error: str | None = None
    keeps_hints: bool = False
    edit: Edit | None = None
    stored: Stored | None = None

    @property
    def size(self) -> tuple[int, int]:
        return (self.header.width, self.header.height) if self.header else (0, 0)


class Plan:
    def __init__(
        self,
        request: Request,
        found: Found,
        companions: Sequence[Companions],
        boxes: "BoxFiles | None",
        folder: OutputFolder,
        edited: Edited,
    ) -> None:
        self._request, self._companions, self._folder = request, companions, folder
        self._settings, self._boxes, self._edited = request.settings, boxes, edited
        self._several = len(found) > 1
        self._joins_report = has_report(folder) and any(
            entry.source != source.key
            for source in found.sources[:1]
            for entry in folder.manifest.entries.values()
        )
        self._names = Names(found.sources, folder)
        self._annotator = Annotator(
            folder, request.kinds, request.run, request.finish, edited.classes
        )
        if request.classifier and request.job.name == "classify":
            self._annotator.point_out_other_numbers(request.classifier.names)

    def finished(self, source: Source) -> list[Step] | None:
        """Every frame, if the manifest shows that all are done. Opens no image.

        A file of boxes says nothing without the image's size.
        """
        if self._boxes or not (recorded := self._names.recorded(source)):
            return None
        steps = self._steps(source, self._folder.manifest[recorded[-1]].frames)
        return steps if steps and not any(step.kinds or step.error for step in steps) else None

    def steps(self, source: Source) -> list[Step]:
        """Every frame, from the file's header."""
        from segmenter.reading import inspect_file
        from segmenter.reading.raster import choose_frame

        options = self._request.options
        try:
            header = inspect_file(source.path, options["max_pixels"], options["channel_axis"])
            frames = len(header.depths) if options.get("volume") else header.frames
            choose_frame(options["frame"] or 0, frames)
            self._check_slide(header)
        except OptionError:
            raise
        except Exception as error:
            attempt = Attempt(self._settings, {"image": stamp(source.path)})
            record = Record(self._names.of(source)[0], source.key, attempt)
            return [Step(source, record, [], {}, error=describe(error))]
        return self._steps(source, frames, header)

    def clear_former_names(self, source: Source, frames: int) -> None:
        """Once all of a source's outputs exist, remove those under names that it has lost."""
        command = self._request.job.name
        kinds = {*self._kinds(frames), thumbnail_kind(command), hints_kind(command)}
        for name in self._names.obsolete(source, self._names.of(source, frames)):
            if (old := self._folder.manifest.get(name)) and old.source == source.key:
                changed = [
                    kind
                    for kind, output in old.outputs.items()
                    if annotates([kind]) and not still_shows(Path(source.path), output.made_by)
                ]
                self._folder.retire(old, {*kinds, *changed})

    def task(self, step: Step) -> Task:
        record, files = step.record, {"image": step.source.path, **step.companions}
        pixels = step.size[0] * step.size[1]
        if step.header and self._request.options.get("volume"):
            pixels *= max(step.header.depths)
        is_slide = bool(
            step.header and step.header.is_slide and self._takes_slides and not step.edit
        )
        nodes = min(self._request.options.get("superpixels", 1) or pixels, pixels)
        return Task(
            self._request.job,
            record,
            step.source.path,
            self._request.arguments(record.latest.settings, files, record.frame),
            step.kinds,
            self._folder.staging,
            round(pixels * self._request.bytes_per_pixel) + nodes * _BYTES_PER_NODE,
            self._request.weighting,
            step.edit,
            None if is_slide else step.stored,
            self._own_classes(step) is not None,
            is_slide,
        )

    @property
    def _takes_slides(self) -> bool:
        return self._request.job.has_tiles and not self._request.options["volume"]

    def _check_slide(self, header: "Header") -> None:
        """Before the work, whether one that is too large to hold would have to be."""
        from segmenter.reading.raster import check_size

        limit = self._request.options["max_pixels"]
        if not self._takes_slides:
            check_size(header.width, header.height, limit)
        unfit = [kind for kind in self._request.kinds if not KINDS[kind].for_slides]
        if unfit and header.width * header.height > (limit or MAX_PIXELS):
            fit = ", ".join(name for name, kind in KINDS.items() if kind.for_slides)
            raise SegmenterError(f"is too large for {unfit[0]}; a slide can save {fit}")

    def _steps(self, source: Source, frames: int, header: "Header | None" = None) -> list[Step]:
        from segmenter.reading.sidecars import sidecars

        manifest, steps = self._folder.manifest, []
        inputs: dict[str, Any] = {"image": stamp(source.path)}
        if beside := sidecars(source.path):
            inputs["sidecars"] = {role: stamp(path) for role, path in beside.items()}
        recorded = [n for n in self._names.recorded(source) if n in manifest.entries]
        former = {manifest.entries[n].frame: n for n in recorded if manifest.entries[n].has_outputs}
        for frame, name in enumerate(self._names.of(source, frames)):
            if self._request.options["frame"] in (None, frame):
                attempt, number = Attempt(self._settings, inputs), frame if frames > 1 else None
                record = Record(name, source.key, attempt, {}, number, frames)
                before = manifest.get(name)
                # An image that has been renamed keeps its class and its hints.
                known = (
                    before if before and before.outputs else manifest.get(former.get(number, ""))
                )
                steps.append(self._step(Step(source, record, [], {}, header), before, known))
        return steps

    def _step(self, step: Step, before: Record | None, known: Record | None) -> Step:
        try:
            step = self._with_edit(self._with_companions(step, known))
        except SegmenterError as unmatched:
            return replace(step, error=str(unmatched))
        kinds, command = self._wanted(step, known), self._request.job.name
        attempt = replace(step.record.latest, annotation=self._notes(step, kinds, known))
        record = replace(step.record, latest=attempt)
        stale = [kind for kind in kinds if not self._is_fresh(before, kind, record)]
        if before and not stale:
            return replace(step, record=before)
        if self._request.run["report"] and self._joins_report:
            stale.append(thumbnail_kind(command))
        if given_hints(record.latest, self._request.job) or (
            before and hints_kind(command) in before.outputs
        ):
            stale.append(hints_kind(command))
        lost = (record.latest.inputs.keys() - step.companions.keys()) & set(HINT_FILES)
        stale = list(dict.fromkeys(stale))
        return replace(step, record=record, kinds=stale, error=_HINTS_LOST if lost else None)

    def _with_companions(self, step: Step, known: Record | None) -> Step:
        """With the files that go with it, and with those of its earlier hints that still hold."""
        record, folder, settings = step.record, self._folder, self._settings
        matches = {each.role: each.match(step.source, record.name) for each in self._companions}
        files = {role: path for role, path in matches.items() if path}
        inputs = record.latest.inputs | {role: self._identity(path) for role, path in files.items()}
        category, kept = self._request.run["category"], None
        if self._boxes:
            own, vocabulary = self._boxes.of(step.source, *step.size)
            settings = settings | own
            self._annotator.number(() if category else vocabulary)
        if known and not folder.overwrite:
            kept = kept_hints(known, Attempt(settings, inputs), self._request.job, folder.path)
        if kept:
            settings, inputs, files = (
                settings | kept.settings,
                inputs | kept.inputs,
                files | kept.files,
            )
        if category and settings.get("classes") is not None:
            settings = settings | {"classes": None}
        record = replace(record, latest=Attempt(settings, inputs))
        return replace(step, record=record, companions=files, keeps_hints=bool(kept))

    def _with_edit(self, step: Step) -> Step:
        if not (edit := self._edited.edit(step.source, step.record)):
            return step
        attempt = step.record.latest
        attempt = replace(attempt, inputs=attempt.inputs | {"edits": edit.digest()})
        return replace(step, record=replace(step.record, latest=attempt), edit=edit)

    def _notes(self, step: Step, kinds: list[str], known: Record | None) -> dict[str, Any]:
        shown = step.record.source if step.record.frames == 1 else None
        notes = self._annotator.notes(
            step.record.name, shown, kinds, known, self._own_classes(step)
        )
        if "classifier" in step.record.latest.settings or step.edit:
            # Or a later job would call its segments by the first class.
            notes["category"] = self._annotator.category(known)
        return notes

    def _own_classes(self, step: Step) -> list[str] | None:
        """None where the image's category names all its segments."""
        own = step.record.latest.settings.get("classes")
        if step.edit and "classes" in self._request.options:
            return self._edited.names(step.edit)
        return None if own is None else listed(own)

    def _wanted(self, step: Step, known: Record | None) -> list[str]:
        return self._kinds(step.record.frames)

    def _kinds(self, frames: int) -> list[str]:
        kinds = with_image(self._request.kinds) if frames > 1 else self._request.kinds
        if self._request.run["report"] and (self._several or frames > 1):
            return [*kinds, thumbnail_kind(self._request.job.name)]
        return kinds

    def _is_fresh(self, before: Record | None, kind: str, record: Record) -> bool:
        if not before or before.latest.error or self._folder.overwrite:
            return False
        if before.source != record.source or not (output := before.outputs.get(kind)):
            return False
        made, wanted = output.made_by, record.latest
        then, now = (Target(record.name, **attempt.annotation) for attempt in (made, wanted))
        return (
            made.asks_the_same(wanted)
            and (kind not in KINDS or KINDS[kind].serves(then, now))
            and self._folder.is_whole(output)
        )

    def _identity(self, path: str) -> dict[str, Any]:
        return {"path": source_key(Path(path), self._folder.path), **(stamp(path) or {})}
