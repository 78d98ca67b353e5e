"""Fit the network that redraws an outline: on rough masks, and then on its own answers."""

import cv2
import numpy as np
import torch
from torch.nn import functional

from segmenter.image.resample import to_planes
from training.cutouts.finding import STUDIO_SCENES
from training.cutouts.pen import between
from training.cutouts.photos import Photos
from training.cutouts.studio import studio_scenes
from training.cutouts.views import photographed, recolored
from training.fitting import batch, fit
from training.networks import DetailNetwork
from training.networks.hints import HINTS
from training.workshop import exported

STEPS, BATCH, CROP = 18_000, 16, 96
FOUND = (
    7  # of a batch begin with what the finder made of the scene, and the others with a rough truth
)
REAL_SHARE = 0.3
_RIM_WEIGHT = 0.08  # a mask that a person drew says little of the pixels along its edge


def fit_detail(workshop):
    rng, network, photos = workshop.rng, DetailNetwork(), Photos(workshop.data)
    studio = studio_scenes(photos, workshop.scaled(STUDIO_SCENES), workshop.cache)

    finder = workshop.model("learned_object")
    # The softest third of the scenes, most of which have fur, comes up three times as often.
    by_softness = sorted(studio, key=lambda one: np.mean(np.abs(one[::8, ::8, 3] - 127.5) < 118))
    studio = by_softness + 2 * by_softness[-len(studio) // 3 :]

    def answered(planes, rough):
        packed = functional.pixel_unshuffle(torch.cat([planes[:, :3], rough], 1), 2)
        with torch.autocast("cpu", torch.bfloat16):
            opacity, doubt = network.logits(packed)
        opacity = functional.pixel_shuffle(opacity, 2)
        return opacity.detach().clamp(0, 1), _losses(opacity, doubt, planes[:, 3:4], planes[:, 4:5])

    def loss_of_batch(_):
        finders = [finder if index >= BATCH - FOUND else None for index in range(BATCH)]
        close = batch([_sample(photos, studio, one, rng) for one in finders])
        far = functional.avg_pool2d(close, 2)
        rough = [_rough(one[3].numpy(), rng) for one in far[:-FOUND]]
        first, far_losses = answered(far, batch([*rough, *far[-FOUND:, 5:].numpy()]))
        crop = ..., *(slice(start, start + CROP) for start in rng.integers(24, CROP - 24, 2))
        close, rough = (
            close[crop],
            functional.interpolate(first, scale_factor=2, mode="bilinear")[crop],
        )
        for index in range(BATCH // 4):
            rough[index] = torch.from_numpy(_rough(close[index, 3].numpy(), rng))
        return far_losses + answered(close, rough)[1]

    steps, checkpoint = workshop.scaled(STEPS), workshop.cache / "detail.pt"
    fit(network, loss_of_batch, steps, rate=4e-3, checkpoint=checkpoint, orthogonal=True)
    return {"detail": exported("detail", network)}


def _sample(photos, studio, finder, rng):
    """(6, 2 CROP, 2 CROP), mostly on the outline: RGB, opacity, weight and the finder's chance."""
    is_real, side = rng.random() < REAL_SHARE, 2 * CROP
    scene = photos.any(rng) if is_real else studio[rng.integers(len(studio))]
    cells = cv2.morphologyEx(scene[::8, ::8, 3], cv2.MORPH_GRADIENT, np.ones((2, 2)))
    places = np.argwhere(cells >= (cells.max() / 4 if rng.random() < 0.95 else 0))
    zoom = between(rng, 1, 2) if is_real else rng.choice([1, between(rng, 0.8, 2.5)])
    reach = min(round(side / zoom), *scene.shape[:2])
    corner = 8 * rng.choice(places) + rng.normal(-reach / 2, reach / 12, 2)
    top, left = np.int32(corner.clip(0, np.subtract(scene.shape[:2], reach)))
    crop = np.s_[top : top + reach, left : left + reach]
    found = _found(scene, finder, rng) if finder else scene[..., 3]
    seen = np.dstack([cv2.resize(np.array(one[crop]), (side, side)) for one in (scene, found)])
    seen = np.rot90(seen[:, :: rng.choice([1, -1])], rng.choice(4, p=[0.7, 0.1, 0.1, 0.1]))
    rgb, opacity = np.ascontiguousarray(seen[..., :3]), seen[..., 3] / np.float32(255)
    exposure = np.float32(rng.choice([1, rng.uniform(0.5, 1.1)]) / 255)
    rgb = recolored(rgb * exposure, rng).clip(0, 1)
    weight = np.ones_like(opacity)
    if is_real:
        rim = cv2.morphologyEx(opacity, cv2.MORPH_GRADIENT, np.ones((int(4 * zoom) | 1,) * 2))
        weight -= (1 - _RIM_WEIGHT) * rim
    else:
        rgb = photographed(np.uint8(255 * rgb + 0.5), rng) / np.float32(255)
    return np.stack([*cv2.split(rgb), opacity, weight, seen[..., 4] / np.float32(255)])


def _found(scene, finder, rng):
    """A small view, as the finder errs less on the scenes that it was fitted to than on others."""
    side = rng.choice([128, 160, 192])
    rgb = recolored(to_planes(scene[..., :3], (side, side)).transpose(1, 2, 0) / 255, rng).clip(
        0, 1
    )
    [[odds]] = finder(rgb.transpose(2, 0, 1), np.zeros((HINTS, side // 2, side // 2)))
    chance = 0.5 + 0.5 * np.tanh(between(rng, 0.5, 1.5) * odds)
    return cv2.resize(np.uint8(255 * chance + 0.5), scene.shape[1::-1])


def _rough(opacity, rng):
    """(1, H, W) as a look from further off would have it: rounded, shifted, and soft or hard."""
    sigma = between(rng, 0.6, 5)

    def noise(cells):
        grid = rng.standard_normal((cells, cells), np.float32)
        return cv2.resize(grid, opacity.shape, interpolation=cv2.INTER_CUBIC)

    across, down = np.indices(opacity.shape, np.float32)[::-1]
    shift = between(rng, 0.2, 2.5)
    moved = [axis + shift * noise(rng.integers(3, 9)) for axis in (across, down)]
    smooth = cv2.GaussianBlur(np.ascontiguousarray(opacity), (0, 0), sigma)
    smooth = cv2.remap(smooth, *moved, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    level = (rng.normal(0.48, 0.08) + 0.07 * noise(5)).clip(0.2, 0.8)
    steepness = 1 / np.minimum(level, 1 - level) * max(1, sigma * between(rng, 0.25, 4)) / 2
    return np.float32((smooth - level) * steepness + 0.5).clip(0, 1)[None]


def _losses(opacity, doubt, truth, weight):
    """Mostly the absolute error, so that doubt is settled one way and leaves no ghost."""
    error = opacity - truth
    error = torch.where(truth > 0.999, error.clamp(max=0), error)
    error = torch.where(truth < 0.001, error.clamp(min=0), error)
    grain = error.diff(dim=2).abs() * weight[:, :, 1:], error.diff(dim=3).abs() * weight[..., 1:]
    is_open = (error.detach().abs() > 0.1) | ((truth - 0.5).abs() < 0.46)
    is_open = functional.max_pool2d(is_open.float(), 2)
    return torch.stack(
        [
            10 * (weight * (error.abs() + error.square())).mean(),
            3 * (grain[0].mean() + grain[1].mean()),
            0.5 * functional.binary_cross_entropy_with_logits(doubt, is_open),
        ]
    )
