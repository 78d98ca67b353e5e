"""The work on one image, which runs wherever the workers are."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from segmenter.batch.folder import OutputFolder, StagedKinds, stage
from segmenter.batch.hints import hints_files, hints_kind
from segmenter.batch.manifest import Attempt, Record
from segmenter.batch.report import size_histogram, thumbnail_files
from segmenter.batch.sources import still_shows
from segmenter.edits.edit import Edit, Stored
from segmenter.errors import OptionError, SegmenterError
from segmenter.export import KINDS, Target
from segmenter.files import digest
from segmenter.jobs import Job
from segmenter.options import BackboneOptions, Workers, only
from segmenter.weights import Weighting

if TYPE_CHECKING:
    from segmenter.result import Segmentation


@dataclass(frozen=True)
class Task:
    job: Job
    record: Record
    """What will be recorded, less the outcome."""
    path: str
    """The image's path as the user would write it."""
    arguments: dict[str, Any]
    """For the job's function."""
    kinds: list[str]
    staging: Path
    memory: int
    """A generous guess at the bytes that it needs."""
    weighting: Weighting | None = None
    edit: Edit | None = None
    stored: Stored | None = None
    has_own_classes: bool = False
    is_slide: bool = False
    """Whether its tiles go to the workers, rather than itself."""

    def with_workers(self, workers: Workers) -> Self:
        """For its tiles or slices, if its job has any."""
        if not self.job.has_tiles and not self.arguments.get("volume"):
            return self
        return replace(self, arguments=self.arguments | {"workers": workers})


@dataclass(frozen=True)
class Outcome:
    staged: StagedKinds
    k: int | None = None
    seconds: float | None = None
    error: str | None = None
    sha256: str | None = None
    confidence: float | None = None
    sizes: dict[str, int] | None = None

    @classmethod
    def of(cls, result: "Segmentation", staged: StagedKinds, **more: Any) -> Self:
        confidence = round(_overall_confidence(result), 3) if result.k else None
        return cls(
            staged, int(result.k), confidence=confidence, sizes=size_histogram(result), **more
        )


def _overall_confidence(result: "Segmentation") -> float:
    """That of its least confident segment. Classes count by area, as a few pixels say little."""
    import numpy as np

    if not result.legend or not (sample := result.small.labels[..., ::4, ::4]).any():
        return float(result.confidence.min())
    return float(result.confidence[np.searchsorted([*result.legend], sample[sample > 0])].mean())


def perform(task: Task) -> Outcome:
    """Segment and stage one image. Only what would fail for every image is raised."""
    function, start = task.job.function, time.perf_counter()
    try:
        result = _worked(task) if task.edit or task.stored else function(**task.arguments)
        if not task.has_own_classes:
            result = result.named(task.record.latest.annotation["category"])
        sha256 = digest(task.arguments["image"]) if annotates(task.kinds) else None
    except OptionError:
        raise
    except Exception as error:
        return Outcome({}, error=describe(error))
    try:
        staged = stage_result(result, task.record, task.kinds, task.staging, task.arguments)
    except OSError:
        raise
    except Exception as error:
        return Outcome({}, error=describe(error))
    return Outcome.of(result, staged, seconds=round(time.perf_counter() - start, 3), sha256=sha256)


def _worked(task: Task) -> "Segmentation":
    from segmenter.edits.work import Work

    work = Work(task.job, task.arguments, task.record.latest.settings, stored=task.stored)
    return work.result(task.edit)


def stage_result(
    result: "Segmentation",
    record: Record,
    kinds: Iterable[str],
    staging: Path,
    arguments: dict[str, Any] | None = None,
) -> StagedKinds:
    target = Target(record.name, image=record.image, frame=record.frame, **record.latest.annotation)
    staged: StagedKinds = {}
    for kind in kinds:
        if kind in KINDS:
            files = KINDS[kind].files(result, target)
        elif kind == hints_kind(record.latest.settings["command"]):
            files = hints_files(kind, record.name, arguments or {})
        else:
            files = thumbnail_files(result, kind, record.name)
        staged[kind] = {
            path: stage(staging, data if callable(data) else [data]) for path, data in files
        }
    return staged


def concluded(record: Record, outcome: Outcome) -> Record:
    fields = {name: value for name, value in vars(outcome).items() if name != "staged"}
    return replace(record, latest=replace(record.latest, **fields))


def annotates(kinds: Iterable[str]) -> bool:
    return any(kind in KINDS and KINDS[kind].is_annotation for kind in kinds)


def settle(folder: OutputFolder, record: Record, outcome: Outcome) -> Record:
    """Commit a result. If its image has changed, the annotations of the former one go."""
    record = folder.commit(concluded(record, outcome), outcome.staged)

    def is_current(attempt: Attempt) -> bool:
        if attempt.inputs.get("image") == record.latest.inputs["image"]:
            return True
        return record.source is not None and still_shows(folder.path / record.source, attempt)

    outputs = record.outputs.items()
    folder.retire(
        record, [k for k, out in outputs if annotates([k]) and not is_current(out.made_by)]
    )
    return record


def describe(error: Exception) -> str:
    """One line. An error that we did not foresee keeps its type, for the bug report."""
    if isinstance(error, MemoryError):
        return "there is not enough memory for this image"
    text = " ".join(str(error).splitlines())
    return text if isinstance(error, SegmenterError) else f"{type(error).__name__}: {text}"


def check_worker(task: Task) -> None:
    """Run before the tasks, for one error and one download rather than one for each image."""
    import segmenter.pipeline  # noqa: F401 (a worker may lack its dependencies)

    if not task.staging.is_dir():
        raise SegmenterError("the workers must see the input and output folders at the same paths")
    if task.weighting:
        task.weighting.load(only(task.arguments, BackboneOptions))
