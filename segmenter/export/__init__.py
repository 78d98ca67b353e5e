"""The output kinds. Each is a module here and a line in `KINDS`. Imports nothing heavy."""

from collections.abc import Iterable

from segmenter.errors import OptionError
from segmenter.export.kind import Kind, Target

__all__ = ["KINDS", "Kind", "Target", "check_for_volumes"]

_NAMING = "category", "source_name", "source_path"

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        Kind("labels", for_slides=True, for_volumes=True),
        Kind("overlay", for_slides=True, for_volumes=True),
        Kind("mask"),
        Kind("cutout", ("finish",)),
        Kind("palette"),
        Kind("masks"),
        Kind("mean"),
        Kind("boundaries"),
        Kind("image", ("is_annotated",)),
        Kind("tiff", for_slides=True, for_volumes=True),
        Kind("probability"),
        Kind("regions"),
        Kind(
            "table",
            ("category",),
            is_annotation=True,
            for_slides=True,
            for_volumes=True,
            combined={"table.csv": "combine", "summary.csv": "summarise"},
        ),
        Kind(
            "coco",
            _NAMING,
            is_annotation=True,
            needs_image=True,
            combined={"coco.json": "combine"},
        ),
        Kind(
            "yolo",
            ("class_number", "exact_polygons"),
            is_annotation=True,
            needs_image=True,
            combined={"yolo/data.yaml": "combine"},
        ),
        Kind("labelme", (*_NAMING, "exact_polygons"), is_annotation=True, needs_image=True),
        Kind(
            "voc",
            ("class_number",),
            is_annotation=True,
            needs_image=True,
            combined={"voc/class_names.txt": "combine"},
        ),
        Kind("geojson", ("category",), is_annotation=True, for_slides=True),
        Kind("explain"),
    )
}


def check_for_volumes(kinds: Iterable[str]) -> None:
    if unfit := [kind for kind in kinds if not KINDS[kind].for_volumes]:
        fit = ", ".join(name for name, kind in KINDS.items() if kind.for_volumes)
        raise OptionError(f"{unfit[0]} is for 2-D images; a volume can save {fit}")
