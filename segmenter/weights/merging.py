"""Learnt region merging: at what level would people stop telling two superpixels apart?

Each round, a small network judges every pair of touching regions, and each region joins its
likeliest larger neighbour if the share of people who would separate them is under a rising
threshold. All statistics are sums, so merging adds them, and grown regions are judged afresh.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from segmenter.graph.regions import RegionGraph, distinct_pairs
from segmenter.jit import kernel
from segmenter.labels.pieces import number_sets, unite
from segmenter.models import Model

_STARK_GAP, _STARK_RATIO = 0.25, 12  # in Lab / 100, and its square over the variance on both sides
_COLOR_CUE = 4  # the column of `edge_sums` with the steps in colour across the boundary
_LETTER = 300  # the area of a large one, in the network's pixels


@dataclass(frozen=True, eq=False)
class Regions:
    """The regions of one round."""

    pairs: np.ndarray
    """(edges, 2) regions that touch."""
    edge_sums: np.ndarray
    """(edges, 1 + cues): the boundary's length, then each cue summed along it."""
    region_sums: np.ndarray
    """(regions, ...): area, frame contact, then each trait's squared norm and its columns."""
    trait_widths: np.ndarray
    of_node: np.ndarray
    """Each superpixel's region."""

    @classmethod
    def of(
        cls,
        graph: RegionGraph,
        unit: float,
        cues: Sequence[np.ndarray],
        traits: Sequence[np.ndarray],
    ) -> Self:
        """Start from superpixels, with lengths in multiples of `unit` pixels.

        `cues` are means along each edge; `traits` are (nodes, C) descriptions of each node.
        """
        area, length = (graph.area / unit**2).astype(np.float32), graph.length / unit
        edge_sums = np.array([length, *(cue * length for cue in cues)], np.float32).T.copy()
        widths = np.array([trait.shape[1] for trait in traits])
        sums = np.empty((len(graph), 2 + len(traits) + widths.sum()), np.float32)
        sums[:, 0], start = 1, 2
        for trait, width in zip(traits, widths.tolist(), strict=True):
            sums[:, start] = np.einsum("ij,ij->i", trait, trait)
            sums[:, start + 1 : (start := start + 1 + width)] = trait
        sums[:, 1] = graph.border / unit / area
        sums *= area[:, None]
        return cls(graph.pairs, edge_sums, sums, widths, np.arange(len(graph)))

    def features(self) -> np.ndarray:
        """(edges, features), all on a log scale."""
        table = _describe(self.pairs, self.edge_sums, self.region_sums, self.trait_widths)
        table += 1e-3
        return np.log(table, out=table)

    def merged(self, apart: np.ndarray, threshold: float) -> tuple[Self, np.ndarray]:
        """The next round's regions, and each edge's index there (-1 once inside a region)."""
        group, count = _join_likeliest(self.pairs, apart, threshold, self.region_sums)
        pairs, edge_index = distinct_pairs(group.take(self.pairs), count)
        edge_sums = _add_rows(self.edge_sums, edge_index, len(pairs))
        region_sums = _add_rows(self.region_sums, group, count)
        merged = type(self)(
            pairs, edge_sums, region_sums, self.trait_widths, group.take(self.of_node)
        )
        return merged, edge_index


def merge_levels(
    regions: Regions, judge: Callable[[Regions], np.ndarray], thresholds: Sequence[float]
) -> np.ndarray:
    """For each edge, the level in 0..1 at which its two superpixels fall into one region."""
    rounds, floor = [], 0.0
    for threshold in thresholds:
        apart = judge(regions)
        regions, edge_index = regions.merged(apart, threshold)
        rounds.append((apart.clip(floor, threshold), edge_index))
        floor = threshold
    levels = judge(regions).clip(floor)
    for level, edge_index in reversed(rounds):
        levels = np.where(
            edge_index < 0, level, np.append(levels, levels.dtype.type(0)).take(edge_index)
        )
    return levels.astype(float)


def share_apart(judge: Model, regions: Regions) -> np.ndarray:
    """For each edge, the predicted share of people who separate its regions."""
    [apart] = judge(regions.features())
    steps = regions.edge_sums[:, _COLOR_CUE] / regions.edge_sums[:, 0]
    _keep_stark_edges(regions.pairs, steps, regions.region_sums, regions.trait_widths[:2], apart)
    return apart


