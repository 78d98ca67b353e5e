"""JPEG files."""

import io

import numpy as np
from PIL import Image

MAX_SIDE = 65_500  # libjpeg's limit
_QUALITY = 85


def encode_jpeg(rgb: np.ndarray, profile: bytes | None) -> bytes:
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=_QUALITY, icc_profile=profile)
    return file.getvalue()
