"""Bare sparse matrices, applied to a whole block of vectors in one pass over their entries."""

from typing import NamedTuple

import numpy as np

from segmenter.jit import helper, kernel


class Rows(NamedTuple):
    """A CSR matrix without scipy's checks, which cost more than a small level's arithmetic.

    Indices are int32. Each row of a square matrix starts with its diagonal entry.
    """

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray

    def __matmul__(self, block: np.ndarray) -> np.ndarray:
        return self.add_product(block, np.zeros((len(self.indptr) - 1, block.shape[1])))

    def add_product(self, block: np.ndarray, out: np.ndarray) -> np.ndarray:
        _add_product(*self.unsigned(), np.ascontiguousarray(block), out)
        return out

    def relax(self, pivots: np.ndarray, rhs: np.ndarray, out: np.ndarray, backward: bool) -> None:
        """Improve the solution `out` by one Gauss-Seidel sweep that divides by `pivots`."""
        _relax(*self.unsigned(), pivots, rhs, out, backward)

    def restricted_residual(
        self, prolong: "Rows", rhs: np.ndarray, solution: np.ndarray, out: np.ndarray
    ) -> None:
        """Add prolong.T @ (rhs - self @ solution) to `out`, without storing the residual."""
        _restricted_residual(*self.unsigned(), *prolong.unsigned(), rhs, solution, out)

    def diagonal(self) -> np.ndarray:
        return self.data[self.indptr[:-1]]

    def scaled_rows(self, factors: np.ndarray) -> "Rows":
        return self._replace(data=self.data * np.repeat(factors, np.diff(self.indptr)))

    def scaled_columns(self, factors: np.ndarray) -> "Rows":
        return self._replace(data=self.data * factors.take(self.indices))

    def transposed(self, columns: int) -> "Rows":
        """Its rows are sorted."""
        return Rows(*_transpose(*self.unsigned(), columns))

    def unsigned(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The arrays for a kernel, which then need not test for negative indices."""
        return self.indptr.view(np.uint32), self.indices.view(np.uint32), self.data


@helper
def _row_times_vector(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, row: int, block: np.ndarray
) -> float:
    """For a block of one column, whose sum can stay in a register."""
    total = 0.0
    for at in range(indptr[row], indptr[row + 1]):
        total += data[at] * block[indices[at], 0]
    return total


@kernel
def _add_product(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    block: np.ndarray,
    out: np.ndarray,
) -> None:
    for row in range(len(out)):
        if out.shape[1] == 1:
            out[row, 0] += _row_times_vector(indptr, indices, data, row, block)
            continue
        for at in range(indptr[row], indptr[row + 1]):
            entry, other = data[at], indices[at]
            for column in range(out.shape[1]):
                out[row, column] += entry * block[other, column]


@kernel
def _restricted_residual(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    prolong_indptr: np.ndarray,
    prolong_indices: np.ndarray,
    prolong_data: np.ndarray,
    rhs: np.ndarray,
    solution: np.ndarray,
    out: np.ndarray,
) -> None:
    residual = np.empty(rhs.shape[1])
    for row in range(len(rhs)):
        if len(residual) == 1:
            left = rhs[row, 0] - _row_times_vector(indptr, indices, data, row, solution)
            for at in range(prolong_indptr[row], prolong_indptr[row + 1]):
                out[prolong_indices[at], 0] += prolong_data[at] * left
            continue
        for column in range(len(residual)):
            residual[column] = rhs[row, column]
        for at in range(indptr[row], indptr[row + 1]):
            entry, other = data[at], indices[at]
            for column in range(len(residual)):
                residual[column] -= entry * solution[other, column]
        for at in range(prolong_indptr[row], prolong_indptr[row + 1]):
            share, coarse = prolong_data[at], prolong_indices[at]
            for column in range(len(residual)):
                out[coarse, column] += share * residual[column]


@kernel
def _relax(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    pivots: np.ndarray,
    rhs: np.ndarray,
    out: np.ndarray,
    backward: bool,
) -> None:
    rows, columns = rhs.shape
    residual = np.empty(columns)
    for step in range(rows):
        row = np.uint32(rows - 1 - step if backward else step)
        if columns == 1:
            left = rhs[row, 0] - _row_times_vector(indptr, indices, data, row, out)
            out[row, 0] += left * (1 / pivots[row])
            continue
        for column in range(columns):
            residual[column] = rhs[row, column]
        for at in range(indptr[row], indptr[row + 1]):
            entry, other = data[at], indices[at]
            for column in range(columns):
                residual[column] -= entry * out[other, column]
        inverse = 1 / pivots[row]
        for column in range(columns):
            out[row, column] += inverse * residual[column]


@kernel
def _transpose(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, columns: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts = np.zeros(columns + 2, np.int32)  # one place late while counting, and then filling
    for column in indices:
        starts[column + 2] += 1
    for column in range(columns):
        starts[column + 2] += starts[column + 1]
    rows, values = np.empty(len(indices), np.int32), np.empty(len(indices))
    for row in range(len(indptr) - 1):
        for at in range(indptr[row], indptr[row + 1]):
            slot = starts[indices[at] + 1]
            rows[slot], values[slot] = row, data[at]
            starts[indices[at] + 1] += 1
    return starts[:-1], rows, values
