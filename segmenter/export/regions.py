"""A CSV table with one row per segment."""

import csv
import io
import re

from segmenter.export.kind import Files, Target
from segmenter.regions import measure
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    picture = result.picture
    # The unit is the only text from the file. As part of one word, it cannot be a formula.
    physical = (
        [re.sub(r"[\W_]+", "_", f"area_{picture.pixel_size[2]}2")] if picture.pixel_size else []
    )
    means = [f"mean_{channel}" for channel in range(picture.pixels.shape[2])]
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(
        ["label", "area", *physical, "x0", "y0", "x1", "y1", "centroid_x", "centroid_y", *means]
    )
    for region in measure(picture, result.labels):
        areas = [region.area, region.physical_area] if physical else [region.area]
        table.writerow([region.label, *areas, *region.box, *region.centroid, *region.mean])
    yield f"regions/{target.stem}.csv", text.getvalue().encode()
