"""`prepare`: the costly stages once, for any number of cuts."""

from typing import Unpack

from segmenter.jobs import ObjectOptions, RegionOptions, RegionSettings
from segmenter.jobs.cutout import Boxes, cut_out
from segmenter.jobs.cutout.hints import Hints
from segmenter.jobs.segment import cut_regions
from segmenter.options import PrepareOptions, settled, showing_options
from segmenter.pipeline import ImageGraph
from segmenter.reading import ImageSource, read_picture
from segmenter.result import Segmentation


class Prepared(ImageGraph):
    """An image with its weighted graph."""

    @showing_options
    def segment(
        self,
        k: int | None = None,
        *,
        marks: ImageSource | None = None,
        **options: Unpack[RegionOptions],
    ) -> Segmentation:
        """Cut into k segments, or into one segment for each label in `marks`."""
        return cut_regions(self, marks, settled({**options, "k": k}, RegionSettings))

    @showing_options
    def cutout(
        self,
        *,
        marks: ImageSource | None = None,
        start: ImageSource | Segmentation | None = None,
        boxes: Boxes | None = None,
        **options: Unpack[ObjectOptions],
    ) -> Segmentation:
        """As `segmenter.cutout`. With one point more than the last call, only that is worked on."""
        settings = settled(options, ObjectOptions)
        return cut_out(self, Hints.of(self.picture, marks, start, boxes, settings), settings)


@showing_options
def prepare(
    image: ImageSource, *, mask: ImageSource | None = None, **options: Unpack[PrepareOptions]
) -> Prepared:
    """Do the costly work once, for any number of cuts. Pixels where `mask` is 0 are left out."""
    settings = settled(options, PrepareOptions)
    return Prepared.of(read_picture(image, mask, settings), settings)
