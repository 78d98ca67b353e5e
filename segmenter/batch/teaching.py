"""Teaching from files: each image is matched to its marks and mask as in any other run."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, Unpack

from segmenter.batch.api import Inputs
from segmenter.batch.companions import Companions
from segmenter.batch.request import DEFAULT_OUTPUT, InputOptions, as_path, listed
from segmenter.batch.sources import Source, find_sources
from segmenter.errors import SegmenterError
from segmenter.jobs import TeachOptions
from segmenter.options import Option, PathName, only, settled, showing_options

if TYPE_CHECKING:
    from segmenter.jobs.teach import Taught

log = logging.getLogger("segmenter")


class TeachingFiles(TypedDict, total=False):
    marks: Annotated[
        PathName | None,
        Option(None, "Strokes or label images: a file, or a folder of them matched by name."),
    ]


class TeachFolderOptions(TeachingFiles, TeachOptions, InputOptions, total=False):
    """Of `teach_folder`."""


@showing_options
def teach_folder(
    inputs: Inputs, output: PathName | None = None, **options: Unpack[TeachFolderOptions]
) -> "Taught":
    """Do what `segmenter teach` does. The classifier is saved as the file `output`, if given.

    Images that have no marks are skipped.
    """
    from segmenter.jobs.classify.classifier import check_replaceable
    from segmenter.jobs.teach import teach

    settings, aside = settled(options, TeachFolderOptions), Path(DEFAULT_OUTPUT)
    if output is not None:
        check_replaceable(as_path(output, "output"))
    given = {"marks": settings["marks"], "mask": settings["mask"]}
    companions = {role: Companions(role, path, aside) for role, path in given.items() if path}
    paths = [as_path(path, "an input") for path in listed(inputs)]
    found = find_sources(paths, aside, [one.path for one in companions.values()], settings)
    for one in companions.values():
        found.skip(one.among(found.sources))
    if found.unreadable:
        raise SegmenterError(found.unreadable[0][1])
    if not found.sources:
        raise SegmenterError(f"no images in {', '.join(map(str, paths))}")
    sources, files = found.sources, dict[str, Any]()
    if marks := companions.get("marks"):
        sources, files["marks"] = map(list, zip(*_marked(sources, marks), strict=True))
    if masks := companions.get("mask"):
        files["masks"] = [masks.match(source, source.relative) for source in sources]
    taught = teach([source.path for source in sources], **files, **only(options, TeachOptions))
    if output is not None:
        taught.save(output)
    return taught


def _marked(sources: list[Source], marks: Companions) -> Iterator[tuple[Source, str]]:
    if marks.path.is_file() and len(sources) > 1:
        sources = [source for source in sources if Path(source.path).stem == marks.path.stem]
        if len(sources) != 1:
            raise SegmenterError(
                f"{marks.path}: is not named after one of the images; give its image alone, or "
                "a folder of marks"
            )
    matches = [(source, marks.match(source, source.relative)) for source in sources]
    if not any(path for _, path in matches):
        raise SegmenterError(f"{marks.path}: holds no marks named after any of the images")
    marks.point_out_strays(sources)
    return ((source, path) for source, path in matches if path)
