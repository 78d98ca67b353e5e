"""Fit the network that finds the object from the image alone."""

import numpy as np
import torch
from torch.nn import functional

from segmenter.image.resample import resize
from segmenter.weights.mobilenet import mobile_unet
from training.augment import random_grid, recolor, sample
from training.data import degraded
from training.layers import TrainableLayers, fit, unet_widths
from training.object_data import collages, drawn_things
from training.objects import BATCH, mask_loss
from training.pretrained import mobilenet

WIDTHS = unet_widths((8, 16, 32, 48, 64), finest=8) | {"object": 1}
CROP, STORED = 224, 288


def fit_saliency(photos, effort, rng):
    groups = [photos, [degraded(photo, rng) for photo in photos], collages(photos, 600)]
    groups = [[_planes(item) for item in group] for group in (*groups, drawn_things())]
    layers = TrainableLayers(WIDTHS, mobilenet())

    def random_crop(group):
        grid = random_grid((STORED, STORED), CROP, rng, zoom=(0.62, 1.1), turn=0.15)
        planes = sample(group[rng.integers(len(group))], grid)
        return recolor(planes[:3], rng), functional.avg_pool2d(planes[3:], 2)

    def loss_of_batch():
        chosen = rng.choice(len(groups), BATCH, p=(0.6, 0.2, 0.14, 0.06))
        lab, target = map(torch.stack, zip(*(random_crop(groups[i]) for i in chosen), strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            logits = layers.mix("object", mobile_unet(layers, lab)[0])
        return mask_loss(logits.float(), target)

    fit(layers, loss_of_batch, int(4000 * effort), rate=5e-3, decay=0.1)
    return layers.export()


def _planes(item):
    """Lab and the mask, squeezed into a square as the product squeezes its window."""
    planes = np.concatenate([item.working().color, item.truths > 0], dtype=np.float32)
    return torch.from_numpy(resize(planes, (STORED, STORED))).half()
