"""TIFF files of labels, and of planes."""

import io
from typing import Any

import numpy as np


def encode_tiff(labels: np.ndarray, **options: Any) -> bytes:
    """Encode (H, W) or (planes, H, W) with Deflate, and with any options of `tifffile.imwrite`."""
    import tifffile

    file = io.BytesIO()
    options = {"metadata": None, "compressionargs": {"level": 1}} | options
    tifffile.imwrite(
        file, labels, photometric="minisblack", compression="zlib", maxworkers=1, **options
    )
    return file.getvalue()


def narrowed(labels: np.ndarray) -> np.ndarray:
    return labels.astype(label_type(labels.max()), copy=False)


def label_type(largest: int) -> np.dtype:
    """8 or 16 bits where they will do. Beyond that int32: Pillow and QuPath read no uint32."""
    smallest = np.min_scalar_type(largest)
    return smallest if smallest.itemsize <= 2 else np.dtype(np.int32)
