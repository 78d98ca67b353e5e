"""The few images that are in memory."""

import hashlib
import json
import threading
from functools import lru_cache
from typing import Any

import numpy as np

from segmenter.batch.classes import category_of
from segmenter.batch.recipe import Recipe
from segmenter.batch.report import THUMBNAIL_SIDE
from segmenter.batch.request import Request
from segmenter.batch.sources import Source
from segmenter.editor.catalogue import Catalogue, Place
from segmenter.editor.opened import OpenImage
from segmenter.edits.images import Images
from segmenter.edits.work import Work
from segmenter.export.formats.jpeg import encode_jpeg
from segmenter.files import stamp
from segmenter.image import Picture
from segmenter.labels.drawing import reduced_photo
from segmenter.reading import inspect_file

_OPEN = 4  # the image in view, its neighbours, and one for another tab or job
_TAUGHT = 6


class Shelf:
    def __init__(self, catalogue: Catalogue, images: Images, requests: dict[str, Request]) -> None:
        self._catalogue, self._images, self._requests = catalogue, images, requests
        self._open: dict[Any, OpenImage] = {}
        self._lock, self._reading = threading.Lock(), threading.Lock()
        self._frames = lru_cache(1000)(self._count_frames)
        self._pictures = lru_cache(_TAUGHT)(self._read)

    def image(self, place: Place) -> tuple[Source, int | None]:
        """As the catalogue's, which may not know yet that a file is a stack."""
        source, _ = self._catalogue.image((place[0], 0))
        self._catalogue.note_frames(source, self._frames(source, str(stamp(source.path))))
        return self._catalogue.image(place)

    def open(self, job: str, place: Place) -> OpenImage:
        """A new one once the image has changed, or a command has given it other settings."""
        (source, frame), (work, basis) = self.image(place), self._work(job, place)
        key = job, place, basis
        with self._lock:
            if not (opened := self._open.pop(key, None)):
                opened = OpenImage(work, basis, source, frame, self._images)
                if job != "classify" and opened.edit():
                    work.stored = None  # that file is about to hold the edit
            elif job == "classify":
                opened.work.stored = work.stored
            self._open = dict([*self._open.items(), (key, opened)][-_OPEN:])
        return opened

    def picture(self, place: Place) -> Picture:
        """One that has strokes, and so is needed again after each further one."""
        return self._pictures(place, str(stamp(self.image(place)[0].path)))

    def thumbnail(self, place: Place) -> bytes:
        """As a result's, with the photo on both sides. One at a time, to bound the memory."""
        with self._reading:
            picture = self._read(place)
        photo = reduced_photo(picture, THUMBNAIL_SIDE)
        return encode_jpeg(np.hstack([photo, photo]), picture.icc_profile)

    def _work(self, job: str, place: Place) -> tuple[Work, str]:
        """With a digest of all that its start depends on."""
        (source, frame), request = self.image(place), self._requests[job]
        record = self._catalogue.record(source, frame)
        recipe = Recipe.of(record, request, self._images.database.folder)
        arguments = request.arguments(recipe.settings, {"image": source.path} | recipe.files, frame)
        work = Work(request.job, arguments, recipe.settings, category_of(record, []), recipe.stored)
        basis = json.dumps([work.settings, work.category, recipe.inputs, stamp(source.path)])
        return work, hashlib.sha256(basis.encode()).hexdigest()[:16]

    def _read(self, place: Place, stamp: str = "") -> Picture:
        return self._work("classify", place)[0].picture

    def _count_frames(self, source: Source, stamp: str) -> int:
        options = self._requests["count"].options
        return inspect_file(source.path, options["max_pixels"], options["channel_axis"]).frames
