"""The other segmenters. Each takes an RGB array."""

from functools import cache

import cv2
import numpy as np
from skimage import segmentation

cv2.setNumThreads(1)


@cache
def _hfs(height: int, width: int) -> cv2.hfs.HfsSegment:
    return cv2.hfs.HfsSegment.create(height, width)


def hfs(image: np.ndarray) -> np.ndarray:
    return _hfs(*image.shape[:2]).performSegmentCpu(cv2.cvtColor(image, cv2.COLOR_RGB2BGR), False)


def felzenszwalb(image: np.ndarray) -> np.ndarray:
    return segmentation.felzenszwalb(image, scale=500, sigma=0.8, min_size=1000)


def grabcut(
    image: np.ndarray, box: tuple | None = None, marks: np.ndarray | None = None
) -> np.ndarray:
    """Five iterations, from marks or a box; with neither, from a box 5% inside the frame."""
    height, width = image.shape[:2]
    if marks is not None:
        state = np.array([cv2.GC_PR_BGD, cv2.GC_FGD, cv2.GC_BGD], np.uint8)[marks]
    else:
        x0, y0, x1, y1 = box or (
            width // 20,
            height // 20,
            width - width // 20,
            height - height // 20,
        )
        state = np.full((height, width), cv2.GC_BGD, np.uint8)
        # It needs some background to learn from, so the outermost pixels always are.
        state[max(y0, 1) : min(y1, height - 1), max(x0, 1) : min(x1, width - 1)] = cv2.GC_PR_FGD
    cv2.setRNGSeed(0)
    cv2.grabCut(image, state, None, None, None, 5, cv2.GC_INIT_WITH_MASK)
    return np.isin(state, (cv2.GC_FGD, cv2.GC_PR_FGD))


def watershed(image: np.ndarray, marks: np.ndarray) -> np.ndarray:
    return cv2.watershed(image, marks.astype(np.int32)) == 1


def random_walker(image: np.ndarray, marks: np.ndarray) -> np.ndarray:
    return segmentation.random_walker(image, marks, mode="bf", channel_axis=-1) == 1
