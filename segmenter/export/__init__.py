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
        Kind("cutout"),
        Kind("palette"),
        Kind("masks"),
        Kind("mean"),
        Kind("boundaries"),
        Kind("image", ("is_annotated",)),
        Kind("tiff"),
        Kind("regions"),
        Kind("coco", _NAMING, is_annotation=True, needs_image=True, combined_name="coco.json"),
        Kind(
            "yolo",
            ("class_number", "exact_polygons"),
            is_annotation=True,
            needs_image=True,
            combined_name="yolo/data.yaml",
        ),
        Kind("labelme", (*_NAMING, "exact_polygons"), is_annotation=True, needs_image=True),
        Kind(
            "voc",
            ("class_number",),
            is_annotation=True,
            needs_image=True,
            combined_name="voc/class_names.txt",
        ),
        Kind("geojson", ("category",), is_annotation=True),
        Kind("explain"),
    )
}
