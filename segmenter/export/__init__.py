"""The output kinds. Each is a module here and a line in `KINDS`. Imports nothing heavy."""

from segmenter.export.kind import Kind, Target

__all__ = ["KINDS", "Kind", "Target"]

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
        Kind("image"),
        Kind("tiff"),
        Kind("regions"),
        Kind("coco", annotates=True, needs_image=True, combined_name="coco.json"),
        Kind("yolo", needs_image=True, combined_name="yolo/data.yaml"),
        Kind("labelme", annotates=True, needs_image=True),
        Kind("geojson", annotates=True),
        Kind("explain"),
    )
}
