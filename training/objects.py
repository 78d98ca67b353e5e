"""Fit the networks that find the object from cues on the region graph, with or without hints."""

import numpy as np
import torch
from torch.nn import functional

from segmenter.image.resample import resize
from segmenter.jobs.cutout.prior import CUE_LEVEL, SIDE, crop, network_inputs
from segmenter.weights.network import unet
from training.augment import recolor, thinned
from training.data import degraded
from training.layers import TrainableLayers, fit, unet_widths
from training.object_data import Example, collages, drawn_things

# New hints must be quick, so their network is the narrower.
NARROW = unet_widths((8, 24, 48, 64, 96), finest=8) | {"squeeze": 24, "read": 24, "extra": 24}
WIDE = unet_widths((8, 32, 64, 96, 96), finest=8) | {"squeeze": 48, "read": 32, "extra": 32}
BATCH = 8


def random_task(examples, modes, rng):
    example = examples[rng.integers(len(examples))]
    hints, window, mask = example.task(modes, rng)
    lab, planes = network_inputs(example.color, example.cues, hints, window)
    target = resize(crop(mask[None].astype(np.float32), window), (SIDE // 2, SIDE // 2))
    tensors = (
        recolor(torch.from_numpy(lab), rng),
        torch.from_numpy(planes),
        torch.from_numpy(target),
    )
    return [tensor.flip(2) for tensor in tensors] if rng.random() < 0.5 else tensors


def fit_object_model(photos, model, hinted, effort, rng):
    deep = "components" in model.parameters
    views = photos + [photo.mirrored() for photo in photos]
    if not deep:
        views += [degraded(photo.zoomed(rng), rng) for photo in photos]
    views, pasted, drawings = (
        [Example.of(item, model) for item in group]
        for group in (views, collages(photos, 400 if deep else 900), drawn_things())
    )
    if hinted:
        groups = [
            (0.6, views, [0, 0.35, 0.65]),
            (0.35, pasted, [0, 0.3, 0.7]),
            (0.05, drawings, [0, 0.4, 0.6]),
        ]
    else:
        groups = [
            (0.85, views, [1, 0, 0]),
            (0.09, pasted, [1, 0, 0]),
            (0.06, drawings, [1, 0, 0]),
        ]
    widths, steps = (WIDE, 2500) if deep else (NARROW, 6000)
    return fit_objects(groups, widths, int(steps * effort), rng)


def fit_objects(groups, widths, steps, rng):
    """`groups` are (share of the samples, examples, chances of each mode of `Example.task`)."""
    shares = [group[0] for group in groups]
    affinity = groups[0][1][0].cues.affinity
    deep = affinity.semantics is not None
    # The last cues describe the thing itself, and would let the network learn photos by heart.
    described = affinity.embedding.shape[1] + (affinity.semantics[:, 0].size if deep else 0)
    layers = TrainableLayers(widths | {"object": 1})

    def loss_of_batch():
        chosen = [groups[index] for index in rng.choice(len(groups), BATCH, p=shares)]
        tasks = [random_task(examples, modes, rng) for _, examples, modes in chosen]
        lab, planes, target = map(torch.stack, zip(*tasks, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            planes = planes.to(torch.bfloat16, memory_format=torch.channels_last)
            extras = {CUE_LEVEL: thinned(planes, kept=-described, share=0.25)}
            logits = layers.mix("object", unet(layers, lab, extras)[0])
        return mask_loss(logits.float(), target)

    fit(layers, loss_of_batch, steps, rate=5e-3, decay=0.1)
    return layers.export()


def mask_loss(logits, target):
    chance = logits.sigmoid()
    shared = (chance * target).sum((1, 2, 3))
    iou = (shared + 10) / ((chance + target).sum((1, 2, 3)) - shared + 10)
    return torch.stack(
        [functional.binary_cross_entropy_with_logits(logits, target), 1 - iou.mean()]
    )
