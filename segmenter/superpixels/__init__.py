"""From pixels to the graph's nodes, and from the nodes' parts back to pixels."""

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image import Picture
from segmenter.image.working import WorkingImage
from segmenter.superpixels.slic import slic

MAX_PIXEL_NODES = 4_200_000
_PIXELS_EACH = 80
_LEAST_PIXELS_EACH = 9  # fewer would have no mean worth the name
_LEAST_WORKING_PIXELS = 160_000


def working_pixels(picture: Picture, wanted: int) -> int:
    """The resolution at which the graph is built, unless the picture is smaller."""
    if wanted:
        return max(_PIXELS_EACH * wanted, _LEAST_WORKING_PIXELS)
    height, width = picture.shape
    if height * width > MAX_PIXEL_NODES:
        raise SegmenterError(
            f"{picture.name}: superpixels=0 takes at most {MAX_PIXEL_NODES:,} pixels, not "
            f"{height * width:,}; give a number of superpixels, such as 200000"
        )
    return MAX_PIXEL_NODES


def superpixel_count(pixels: int, wanted: int) -> int:
    """As many as wanted, where the image has room. In a tiny image each pixel is one."""
    return min(wanted, pixels, max(pixels // _LEAST_PIXELS_EACH, 1024))


def expected_nodes(picture: Picture, wanted: int) -> int:
    """About how many there will be, known before any work is done."""
    pixels = picture.shape[0] * picture.shape[1]
    count = superpixel_count(min(pixels, working_pixels(picture, wanted)), wanted) or pixels
    return count if picture.valid is None else count * int(picture.valid.sum()) // pixels


def superpixels(image: WorkingImage, count: int, quick: bool = False) -> np.ndarray:
    """(h, w) int32 nodes from 0, and -1 where not valid. A count of 0 makes each pixel a node."""
    valid = np.ones(image.shape, bool) if image.valid is None else image.valid
    if count in (0, valid.size):
        return np.where(valid, valid.cumsum(dtype=np.int32).reshape(valid.shape) - 1, -1)
    return slic(image.color, count, image.valid, quick)
