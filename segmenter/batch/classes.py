"""The classes of an output folder. A name keeps the number that it was first given.

Each attempt records the list as it stood, and the list only grows, so the longest one is current.
"""

import json
import re
from contextlib import suppress

from segmenter.batch.folder import OutputFolder
from segmenter.batch.manifest import Record
from segmenter.export import KINDS, Target


def folder_classes(folder: OutputFolder) -> list[str]:
    longest: list[str] = []
    unnumbered: dict[str, set[str]] = {"yolo": set(), "coco": set()}  # saved by release 0.1.0
    for record in folder.manifest.records():
        for kind, output in record.outputs.items():
            target = Target(record.name, **output.made_by.annotation)
            longest = max(longest, list(target.classes), key=len)
            if kind in unnumbered and "classes" not in output.made_by.annotation:
                unnumbered[kind].add(target.category)
    if unnumbered["yolo"] and not longest:
        longest = [_first_yolo_name(folder) or min(unnumbered["yolo"])]
    return list(dict.fromkeys([*longest, *sorted(unnumbered["coco"])]))


def has_classes(folder: OutputFolder) -> bool:
    lists = (path for kind in KINDS.values() if kind.numbers_classes for path in kind.combined)
    return any((folder.path / path).exists() for path in lists)


def category_of(record: Record | None, classes: list[str]) -> str:
    """The class that an image has been given: that of its newest annotation, if it has one."""
    if not record or not record.outputs:
        return Target.category
    annotations = [kind for kind in record.outputs if kind in KINDS and KINDS[kind].is_annotation]
    kind = (annotations or list(record.outputs))[-1]
    target = Target(record.name, **record.outputs[kind].made_by.annotation)
    return classes[0] if kind == "yolo" and classes and not target.classes else target.category


def _first_yolo_name(folder: OutputFolder) -> str | None:
    """Release 0.1.0 gave every YOLO label the number 0, and kept its name in this file alone."""
    with suppress(OSError, ValueError):
        text = (folder.path / "yolo/data.yaml").read_text("utf-8")
        if line := re.search(r'^  0: (".*")$', text, re.MULTILINE):
            return json.loads(line[1])
    return None
