"""One folder of images with its output folder: all that the page works on."""

import logging
import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from segmenter.batch.companions import find_images
from segmenter.batch.report import common_folder, frame_label, thumbnail_kind
from segmenter.batch.request import InputOptions, Request, as_path
from segmenter.editor import EditOptions
from segmenter.editor.catalogue import Catalogue, Place, volumes_in
from segmenter.editor.keeper import Keeper
from segmenter.editor.orders import CLASSIFIER, Order, Purpose
from segmenter.edits.classes import Classes
from segmenter.edits.database import Database
from segmenter.edits.history import History, edited, last_job, marks_of, revision
from segmenter.edits.images import Images
from segmenter.errors import SegmenterError
from segmenter.jobs import JOBS, TeachOptions
from segmenter.machine import count_cores
from segmenter.options import PathName, declared, only, settled

if TYPE_CHECKING:
    from segmenter.editor.opened import OpenImage
    from segmenter.editor.shelf import Shelf
    from segmenter.editor.teacher import Stroked, Teacher

log = logging.getLogger("segmenter")


class Desk:
    """The gallery needs nothing heavy, so that is imported when an image is first opened."""

    def __init__(self, inputs: Sequence[PathName], output: PathName, given: Mapping) -> None:
        self.output, self._options = as_path(output, "output"), settled(given, EditOptions)
        for path in inputs:
            if not os.path.lexists(path):
                raise SegmenterError(f"{path}: no such file or folder")
        if self.output.is_file():
            raise SegmenterError(f"cannot write to {output}: it is a file")
        self.found = find_images(inputs, self.output, [], only(self._options, InputOptions))
        if volumes := volumes_in(self.output) & {source.key for source in self.found.sources}:
            self.found.skip(volumes)
            if not self.found.sources:
                raise SegmenterError(f"{output}: holds volumes, and the editor shows 2-D images")
            log.warning("%d volumes are left out, as the editor shows 2-D images", len(volumes))
        self.catalogue = Catalogue(self.found, self.output)
        self.database = Database(self.output)
        self.images = Images(self.database, self._options["channel_axis"])
        self.keeper = Keeper(self.found, self.output)
        self._filled: str | None = None
        self._lock = threading.Lock()
        self._keys = [source.key for source in self.found.sources]
        self.images.follow(self._keys)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.keeper.close()
        self.database.close()

    def describe(self) -> dict[str, Any]:
        return {
            "folder": common_folder(source.path for source in self.found.sources),
            "output": str(self.output),
            "options": self.catalogue.commonest_options(),
            "images": len(self.found.sources),
            "job": last_job(self.database) or self.catalogue.commonest_job(),
        }

    def status(self) -> dict[str, Any]:
        progress = {str(one.purpose): asdict(one) for one in [*self.keeper.progress.values()]}
        return {"version": f"{self.catalogue.version} {revision(self.database)}", **progress}

    def cards(self, job: str) -> list[dict[str, Any]]:
        marks, cards = marks_of(self.database, job), []
        for (number, place), source, frame, result in self.catalogue.results(job):
            name = frame_label(source.relative, frame)
            card = {"id": f"{number}.{place}", "name": name, "path": source.path, **result}
            if mark := marks.get((source.key, frame)):
                card |= {"edited": mark.is_edited, "checked": mark.is_checked}
            cards.append(card)
        return cards

    def open(self, job: str, place: Place) -> "OpenImage":
        return self._shelf.open(job, place)

    def act(self, job: str, place: Place, action: str, **given: Any) -> bytes:
        from segmenter.editor import actions

        opened = self.open(job, place)
        selected: int | None
        with opened.lock:
            if action == "place" and job == "cutout":
                selected = actions.place(opened, self.open("segment", place), **given)
            else:
                selected = actions.ACTIONS[job][action](opened, **given)
            shown = opened.show(selected=selected)
        self._refresh(job, [place[0]])
        return shown

    def check(self, job: str, place: Place, is_checked: bool) -> None:
        source, frame = self._shelf.image(place)
        History(self.database, self.images.enter(source.key, frame), job).check(is_checked)

    def change_class(self, job: str, name: str, color: Any = None, to: Any = ...) -> None:
        """Add or colour it; or with `to`, rename it, or remove it if that is None."""
        classes = Classes(self.database, job)
        if to is ...:
            classes.add(name, color)
        elif to is None:
            classes.remove(name)
        elif job == "cutout" and name in self.catalogue.given_classes():
            raise SegmenterError(
                f"{name} was given by a command; rename it there, with --names-file or --category"
            )
        else:
            classes.rename(name, to)
            self._refresh(
                job, [n for n, _, edit in edited(self.images, self._keys, job) if to in edit.names]
            )

    def thumbnail(self, job: str, place: Place) -> bytes:
        """The result's, if that is a file within the output folder, and otherwise the photo's."""
        record = self.catalogue.record(*self.catalogue.image(place))
        output = record and record.outputs.get(thumbnail_kind(job))
        for path in output.files if output else ():
            file = (self.output / path).resolve()
            if file.is_relative_to(self.output.resolve()) and file.is_file():
                return file.read_bytes()
        return self._shelf.thumbnail(place)

    def fill(self, job: str) -> None:
        """Give the images with no result one. The first time, look for outdated ones too."""
        filling, is_first = self.keeper.progress.get("fill"), job != self._filled
        if job == "classify" or (not is_first and filling and not filling.is_over):
            return
        self._filled = job
        rows = sorted(self.catalogue.results(job), key=lambda row: "thumbnail" in row[3])
        if numbers := [row[0][0] for row in rows if is_first or "thumbnail" not in row[3]]:
            self._order("fill", self.request(job), dict.fromkeys(numbers))

    def export(self, job: str, scope: str, kinds: list[str], options: dict[str, Any]) -> None:
        """`scope` is "all", "checked", or an image's id."""
        if unknown := options.keys() - {*declared(JOBS[job].finish), "exact_polygons"}:
            raise SegmenterError(f"unknown option {unknown.pop()!r}")
        marks, images, total = marks_of(self.database, job), dict[int, Any](), 0
        for (number, place), source, frame, _ in self.catalogue.results(job):
            is_checked = (mark := marks.get((source.key, frame))) and mark.is_checked
            if scope in ("all", f"{number}.{place}") or (scope == "checked" and is_checked):
                images[number] = None if scope == "all" else {*images.get(number, ()), frame}
                total += 1
        if not images:
            raise SegmenterError("no image has been checked")
        if job == "classify":
            options = options | {"classifier": self.teacher.classifier()}
        request = self.request(job, save=kinds, **options)
        if request.classifier:
            request.classifier.save(self.output / CLASSIFIER)
        self._order("export", request, images, total)

    def request(self, job: str, **more: Any) -> Request:
        """One core stays free for the page."""
        own = only(self._options, JOBS[job].options) | {"jobs": max(count_cores() - 1, 1)}
        return Request.of(JOBS[job], own | more, needs_classifier=False)

    @cached_property
    def teacher(self) -> "Teacher":
        from segmenter.editor.teacher import Teacher

        options = settled(only(self._options, TeachOptions), TeachOptions)
        return Teacher(self._stroked, Classes(self.database, "classify"), options)

    @property
    def _shelf(self) -> "Shelf":
        with self._lock:
            return self._own_shelf

    @cached_property
    def _own_shelf(self) -> "Shelf":
        from segmenter.editor.shelf import Shelf

        return Shelf(self.catalogue, self.images, {j: self.request(j) for j in JOBS})

    def _stroked(self) -> "Stroked":
        return [
            (partial(self._shelf.picture, (number, frame or 0)), edit)
            for number, frame, edit in edited(self.images, self._keys, "classify")
            if edit.names
        ]

    def _refresh(self, job: str, numbers: list[int]) -> None:
        """Classes are written only on request, as each stroke changes those of every image."""
        if numbers and job != "classify":
            self._order("refresh", self.request(job), dict.fromkeys(numbers))

    def _order(self, purpose: Purpose, request: Request, images: dict, total: int = 0) -> None:
        self.keeper.order(Order(purpose, request, images, total))
