"""A run from start to finish: find, plan, dispatch, commit, summarise."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from segmenter.batch.combined import visible_files, write_combined
from segmenter.batch.dispatch import dispatch, finish
from segmenter.batch.folder import ConflictError, OutputFolder, open_folder
from segmenter.batch.manifest import Record
from segmenter.batch.plan import Plan
from segmenter.batch.pools import Cluster, Pool, count_cores, local_pool
from segmenter.batch.report import REPORT, report_page
from segmenter.batch.request import PathName, Request
from segmenter.batch.sources import Companions, Source, find_sources
from segmenter.batch.task import Outcome, Task, check_worker, concluded
from segmenter.errors import SegmenterError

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


class Run:
    """Making one finds the images. `execute` does the work, once."""

    def __init__(self, request: Request, inputs: Sequence[PathName], output: PathName) -> None:
        self.request, self.output = request, Path(output)
        given = {"mask": request.inputs.mask, "marks": request.inputs.marks}
        self._companions = [Companions(role, p) for role, p in given.items() if p is not None]
        self.found = find_sources(inputs, self.output, request.inputs)
        self.total = len(self.found)
        """The number of items, which grows as stacks are opened."""
        self.report: Path | None = None
        self._failed: list[str] = []
        self._succeeded: set[str] = set()
        if not self.total:
            places = ", ".join(map(str, inputs)) or "an empty list of inputs"
            raise SegmenterError(f"no images in {places} ({self.found.skipped} files skipped)")

    def execute(self, on_item: Callable[[Item], object]) -> None:
        with open_folder(self.output, self.request.outputs.overwrite) as folder:
            folder.inputs = [source.path for source in self.found.sources]
            folder.inputs += [path for each in self._companions for path in each.paths()]
            for path, error in self.found.unreadable:
                on_item(Item(Path(path), "failed", error=error))
            plan = Plan(self.request, self.found, self._companions, folder)
            pending: deque[Source] = deque()
            for source in self.found.sources:
                if steps := plan.finished(source):
                    self.total += len(steps) - 1
                    for step in steps:
                        on_item(self._item(source.path, step.record, "unchanged"))
                else:
                    pending.append(source)
            self._work(self._tasks(pending, plan, folder, on_item), folder, on_item)
            self._summarise(folder)

    def _tasks(
        self,
        pending: deque[Source],
        plan: Plan,
        folder: OutputFolder,
        on_item: Callable[[Item], object],
    ) -> Iterator[Task]:
        """Open headers as the workers need tasks, and deal with what needs no worker."""
        while pending:
            steps = plan.steps(source := pending.popleft())
            self.total += len(steps) - 1
            for step in steps:
                if step.error:
                    failure = Outcome({}, error=step.error)
                    on_item(self._commit(source.path, step.record, failure, folder))
                elif step.kinds:
                    yield plan.task(step)
                else:
                    on_item(self._item(source.path, step.record, "unchanged"))

    def _work(
        self, tasks: Iterator[Task], folder: OutputFolder, on_item: Callable[[Item], object]
    ) -> None:
        if not (first := list(islice(tasks, 1))):
            return
        options, workers = self.request.options, self.request.workers
        deep = options["weights"] == "deep"
        if workers.scheduler:
            pool: Pool = Cluster(workers.scheduler, workers.jobs)
        elif self.total == 1:
            pool = Pool()
        else:
            first += islice(tasks, (workers.jobs or count_cores()) - 1)
            pool = local_pool(len(first), options["device"] if deep else None)
        with closing(pool):
            if deep or workers.scheduler:
                finish(pool.submit(check_worker, first[0]), pool)
            for task, outcome in dispatch(chain(first, tasks), pool):
                on_item(self._commit(task.path, task.record, outcome, folder))

    def _commit(self, path: str, record: Record, outcome: Outcome, folder: OutputFolder) -> Item:
        error = outcome.error
        if error is None:
            try:
                record = folder.commit(concluded(record, outcome), outcome.staged)
                return self._item(path, record, "done")
            except ConflictError as conflict:
                error = str(conflict)
        error = _naming(path, record.frame, error)
        # One bad file by itself leaves nothing behind.
        if self.total > 1 or record.name in folder.manifest.entries:
            folder.commit(concluded(record, Outcome({}, error=error)), {})
            self._failed.append(record.name)
        return Item(Path(path), "failed", record.name, record.frame, error=error)

    def _item(self, path: str, record: Record, status: Status) -> Item:
        self._succeeded.add(record.name)
        outputs = {kind: self._paths(record, kind) for kind in self.request.kinds}
        made = record.outputs[self.request.kinds[0]].made_by
        return Item(
            Path(path), status, record.name, record.frame, made.k, made.seconds, None, outputs
        )

    def _paths(self, record: Record, kind: str) -> list[str]:
        return [os.path.normpath(f"{self.output}/{path}") for path in visible_files(record, kind)]

    def _summarise(self, folder: OutputFolder) -> None:
        request = self.request
        if request.outputs.report and self.total > 1:
            records = (folder.manifest[n] for n in sorted([*self._failed, *self._succeeded]))
            try:
                folder.write_summary(REPORT, report_page(records, request, self.found.unreadable))
                self.report = self.output / REPORT
            except ConflictError as conflict:
                log.warning("no new report: %s", conflict)
        sources = {source.key for source in self.found.sources}
        write_combined(folder, request.kinds, request.outputs.category, sources, self._succeeded)


def _naming(path: str, frame: int | None, error: str) -> str:
    """The error, starting with the file as the user would write it."""
    cause = error.replace(str(Path(path).absolute()), path)
    if frame is None:
        return f"{path}: {cause.removeprefix(f'{path}: ')}"
    return f"{path}, frame {frame}: {cause.removeprefix(f'{path}: ')}"
