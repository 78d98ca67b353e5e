"""JPEG files, straight from the array: Pillow's copy would add a third to a run's memory."""

import struct

import imagecodecs
import numpy as np

MAX_SIDE = 65_500  # libjpeg's limit
_QUALITY = 85
_PROFILE_BYTES = 65_519  # what one APP2 segment holds after its own header


def encode_jpeg(
    rgb: np.ndarray, profile: bytes | None, quality: int = _QUALITY, subsampling: str = "420"
) -> bytes:
    data = memoryview(imagecodecs.jpeg8_encode(rgb, level=quality, subsampling=subsampling))
    after_jfif = 4 + int.from_bytes(data[4:6])
    return b"".join([data[:after_jfif], *_profile_segments(profile or b""), data[after_jfif:]])


def _profile_segments(profile: bytes) -> list[bytes]:
    """The profile as numbered APP2 segments (ICC.1, annex B.4)."""
    parts = [profile[at : at + _PROFILE_BYTES] for at in range(0, len(profile), _PROFILE_BYTES)]
    return [
        struct.pack(">HH12sBB", 0xFFE2, len(part) + 16, b"ICC_PROFILE", number, len(parts)) + part
        for number, part in enumerate(parts, 1)
    ]
