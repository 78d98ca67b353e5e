"""Fit the network that finds the object from the image alone."""

import numpy as np
import torch
from torch.nn import functional

from segmenter.image.resample import resize
from training.augment import random_grid, recolor, sample
from training.data import degraded
from training.fitting import fit, mask_loss
from training.networks import MaskNetwork
from training.object_data import collages, drawn_things
from training.objects import BATCH
from training.pretrained import mobilenet
from training.workshop import exported

WIDTHS = 8, 16, 32, 48, 64
CROP, STORED = 224, 288


def fit_saliency(workshop):
    photos, rng, scaled = workshop.objects, workshop.rng, workshop.scaled
    groups = [photos, [degraded(photo, rng) for photo in photos], collages(photos, scaled(600))]
    groups = [[_planes(item) for item in group] for group in (*groups, drawn_things(scaled(120)))]
    network = MaskNetwork(mobilenet(WIDTHS))

    def random_crop(group):
        grid = random_grid((STORED, STORED), CROP, rng, zoom=(0.62, 1.1), turn=0.15)
        planes = sample(group[rng.integers(len(group))], grid)
        return recolor(planes[:3], rng), functional.avg_pool2d(planes[3:], 2)

    def loss_of_batch(_):
        chosen = rng.choice(len(groups), BATCH, p=(0.6, 0.2, 0.14, 0.06))
        lab, target = map(torch.stack, zip(*(random_crop(groups[i]) for i in chosen), strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            logits = network.logits(lab.to(memory_format=torch.channels_last))
        return mask_loss(logits.float(), target)

    fit(network, loss_of_batch, scaled(4000), rate=5e-3, decay=0.1)
    return {"learned_object": exported("learned_object", network)}


def _planes(item):
    """Lab and the mask, squeezed into a square as the product squeezes its window."""
    planes = np.concatenate([item.working().color, item.truths > 0], dtype=np.float32)
    return torch.from_numpy(resize(planes, (STORED, STORED))).half()
