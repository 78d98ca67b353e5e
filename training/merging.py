"""Fit the judge that merges regions, on the regions that its own earlier versions produce."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from segmenter.models import Model
from segmenter.weights.merging import Regions, merge_levels, share_apart
from training.cards import CARDS
from training.fitting import fit
from training.networks import Judge
from training.workshop import exported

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


def collect(cases, judge, rounds, rng):
    """Rows of (weight, target, features...) from every round of merging."""
    rows = []

    def record(case, regions):
        if len(regions.pairs):
            # A wrong merge costs more the larger the smaller region is.
            stake = regions.region_sums[regions.pairs, 0].min(1) ** 0.7
            chance = np.minimum(EDGES_PER_ROUND * stake / stake.sum(), 1)
            table = np.c_[stake / chance, case.share_apart(regions), regions.features()]
            table[:, 0] /= max(1, len(table) / 300) ** 0.75
            rows.append(table[rng.random(len(table)) < chance].astype(np.float32))
        return judge(regions)

    for case in cases:
        merge_levels(case.regions, partial(record, case), rounds)
    return np.concatenate(rows)


def fit_judge(name, cases, steps, rng, turns=2):
    judge, rounds = boundary_strength, CARDS[name]["settings"]["rounds"]
    for _ in range(turns):
        data = exported(name, _fit_rows(collect(cases, judge, rounds, rng), steps))
        judge = partial(share_apart, Model(data))
    return data


def _fit_rows(rows, steps):
    mean, spread = rows[:, 2:].mean(0), rows[:, 2:].std(0) + 1e-3
    features, target = torch.from_numpy((rows[:, 2:] - mean) / spread), torch.from_numpy(rows[:, 1])
    weight = torch.from_numpy(rows[:, 0] / rows[:, 0].mean())
    judge = Judge(len(mean))

    def loss_of_batch(_):
        batch = torch.randint(len(rows), (1024,))
        logits = judge.logits(features[batch] + 0.15 * torch.randn(1024, len(mean)))
        return functional.binary_cross_entropy_with_logits(logits, target[batch], weight[batch])

    fit(judge, loss_of_batch, steps, rate=5e-3, decay=0.3, reports=1)
    with torch.no_grad():  # so that it takes features as they come
        first = judge.layers[0]
        first.weight /= torch.from_numpy(spread)
        first.bias -= first.weight @ torch.from_numpy(mean)
    return judge
