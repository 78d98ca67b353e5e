"""Teaching from files: each image is matched to its marks and mask as in any other run."""

import logging
import posixpath
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, TypedDict, Unpack

from segmenter.batch.api import Inputs
from segmenter.batch.companions import Companions, find_images
from segmenter.batch.names import frame_name
from segmenter.batch.request import DEFAULT_OUTPUT, InputOptions, as_path, listed
from segmenter.batch.sources import Source
from segmenter.edits.classes import Classes
from segmenter.edits.database import EDITS, Database
from segmenter.edits.history import edited
from segmenter.edits.images import Images
from segmenter.errors import SegmenterError
from segmenter.jobs import TeachOptions
from segmenter.options import Option, PathName, settled, showing_options

if TYPE_CHECKING:
    from segmenter.jobs.teach import Taught

log = logging.getLogger("segmenter")


class TeachingFiles(TypedDict, total=False):
    marks: Annotated[
        PathName | None,
        Option(
            None,
            "Strokes or label images: a file, a folder of them matched by name, or the editor's "
            "output folder.",
        ),
    ]


class TeachFolderOptions(TeachingFiles, TeachOptions, InputOptions, total=False):
    """Of `teach_folder`."""


class Frame(NamedTuple):
    source: Source
    number: int | None
    name: str
    marks: str | None


@showing_options
def teach_folder(
    inputs: Inputs, output: PathName | None = None, **options: Unpack[TeachFolderOptions]
) -> "Taught":
    """Do what `segmenter teach` does. The classifier is saved as the file `output`, if given.

    Images that have no marks are skipped.
    """
    from segmenter.jobs.classify.classifier import check_replaceable

    settings, aside = settled(options, TeachFolderOptions), Path(DEFAULT_OUTPUT)
    if output is not None:
        check_replaceable(as_path(output, "output"))
    given = {"marks": settings["marks"], "mask": settings["mask"]}
    if is_edited := settings["marks"] is not None and Path(settings["marks"], EDITS).is_file():
        aside = Path(given.pop("marks") or "")
    companions = {role: Companions(role, path, aside) for role, path in given.items() if path}
    found = find_images(listed(inputs), aside, [*companions.values()], settings)
    if found.unreadable:
        raise SegmenterError(found.unreadable[0][1])
    if is_edited:
        taught = _from_editor(found.sources, aside, companions.get("mask"), settings)
    else:
        taught = _from_files(
            found.sources, companions.get("marks"), companions.get("mask"), settings
        )
    if output is not None:
        taught.save(output)
    return taught


def _from_editor(
    sources: list[Source], folder: Path, masks: Companions | None, settings: TeachOptions
) -> "Taught":
    from segmenter.edits.strokes import teach_strokes

    with closing(Database(folder)) as edits:
        images, painted = Images(edits, settings["channel_axis"]), []
        for number, frame, edit in edited(images, [source.key for source in sources], "classify"):
            source = sources[number]
            mask = masks and masks.match(source, posixpath.splitext(source.relative)[0])
            painted.append((source.path, mask, frame, edit))
        return teach_strokes(painted, Classes(edits, "classify").colors(), settings)


def _from_files(
    sources: list[Source],
    marks: Companions | None,
    masks: Companions | None,
    settings: TeachOptions,
) -> "Taught":
    from segmenter.jobs.teach import teach_from
    from segmenter.jobs.teach.sources import Source as TeachingSource
    from segmenter.jobs.teach.sources import some_of

    sources = _named_after(sources, marks) if marks else some_of(sources)
    frames = [frame for source in sources for frame in _frames(source, marks, settings)]
    if marks:
        _check_matches(frames, sources, marks)
    parts = (
        (source.path, path, masks and masks.match(source, name), frame)
        for source, frame, name, path in frames
        if path or not marks
    )
    return teach_from([TeachingSource(n, *part) for n, part in enumerate(parts)], settings)


def _named_after(sources: list[Source], marks: Companions) -> list[Source]:
    """One file of marks goes with one image."""
    if len(sources) == 1 or not marks.path.is_file():
        return sources
    if len(own := [one for one in sources if Path(one.path).stem == marks.path.stem]) != 1:
        raise SegmenterError(
            f"{marks.path}: is not named after one of the images; give its image alone, or a "
            "folder of marks"
        )
    log.info("%s marks only %s; a folder of marks can mark more", marks.path, own[0].path)
    return own


def _frames(source: Source, marks: Companions | None, options: TeachOptions) -> Iterator[Frame]:
    """A stack's marks are a stack too, or files that are named as the frames' outputs would be."""
    from segmenter.reading import inspect_file

    stem = posixpath.splitext(source.relative)[0]
    if marks and not marks.may_match(stem):
        marks.match(source, stem)  # which notes that it has none
        return
    count = inspect_file(source.path, options["max_pixels"], options["channel_axis"]).frames
    chosen = options["frame"]
    for frame in range(count) if chosen is None and count > 1 else [chosen]:
        name = stem if frame is None or count == 1 else frame_name(stem, frame)
        path = marks.match(source, name) if marks else None
        is_for_all = path and frame != chosen and Path(path).stem != posixpath.basename(name)
        if path and is_for_all and inspect_file(path).frames != count:
            raise SegmenterError(f"{path}: has not the {count} frames of {source.path}; give frame")
        yield Frame(source, frame, name, path)


def _check_matches(frames: list[Frame], sources: list[Source], marks: Companions) -> None:
    if not any(frame.marks for frame in frames):
        stem = posixpath.splitext(sources[0].relative)[0]
        raise SegmenterError(
            f"{marks.path}: holds no marks named after any of the images, such as {stem}.png"
        )
    marks.point_out_strays(sources)
