"""Counting as it is usually scripted with scikit-image."""

import numpy as np
from scipy import ndimage
from skimage.color import rgb2gray
from skimage.feature import peak_local_max
from skimage.filters import threshold_otsu
from skimage.segmentation import watershed

SPECK = 20  # pixels


def otsu_and_watershed(image: np.ndarray) -> np.ndarray:
    """The things are the smaller side of the threshold."""
    gray = rgb2gray(image) if image.ndim == 3 else image
    things = gray > threshold_otsu(gray)
    things ^= things.mean() > 0.5
    pieces = ndimage.label(things)[0]
    areas = np.bincount(pieces.ravel())
    things &= (areas >= SPECK)[pieces]
    if not things.any():
        return np.zeros_like(pieces)
    radius = np.sqrt(np.median(areas[1:][areas[1:] >= SPECK]) / np.pi)
    depth = ndimage.distance_transform_edt(things)
    peaks = peak_local_max(depth, max(round(0.8 * radius), 1), exclude_border=False)
    seeds = np.zeros_like(pieces)
    seeds[*peaks.T] = np.arange(1, len(peaks) + 1)
    return watershed(-depth, seeds, mask=things)
