"""A CSV table with one row per segment."""

import csv
import io

from segmenter.export.kind import Files, Target
from segmenter.labels.measures import measure
from segmenter.labels.table import with_unit
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    picture = result.picture
    physical = [with_unit("area", picture)] if picture.pixel_size else []
    means = [f"mean_{channel}" for channel in range(picture.pixels.shape[2])]
    places = ["map_x", "map_y"] if picture.placement else []
    places += (
        ["longitude", "latitude"] if picture.placement and picture.placement.is_on_earth else []
    )
    text = io.StringIO()
    table = csv.writer(text)
    shape = ["x0", "y0", "x1", "y1", "centroid_x", "centroid_y"]
    table.writerow(["label", "area", *physical, *shape, *means, *places])
    for region in measure(picture, result.labels):
        areas = [region.area, region.physical_area] if physical else [region.area]
        place = [*(region.map_centroid or ()), *(region.lon_lat or ())]
        table.writerow([region.label, *areas, *region.box, *region.centroid, *region.mean, *place])
    # Excel needs a byte-order mark to read "µ", and Python's csv module is better off without.
    encoding = "ascii" if text.getvalue().isascii() else "utf-8-sig"
    yield f"regions/{target.stem}.csv", text.getvalue().encode(encoding)
