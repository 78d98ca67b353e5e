"""The eigenproblem as seen from a coarser space: P^T L P and P^T M P."""

import numpy as np

from segmenter.jit import kernel
from segmenter.spectral.blocks import Rows


class FillInError(Exception):
    pass


def coarsen(
    laplacian: Rows, mass: Rows, prolong: Rows, restrict: Rows, most: int = 0
) -> tuple[Rows, Rows]:
    """Both products in one pass, as the two matrices have their entries in the same places.

    It gives up once they have over `most` entries, and more than the fine ones.
    """
    size = len(restrict.indptr) - 1
    room = max(most, len(mass.data)) + size + 1
    indptr, indices = np.zeros(size + 1, np.int32), np.empty(room, np.int32)
    entries = np.empty((2, room))
    factors = *restrict.unsigned(), *laplacian.unsigned(), mass.data, *prolong.unsigned()
    if not _triple_product(*factors, indptr, indices, entries):
        raise FillInError
    used = indptr[-1]
    stiffness, inertia = (Rows(indptr, indices[:used], data[:used]) for data in entries)
    return stiffness, inertia


@kernel
def _triple_product(
    left_indptr: np.ndarray,
    left_indices: np.ndarray,
    left_data: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    first_data: np.ndarray,
    second_data: np.ndarray,
    right_indptr: np.ndarray,
    right_indices: np.ndarray,
    right_data: np.ndarray,
    out_indptr: np.ndarray,
    out_indices: np.ndarray,
    out_data: np.ndarray,
) -> bool:
    """Fill `out` with left @ first @ right and left @ second @ right; False if it is too short."""
    fine, coarse = len(indptr) - 1, len(left_indptr) - 1
    sums = np.zeros((fine + coarse, 2))  # one row of left @ middle, then one of the result
    seen = np.zeros(fine + coarse, np.bool_)
    reached = np.empty(fine + 1, np.uint32)
    end = 0
    for row in range(coarse):
        if end + coarse >= len(out_indices):
            return False
        count = 0
        for at in range(left_indptr[row], left_indptr[row + 1]):
            node, share = left_indices[at], left_data[at]
            for to in range(indptr[node], indptr[node + 1]):
                other = indices[to]
                reached[count] = other
                count += not seen[other]  # a branch here would be mispredicted half the time
                seen[other] = True
                sums[other, 0] += share * first_data[to]
                sums[other, 1] += share * second_data[to]
        out_indices[end], seen[fine + row] = row, True
        end += 1
        for at in range(count):
            node = reached[at]
            first, second = sums[node, 0], sums[node, 1]
            sums[node, 0], sums[node, 1], seen[node] = 0.0, 0.0, False
            for to in range(right_indptr[node], right_indptr[node + 1]):
                slot = fine + right_indices[to]
                out_indices[end] = right_indices[to]
                end += not seen[slot]
                seen[slot] = True
                sums[slot, 0] += first * right_data[to]
                sums[slot, 1] += second * right_data[to]
        for at in range(out_indptr[row], end):
            slot = fine + out_indices[at]
            out_data[0, at], out_data[1, at] = sums[slot, 0], sums[slot, 1]
            sums[slot, 0], sums[slot, 1], seen[slot] = 0.0, 0.0, False
        out_indptr[row + 1] = end
    return True
