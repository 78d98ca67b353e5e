"""Files, bytes, PIL images, arrays and tensors become pictures, masks, marks and labels."""

from segmenter.reading.extensions import IMAGE_EXTENSIONS
from segmenter.reading.images import read_image, read_mask, read_picture
from segmenter.reading.labels import Labels, read_labels
from segmenter.reading.marks import read_marks
from segmenter.reading.sources import Header, ImageSource, inspect_file

__all__ = [
    "IMAGE_EXTENSIONS",
    "Header",
    "ImageSource",
    "Labels",
    "inspect_file",
    "read_image",
    "read_labels",
    "read_marks",
    "read_mask",
    "read_picture",
]
