"""Fit the network that finds the object, with or without hints."""

import numpy as np
import torch
from torch.nn import functional

from segmenter.image.resample import resize
from segmenter.objects.prior import CUE_LEVEL, SIDE, crop, network_inputs
from segmenter.weights.network import unet
from training.augment import recolor, thinned
from training.layers import TrainableLayers, fit, unet_widths

WIDTHS = unet_widths((8, 24, 48, 64, 96), finest=8)
WIDTHS |= {"squeeze": 24, "read": 24, "extra": 24, "object": 1}
DEEP_WIDTHS = unet_widths((8, 32, 48, 64, 96), finest=8)
DEEP_WIDTHS |= {"squeeze": 48, "read": 32, "extra": 32, "object": 1}
BATCH = 8


def random_task(examples, modes, rng):
    example = examples[rng.integers(len(examples))]
    hints, window, mask = example.task(modes, rng)
    lab, planes = network_inputs(example.color, example.cues, hints, window)
    target = resize(crop(mask[None].astype(np.float32), window), (SIDE // 2, SIDE // 2))
    tensors = recolor(torch.from_numpy(lab), rng), torch.from_numpy(planes), torch.from_numpy(target)
    return [tensor.flip(2) for tensor in tensors] if rng.random() < 0.5 else tensors


def fit_objects(groups, steps, rng):
    """`groups` are (share of the samples, examples, chances of each mode of `Example.task`)."""
    shares = [group[0] for group in groups]
    affinity = groups[0][1][0].cues.affinity
    deep = affinity.semantics is not None
    # The last cues describe the thing itself, and would let the network learn photos by heart.
    described = affinity.embedding.shape[1] + (affinity.semantics[:, 0].size if deep else 0)
    layers = TrainableLayers(DEEP_WIDTHS if deep else WIDTHS)

    def loss_of_batch():
        chosen = [groups[index] for index in rng.choice(len(groups), BATCH, p=shares)]
        tasks = [random_task(examples, modes, rng) for _, examples, modes in chosen]
        lab, planes, target = map(torch.stack, zip(*tasks, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            planes = planes.to(torch.bfloat16, memory_format=torch.channels_last)
            extras = {CUE_LEVEL: thinned(planes, kept=-described, share=0.25)}
            logits = layers.mix("object", unet(layers, lab, extras)[0]).float()
        chance = logits.sigmoid()
        shared = (chance * target).sum((1, 2, 3))
        iou = (shared + 10) / ((chance + target).sum((1, 2, 3)) - shared + 10)
        return torch.stack([functional.binary_cross_entropy_with_logits(logits, target), 1 - iou.mean()])

    fit(layers, loss_of_batch, steps, rate=5e-3, decay=0.1)
    return layers.export()
