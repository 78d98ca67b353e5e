"""Colours, textures, print and light. All give (SIDE, SIDE, 3) float32 in about 0..1."""

import string

import cv2
import numpy as np

from segmenter.labels.windows import bounds, part, sides
from training.cutouts.pen import SIDE, between, blurred, mixed, noise

ACROSS, DOWN = np.meshgrid(*[np.linspace(-1, 1, SIDE, dtype=np.float32)] * 2)


def colour(rng):
    """Vivid, dull, dark or nearly white."""
    kind = rng.choice(4, p=[0.35, 0.35, 0.17, 0.13])
    level = rng.uniform(*[(0.3, 0.7), (0.2, 0.8), (0.03, 0.2), (0.85, 1)][kind])
    return np.float32(level + rng.normal(0, [0.3, 0.12, 0.02, 0.015][kind], 3)).clip(0.01, 1)


def plain(tint):
    return cv2.merge([np.full((SIDE, SIDE), value, np.float32) for value in tint])


def lit(colours, gain):
    return colours * cv2.merge([np.float32(gain)] * 3)


def textured(tint, rng):
    """Grain, wood, stripes, a grid or speckles."""
    colours, kind = plain(tint), rng.integers(5)
    if kind < 2:
        stretch = 1 if kind else rng.choice([1 / 12, 12])
        relief = sum(noise(rng, between(rng, 1.5, 40), stretch) for _ in range(3))
        return lit(colours, 1 + between(rng, 0.01, 0.12) * relief)
    if kind == 2:
        for _ in range(rng.integers(1, 4)):
            spots = noise(rng, between(rng, 2, 16)) - rng.uniform(0.5, 1.8)
            colours = mixed(colours, plain(colour(rng)), (4 * spots).clip(0, 1))
        return colours
    angle, period = rng.choice([0, np.pi / 2, rng.uniform(0, 3)]), between(rng, 0.03, 0.4)
    ink, width = plain(colour(rng)), between(rng, 0.03, 0.5)
    for turn in (angle, angle + np.pi / 2)[: kind - 2]:
        phase = (ACROSS * float(np.cos(turn)) + DOWN * float(np.sin(turn))) / period
        lines = (width / 2 - np.abs(phase - np.rint(phase))) * (period * SIDE / 2) + 0.5
        colours = mixed(colours, ink, lines.clip(0, 1))
    return colours


def printed(colours, shape, photo, rng):
    """With panels, a photo and words on it. A white panel is not a hole."""
    window = bounds(shape > 0)
    face = np.uint8(255 * part(colours, window).clip(0, 1))
    size = sides(window)[::-1]
    for _ in range(rng.choice([1, 1, 2, 3])):
        margins = 0.01 + 0.35 * rng.random((2, 2)) ** rng.choice([1, 3])
        low, high = np.int32(size * [margins[0], 1 - margins[1]])
        panel = face[low[1] : high[1] + 1, low[0] : high[0] + 1]
        if rng.random() < 0.7:
            panel[:] = cv2.resize(photo(rng), panel.shape[1::-1], interpolation=cv2.INTER_AREA)
        else:
            panel[: rng.choice([None, len(panel) // 3])] = 255 * colour(rng) ** rng.choice([0.1, 1])
    for _ in range(rng.integers(5)):
        word = "".join(rng.choice(list(string.ascii_letters), rng.integers(3, 12)))
        place, height = np.int32(size * rng.uniform(0.05, [0.4, 0.95])), between(rng, 0.3, 1.4)
        ink = (255 * colour(rng)).tolist()
        cv2.putText(face, word, place.tolist(), 0, height, ink, rng.integers(1, 4), cv2.LINE_AA)
    part(colours, window)[:] = face / np.float32(255)
    return colours


def shaded(colours, shape, light, rng):
    """As if the shape were a cushion, perhaps a glossy one."""
    sigma = between(rng, 2, 30)
    height = blurred(shape, sigma)
    facing = -sum(
        float(way) * sigma * cv2.Scharr(height, -1, *axis, scale=1 / 16)
        for way, axis in zip(light, ((1, 0), (0, 1)), strict=True)
    )
    gain = 1 + rng.uniform(0.05, 0.5) * facing - rng.uniform(0, 0.9) * (1 - height)
    colours = lit(colours, gain)
    if rng.random() < 0.35:
        gleam = facing + 0.12 * noise(rng, between(rng, 5, 40)) - rng.uniform(0.15, 0.5)
        colours = mixed(colours, 1, (between(rng, 2, 12) * gleam * height).clip(0, 0.9))
    return colours
