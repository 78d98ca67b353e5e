"""Fit the network that says where people draw boundaries and which pixels they keep together."""

from dataclasses import dataclass

import numpy as np
import torch
from skimage.segmentation import find_boundaries
from torch.nn import functional

from segmenter.image.resample import resize
from segmenter.weights.deep import TOKEN_LEVEL, token_planes
from training.augment import aligned_grid, random_grid, recolor, sample, thinned
from training.fitting import fit

BATCH, POINTS = 6, 224
CROP, DEEP_CROP = 224, 288
CELL = 2 << TOKEN_LEVEL


@dataclass(frozen=True, eq=False)
class Example:
    planes: torch.Tensor
    """(4, H, W): Lab, and the share of people who drew a boundary there."""
    truths: np.ndarray
    tokens: torch.Tensor | None

    @classmethod
    def of(cls, item, tokens=None):
        drawn = np.mean([find_boundaries(truth) for truth in item.truths], axis=0, keepdims=True)
        planes = np.concatenate([item.working().color, drawn], dtype=np.float32)
        if tokens is not None:
            planes = resize(planes, (CELL * tokens.shape[2], CELL * tokens.shape[3]))
            tokens = torch.from_numpy(token_planes(tokens)).half()
        return cls(torch.from_numpy(planes).half(), item.truths, tokens)

    def random_crop(self, rng):
        """Lab, boundaries, some cells, how often people keep each two together, and tokens."""
        shape = self.planes.shape[1:]
        if self.tokens is None:
            grid, tokens = random_grid(shape, CROP, rng), torch.empty(0)
        else:
            grid = aligned_grid(shape, DEEP_CROP, CELL, rng)
            tokens = sample(self.tokens, grid[:, CELL // 2 :: CELL, CELL // 2 :: CELL], "nearest")
        planes = sample(self.planes, grid)
        cells = torch.from_numpy(rng.choice((grid.shape[1] // 4) ** 2, POINTS, replace=False))
        x, y = grid[0, 2::4, 2::4].reshape(-1, 2)[cells].numpy().T
        height, width = self.truths.shape[1:]
        labels = self.truths[:, _mirror(y, height), _mirror(x, width)]
        together = (labels[:, :, None] == labels[:, None]).mean(0, dtype=np.float32)
        drawn = functional.avg_pool2d(planes[3:], 2)
        return recolor(planes[:3], rng), drawn, cells, torch.from_numpy(together), tokens


def _mirror(position, size):
    return ((1 - np.abs((position + 1) % 4 - 2) / 2) * size).astype(int).clip(0, size - 1)


def loss(network, crops):
    lab, drawn, cells, together, tokens = map(torch.stack, zip(*crops, strict=True))
    extras = [thinned(tokens, kept=12)] if tokens.numel() else []
    with torch.autocast("cpu", torch.bfloat16):
        edge, embedding = network.logits(lab.to(memory_format=torch.channels_last), *extras)
    # Boundaries are rare, and missing one merges two objects.
    edge_loss = functional.binary_cross_entropy_with_logits(
        edge.float(), drawn, pos_weight=torch.tensor(3.0)
    )
    points = embedding.float().flatten(2).mT.take_along_dim(cells[..., None], 1)
    squares = points.square().sum(2)
    distance = squares[:, None] + squares[..., None] - 2 * points @ points.mT
    side = embedding.shape[-1]
    places = torch.stack([cells // side, cells % side], 2).float()
    nearness = 1 / (1 + torch.cdist(places, places).square() / 12**2)
    pair_loss = functional.binary_cross_entropy_with_logits(
        4 - 3 * (distance + 0.01).sqrt(), together, nearness / nearness.mean()
    )
    return torch.stack([edge_loss, (1 if extras else 0.4) * pair_loss])


def fit_network(network, photos, drawings, steps, rate, rng):
    def loss_of_batch(_):
        chosen = [photos[index] for index in rng.integers(len(photos), size=BATCH - 1)]
        chosen.append(drawings[rng.integers(len(drawings))])
        return loss(network, [one.random_crop(rng) for one in chosen])

    fit(network, loss_of_batch, steps, rate)
