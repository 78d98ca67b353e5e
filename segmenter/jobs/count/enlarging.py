"""A view's things at the picture's size, with smooth outlines."""

import numpy as np

from segmenter.jit import helper, kernel
from segmenter.jobs.count.splitting import Things
from segmenter.jobs.count.view import between


def drawn(things: Things, kept: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Those that are `kept`, under their own labels."""
    labels = np.where(kept, np.arange(len(kept), dtype=np.int32), 0).take(things.labels)
    return enlarged(labels, things.view.fine[0], shape)


def enlarged(labels: np.ndarray, odds: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Outlines run where the log odds of a thing are 0."""
    if labels.shape == shape:
        return labels
    full = np.zeros(shape, np.int32)
    down, across = (
        ((np.arange(side) + 0.5) * cells / side - 0.5).clip(0, max(cells - 1.001, 0))
        for cells, side in zip(labels.shape, shape, strict=True)
    )
    starts = np.searchsorted(across, np.arange(labels.shape[1] + 1))
    _redraw(labels, odds, down, across, starts, full)
    return full


@kernel
def _redraw(
    labels: np.ndarray,
    odds: np.ndarray,
    down: np.ndarray,
    across: np.ndarray,
    starts: np.ndarray,
    full: np.ndarray,
) -> None:
    """`down` and `across` place the picture's pixels in the view, whose columns have `starts`."""
    rows, columns = labels.shape
    near, found, listed_for = np.empty(columns, np.int32), 0, -1
    for row, y in enumerate(down):
        above, below = labels[int(y)], labels[min(int(y) + 1, rows - 1)]
        if int(y) != listed_for:  # most cells are ground, and are passed over without a branch
            found, listed_for = 0, int(y)
            for left in range(columns):
                right = min(left + 1, columns - 1)
                near[found] = left
                found += (above[left] | above[right] | below[left] | below[right]) != 0
        for left in near[:found]:
            right = min(left + 1, columns - 1)
            around = above[left], above[right], below[left], below[right]
            most, rivals = max(around), 0
            for own in around:
                rivals += 0 < own < most
            for column in range(starts[left], starts[left + 1]):
                if min(around) == most or between(odds, y, across[column]) > 0:
                    full[row, column] = (
                        _commonest(labels, around, y, across[column]) if rivals else most
                    )


@helper
def _commonest(labels: np.ndarray, rivals: tuple[int, ...], y: float, x: float) -> int:
    """The thing with the most weight within two pixels."""
    best, most = 0, 0.0
    for rival in rivals:
        weight = 0.0
        if rival and rival != best:
            for row in range(max(int(y) - 1, 0), min(int(y) + 3, labels.shape[0])):
                for column in range(max(int(x) - 1, 0), min(int(x) + 3, labels.shape[1])):
                    near = (2 - abs(row - y)) * (2 - abs(column - x))
                    weight += near * (labels[row, column] == rival)
        if weight > most:
            best, most = rival, weight
    return best
