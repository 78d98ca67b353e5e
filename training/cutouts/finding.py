"""Fit the networks that find the object with no hint. They start as the ones that answer hints."""

from functools import partial

import cv2
import numpy as np
import torch
from torch.nn import functional

from segmenter.labels.windows import bounds, part, sides, whole, widened
from training.cutouts.photos import Photos
from training.cutouts.studio import empty_scene, studio_scenes
from training.cutouts.views import photographed, recolored
from training.fitting import batch, fit, mask_loss
from training.networks.hints import HINTS
from training.pretrained import resumed_hint_network
from training.tokens import thinned_tokens, tokens_of
from training.workshop import exported

STEPS = {"learned_object": 11_000, "deep_object": 3600}
BATCH, STUDIO_SCENES = 16, 7000
DEEP_SCENES, PATCHES = 7000, 20  # whose backbone features are kept, and those along a side
SHARES = {"duts": 0.61, "ecssd": 0.06, "studio": 0.315, "empty": 0.015}
# Up to which share of the steps each side is seen. Small views cost much less.
SIDES = {160: 0.3, 224: 0.8, 288: 1}


def fit_finder(workshop, name):
    rng, deep, steps = workshop.rng, name == "deep_object", workshop.scaled(STEPS[name])
    network = resumed_hint_network(workshop.file(name.replace("object", "hints")), deep)
    photos = Photos(workshop.data)
    studio = studio_scenes(photos, workshop.scaled(STUDIO_SCENES), workshop.cache)
    scene, tokens = partial(_scene, photos, studio), partial(tokens_of, workshop.cache, PATCHES)

    def sample(side):
        seeded = np.random.default_rng([0, 7, rng.integers(workshop.scaled(DEEP_SCENES))])
        return _sample(scene(seeded if deep else rng), side, tokens if deep else None, rng)

    def loss_of_batch(step):
        side = min(side for side, share in SIDES.items() if step <= share * steps)
        target, *inputs = map(batch, zip(*(sample(side) for _ in range(BATCH)), strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            logits, rough = (one.float() for one in network.logits(*inputs))
        cells = functional.avg_pool2d(target, 8)
        coarse = functional.binary_cross_entropy_with_logits(rough, cells)
        return torch.cat([mask_loss(logits, target, _emphasis(target, cells)), 0.3 * coarse[None]])

    checkpoint = workshop.cache / f"{name}.pt"
    fit(network, loss_of_batch, steps, rate=1.5e-3, checkpoint=checkpoint, orthogonal=True)
    return {name: exported(name, network)}


def _scene(photos, studio, rng):
    source = rng.choice(list(SHARES), p=list(SHARES.values()))
    if source in ("duts", "ecssd"):
        return photos.any(rng, getattr(photos, source))
    is_empty = source == "empty"
    scene = empty_scene(photos, rng) if is_empty else np.array(studio[rng.integers(len(studio))])
    scene[..., :3] = photographed(np.ascontiguousarray(scene[..., :3]), rng)
    return scene


def _window(mask, rng):
    """About the whole, the object with a margin as in a second look, or a close-up that cuts it."""
    frame, chance = whole(mask.shape), rng.random()
    if chance < 0.45 or not mask.any():
        return widened(frame, -0.2 * rng.random((2, 2)) ** 2 * sides(frame), mask.shape)
    thing = bounds(mask)
    margin = rng.uniform(0.03, 0.35, (2, 2)) if chance < 0.78 else rng.uniform(-0.3, 0.2, (2, 2))
    return widened(thing, margin * sides(thing) + 4, mask.shape)


def _sample(scene, side, tokens, rng):
    """The target, and the network's inputs."""
    window = _window(scene[..., 3] > 127, rng)
    seen = part(scene, window)
    how = cv2.INTER_AREA if min(seen.shape[:2]) > side else cv2.INTER_LINEAR
    seen = cv2.resize(seen, (side, side), interpolation=how)
    if not tokens and rng.random() < 0.25:
        turn = cv2.getRotationMatrix2D((side / 2,) * 2, rng.normal(0, 9), 1.05)
        seen = cv2.warpAffine(seen, turn, (side, side), borderMode=cv2.BORDER_REFLECT)
    rgb = recolored(seen[..., :3] / np.float32(255), rng)
    rgb = ((rgb - rgb.min()) * np.float32(rng.uniform(0.9, 1.1) / (np.ptp(rgb) + 1e-3))).clip(0, 1)
    planes = [
        seen[None, ..., 3] / np.float32(255),
        rgb.transpose(2, 0, 1),
        np.zeros((HINTS, side // 2, side // 2), np.float32),
    ]
    if tokens:
        features = tokens(np.ascontiguousarray(scene[..., :3]))
        planes.append(thinned_tokens(features, window / scene.shape[:2], side // 16, rng))
    return [one[..., ::-1] for one in planes] if rng.random() < 0.5 else planes


def _emphasis(target, cells):
    """More weight on holes and thin parts, which differ from what lies around them."""
    around = functional.avg_pool2d(cells, 3, 1, 1, count_include_pad=False)
    return 1 + 4 * (target - functional.interpolate(around, scale_factor=8, mode="bilinear")).abs()
