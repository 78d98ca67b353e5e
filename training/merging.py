"""Fit the judge that merges regions, on the regions that its own earlier versions produce."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from segmenter.weights.layers import Layers
from segmenter.weights.merging import Regions, merge_levels, share_apart
from training.layers import TrainableLayers, fit

WIDTHS = {"judge0": 32, "judge1": 16, "judge2": 1}
EDGES_PER_ROUND = 200


@dataclass(frozen=True, eq=False)
class Case:
    regions: Regions
    overlaps: list
    """For each person, the (superpixels, their segments) pixel counts."""

    @classmethod
    def of(cls, regions, nodes, truths):
        ones = np.ones(nodes.size, np.float32)
        return cls(regions, [sparse.csr_array((ones, (nodes.ravel(), t.ravel()))) for t in truths])

    def share_apart(self, regions):
        """For each edge, the share of people whose main segments in its two regions differ."""
        nodes = np.arange(len(regions.of_node))
        members = sparse.csr_array((np.ones(len(nodes), np.float32), (regions.of_node, nodes)))
        main = np.array([(members @ table).toarray().argmax(1) for table in self.overlaps])
        return (main[:, regions.pairs[:, 0]] != main[:, regions.pairs[:, 1]]).mean(0)


def boundary_strength(regions):
    """The first judge: twice the boundary network's mean along each edge."""
    return np.minimum(2 * regions.edge_sums[:, 1] / regions.edge_sums[:, 0], 1)


def collect(cases, judge, rng):
    """Rows of (weight, target, features...) from every round of merging."""
    rows = []

    def record(case, regions):
        if len(regions.pairs):
            # A wrong merge costs more the larger the smaller region is.
            stake = regions.region_sums[regions.pairs, 0].min(1) ** 0.7
            chance = np.minimum(EDGES_PER_ROUND * stake / stake.sum(), 1)
            table = np.c_[stake / chance, case.share_apart(regions), regions.features().T]
            table[:, 0] /= max(1, len(table) / 300) ** 0.75
            rows.append(table[rng.random(len(table)) < chance].astype(np.float32))
        return judge(regions)

    for case in cases:
        merge_levels(case.regions, partial(record, case))
    return np.concatenate(rows)


def fit_judge(cases, rng, turns=2, steps=4000):
    judge = boundary_strength
    for _ in range(turns):
        parameters = _fit_rows(collect(cases, judge, rng), steps)
        judge = partial(share_apart, Layers(parameters))
    return parameters


def _fit_rows(rows, steps):
    mean, spread = rows[:, 2:].mean(0), rows[:, 2:].std(0) + 1e-3
    features, target = torch.from_numpy((rows[:, 2:] - mean) / spread), torch.from_numpy(rows[:, 1])
    weight = torch.from_numpy(rows[:, 0] / rows[:, 0].mean())
    layers = TrainableLayers(WIDTHS)

    def loss_of_batch():
        batch = torch.randint(len(rows), (1024,))
        noisy = features[batch] + 0.15 * torch.randn(1024, len(mean))
        hidden = layers.mix("judge0", noisy[None, None].permute(0, 3, 1, 2)).relu()
        logit = layers.mix("judge2", layers.mix("judge1", hidden).relu()).flatten()
        return functional.binary_cross_entropy_with_logits(logit, target[batch], weight[batch])

    fit(layers, loss_of_batch, steps, rate=5e-3, decay=0.3, reports=1)
    parameters = layers.export()
    parameters["judge0.weight"] = parameters["judge0.weight"][..., 0, 0] / spread
    parameters["judge0.bias"] -= parameters["judge0.weight"] @ mean
    return parameters
