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
