"""Generated microscope slides: nuclei that glow in the dark, or that are stained in tissue."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt, gaussian_filter
from skimage.segmentation import find_boundaries


def slide(size, relief, rng):
    """A float RGB image in 0..255, and a label image of the nuclei."""
    radius = np.exp(rng.uniform(np.log(3.5), np.log(26)))
    in_cells = rng.random() < 0.3
    if in_cells:
        radius = rng.uniform(3, 9)
    covered = rng.uniform(0.006, 0.04) if in_cells else np.exp(rng.uniform(-4, -0.9))
    count = int(covered * size[0] * size[1] / (3 * radius**2)) + 1
    clusters = rng.random((count // rng.choice([1, 1, 4, 12]) + 1, 2)) * size
    centres = rng.choice(clusters, count) + rng.normal(0, (2 + 3 * in_cells) * radius, (count, 2))
    labels = _ellipses(size, centres, radius, rng)
    grain = 1 + rng.uniform(0, 0.25) * relief(rng.uniform(2, 3 + radius / 3), rng)[..., 0]
    each = np.append(0, np.exp(rng.normal(0, rng.uniform(0.1, 0.45), count)))
    stained = each[labels] * grain
    if not in_cells and rng.random() < 0.4:
        stained *= _rounded(labels, radius, relief, rng)
    nuclei = gaussian_filter(stained, rng.uniform(0.04, 0.2) * radius)
    if not in_cells and rng.random() < 0.6:
        glow = gaussian_filter(nuclei, radius * rng.uniform(0.3, 1.2)) * rng.choice([0, 0.4, 1.5])
        haze = rng.uniform(0, 0.06) * (2 + relief(rng.uniform(30, 300), rng)[..., 0])
        light = (nuclei + glow + haze)[..., None] * np.ones(3)
        return light / light.max() * rng.uniform(150, 300), labels
    texture = sum(relief(grain, rng) * rng.uniform(0, 0.4) for grain in (2, 5, 11))
    patches = relief(rng.uniform(15, 90), rng) * rng.uniform(0.3, 1)
    tissue = rng.uniform(0, 0.2 if in_cells else 0.4) * (1 + patches + texture).clip(0)
    for group in np.array_split(centres, 4) if in_cells else ():
        body = _ellipses(size, group, radius * rng.uniform(2.5, 5), rng) > 0
        tissue += gaussian_filter(body * rng.uniform(0.2, 0.6), 1)[..., None] * (
            1 + relief(7, rng) / 6
        )
    gray = rng.random() < (0.7 if in_cells else 0.15)
    stains = (
        np.ones((2, 3)) if gray else np.abs(rng.normal([[0.9, 1.4, 0.5], [0.5, 1.2, 0.6]], 0.2))
    )
    density = nuclei[..., None] * stains[0] * rng.uniform(0.4, 1.1) + tissue * stains[1]
    return rng.uniform(210, 255) * np.exp(-density), labels


def _rounded(labels, radius, relief, rng):
    """A round nucleus holds less stain towards its rim, and its chromatin gathers in clumps."""
    depth = distance_transform_edt(~find_boundaries(labels, mode="inner") & (labels > 0)) / radius
    clumps = np.exp(rng.uniform(0, 0.35) * relief(2 + radius / 3, rng)[..., 0])
    return (1 - rng.uniform(0.4, 0.9) * (1 - depth.clip(max=1))) * clumps


def _ellipses(size, centres, radius, rng):
    image = Image.new("I", size)
    draw, angle = ImageDraw.Draw(image), np.linspace(0, 2 * np.pi, 24)
    for label, centre in enumerate(centres, 1):
        long, short = radius * np.exp(rng.normal(0, 0.2, 2))
        outline = (long * np.cos(angle) + 1j * short * np.sin(angle)) * np.exp(7j * rng.random())
        outline *= 1 + rng.normal(0, 0.03, len(angle))
        draw.polygon((centre + np.c_[outline.real, outline.imag]).ravel().tolist(), label)
    return np.array(image)
