"""Fit the network that tells countable things from their ground, on generated scenes."""

import numpy as np
import torch
from torch.nn import functional

from training.augment import random_grid, recolor, sample
from training.data import scenes
from training.fitting import fit
from training.networks import MaskNetwork, PlainEncoder
from training.workshop import exported

WIDTHS = 16, 24, 32, 48, 48
BATCH, CROP = 8, 160
LARGEST = 12_000  # pixels; in a crop, a larger shape cannot be told from the ground


def fit_things(workshop):
    """One crop in each batch is from a photo, where nothing counts as a thing."""
    rng = workshop.rng
    groups = scenes(workshop.scaled(2500), rng), workshop.photos
    drawings, photos = (list(map(_planes, group)) for group in groups)
    network = MaskNetwork(PlainEncoder(WIDTHS))

    def random_crop(group):
        planes = group[rng.integers(len(group))]
        planes = sample(planes, random_grid(planes.shape[1:], CROP, rng, zoom=(0.55, 1.4)))
        return recolor(planes[:3], rng), functional.avg_pool2d(planes[3:], 2)

    def loss_of_batch(_):
        crops = map(random_crop, [photos] + [drawings] * (BATCH - 1))
        lab, target = map(torch.stack, zip(*crops, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            logits = network.logits(lab)
        # Things are rare, and a faint one should still count.
        return functional.binary_cross_entropy_with_logits(
            logits.float(), target, pos_weight=torch.tensor(2.0)
        )

    fit(network, loss_of_batch, workshop.scaled(20000), rate=3e-3)
    return {"things": exported("things", network)}


def _planes(item):
    labels = item.truths[:1]
    things = (labels > 0) * (np.bincount(labels.ravel()) < LARGEST)[labels] * item.has_things
    return torch.from_numpy(np.concatenate([item.working().color, things], dtype=np.float16))
