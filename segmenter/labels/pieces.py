"""A label image as horizontal runs, so that work on its connected pieces follows its boundaries."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from segmenter.jit import helper, kernel
from segmenter.labels.runs import Runs, run_starts


@dataclass(frozen=True, eq=False)
class Pieces:
    """The 4-connected pieces of a label image. Negative labels form pieces that touch nothing."""

    starts: np.ndarray
    """Each run's first pixel as a flat index, and the image's size at the end."""
    of_run: np.ndarray
    """Each run's piece, numbered in reading order."""
    contacts: np.ndarray
    """(n, 2) pieces that touch, with repeats."""
    label: np.ndarray
    area: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray) -> Self:
        """Of an image or a volume."""
        rows = labels.reshape(-1, labels.shape[-1])
        starts = np.append(run_starts(rows), labels.size)
        run_label = labels.take(starts[:-1])
        if labels.ndim == 2:
            of_run, contacts = _link_runs(starts, run_label, labels.shape[1])
        else:
            of_run, contacts = _link_in_depth(starts[:-1], run_label, labels.shape)
        label = np.empty(of_run.max() + 1, np.int32)
        label[of_run] = run_label
        area = np.bincount(of_run, np.diff(starts)).astype(np.int64)
        return cls(starts, of_run, contacts, label, area)

    def runs(self, shape: tuple[int, int]) -> Runs:
        """With the pieces' numbers as labels."""
        numbers = np.arange(len(self.label))
        return Runs(shape, self.starts[:-1], np.diff(self.starts), self.of_run, numbers)

    def paint(self, values: np.ndarray, out: np.ndarray) -> np.ndarray:
        """Fill each piece of `out` with its value."""
        _paint(self.starts, values.astype(np.int32).take(self.of_run), out.reshape(-1))
        return out

    def absorb(self, keep: np.ndarray, looks: np.ndarray) -> np.ndarray:
        """For each piece, the kept piece that it joins, through the neighbour most like it.

        `looks` is (pieces, C); among equals the largest wins. On an island with no kept piece,
        the largest is kept.
        """
        owner = np.where(keep | (self.label < 0), np.arange(len(keep)), -1)
        looks = np.ascontiguousarray(looks, np.float32)
        contacts = self.contacts.copy()
        while True:
            contacts = contacts[: _join_neighbours(owner, contacts, looks, self.area)]
            if (owner >= 0).all():
                return owner
            links = sparse.coo_array((np.ones(len(contacts)), contacts.T), (len(owner),) * 2)
            island = connected_components(links, directed=False)[1]
            largest = np.flatnonzero(_largest_of_each(island, self.area) & (owner < 0))
            owner[largest] = largest

    def largest(self) -> np.ndarray:
        """Whether each piece is the largest of its label."""
        return _largest_of_each(self.label, self.area)


def _largest_of_each(group: np.ndarray, area: np.ndarray) -> np.ndarray:
    order = np.lexsort((-area, group))
    is_largest = np.zeros(len(order), bool)
    is_largest[order[np.diff(group[order], prepend=-2) != 0]] = True
    return is_largest


def _link_in_depth(
    starts: np.ndarray, label: np.ndarray, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Of two runs that touch, one starts beside the other along some axis."""
    places, found = np.unravel_index(starts, shape), []
    for axis, side in product(range(3), (-1, 1)):
        own = np.flatnonzero((places[axis] + side >= 0) & (places[axis] + side < shape[axis]))
        beside = starts[own] + side * math.prod(shape[axis + 1 :])
        found.append(np.c_[own, np.searchsorted(starts, beside, "right") - 1].astype(np.int32))
    pairs = np.concatenate(found)
    is_same = label[pairs[:, 0]] == label[pairs[:, 1]]
    links = sparse.coo_array((np.ones(is_same.sum(), bool), pairs[is_same].T), (len(starts),) * 2)
    of_run = connected_components(links, directed=False)[1]
    return of_run, of_run[pairs[~is_same & (label[pairs] >= 0).all(1)]]


@kernel
def _link_runs(starts: np.ndarray, label: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    count = len(label)
    parent = np.empty(count, np.int32)
    contacts = np.empty((3 * count, 2), np.int32)
    found = above = row_end = 0
    for run in range(count):
        parent[run] = run
        if starts[run] == row_end:
            row_end += width
        elif min(label[run], label[run - 1]) >= 0:
            contacts[found, 0], contacts[found, 1] = run, run - 1
            found += 1
        while starts[above] + width < starts[run + 1]:
            if label[above] == label[run]:
                unite(parent, run, above)
            elif min(label[run], label[above]) >= 0:
                contacts[found, 0], contacts[found, 1] = run, above
                found += 1
            if starts[above + 1] + width > starts[run + 1]:
                break
            above += 1
    number_sets(parent)
    for i in range(found):
        contacts[i, 0], contacts[i, 1] = parent[contacts[i, 0]], parent[contacts[i, 1]]
    return parent, contacts[:found]


@helper
def unite(parent: np.ndarray, a: int, b: int) -> None:
    """Join two sets of a union-find forest whose roots are their sets' lowest members."""
    while parent[a] != a:
        parent[a] = parent[parent[a]]
        a = parent[a]
    while parent[b] != b:
        parent[b] = parent[parent[b]]
        b = parent[b]
    parent[max(a, b)] = min(a, b)


@helper
def number_sets(parent: np.ndarray) -> int:
    """Turn such a forest into set numbers in place, and return how many there are."""
    count = 0
    for i in range(len(parent)):
        if parent[i] == i:
            parent[i] = count
            count += 1
        else:
            parent[i] = parent[parent[i]]
    return count


@kernel
def _paint(starts: np.ndarray, values: np.ndarray, out: np.ndarray) -> None:
    for run in range(len(values)):
        value = values[run]
        for i in range(np.uint64(starts[run]), np.uint64(starts[run + 1])):
            out[i] = value


@kernel
def _join_neighbours(
    owner: np.ndarray, contacts: np.ndarray, looks: np.ndarray, area: np.ndarray
) -> int:
    """Give ownerless pieces their best neighbours' owners, ring by ring, as far as owners reach.

    Moves the contacts between pieces that stay ownerless to the front, and returns their number.
    """
    best_cost, best = np.empty(len(owner)), np.empty(len(owner), np.int64)
    for one in range(len(owner)):
        best[one] = -1
    count, joined = len(contacts), True
    while joined:
        waiting = 0
        for i in range(count):
            piece, other = np.uint32(contacts[i, 0]), np.uint32(contacts[i, 1])
            if owner[piece] >= 0:
                piece, other = other, piece
            if owner[piece] >= 0:
                continue
            if owner[other] < 0:
                contacts[waiting, 0], contacts[waiting, 1] = piece, other
                waiting += 1
                continue
            cost = 1e-9 / area[owner[other]]
            for channel in range(looks.shape[1]):
                gap = looks[piece, channel] - looks[owner[other], channel]
                cost += gap * gap
            if best[piece] < 0 or cost < best_cost[piece]:
                best_cost[piece], best[piece] = cost, owner[other]
        count, joined = waiting, False
        for one in range(len(owner)):
            if owner[one] < 0 <= best[one]:
                owner[one], joined = best[one], True
    return count
