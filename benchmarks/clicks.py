"""A simulated person, who clicks in the middle of the worst error until the mask is good."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import distance_transform_edt

from segmenter.labels.scores import mask_iou

GOOD, MOST_CLICKS = 0.9, 20


def next_click(mask: np.ndarray, truth: np.ndarray) -> tuple[int, int, int]:
    """`truth` is 255 on the object, 0 off it, and 128 where it is not scored."""
    candidates = []
    for label, wrong in ((1, ~mask & (truth == 255)), (2, mask & (truth == 0))):
        depth = distance_transform_edt(np.pad(wrong, 1))
        y, x = np.unravel_index(depth.argmax(), depth.shape)
        candidates.append((depth[y, x], (int(x) - 1, int(y) - 1, label)))
    return max(candidates, key=lambda candidate: candidate[0])[1]


def overlaps(cut: Callable[[list], np.ndarray], truth: np.ndarray) -> list[float]:
    """The IoU after each click. `cut` is given all the clicks so far."""
    points, found, mask = [], [], np.zeros(truth.shape, bool)
    for _ in range(MOST_CLICKS):
        points = [*points, next_click(mask, truth)]
        mask = cut(points)
        found.append(mask_iou(mask, truth))
        if found[-1] >= GOOD:
            break
    return found
