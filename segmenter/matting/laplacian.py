"""Closed-form matting (Levin, Lischinski and Weiss, 2008), held to a prior.

In each 3x3 window, opacity should be a linear function of colour. The matting Laplacian L measures
how far it is not, and (L + c I) x = c prior is solved on the band's open nodes.
"""

import numpy as np

from segmenter.jit import helper, kernel
from segmenter.matting.band import Band
from segmenter.spectral.blocks import Rows
from segmenter.spectral.linear import solve

_FLATNESS = 2e-7  # added to a window's scatter: the cost of a steep function of colour
_MOST_NODES, _OVERLAP = 300_000, 30_000  # of one solve, which bounds the memory
_TOLERANCE = 0.004  # of opacity: one level in 255


def opacity_of(band: Band, firmness: float) -> np.ndarray:
    """(nodes,) in 0..1."""
    if firmness == np.inf:
        return band.prior
    opacity, open_nodes = band.prior.copy(), np.flatnonzero(band.is_open)
    for start in range(0, len(open_nodes), _MOST_NODES):
        free = open_nodes[max(0, start - _OVERLAP) : start + _MOST_NODES + _OVERLAP]
        matrix, rhs = system(band, free, opacity, firmness)
        opacity[free] = solve(matrix, rhs, opacity[free], _TOLERANCE)
    return opacity.clip(0, 1)


def system(
    band: Band, free: np.ndarray, opacity: np.ndarray, firmness: float
) -> tuple[Rows, np.ndarray]:
    """The equations of the `free` nodes, while the others keep their opacity."""
    row_of = np.full(len(opacity) + 1, -1, np.int32)
    row_of[free] = np.arange(len(free))
    grid = band.node_at.reshape(-1), band.node_at.shape[1], band.places
    stencils = _stencils(*grid, band.colours, row_of, len(free), _FLATNESS)
    stencils[:, 12] += firmness
    rhs = firmness * band.prior[free]
    return Rows(*_rows(*grid, free, row_of, stencils, opacity, rhs)), rhs


@kernel
def _stencils(
    node_at: np.ndarray,
    width: int,
    places: np.ndarray,
    colours: np.ndarray,
    row_of: np.ndarray,
    rows: int,
    flatness: float,
) -> np.ndarray:
    """(rows, 25): each free node's entries of L, towards the 5x5 cells around it."""
    stencils = np.zeros((rows, 25))
    nodes, spots, white = np.empty(9, np.int32), np.empty(9, np.int32), np.empty((9, 3))
    for centre in places:
        count, matters = 0, False
        for dy in range(3):
            for dx in range(3):
                node = node_at[centre + (dy - 1) * width + dx - 1]
                if node >= 0:
                    nodes[count], spots[count] = node, 5 * dy + dx
                    matters |= row_of[node] >= 0
                    count += 1
        if not matters:
            continue
        _whiten(colours, nodes, count, flatness, white)
        for one in range(count):
            row = row_of[nodes[one]]
            if row >= 0:
                stencils[row, 12] += 1
                first, second, third = white[one, 0], white[one, 1], white[one, 2]
                for other in range(count):
                    likeness = first * white[other, 0] + second * white[other, 1]
                    likeness += third * white[other, 2] + 1 / count
                    stencils[row, np.uint32(12 + spots[other] - spots[one])] -= likeness
    return stencils


@helper
def _whiten(
    colours: np.ndarray, nodes: np.ndarray, count: int, flatness: float, out: np.ndarray
) -> None:
    """A window's colours less their mean, divided by the Cholesky factor of their scatter."""
    for channel in range(3):
        mean = 0.0
        for one in range(count):
            mean += colours[nodes[one], channel]
        for one in range(count):
            out[one, channel] = colours[nodes[one], channel] - mean / count
    rr = gg = bb = flatness
    rg = rb = gb = 0.0
    for one in range(count):
        red, green, blue = out[one, 0], out[one, 1], out[one, 2]
        rr, gg, bb = rr + red * red, gg + green * green, bb + blue * blue
        rg, rb, gb = rg + red * green, rb + red * blue, gb + green * blue
    first = 1 / np.sqrt(rr)
    rg, rb = rg * first, rb * first
    second = 1 / np.sqrt(gg - rg * rg)
    gb = (gb - rg * rb) * second
    third = 1 / np.sqrt(bb - rb * rb - gb * gb)
    for one in range(count):
        out[one, 0] *= first
        out[one, 1] = (out[one, 1] - rg * out[one, 0]) * second
        out[one, 2] = (out[one, 2] - rb * out[one, 0] - gb * out[one, 1]) * third


@kernel
def _rows(
    node_at: np.ndarray,
    width: int,
    places: np.ndarray,
    free: np.ndarray,
    row_of: np.ndarray,
    stencils: np.ndarray,
    opacity: np.ndarray,
    rhs: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The entries between free nodes. What settled ones contribute goes to `rhs`."""
    starts = np.zeros(len(free) + 1, np.int32)
    columns, entries = np.empty(stencils.size, np.int32), np.empty(stencils.size)
    end = 0
    for row in range(len(free)):
        columns[end], entries[end] = row, stencils[row, 12]
        end += 1
        for dy in range(5):
            for dx in range(5):
                node = node_at[places[free[row]] + (dy - 2) * width + dx - 2]
                if node < 0 or node == free[row]:
                    continue
                if row_of[node] < 0:
                    rhs[row] -= stencils[row, 5 * dy + dx] * opacity[node]
                else:
                    columns[end], entries[end] = row_of[node], stencils[row, 5 * dy + dx]
                    end += 1
        starts[row + 1] = end
    return starts, columns[:end], entries[:end]
