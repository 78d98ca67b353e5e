"""Discs on a ground, with their labels."""

import numpy as np
from scipy.ndimage import gaussian_filter


def discs(places, shape=(120, 300), noise=3):
    """`places` are x, y, diameter, and perhaps brightness. Overlaps go to the nearer disc."""
    y, x = np.ogrid[: shape[0], : shape[1]]
    labels, nearest, light = np.zeros(shape, np.int32), np.ones(shape), np.full(shape, 20.0)
    for label, (column, row, diameter, *brightness) in enumerate(places, 1):
        distance = np.hypot(x - column, y - row) / (diameter / 2)
        own = distance < nearest
        labels[own], nearest[own], light[own] = label, distance[own], (*brightness, 200)[0]
    light = gaussian_filter(light, 0.7) + np.random.default_rng(0).normal(0, noise, shape)
    return light.clip(0, 255).astype(np.uint8), labels


def row_of(count):
    return [(25 + 45 * n, 30 + 11 * n, 20 + n) for n in range(count)]
