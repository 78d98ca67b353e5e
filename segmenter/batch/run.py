"""A run from start to finish: find, plan, dispatch, commit, summarise."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from segmenter.batch.companions import Companions, find_images
from segmenter.batch.dispatch import dispatch, finish
from segmenter.batch.edited import Edited
from segmenter.batch.folder import ConflictError, OutputFolder, open_folder
from segmenter.batch.hints import HINT_FILES, hints_kind
from segmenter.batch.manifest import Record
from segmenter.batch.plan import Plan, Step
from segmenter.batch.pools import Cluster, Pool, local_pool
from segmenter.batch.report import REPORT
from segmenter.batch.request import Request, as_path
from segmenter.batch.sources import Found, Source
from segmenter.batch.summaries import has_report, visible_files, write_combined, write_report
from segmenter.batch.task import Outcome, Task, check_worker, concluded, perform, settle
from segmenter.edits.database import Database
from segmenter.machine import count_cores
from segmenter.options import BackboneOptions, PathName, only
from segmenter.weights import Weighting

Status = Literal["done", "unchanged", "failed"]

log = logging.getLogger("segmenter")


@dataclass(frozen=True, slots=True)
class Item:
    """What became of one image, or of one frame of a stack."""

    source: Path
    status: Status
    """"unchanged" where an earlier run had done it all."""
    name: str = ""
    """Its outputs' path within each kind's folder, less the extension."""
    frame: int | None = None
    k: int | None = None
    seconds: float | None = None
    error: str | None = None
    """One line that names the file and the cause."""
    outputs: dict[str, list[str]] = field(default_factory=dict)
    """The files of each kind that was asked for, with the output folder in front."""
    confidence: float | None = None
    """That of its least confident segment, or the mean over its pixels for taught classes."""


class Run:
    """Making one finds the images. `execute` does the work, once."""

    plan_type = Plan
    few = 1
    """So many images are done in this process, as workers take a second to start."""

    def __init__(
        self, request: Request, inputs: Sequence[PathName] | Found, output: PathName
    ) -> None:
        self.request, self.output = request, as_path(output, "output")
        given = {"mask": request.run["mask"]}
        given |= {role: request.files.get(role) for role in HINT_FILES}
        self._companions = [
            Companions(role, path, self.output) for role, path in given.items() if path is not None
        ]
        if not isinstance(inputs, Found):
            inputs = find_images(inputs, self.output, self._companions, request.run)
        self.found = inputs
        self.total = len(self.found)
        """The number of items, which grows as stacks are opened."""
        self.report: Path | None = None
        self._hinted = 0
        self._names: set[str] = set()
        self._kinds = set(request.kinds)
        self._unfinished: dict[str | None, tuple[Source, int]] = {}
        """The sources at work, with how many of their frames have yet to succeed."""
        self._boxes = None
        if "boxes" in request.files:
            from segmenter.batch.boxes import BoxFiles

            names_file = request.files.get("names_file")
            self._boxes = BoxFiles(request.files["boxes"], names_file, self.found.sources)

    def execute(self, on_item: Callable[[Item], object]) -> None:
        with (
            open_folder(self.output, self.request.run["overwrite"]) as folder,
            closing(Database(self.output)) as edits,
        ):
            folder.inputs = [source.path for source in self.found.sources]
            folder.inputs += [path for each in self._companions for path in each.paths()]
            folder.inputs += self._boxes.paths() if self._boxes else ()
            for path, error in self.found.unreadable:
                on_item(Item(Path(path), "failed", error=error))
            self._edited = Edited(edits, self.request)
            self._plan = self.plan_type(
                self.request, self.found, self._companions, self._boxes, folder, self._edited
            )
            self._work(self._tasks(folder, on_item), folder, on_item)
            self._summarise(folder)

    @property
    def _has_several(self) -> bool:
        return max(self.total, len(self.found)) > 1

    def _tasks(self, folder: OutputFolder, on_item: Callable[[Item], object]) -> Iterator[Task]:
        """Open headers as the workers need tasks, and deal with what needs no worker."""
        for source, steps in self._steps():
            self.total += len(steps) - 1
            self._unfinished[source.key] = source, len(steps)
            for step in steps:
                self._names.add(step.record.name)
                self._kinds.update(step.kinds)
                self._hinted += step.keeps_hints and not step.edit
                if step.error:
                    failure = Outcome({}, error=step.error)
                    on_item(self._commit(source.path, step.record, failure, folder))
                elif step.kinds:
                    yield self._plan.task(step)
                else:
                    on_item(self._succeeded(source.path, step.record, "unchanged"))

    def _steps(self) -> Iterator[tuple[Source, list[Step]]]:
        """First the sources that are finished, which cost next to nothing."""
        pending = []
        for source in self.found.sources:
            if steps := self._plan.finished(source):
                yield source, steps
            else:
                pending.append(source)
        yield from ((source, self._plan.steps(source)) for source in pending)

    def _work(
        self, tasks: Iterator[Task], folder: OutputFolder, on_item: Callable[[Item], object]
    ) -> None:
        """Images go to the workers one by one, and then each slide's tiles to all of them."""
        slides: list[Task] = []

        def images() -> Iterator[Task]:
            for task in tasks:
                if task.is_slide:
                    slides.append(task)
                else:
                    yield task

        others, jobs = images(), self.request.run["jobs"]
        first = list(islice(others, 1))  # which may show that a file is a stack
        if first and self.total > self.few:
            first += islice(others, (jobs or count_cores()) - 1)
        if not (first or slides):
            return
        with closing(self._pool(len(first))) as pool:
            weighting = self.request.weighting
            if (weighting and weighting.backbone) or isinstance(pool, Cluster):
                finish(pool.submit(check_worker, (first or slides)[0]), pool)
            each = pool.threads_each(jobs)
            shared = (task.with_workers(each) for task in chain(first, others))
            for task, outcome in dispatch(shared, pool):
                on_item(self._commit(task.path, task.record, outcome, folder))
            for task in slides:
                with pool.for_tiles(jobs) as workers:
                    outcome = perform(task.with_workers(workers))
                on_item(self._commit(task.path, task.record, outcome, folder))

    def _pool(self, width: int) -> Pool:
        weighting, run = self.request.weighting, self.request.run
        if run["scheduler"]:
            return Cluster(run["scheduler"], run["jobs"])
        if self.total <= self.few or not width:
            return Pool()
        on_gpu = bool(weighting and weighting.on_gpu(only(self.request.options, BackboneOptions)))
        return local_pool(width, (weighting or Weighting).worker_bytes, on_gpu)

    def _commit(self, path: str, record: Record, outcome: Outcome, folder: OutputFolder) -> Item:
        error = outcome.error
        if error is None:
            try:
                return self._succeeded(path, settle(folder, record, outcome), "done")
            except ConflictError as conflict:
                error = str(conflict)
        if f".{hints_kind(self.request.job.name)}" in error.replace(os.sep, "/"):
            error += "; give new marks, or use --overwrite"
        error = _naming(path, record.frame, error)
        # One bad file by itself leaves nothing behind.
        if self._has_several or record.name in folder.manifest.entries:
            folder.commit(concluded(record, Outcome({}, error=error)), {})
        return Item(Path(path), "failed", record.name, record.frame, error=error)

    def _succeeded(self, path: str, record: Record, status: Status) -> Item:
        source, left = self._unfinished.pop(record.source)
        if left > 1:
            self._unfinished[record.source] = source, left - 1
        else:
            self._plan.clear_former_names(source, record.frames)
        self._edited.note_success(record)
        outputs = {k: self._paths(record, k) for k in self.request.kinds if k in record.outputs}
        made = record.outputs[next(iter(outputs))].made_by if outputs else record.latest
        return Item(
            Path(path),
            status,
            record.name,
            record.frame,
            made.k,
            made.seconds,
            None,
            outputs,
            made.confidence,
        )

    def _paths(self, record: Record, kind: str) -> list[str]:
        return [os.path.normpath(f"{self.output}/{path}") for path in visible_files(record, kind)]

    def _summarise(self, folder: OutputFolder) -> None:
        request = self.request
        for companions in self._companions:
            companions.point_out_strays(self.found.sources)
        if self._hinted:
            images = "1 image keeps" if self._hinted == 1 else f"{self._hinted} images keep"
            log.info("%s the hints given earlier; --overwrite drops them", images)
        self._edited.summarise()
        if request.run["report"] and (self._has_several or has_report(folder)):
            named = {source.key for source in self.found.sources}
            if write_report(folder, request.job.name, named, self._names, self.found.unreadable):
                self.report = self.output / REPORT
        write_combined(folder, self._kinds, self._names)


def _naming(path: str, frame: int | None, error: str) -> str:
    """The error, starting with the file as the user would write it."""
    cause = error.replace(str(Path(path).absolute()), path)
    if frame is None:
        return f"{path}: {cause.removeprefix(f'{path}: ')}"
    return f"{path}, frame {frame}: {cause.removeprefix(f'{path}: ')}"
