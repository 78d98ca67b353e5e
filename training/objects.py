"""Fit the network that finds the object from cues on the region graph."""

import numpy as np
import torch

from segmenter.image.resample import resize
from segmenter.jobs.cutout.prior import CUE_LEVEL, crop, network_inputs
from training.augment import recolor, thinned
from training.cards import CARDS
from training.fitting import fit, mask_loss
from training.model import region_model
from training.networks import Extra, MaskNetwork, PlainEncoder
from training.object_data import Example, collages, drawn_things
from training.workshop import exported

WIDTHS, CUE_WIDTHS = (8, 32, 64, 96, 96), (48, 32)
STEPS, COLLAGES, BATCH = 2500, 400, 8
SHARES = 0.85, 0.09, 0.06  # of photos, collages and drawings


def random_task(examples, side, rng):
    example = examples[rng.integers(len(examples))]
    window, mask = example.window(rng), example.objects > 0
    lab, planes = network_inputs(example.color, example.cues, window, side)
    target = resize(crop(mask[None].astype(np.float32), window), (side // 2, side // 2))
    tensors = (
        recolor(torch.from_numpy(lab), rng),
        torch.from_numpy(planes),
        torch.from_numpy(target),
    )
    return [tensor.flip(2) for tensor in tensors] if rng.random() < 0.5 else tensors


def fit_deep_object(workshop):
    photos, rng = workshop.objects, workshop.rng
    views = photos + [photo.mirrored() for photo in photos]
    pasted = collages(photos, workshop.scaled(COLLAGES))
    model = region_model("deep", workshop)
    groups = [
        [Example.of(item, *model) for item in group]
        for group in (views, pasted, drawn_things(workshop.scaled(120)))
    ]
    side = CARDS["deep_object"]["settings"]["side"]
    channels = len(random_task(groups[0], side, rng)[1])
    network = MaskNetwork(PlainEncoder(WIDTHS, Extra(CUE_LEVEL, channels, *CUE_WIDTHS)))
    # The last cues describe the thing itself, and would let the network learn photos by heart.
    described = sum(trait.shape[1] for trait in groups[0][0].cues.affinity.traits)

    def loss_of_batch(_):
        chosen = rng.choice(len(groups), BATCH, p=SHARES)
        tasks = [random_task(groups[index], side, rng) for index in chosen]
        lab, planes, target = map(torch.stack, zip(*tasks, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            planes = planes.to(torch.bfloat16, memory_format=torch.channels_last)
            logits = network.logits(lab, thinned(planes, kept=-described, share=0.25))
        return mask_loss(logits.float(), target)

    fit(network, loss_of_batch, workshop.scaled(STEPS), rate=5e-3, decay=0.1)
    return {"deep_object": exported("deep_object", network)}
