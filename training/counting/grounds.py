"""What the things of a generated scene lie on, and the light that falls on it all."""

import numpy as np
from PIL import Image, ImageDraw

from training.counting.noise import color, log_uniform, relief, step, texture


def ground(side, diameter, share_of_dishes, rng):
    """RGB in 0..1, and where things may lie."""
    image = _surface(side, diameter, rng)
    if rng.random() >= share_of_dishes:
        return image, np.ones((side, side), bool)
    # A dish or a sheet of paper on a bench; often so large that only its rim is in view.
    radius = side * rng.choice([rng.uniform(0.3, 0.5), log_uniform(rng, 0.5, 3)])
    x, y = _turned(side, rng)
    x = x - rng.uniform(-1, 1) * max(radius - 0.3 * side, 0.1 * side)
    inward = radius - (np.hypot(x, y) if rng.random() < 0.75 else np.maximum(abs(x), abs(y * 1.3)))
    image = _mixed(_surface(side, diameter, rng), image, step(inward, rng.uniform(1, 4)))
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
        width = rng.uniform(1, 0.02 * radius + 3)
        glint = 1 + rng.choice([0, 0.6]) * relief(side, rng.uniform(20, 100), rng)
        rim = step(width - abs(inward + rng.uniform(0, 0.08) * radius), rng.uniform(1, 3))
        image = _mixed(image, color(rng), (rim * glint * rng.uniform(0.4, 1.5)).clip(0, 1))
    return image, inward > 3


def _surface(side, diameter, rng):
    """Plain, mottled, grained like wood, woven, or ruled."""
    kind, strength = rng.random(), log_uniform(rng, 0.004, 0.06)
    x, y = _turned(side, rng)
    if kind < 0.35:
        pattern = np.zeros_like(x)
    elif kind < 0.7:
        pattern = texture(side, diameter * log_uniform(rng, 0.03, 2), rng)
    elif kind < 0.82:
        pattern = sum(relief(side, log_uniform(rng, 1.5, 25), rng, 15) for _ in range(2))
        pattern = pattern.T if rng.random() < 0.5 else pattern
    elif kind < 0.9:
        pitch = float(rng.uniform(3, max(diameter / 4, 4)) / (2 * np.pi))
        pattern = np.sin(x / pitch) + np.sin(y / pitch) + relief(side, 2, rng)
    else:
        pitch, width = (
            float(diameter * log_uniform(rng, 0.7, 8)),
            rng.uniform(0.6, 1 + diameter / 25),
        )
        lines = [step(width - abs(at % pitch - pitch / 2)) for at in (x, y)]
        pattern = np.maximum(lines[0], lines[1] * (rng.random() < 0.8)) * rng.uniform(-7, 7)
    tint = (strength * (1 + rng.normal(0, 0.2, 3))).astype(np.float32)
    return color(rng) + pattern[..., None] * tint


def littered(image, diameter, rng):
    """With what nobody counts: print, a scale bar, scratches and dust."""
    side = len(image)
    ink = Image.new("L", (side, side))
    draw = ImageDraw.Draw(ink)
    if rng.random() < 0.12:
        x, y = rng.uniform(0, 0.85 * side, 2)
        words = "".join(rng.choice(list("abcdegmnopsuABDOS0012568 "), rng.integers(3, 10)))
        draw.text((x, y + 10), words, 255, font_size=int(log_uniform(rng, 9, 36)))
        if rng.random() < 0.5:
            draw.rectangle([x, y, x + rng.uniform(50, 140), y + rng.uniform(1, 5)], 255)
    for _ in range(rng.choice([0, 1, 4], p=[0.85, 0.1, 0.05])):
        way = (rng.normal(0, 20, 2) + rng.normal(0, 6, (8, 2))).cumsum(0) + rng.uniform(0, side, 2)
        draw.line(way.ravel().tolist(), int(rng.uniform(30, 200)), int(rng.integers(1, 3)))
    for _ in range(rng.choice([0, 10, 80], p=[0.7, 0.2, 0.1]) * (diameter > 16)):
        at = rng.uniform(0, side, 2)
        draw.ellipse([*at, *(at + rng.uniform(0, diameter / 12, 2))], int(rng.uniform(40, 220)))
    return _mixed(image, float(image.mean() < 0.5), np.asarray(ink, np.float32) / 255)


def lit(image, rng):
    """With a gradient, a vignette, or the edge of a shadow."""
    side = len(image)
    x, y = _turned(side, rng)
    light = np.exp(
        rng.choice([0, 0.05, 0.15, 0.35]) * relief(side, side * rng.uniform(0.3, 2), rng)
    )
    if rng.random() < 0.25:
        light *= 1 - rng.uniform(0.2, 1.4) * (x * x + y * y) / side**2
    if rng.random() < 0.15:
        edge = np.minimum(x + rng.normal(0, side / 5), y + rng.uniform(0, side))
        light *= 1 - rng.uniform(0.2, 0.7) * step(edge, log_uniform(rng, 4, 80))
    return image * (light / light.max() ** 0.7)[..., None]


def _turned(side, rng):
    """Coordinates from the middle, often at an angle."""
    angle = rng.uniform(0, 7) if rng.random() < 0.6 else np.pi / 2 * rng.integers(4)
    steps, cos, sin = np.arange(side, dtype=np.float32) - side / 2, np.cos(angle), np.sin(angle)
    cos, sin = float(cos), float(sin)
    return steps * cos + steps[:, None] * sin, steps[:, None] * cos - steps * sin


def _mixed(below, above, share):
    return below + (above - below) * share[..., None].astype(np.float32)
