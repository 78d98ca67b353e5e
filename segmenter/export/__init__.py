"""The output kinds. Each is a module here and a line in `KINDS`. Imports nothing heavy."""

from segmenter.export.kind import Kind, Target

__all__ = ["KINDS", "Kind", "Target"]

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        Kind("labels", "gray PNG of segment numbers"),
        Kind("overlay", "the photo with tinted segments"),
        Kind("mask", "255 on every segment, 0 on the rest"),
        Kind("cutout", "the photo, transparent outside the segments"),
        Kind("palette", "indexed PNG of segment numbers"),
        Kind("masks", "a binary PNG per segment"),
        Kind("mean", "each segment in its mean colour"),
        Kind("boundaries", "255 where segments meet, 0 elsewhere"),
        Kind("image", "the upright source"),
        Kind("tiff", "segment numbers, with the source's pixel size and georeferencing"),
        Kind("regions", "CSV of each segment's area, box, centroid and means"),
        Kind("coco", "one COCO file of RLE masks", annotates=True, combined_name="coco.json"),
        Kind("yolo", "YOLO segmentation polygons", combined_name="yolo/data.yaml"),
        Kind("labelme", "LabelMe polygons", annotates=True),
        Kind("geojson", "polygons with holes, for QuPath and shapely", annotates=True),
        Kind("explain", "a picture of why the cut fell where it did"),
    )
}
