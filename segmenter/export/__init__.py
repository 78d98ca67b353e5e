"""The output kinds. Each is a module here and a line in `KINDS`. Imports nothing heavy."""

from segmenter.export.kind import Kind, Target

__all__ = ["KINDS", "Kind", "Target"]

_NAMING = "category", "source_name", "source_path"

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        Kind("labels"),
        Kind("overlay"),
        Kind("mask"),
        Kind("cutout", ("finish",)),
        Kind("palette"),
        Kind("masks"),
        Kind("mean"),
        Kind("boundaries"),
        Kind("image", ("is_annotated",)),
        Kind("tiff"),
        Kind("probability"),
        Kind("regions"),
        Kind(
            "table",
            ("category",),
            is_annotation=True,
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
        Kind("geojson", ("category",), is_annotation=True),
        Kind("explain"),
    )
}
