"""Random crops and colours, as tensors."""

import numpy as np
import torch
from torch.nn import functional


def random_grid(shape, crop, rng, zoom=(0.55, 1.25), turn=0.3):
    """Where a turned, scaled, perhaps mirrored crop samples an image, for `grid_sample`."""
    angle = rng.normal(0, turn) * (rng.random() < 0.5) + np.pi / 2 * rng.integers(4) * (
        rng.random() < 0.1
    )
    cos, sin = np.cos(angle), np.sin(angle)
    scale = np.exp(rng.uniform(*np.log(zoom)) + rng.normal(0, 0.06, 2)) * [rng.choice([-1, 1]), 1]
    linear = np.array([[cos, -sin], [sin, cos]]) / scale * crop / np.array(shape[::-1])[:, None]
    slack = (1.1 - np.abs(linear).max(1)).clip(0)
    affine = np.c_[linear, rng.uniform(-slack, slack)]
    steps = (torch.arange(crop) + 0.5) * 2 / crop - 1
    across, down, centre = torch.tensor(affine.T, dtype=torch.float32)
    return (steps[:, None] * across + (steps[:, None, None] * down + centre))[None]


def aligned_grid(shape, crop, cell, rng):
    """A plain crop whose corner lies on a lattice of `cell` pixels."""
    y, x = (
        (cell * rng.integers(max(side - crop, 0) // cell + 1) + torch.arange(crop) + 0.5) * 2 / side
        - 1
        for side in shape
    )
    return torch.stack(torch.meshgrid(x, y, indexing="xy"), 2)[None].float()


def sample(planes, grid, mode="bilinear"):
    return functional.grid_sample(
        planes[None].float(), grid, mode, padding_mode="reflection", align_corners=False
    )[0]


def thinned(planes, kept, share=0.3):
    """Drop some whole channels after the first `kept`, so that no photo is learnt by heart."""
    return torch.cat([planes[:, :kept], functional.dropout2d(planes[:, kept:], share)], 1)


def recolor(lab, rng, hue=0.3):
    """Other light, other colours, no colour, or a little noise."""
    lightness = lab[:1].clamp(1e-4) ** np.exp(rng.normal(0, 0.2))
    lightness = 0.5 + (lightness - 0.5) * rng.uniform(0.8, 1.1)
    angle = rng.normal(0, hue) if rng.random() < 0.8 else rng.uniform(0, 2 * np.pi)
    gain = np.exp(rng.normal(0, 0.25)) * (rng.random() > 0.15)
    turn = gain * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    chroma = torch.tensordot(torch.tensor(turn, dtype=torch.float32), lab[1:], 1)
    if rng.random() < 0.1:
        lightness = lightness + rng.uniform(0, 0.03) * torch.randn_like(lightness)
    return torch.cat([lightness, chroma])
