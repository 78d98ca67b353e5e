"""Fit the networks that answer boxes, clicks and strokes. They learn from their own mistakes."""

import itertools
from functools import lru_cache, partial

import numpy as np
import torch
from torch.nn import functional

from segmenter.image.resample import to_planes
from segmenter.labels.windows import part
from training.cards import CARDS
from training.fitting import batch, fit, mask_loss
from training.hint_scenes import Scenes
from training.labeller import Labeller
from training.pretrained import hint_network
from training.tokens import thinned_tokens, tokens_of
from training.workshop import exported

STEPS = {"learned_hints": 26_800, "deep_hints": 19_800}
DEEP_SCENES, PATCHES = 20_000, 17  # whose backbone features are kept, and those along a side
BATCH, WAITING, RECENT = 16, 256, 3000
FORGETFUL = 0.3  # the share of corrections that must do without the mask so far
# Most steps see small windows, which cost less than half as much.
SMALL_SIDE, SMALL_SHARE = 128, 0.8


def fit_hints(workshop, name):
    rng, deep, steps = workshop.rng, name == "deep_hints", workshop.scaled(STEPS[name])
    network = hint_network(deep)
    scenes = _stream(Scenes(workshop.data), workshop.scaled(DEEP_SCENES) if deep else None, rng)
    tokens = partial(tokens_of, workshop.cache, PATCHES) if deep else None
    people = [Labeller(next(scenes), rng) for _ in range(BATCH + workshop.scaled(WAITING))]

    def loss_of_batch(step):
        side = SMALL_SIDE if step < SMALL_SHARE * steps else CARDS[name]["settings"]["side"]
        chosen = rng.choice(len(people), BATCH, replace=False)
        mirrored = rng.random(BATCH) < 0.5
        samples = [
            _sample(people[index], side, tokens, mirror, rng)
            for index, mirror in zip(chosen, mirrored, strict=True)
        ]
        target, *inputs = map(batch, zip(*samples, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            logits, rough = (one.float() for one in network.logits(*inputs))
        answers = logits.detach().sigmoid().numpy()
        for index, mirror, answer in zip(chosen, mirrored, answers, strict=True):
            if not people[index].goes_on(answer[..., :: -1 if mirror else 1]):
                people[index] = Labeller(next(scenes), rng)
        coarse = functional.binary_cross_entropy_with_logits(
            rough, functional.avg_pool2d(target, 8)
        )
        return torch.cat([mask_loss(logits, target, _emphasis(inputs[1])), 0.3 * coarse[None]])

    fit(network, loss_of_batch, steps, rate=3e-3, checkpoint=workshop.cache / f"{name}.pt")
    return {name: exported(name, network)}


def _stream(scenes, count, rng):
    """The first `count` over and over, or else ever new ones, each about three times."""
    kept = lru_cache(count or 2 * RECENT)(scenes.__getitem__)
    for drawn in itertools.count():
        yield kept(drawn % count if count else drawn // 3 + int(rng.integers(RECENT)))


def _sample(person, side, tokens, mirror, rng):
    """The target, and the network's inputs."""
    scene, window, shape = person.scene, person.window, (side, side)
    planes = [
        to_planes(part(scene.truth, window).view(np.uint8)[..., None], shape),
        _recolored(to_planes(part(scene.image, window), shape), rng),
        person.question.planes(window, side // 2),
    ]
    if len(person.question.on) and rng.random() < FORGETFUL:
        planes[2][3] = 0
    if tokens:
        planes.append(
            thinned_tokens(tokens(scene.image), window / scene.truth.shape, side // 16, rng)
        )
    return [one[..., ::-1] for one in planes] if mirror else planes


def _emphasis(hints):
    """More weight around the marks that object to the mask so far, which it is easy to copy."""
    _, on, off, before = hints.unbind(1)
    objections = functional.max_pool2d((on * (1 - before) + off * before)[:, None], 4)
    near = functional.avg_pool2d(functional.max_pool2d(objections, 3, 1, 1), 3, 1, 1)
    return functional.interpolate(1 + 3 * near, scale_factor=8)


def _recolored(rgb, rng):
    """Stretched as the product stretches a window, in other light, and sometimes other colours."""
    gray = 1 if rng.random() < 0.08 else rng.normal(0, 0.25)
    mixture = (np.eye(3) * (1 - gray) + gray / 3) * np.exp(
        rng.normal(0, 0.07, (3, 1)) * (gray != 1)
    )
    if rng.random() < 0.08:
        mixture = rng.permutation(mixture)
    rgb = np.tensordot(mixture.astype(np.float32), rgb, 1)
    low, high = rgb.min(), rgb.max()
    stretched = (rgb - low) * np.float32(rng.uniform(0.9, 1.15) / (high - low + 1e-3))
    return stretched.clip(1e-4, 1) ** np.float32(np.exp(rng.normal(0, 0.18)))
