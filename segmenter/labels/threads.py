"""Several rings as one, which visits each along a thread and comes back the same way."""

from typing import Any

import numpy as np


def threaded(rings: list[np.ndarray]) -> np.ndarray:
    """Filled by the even-odd rule, it covers what they cover. The rings hold (x, y)."""
    if len(rings) == 1:
        return rings[0]
    detours: list[list[tuple[int, int, int]]] = [[] for _ in rings]
    for ring, corner, other, other_corner in _threads(rings):
        detours[ring].append((corner, other, other_corner))
        detours[other].append((other_corner, ring, corner))
    # Stretches to add, and rings to visit. Recursion would not do for thousands in a row.
    waiting: list[Any] = [(0, 0, -1)]
    stretches = []
    while waiting:
        if isinstance(step := waiting.pop(), np.ndarray):
            stretches.append(step)
            continue
        ring, entry, parent = step
        count, steps, done = len(rings[ring]), [], 0
        points = rings[ring][(entry + np.arange(count + 1)) % count]
        for at, other, corner in sorted(((c - entry) % count, *to) for c, *to in detours[ring]):
            if other != parent:
                steps += [points[done : at + 1], (other, corner, ring)]
                done = at
        waiting += reversed([*steps, points[done:]])
    return np.concatenate(stretches)[:-1]


def _threads(rings: list[np.ndarray]) -> list[tuple[int, int, int, int]]:
    """The shortest lines that join all the rings, each as two rings with a corner of each."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree
    from scipy.spatial import Delaunay

    points, sizes = np.concatenate(rings), [len(ring) for ring in rings]
    owner, firsts = np.repeat(np.arange(len(rings)), sizes), np.cumsum([0, *sizes])
    triangles = Delaunay(points, qhull_options="QJ").simplices
    lines = np.stack([triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()])
    lines = lines[:, owner[lines[0]] != owner[lines[1]]]
    # A ring's own corners are chained at less than any line's cost, so the tree joins whole rings.
    chained = np.flatnonzero(np.diff(owner) == 0)
    lengths = np.linalg.norm(points[lines[0]] - points[lines[1]], axis=1)
    costs, ends = np.r_[lengths + 2, np.ones(len(chained))], np.c_[lines, [chained, chained + 1]]
    tree = minimum_spanning_tree(coo_array((costs, ends.astype(np.int32)), (len(points),) * 2))
    return [
        (owner[a], a - firsts[owner[a]], owner[b], b - firsts[owner[b]])
        for a, b in zip(*tree.nonzero(), strict=True)
        if owner[a] != owner[b]
    ]
