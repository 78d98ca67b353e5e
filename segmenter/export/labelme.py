"""A LabelMe file, with a polygon per connected piece, grouped by segment."""

import base64
from pathlib import PurePath

from segmenter.export.formats.json import encode_json
from segmenter.export.formats.png import encode_png
from segmenter.export.kind import Files, Target
from segmenter.labels.outlines import outlines
from segmenter.result import Segmentation

_SHOWN_AS_IS = (".jpg", ".jpeg", ".png")


def files(result: Segmentation, target: Target) -> Files:
    picture = result.picture
    path = target.source_path or f"image/{target.stem}.png"
    to_output_folder = "../" * (1 + target.stem.count("/"))
    # The picture goes into the file unless LabelMe is sure to find it, and to show it rightly.
    linked = (
        target.source_path is not None
        and path.lower().endswith(_SHOWN_AS_IS)
        and picture.is_plain_file
    )
    embedded = None if linked else encode_png(picture.display, profile=picture.icc_profile)
    classes, scores = result.classes_by_label(), result.confidence_by_label()
    shapes = [
        {
            "label": classes[label],
            "points": ring.round(2).tolist(),
            "group_id": label,
            "description": "",
            "shape_type": "polygon",
            "flags": {},
            "score": scores[label],
        }
        for label, rings in outlines(result.labels, target.exact_polygons)
        for ring in rings
    ]
    document: dict[str, object] = {
        "version": "5.5.0",
        "flags": {},
        "shapes": shapes,
        "imagePath": path if PurePath(path).is_absolute() else to_output_folder + path,
        "imageData": embedded and base64.b64encode(embedded).decode(),
        "imageHeight": picture.shape[0],
        "imageWidth": picture.shape[1],
    }
    yield f"labelme/{target.stem}.json", encode_json(document)
