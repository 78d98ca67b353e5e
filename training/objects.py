"""Fit the networks that find the object from cues on the region graph, with or without hints."""

import numpy as np
import torch
from torch.nn import functional

from segmenter.image.resample import resize
from segmenter.jobs.cutout.prior import CUE_LEVEL, crop, network_inputs
from training.augment import recolor, thinned
from training.cards import CARDS
from training.data import degraded
from training.fitting import fit
from training.model import region_model
from training.networks import Extra, MaskNetwork, PlainEncoder
from training.object_data import Example, collages, drawn_things
from training.workshop import exported

# The levels' widths, and the cues'. New hints must be quick, so their network is the narrower.
WIDTHS = {"learned": ((8, 24, 48, 64, 96), (24, 24)), "deep": ((8, 32, 64, 96, 96), (48, 32))}
STEPS, COLLAGES = {"learned": 6000, "deep": 2500}, {"learned": 900, "deep": 400}
# For photos, collages and drawings: the share of samples, and of each mode of `Example.task`.
MIXTURES = {
    "hints": [(0.6, [0, 0.35, 0.65]), (0.35, [0, 0.3, 0.7]), (0.05, [0, 0.4, 0.6])],
    "object": [(0.85, [1, 0, 0]), (0.09, [1, 0, 0]), (0.06, [1, 0, 0])],
}
BATCH = 8


def random_task(examples, modes, side, rng):
    example = examples[rng.integers(len(examples))]
    hints, window, mask = example.task(modes, rng)
    lab, planes = network_inputs(example.color, example.cues, hints, window, side)
    target = resize(crop(mask[None].astype(np.float32), window), (side // 2, side // 2))
    tensors = (
        recolor(torch.from_numpy(lab), rng),
        torch.from_numpy(planes),
        torch.from_numpy(target),
    )
    return [tensor.flip(2) for tensor in tensors] if rng.random() < 0.5 else tensors


def fit_object_model(workshop, name):
    (weighting, task), photos, rng = name.split("_"), workshop.objects, workshop.rng
    views = photos + [photo.mirrored() for photo in photos]
    if weighting == "learned":  # the backbone would take too long over so many
        views += [degraded(photo.zoomed(rng), rng) for photo in photos]
    pasted = collages(photos, workshop.scaled(COLLAGES[weighting]))
    model = region_model(weighting, workshop)
    groups = [
        [Example.of(item, *model) for item in group]
        for group in (views, pasted, drawn_things(workshop.scaled(120)))
    ]
    shares, modes = zip(*MIXTURES[task], strict=True)
    side, (widths, reading) = CARDS[name]["settings"]["side"], WIDTHS[weighting]
    channels = len(random_task(groups[0], modes[0], side, rng)[1])
    network = MaskNetwork(PlainEncoder(widths, Extra(CUE_LEVEL, channels, *reading)))
    # The last cues describe the thing itself, and would let the network learn photos by heart.
    described = sum(trait.shape[1] for trait in groups[0][0].cues.affinity.traits)

    def loss_of_batch():
        chosen = rng.choice(len(groups), BATCH, p=shares)
        tasks = [random_task(groups[index], modes[index], side, rng) for index in chosen]
        lab, planes, target = map(torch.stack, zip(*tasks, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            planes = planes.to(torch.bfloat16, memory_format=torch.channels_last)
            logits = network.logits(lab, thinned(planes, kept=-described, share=0.25))
        return mask_loss(logits.float(), target)

    fit(network, loss_of_batch, workshop.scaled(STEPS[weighting]), rate=5e-3, decay=0.1)
    return {name: exported(name, network)}


def mask_loss(logits, target):
    chance = logits.sigmoid()
    shared = (chance * target).sum((1, 2, 3))
    iou = (shared + 10) / ((chance + target).sum((1, 2, 3)) - shared + 10)
    return torch.stack(
        [functional.binary_cross_entropy_with_logits(logits, target), 1 - iou.mean()]
    )