@kernel
def _keep_stark_edges(
    pairs: np.ndarray,
    steps: np.ndarray,
    region_sums: np.ndarray,
    color_widths: np.ndarray,
    apart: np.ndarray,
) -> None:
    """Raise `apart` between flat regions of very different colours, which are the first traits.

    People leave the stripes in photos unmarked, so the judge alone would overlook a plain line.
    A small region is only held back, until it is clear whether it is part of a line or a letter.
    """
    for edge in range(len(pairs)):
        if steps[edge] < 0.75 * _STARK_GAP:  # a gradient's halves differ too, but with no step
            continue
        first, second = region_sums[pairs[edge, 0]], region_sums[pairs[edge, 1]]
        to_first, to_second = 1 / first[0], 1 / second[0]
        gap, variance, start = 0.0, 0.0, 2
        for width in color_widths:
            variance += first[start] * to_first + second[start] * to_second
            for column in range(start + 1, start + 1 + width):
                one, other = first[column] * to_first, second[column] * to_second
                gap += (one - other) ** 2
                variance -= one * one + other * other
            start += 1 + width
        if gap > max(_STARK_GAP**2, _STARK_RATIO * variance):
            apart[edge] = max(apart[edge], 0.95 if min(first[0], second[0]) > _LETTER else 0.4)


@kernel
def _describe(
    pairs: np.ndarray, edge_sums: np.ndarray, region_sums: np.ndarray, trait_widths: np.ndarray
) -> np.ndarray:
    """One row of non-negative features per edge, with the smaller region first."""
    cues, traits = edge_sums.shape[1] - 1, len(trait_widths)
    # Per region: area, frame contact, outline, the first cue along the outline, traits' spreads.
    own = np.zeros((len(region_sums), 4 + traits), np.float32)
    columns = region_sums.shape[1]
    means = np.empty((len(own), columns), np.float32)
    for edge in range(len(pairs)):
        for side in range(2):
            own[pairs[edge, side], 2] += edge_sums[edge, 0]
            own[pairs[edge, side], 3] += edge_sums[edge, 1]
    for region in range(len(own)):
        own[region, 0], own[region, 1] = region_sums[region, 0], region_sums[region, 1] + 1
        own[region, 3] /= own[region, 2]
        for column in range(columns):
            means[region, column] = region_sums[region, column] / region_sums[region, 0]
        start = 2
        for trait in range(traits):
            spread = means[region, start]
            for column in range(np.uint64(start + 1), np.uint64(start + 1 + trait_widths[trait])):
                spread -= means[region, column] * means[region, column]
            own[region, 4 + trait] = max(spread, 0)
            start += 1 + trait_widths[trait]

    width = own.shape[1]
    table = np.empty((len(pairs), 2 * width + 1 + cues + traits), np.float32)
    for edge in range(len(pairs)):
        small, large = np.uint32(pairs[edge, 0]), np.uint32(pairs[edge, 1])
        if own[small, 0] > own[large, 0]:
            small, large = large, small
        for column in range(width):
            table[edge, column] = own[small, column]
            table[edge, width + column] = own[large, column]
        table[edge, 2 * width] = edge_sums[edge, 0]
        for cue in range(1, 1 + cues):
            table[edge, 2 * width + cue] = edge_sums[edge, cue] / edge_sums[edge, 0]
        start = 2
        for trait in range(traits):
            distance = np.float32(0)
            for column in range(np.uint64(start + 1), np.uint64(start + 1 + trait_widths[trait])):
                gap = means[small, column] - means[large, column]
                distance += gap * gap
            table[edge, 2 * width + 1 + cues + trait] = distance
            start += 1 + trait_widths[trait]
    return table


@kernel
def _join_likeliest(
    pairs: np.ndarray, apart: np.ndarray, threshold: float, region_sums: np.ndarray
) -> tuple[np.ndarray, int]:
    """Only the smaller region of a pair chooses, or a sliver could weld two large ones together."""
    count = len(region_sums)
    best, group = np.empty(count, np.int32), np.empty(count, np.int32)
    for region in range(count):
        best[region], group[region] = -1, region
    for edge in range(len(pairs)):
        first, second = pairs[edge, 0], pairs[edge, 1]
        small = first if region_sums[first, 0] < region_sums[second, 0] else second
        if apart[edge] < (threshold if best[small] < 0 else apart[best[small]]):
            best[small] = edge
    for chosen in best:
        if chosen >= 0:
            unite(group, np.int64(pairs[chosen, 0]), np.int64(pairs[chosen, 1]))
    return group, number_sets(group)


@kernel
def _add_rows(rows: np.ndarray, target: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros((count, rows.shape[1]), np.float32)
    for row in range(len(rows)):
        if target[row] >= 0:
            for column in range(rows.shape[1]):
                sums[np.uint32(target[row]), column] += rows[row, column]
    return sums
