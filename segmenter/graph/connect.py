"""Make a partition's parts connected without changing their number."""

import heapq

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components


def connect_parts(parts: np.ndarray, weights: sparse.csr_array, mass: np.ndarray) -> np.ndarray:
    """Split parts 0..k-1 into connected pieces, and rejoin the least distinct until k remain.

    A graph of more than k islands cannot have k connected parts; its parts stay as they are.
    """
    k = parts.max() + 1
    rows, columns = np.arange(len(parts)).repeat(np.diff(weights.indptr)), weights.indices
    inside = parts[rows] == parts[columns]
    within = sparse.csr_array(
        (weights.data * inside, columns, weights.indptr), weights.shape, copy=True
    )
    within.eliminate_zeros()
    count, piece = connected_components(within, connection="strong")  # spares a transpose
    if count == k:
        return parts

    ends = piece[rows[~inside]], piece[columns[~inside]]
    between = sparse.csr_array((weights.data[~inside], ends), (count, count)).tolil()
    links = [dict(zip(*row, strict=True)) for row in zip(between.rows, between.data, strict=True)]
    volume = np.bincount(piece, mass)

    def urgency(one: int) -> tuple[float, int]:
        return -sum(links[one].values()) / volume[one], one

    queue = sorted(urgency(one) for one in range(count) if links[one])
    merges: list[tuple[int, int]] = []
    while queue and count - len(merges) > k:
        entry = heapq.heappop(queue)
        one = entry[1]
        if not links[one]:
            continue
        if entry != urgency(one):
            heapq.heappush(queue, urgency(one))
            continue
        target = max(links[one], key=links[one].__getitem__)
        for other, weight in links[one].items():
            del links[other][one]
            if other != target:
                links[other][target] = links[target][other] = links[target].get(other, 0) + weight
        links[one] = {}
        volume[target] += volume[one]
        merges.append((one, target))
    if count - len(merges) > k:
        return parts
    owner = np.arange(count)
    for one, target in reversed(merges):
        owner[one] = owner[target]
    return np.unique(owner, return_inverse=True)[1][piece]
