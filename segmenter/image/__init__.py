"""Reading files, PIL images and arrays, all through one path."""

from segmenter.image.extensions import IMAGE_EXTENSIONS
from segmenter.image.labels import Labels, read_labels
from segmenter.image.marks import read_marks
from segmenter.image.picture import Picture
from segmenter.image.reading import read_image
from segmenter.image.sources import Header, inspect_file

__all__ = [
    "IMAGE_EXTENSIONS",
    "Header",
    "Labels",
    "Picture",
    "inspect_file",
    "read_image",
    "read_labels",
    "read_marks",
]
