"""On photos ISA-L is three to six times as fast as zlib-ng and libdeflate, for 4% more bytes."""

from collections.abc import Iterable

import numpy as np
from isal import isal_zlib


def deflated(arrays: Iterable[np.ndarray]) -> bytes:
    """One zlib stream of these, each in C order."""
    compressor, parts = isal_zlib.compressobj(1), list[bytes]()
    for array in arrays:
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        if not parts:
            # Given a longer start, ISA-L's output depends on where in memory its state lies.
            parts = [compressor.compress(data[:1].data), compressor.flush(isal_zlib.Z_SYNC_FLUSH)]
            data = data[1:]
        parts.append(compressor.compress(data.data))
    return b"".join([*parts, compressor.flush()])
