"""Fit the network of `count` from scratch, to nuclei and to generated scenes."""

from collections import deque

import numpy as np
import torch
from PIL import Image
from torch.nn import functional

from training.cards import CARDS
from training.counting.crops import Source
from training.counting.quantizing import quantized
from training.counting.scenes import scene
from training.fitting import fit
from training.networks import CountNetwork
from training.workshop import exported

STEPS = 70_000
# Of crops from slides, and as many from scenes: in a batch, new at each step, and kept for reuse.
TAKEN, NEW, CROPS = 8, 3, 2000
EXAMPLES = 300  # of slides, and of scenes, for the ranges of 8-bit values
SCENES = 1000  # kept at a time; every third step replaces one


def fit_counter(workshop):
    rng, network = workshop.rng, CountNetwork()
    slides, shares = _slides(workshop.data / "counting" / "train")
    scenes = deque(maxlen=workshop.scaled(SCENES))
    real, generated = (deque(maxlen=workshop.scaled(CROPS)) for _ in range(2))

    def replenish(step):
        if step % 3 == 0:
            scenes.append(Source.of(*scene(rng)))
        for number in rng.choice(len(slides), NEW, p=shares):
            real.append(slides[number].crop(rng))
            generated.append(scenes[rng.integers(len(scenes))].crop(rng))

    for step in range(real.maxlen // NEW):
        replenish(step)

    def loss_of_batch(step):
        replenish(step)
        crops = [
            kept[number].varied(rng)
            for kept in (real, generated)
            for number in rng.integers(len(kept), size=TAKEN)
        ]
        views, targets, weights = (torch.from_numpy(np.stack(p)) for p in zip(*crops, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            answers = network.logits(functional.pixel_unshuffle(views, 2))
        return _losses(*(answer.float().contiguous() for answer in answers), targets, weights)

    steps, checkpoint = workshop.scaled(STEPS), workshop.cache / "counter.pt"
    fit(network, loss_of_batch, steps, rate=5e-3, checkpoint=checkpoint, orthogonal=True)
    return {"counter": exported("counter", network)}


def quantize_counter(workshop):
    rng, count = workshop.rng, workshop.scaled(EXAMPLES)
    slides, shares = _slides(workshop.data / "counting" / "train")
    sources = [slides[number] for number in rng.choice(len(slides), count, p=shares)]
    sources += [Source.of(*scene(rng)) for _ in range(count)]
    views = np.stack([source.crop(rng).varied(rng)[0] for source in sources])
    packed = functional.pixel_unshuffle(torch.from_numpy(views), 2).float().numpy()
    return {"quick_counter": quantized(workshop.file("counter"), packed, CARDS["quick_counter"])}


def _is_light(slide):
    return slide.contrast.axes[0].sum() < 0


def _slides(folder):
    """With how often each is drawn."""
    slides = [
        Source.of(*(np.array(Image.open(p)) for p in (path, folder / f"labels/{path.stem}.png")))
        for path in sorted(folder.glob("images/*"))
    ]
    # Large images hold more to learn from, and those in transmitted light are rarer and harder.
    shares = np.array([s.image.width**0.7 * (1 + 1.5 * _is_light(s)) for s in slides])
    return slides, shares / shares.sum()


def _losses(fine, way, coarse, targets, weights):
    entropy, inside = functional.binary_cross_entropy_with_logits, targets[:, :1]
    wanted, mass = (functional.avg_pool2d(p, 2) for p in (targets[:, 2:4], inside * weights))
    share, size = functional.avg_pool2d(targets[:, ::4], 8).split(1, 1)
    size = size / share.clamp(1e-3) - np.log(16)
    size_weight = share.sqrt() * functional.avg_pool2d(weights, 8)
    return torch.stack(
        [
            entropy(fine[:, :1], inside, weights),
            2 * entropy(fine[:, 1:], targets[:, 1:2], weights),
            2 * (functional.smooth_l1_loss(way, wanted, reduction="none", beta=0.2) * mass).mean(),
            0.2 * entropy(coarse[:, :1], share),
            0.3 * ((coarse[:, 1:] - size).abs() * size_weight).mean(),
        ]
    )
