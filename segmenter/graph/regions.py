"""The region graph: superpixels as nodes, with an edge wherever two touch."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from segmenter.jit import kernel
from segmenter.spectral.blocks import Rows


@dataclass(frozen=True, eq=False)
class RegionGraph:
    nodes: np.ndarray
    """(h, w) int32: each pixel's node, or -1."""
    area: np.ndarray
    """(n,) pixels in each node."""
    centre: np.ndarray
    """(n, 2) each node's mean y and x."""
    pairs: np.ndarray
    """(edges, 2) int32: the two nodes of each edge."""
    cracks: np.ndarray
    """Flat indices of the pixels with another node to their right or below, once for each."""
    edge_of_crack: np.ndarray

    @classmethod
    def of(cls, nodes: np.ndarray) -> Self:
        count = int(nodes.max()) + 1
        moments, cracks, ends = _scan(nodes, count)
        pairs, edge_of_crack = distinct_pairs(ends, count)
        area = moments[:, 0].astype(float)
        return cls(nodes, area, moments[:, 1:] / area[:, None], pairs, cracks, edge_of_crack)

    def __len__(self) -> int:
        return len(self.area)

    @cached_property
    def length(self) -> np.ndarray:
        """(edges,) the length of each shared boundary, in pixel sides."""
        return np.bincount(self.edge_of_crack).astype(float)

    @cached_property
    def border(self) -> np.ndarray:
        """(n,) the length of each node's contact with the image's frame."""
        frame = np.concatenate([*self.nodes[[0, -1]], *self.nodes.T[[0, -1]]])
        return np.bincount(frame[frame >= 0], minlength=len(self)).astype(float)

    def means(self, planes: np.ndarray) -> np.ndarray:
        """(n, C): each node's mean of (C, h, w) planes."""
        flat = np.ascontiguousarray(planes, np.float32).reshape(len(planes), -1)
        return _sum_by_node(flat, self.nodes.ravel(), len(self)) / self.area[:, None]

    def at_centres(self, planes: np.ndarray) -> np.ndarray:
        """(n, C): planes of any resolution, interpolated at each node's centre."""
        size = np.array(planes.shape[1:])
        position = ((self.centre + 0.5) * size / self.nodes.shape - 0.5).clip(0, size - 1)
        low = position.astype(int)
        (top, left), (bottom, right) = low.T, np.minimum(low + 1, size - 1).T
        down, across = (position - low).astype(np.float32).T
        flat, top, bottom = planes.reshape(len(planes), -1), top * size[1], bottom * size[1]
        upper = flat.take(top + left, 1) * (1 - across) + flat.take(top + right, 1) * across
        lower = flat.take(bottom + left, 1) * (1 - across) + flat.take(bottom + right, 1) * across
        return (upper * (1 - down) + lower * down).T

    def around_nodes(self, values: np.ndarray) -> np.ndarray:
        """(n,): the sum over each node's edges of one value per edge."""
        return np.bincount(self.pairs.ravel(), values.repeat(2), len(self))

    def squared_gaps(self, values: np.ndarray) -> np.ndarray:
        """(edges,): the squared distance between the (n, C) values at each edge's ends."""
        gaps = values.take(self.pairs[:, 0], axis=0) - values.take(self.pairs[:, 1], axis=0)
        return np.einsum("ij,ij->i", gaps, gaps)

    def degrees(self, weights: sparse.csr_array) -> np.ndarray:
        """Each node's degree, with the pixel pairs inside it as a self-loop of weight 1 each.

        Without that loop a lone superpixel has cut / volume = 1, and is never cut out.
        """
        return self.inner_pairs() + weights.sum(1)

    def inner_pairs(self) -> np.ndarray:
        return 4 * self.area - self.around_nodes(self.length)


def symmetric(pairs: np.ndarray, values: np.ndarray, count: int) -> sparse.csr_array:
    """The matrix that holds each pair's value on both sides of its diagonal."""
    # Transposing twice sorts the entries in a third of the time that scipy takes to.
    ends, starts = pairs.astype(np.int32).ravel(), np.arange(pairs.size + 1, dtype=np.int32)
    by_node = Rows(starts, ends, values.repeat(2).astype(float)).transposed(count)
    indptr, indices, data = by_node._replace(indices=ends.take(by_node.indices ^ 1)).transposed(
        count
    )
    return sparse.csr_array((data, indices, indptr), (count, count))


@kernel
def distinct_pairs(pairs: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct unordered pairs, and each given pair's index among them (-1 for a loop)."""
    newest = np.empty(count, np.int32)  # heads of lists, chained through `older`
    for node in range(count):
        newest[node] = -1
    older, index = np.empty(len(pairs), np.int32), np.empty(len(pairs), np.int32)
    distinct = np.empty((len(pairs), 2), np.int32)
    found = 0
    for i in range(len(pairs)):
        # Listing under the higher node keeps lists short: a background has a low number.
        low, high = min(pairs[i, 0], pairs[i, 1]), max(pairs[i, 0], pairs[i, 1])
        edge = newest[high] if low != high else -1
        while edge >= 0 and distinct[edge, 0] != low:
            edge = older[edge]
        if edge < 0 and low != high:
            edge, found = found, found + 1
            distinct[edge, 0], distinct[edge, 1] = low, high
            older[edge], newest[high] = newest[high], edge
        index[i] = edge
    return distinct[:found], index


@kernel
def _scan(nodes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's pixel count and sums of y and x, the cracks, and the nodes on their sides."""
    height, width = nodes.shape
    moments = np.zeros((count, 3), np.int64)
    cracks = np.empty(2 * nodes.size + 1, np.int32)
    ends = np.empty((len(cracks), 2), np.int32)
    found = np.uint64(0)
    for y in range(height):
        row, below = nodes[y], nodes[min(y + 1, height - 1)]
        for x in range(width):
            node, right, pixel = row[x], row[min(x + 1, width - 1)], y * width + x
            if node < 0:
                continue
            moments[np.uint32(node), 0] += 1
            moments[np.uint32(node), 1] += y
            moments[np.uint32(node), 2] += x
            cracks[found], ends[found, 0], ends[found, 1] = pixel, node, right
            found += np.uint64((right != node) & (right >= 0))
            cracks[found], ends[found, 0], ends[found, 1] = pixel, node, below[x]
            found += np.uint64((below[x] != node) & (below[x] >= 0))
    return moments, cracks[:found].copy(), ends[:found]


@kernel
def _sum_by_node(planes: np.ndarray, nodes: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros((count + 1, len(planes)))  # the first row takes the pixels left out
    for channel in range(len(planes)):
        # Four far-apart pixels at a time: neighbours share a sum and would wait for each other.
        quarter = len(nodes) // 4
        for first in range(quarter):
            for part in range(4):
                pixel = np.uint64(first + part * quarter)
                sums[np.uint32(nodes[pixel] + 1), channel] += planes[channel, pixel]
        for last in range(4 * quarter, len(nodes)):
            sums[nodes[last] + 1, channel] += planes[channel, last]
    return sums[1:]
