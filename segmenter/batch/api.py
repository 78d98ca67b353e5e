"""The batch layer's public functions."""

import hashlib
import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from segmenter.batch.annotator import Annotator, with_image
from segmenter.batch.folder import is_inside, open_folder
from segmenter.batch.manifest import Attempt, Record
from segmenter.batch.report import REPORT
from segmenter.batch.request import (
    DEFAULT_OUTPUT,
    Request,
    RunOptions,
    SaveOptions,
    as_path,
    finish_of,
    listed,
    parse_kinds,
)
from segmenter.batch.run import Item, Run
from segmenter.batch.sources import source_key
from segmenter.batch.summaries import has_report, visible_files, write_combined, write_report
from segmenter.batch.task import Outcome, annotates, settle, stage_result
from segmenter.errors import OptionError, SegmenterError
from segmenter.export import KINDS, check_for_volumes
from segmenter.files import digest, stamp
from segmenter.finishing import EncodeOptions
from segmenter.jobs import (
    JOBS,
    ClassifierFile,
    ClassifyOptions,
    CountOptions,
    CutoutFiles,
    CutoutOptions,
    MarksFile,
    SegmentSettings,
)
from segmenter.options import DEFAULT_CLASS, MAX_SLIDE_PIXELS, PathName, settled, showing_options

if TYPE_CHECKING:
    from segmenter.result import Segmentation

Inputs = PathName | Iterable[PathName]
OnItem = Callable[[Item], object] | None

log = logging.getLogger("segmenter")


class SegmentFolderOptions(SegmentSettings, MarksFile, RunOptions, total=False):
    """Of `segment_folder`."""


class CutoutFolderOptions(CutoutOptions, CutoutFiles, EncodeOptions, RunOptions, total=False):
    """Of `cutout_folder`."""


class ClassifyFolderOptions(ClassifyOptions, ClassifierFile, RunOptions, total=False):
    """Of `classify_folder`."""


class CountFolderOptions(CountOptions, ClassifierFile, RunOptions, total=False):
    """Of `count_folder`."""


@showing_options
def segment_folder(
    inputs: Inputs,
    output: PathName = DEFAULT_OUTPUT,
    *,
    on_item: OnItem = None,
    **options: Unpack[SegmentFolderOptions],
) -> list[Item]:
    """Do what `segmenter segment` does, and return an `Item` for each image, in order of source.

    `inputs` is a folder or a file, or several. `on_item` is called as each image finishes.
    A bad image is logged and returned as failed; only what stops the whole run is raised.
    """
    return _collect(Run(Request.of(JOBS["segment"], options), listed(inputs), output), on_item)


@showing_options
def cutout_folder(
    inputs: Inputs,
    output: PathName = DEFAULT_OUTPUT,
    *,
    on_item: OnItem = None,
    **options: Unpack[CutoutFolderOptions],
) -> list[Item]:
    """Do what `segmenter cutout` does. Otherwise the same as `segment_folder`."""
    return _collect(Run(Request.of(JOBS["cutout"], options), listed(inputs), output), on_item)


@showing_options
def classify_folder(
    inputs: Inputs,
    output: PathName = DEFAULT_OUTPUT,
    *,
    on_item: OnItem = None,
    **options: Unpack[ClassifyFolderOptions],
) -> list[Item]:
    """Do what `segmenter classify` does. Otherwise the same as `segment_folder`."""
    return _collect(Run(Request.of(JOBS["classify"], options), listed(inputs), output), on_item)


@showing_options
def count_folder(
    inputs: Inputs,
    output: PathName = DEFAULT_OUTPUT,
    *,
    on_item: OnItem = None,
    **options: Unpack[CountFolderOptions],
) -> list[Item]:
    """Do what `segmenter count` does. Otherwise the same as `segment_folder`."""
    return _collect(Run(Request.of(JOBS["count"], options), listed(inputs), output), on_item)


@showing_options
def save(
    result: "Segmentation",
    folder: PathName = DEFAULT_OUTPUT,
    kinds: Sequence[str] = JOBS["segment"].saves,
    *,
    name: str | None = None,
    category: str | None = None,
    exact_polygons: bool = False,
    overwrite: bool = False,
    **finish: Unpack[EncodeOptions],
) -> list[Path]:
    """Write one result as a folder run would, and return the paths of its files.

    `name`, such as "trip/a", defaults to the source file's stem, or to "image" for an array.
    `category` names every segment, in place of the result's `classes`.
    Earlier outputs of the same image and name are replaced. Any other file in the way, or an
    edited one, is an error unless `overwrite` is set. The source file is never replaced.
    """
    from segmenter.result import checked
    from segmenter.result.volume import Volume

    checked(result)
    given = {"category": category, "exact_polygons": exact_polygons, "overwrite": overwrite}
    options = settled(given, SaveOptions)
    folder, file, kinds = (
        as_path(folder, "folder"),
        Path(result.small.picture.name),
        parse_kinds(kinds),
    )
    if isinstance(result, Volume):
        check_for_volumes(kinds)
    finished = finish_of(settled(finish, EncodeOptions), kinds)
    name = as_path(file.stem if name is None else name, "name").as_posix()
    if name == "." or not is_inside(name):
        raise OptionError(f"name must be a relative path such as 'trip/a', not {name!r}")
    identity: Any
    if _is_whole_file(result.small.picture.name):
        key, identity = source_key(file, folder), stamp(file)
    else:
        key, identity = (
            None,
            {"sha256": hashlib.sha256(result.small.picture.values.data).hexdigest()},
        )
        kinds = with_image(kinds)
    # Reading the whole manifest for each result pays only where a file describes the whole folder.
    joined = {path: kind.name in kinds for kind in KINDS.values() for path in kind.combined}
    joined[REPORT] = False
    needs_all = any(asked or (folder / path).exists() for path, asked in joined.items())
    with open_folder(folder, overwrite, only=None if needs_all else name) as output:
        output.inputs = [str(file)]
        own = result.classes if not category and set(result.classes) - {DEFAULT_CLASS} else None
        known = output.manifest.get(name)
        notes = Annotator(output, kinds, options, finished).notes(name, key, kinds, known, own)
        result = result if own else result.named(notes["category"])
        record = Record(name, key, Attempt({"command": "save"}, {"image": identity}, notes))
        staged = stage_result(result, record, kinds, output.staging)
        sha256 = digest(file) if key and annotates(kinds) else None
        record = settle(output, record, Outcome.of(result, staged, sha256=sha256))
        if has_report(output):
            write_report(output, "save")
        write_combined(output, kinds)
    return [folder / path for kind in kinds for path in visible_files(record, kind)]


def _is_whole_file(name: str) -> bool:
    """Not so for an array or for one frame of a stack, which are known by their pixels."""
    from segmenter.reading import inspect_file

    try:
        return inspect_file(name, MAX_SLIDE_PIXELS).frames == 1
    except SegmenterError:
        return False


def _collect(run: Run, on_item: OnItem) -> list[Item]:
    if on_item is not None and not callable(on_item):
        raise OptionError(f"on_item must be a function, not {type(on_item).__name__}")
    items = []

    def take(item: Item) -> None:
        items.append(item)
        if item.error:
            log.warning("%s", item.error)
        if on_item:
            on_item(item)

    run.execute(take)
    return sorted(items, key=lambda item: (item.source, item.frame or 0))
