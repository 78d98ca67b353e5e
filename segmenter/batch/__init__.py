"""Files in, files out. `run.py` has the steps in order. Imports nothing heavy until it works."""

from segmenter.batch.api import (
    CutoutFolderOptions,
    SegmentFolderOptions,
    cutout_folder,
    save,
    segment_folder,
)
from segmenter.batch.run import Item

__all__ = [
    "CutoutFolderOptions",
    "Item",
    "SegmentFolderOptions",
    "cutout_folder",
    "save",
    "segment_folder",
]
