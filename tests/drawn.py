"""Discs on a ground, and patches of classes, with their labels."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter, maximum_filter, minimum_filter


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


FLAT = np.array([(0, 0, 0), (120, 90, 60), (60, 150, 70), (200, 190, 90), (70, 90, 200)])


def patches(seed, k=3, shape=(160, 200)):
    """Labels from 1 to k, in large round patches."""
    fields = np.random.default_rng(seed).normal(size=(k, *shape))
    fields = gaussian_filter(fields, (0, 22, 22), mode="wrap")
    return (1 + (fields - fields.mean((1, 2), keepdims=True)).argmax(0)).astype(np.uint8)


def colored(labels, seed=0):
    noise = np.random.default_rng(seed).normal(0, 6, (*labels.shape, 3))
    return (FLAT[labels] + noise).clip(0, 255).astype(np.uint8)


def textured(labels, seed=0):
    """Grain, blotches and streaks of the same mean and contrast."""
    random, blurs = np.random.default_rng(seed), (0.7, 2.2, (0.7, 4))
    grains = [gaussian_filter(random.normal(size=labels.shape), blur) for blur in blurs]
    gray = 128 + 25 * np.choose(labels - 1, [grain / grain.std() for grain in grains])
    return gray.clip(0, 255).astype(np.uint8)


def strokes(labels):
    """Rows of 3 pixels that keep away from the boundaries."""
    inner = minimum_filter(labels, 9) == maximum_filter(labels, 9)
    return labels * inner * (np.arange(len(labels)) % 40 // 3 == 6)[:, None]


def on_ground(opacity, front=(150, 60, 30), ground=(225, 228, 235)):
    """A thing of one colour in a shot with a little noise."""
    noise = np.random.default_rng(0).standard_normal((*opacity.shape, 1), np.float32)
    contrast = np.float32(np.subtract(front, ground))
    return (np.float32(ground) + opacity[..., None] * contrast + noise + 0.5).astype(np.uint8)


def hairy_ball(side=400):
    """The opacity of a ball with strands on its left half alone."""
    random, canvas = np.random.default_rng(0), Image.new("L", (4 * side,) * 2)
    pen = ImageDraw.Draw(canvas)
    pen.circle((2 * side, 2 * side), side, 255)
    for angle in random.uniform(0.55 * np.pi, 1.45 * np.pi, 900):
        root, tip = (np.exp(1j * turn) for turn in (angle, angle + random.normal(0, 0.06)))
        ends = side * (2 + 2j + np.array([0.9 * root, random.uniform(1.05, 1.35) * tip]))
        pen.line([(end.real, end.imag) for end in ends], 255, 2)
    return np.asarray(canvas.reduce(4)) / np.float32(255)
