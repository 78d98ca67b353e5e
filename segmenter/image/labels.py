"""Label images, as numbers."""

from typing import Any

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image.sources import name_of, named_errors, read_raster


def read_labels(source: Any) -> np.ndarray:
    """(H, W): gray values or palette indices; in a colour image, one number per colour."""
    with named_errors(name_of(source, "labels")):
        raster = read_raster(source)
        if raster.lossy:
            raise SegmenterError("lossy compression has changed its labels; use PNG or TIFF")
        samples = raster.samples[..., :-1] if raster.alpha else raster.samples
        if samples.shape[2] == 1 or (samples == samples[..., :1]).all():
            return samples[..., 0]
        if raster.model != "rgb" or samples.dtype.kind != "u" or samples.itemsize > 2:
            raise SegmenterError(f"has {samples.shape[2]} channels, and is not a label image")
        return samples @ np.array([1 << 32, 1 << 16, 1])
