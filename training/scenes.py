"""Generated scenes with exact labels: counters on a table, drawings, panels, plain noise.

People who label photos call a hundred like things one texture. These scenes teach the models
that distinct things on a plain ground are each a segment.
"""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from training.microscope import slide

SIZE = (480, 320)


def scene(rng):
    """An RGB image, its label image, and whether its labels are countable things on a ground."""
    layout = rng.choice([_counters, _counters, _shapes, _shapes, _panels, slide, slide, slide])
    if layout is slide:
        colors, labels = slide(SIZE, _relief, rng)
        image = Image.fromarray(colors.clip(0, 255).astype(np.uint8))
        noise = rng.normal(0, rng.choice([1, 3, 8]), (*labels.shape, 1))
        return (np.asarray(image) + noise).clip(0, 255).astype(np.uint8), labels, True
    labels = layout(rng) * (rng.random() > 0.05)
    image = _paint(labels, rng)
    if rng.random() < 0.25:
        _write_on(image, rng)
    image = image.filter(ImageFilter.GaussianBlur(float(rng.choice([0, 0.5, 0.5, 1, 2]))))
    noise = rng.normal(0, rng.choice([0, 0, 2, 5, 12, 25]), (*labels.shape, rng.choice([1, 3])))
    return (np.asarray(image) + noise).clip(0, 255).astype(np.uint8), labels, layout is not _panels


def _canvas():
    image = Image.new("I", SIZE)
    return image, ImageDraw.Draw(image)


def _counters(rng):
    """Like things that do not touch, on a loose or strict grid."""
    image, draw = _canvas()
    pitch = np.exp(rng.uniform(np.log(24), np.log(130)))
    filled, disorder, size = rng.choice([0.1, 0.5, 1]), rng.choice([0, 1]), rng.uniform(0.2, 0.46)
    shape = draw.ellipse if rng.random() < 0.8 else draw.rectangle
    centres = np.mgrid[pitch / 2 : SIZE[0] : pitch, pitch / 2 : SIZE[1] : pitch].reshape(2, -1).T
    for label, centre in enumerate(centres[rng.random(len(centres)) < filled], 1):
        radius = np.maximum(pitch * size * (1 - disorder * rng.uniform(0, 0.3, 2)), 4.5)
        centre = centre + disorder * rng.uniform(-1, 1, 2) * (pitch / 2 - radius - 1)
        shape([*(centre - radius), *(centre + radius)], label)
    return np.array(image)


def _shapes(rng):
    """Overlapping blobs, polygons and rings of all sizes."""
    image, draw = _canvas()
    radii = np.sort(np.exp(rng.uniform(np.log(5), np.log(200), rng.integers(1, 14))))[::-1]
    for label, radius in enumerate(radii, 1):
        centre = rng.random(2) * SIZE
        if radius > 25 and rng.random() < 0.15:
            box = [*(centre - radius), *(centre + radius)]
            draw.ellipse(box, outline=label, width=int(rng.uniform(7, radius / 2)))
            continue
        angle = np.linspace(0, 2 * np.pi, rng.choice([3, 4, 5, 90, 90, 90]), endpoint=False)
        waves = sum(rng.normal(0, 0.09) * np.cos(n * angle + rng.uniform(0, 7)) for n in (2, 3, 5))
        outline = radius * (1 + waves) * np.exp(1j * (angle + rng.uniform(0, 7)))
        draw.polygon((centre + np.c_[outline.real, outline.imag]).ravel().tolist(), label)
    return np.array(image)


def _panels(rng):
    """Upright rectangles, as in a screenshot."""
    image, draw = _canvas()
    for label in range(1, rng.integers(2, 12)):
        corner = rng.uniform(-0.2, 0.9, 2) * SIZE
        draw.rectangle([*corner, *(corner + 12 + rng.random(2) ** 2 * SIZE)], label)
    return np.array(image)


def _paint(labels, rng):
    """Give each label a colour, with optional relief and uneven light."""
    count = labels.max() + 1
    colors = rng.uniform(0, 255, (count, 3))
    if count > 14 and rng.random() < 0.7:
        colors[1:] = colors[1] + rng.normal(0, 10, (count - 1, 1))
    colors += rng.choice([0, 0.7, 1]) * (colors.mean(1, keepdims=True) - colors)
    contrast = np.linalg.norm(colors[1:] - colors[0], axis=1)
    away = 1 if colors[0].mean() < 128 else -1
    colors[1:][contrast < 60] += away * 70
    image = colors[labels]
    for part, most in ((labels > 0, 22), (labels == 0, 9)):
        if rng.random() < 0.5:
            image += part[..., None] * rng.uniform(2, most) * _relief(rng.uniform(1.5, 7), rng)
    image *= 1 + rng.choice([0, 0.06, 0.15]) * _relief(250, rng)
    return Image.fromarray(image.clip(0, 255).astype(np.uint8))


def _relief(grain, rng):
    coarse = rng.normal(size=[int(side / grain) + 2 for side in SIZE[::-1]]).astype(np.float32)
    return np.asarray(Image.fromarray(coarse).resize(SIZE, Image.Resampling.BICUBIC))[..., None]


def _write_on(image, rng):
    """Small print belongs to whatever it is printed on."""
    draw = ImageDraw.Draw(image)
    for _ in range(rng.integers(1, 6)):
        letters = list("abcdefghiklmnoprstuvwEST0123     ")
        length = rng.integers(5, 40)
        lines = ["".join(rng.choice(letters, length)) for _ in range(rng.integers(1, 6))]
        ink = rng.choice(["black", "white"])
        draw.text(rng.random(2) * SIZE, "\n".join(lines), ink, font_size=int(rng.integers(6, 13)))
