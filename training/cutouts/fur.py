"""Hair, fur and fluff around a thing, strand by strand, with their true opacity."""

import cv2
import numpy as np

from training.cutouts.materials import lit
from training.cutouts.pen import SIDE, between, blurred, mixed, noise

_LAYERS, _JOINTS = 6, 10


def furred(colours, alpha, rng):
    """The colours and opacity with a coat on."""
    inside = np.argwhere(alpha > 0.5)[:, ::-1]
    if len(inside) < 100:
        return colours, alpha
    swell = blurred(alpha, 5)
    outward = -np.dstack(np.gradient(swell)[::-1])
    length, curl, combed = between(rng, 4, 70), between(rng, 0.03, 0.6), rng.normal([0, 0.5], 0.7)
    tufts = noise(rng, between(rng, 4, 40)), noise(rng, between(rng, 4, 40))
    bare = rng.choice([0, 1.5]) * noise(rng, 150)  # hair seldom covers all of a thing
    odds = (np.linalg.norm(outward, axis=2) + 0.004) * (bare > -0.3) + 1e-9
    odds = np.cumsum(odds[*inside.T[::-1]], dtype=float)
    count, coat = int(between(rng, 60, 2500) * (12 / length) ** 0.5), spread_out(colours, alpha)
    contrast = between(rng, 0.04, 0.3)
    for _ in range(_LAYERS):
        roots = inside[np.searchsorted(odds, rng.random(count) * odds[-1])]
        at = tuple(roots.T[::-1])
        ways = 14 * outward[at] + combed + 0.4 * np.c_[tufts[0][at], tufts[1][at]]
        bends = rng.normal(0, curl, (count, _JOINTS)) + curl * tufts[0][at][:, None] / 2
        angles = np.arctan2(*ways.T[::-1])[:, None] + bends.cumsum(1)
        steps = length / _JOINTS * rng.gamma(3, 1 / 3, (count, 1, 1))
        strands = roots[:, None] + (steps * np.dstack([np.cos(angles), np.sin(angles)])).cumsum(1)
        cover = _drawn(strands, rng) * np.float32(rng.uniform(0.3, 1))
        tone = lit(coat, np.exp(rng.normal(0, contrast)) + contrast / 2 * tufts[1])
        alpha = alpha + cover * (1 - alpha)
        colours = mixed(colours, tone, np.where(cover > 0, cover / alpha.clip(1e-6), 0))
    return colours, alpha


def spread_out(colours, alpha):
    """The thing's own colours, carried on beyond its edge."""
    carried = colours
    for sigma in (60, 12, 2):
        weight = blurred(alpha, sigma)
        mean = lit(blurred(lit(colours, alpha), sigma), 1 / (weight + 1e-5))
        carried = mixed(carried, mean, (20 * weight).clip(0, 1))
    return mixed(carried, colours, alpha)


def _drawn(strands, rng):
    fine = rng.choice([1, 2, 2, 3])
    canvas = np.zeros((fine * SIDE,) * 2, np.uint8)
    cv2.polylines(canvas, np.int32(strands * 16 * fine), False, 255, 1, cv2.LINE_AA, 4)
    return cv2.resize(canvas, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / np.float32(255)
