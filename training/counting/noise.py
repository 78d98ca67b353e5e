"""Random numbers and textures for generated scenes."""

import numpy as np
from PIL import Image


def log_uniform(rng, low, high, count=None):
    return np.exp(rng.uniform(np.log(low), np.log(high), count))


def relief(side, grain, rng, stretch=1.0):
    """(side, side) smooth noise of about unit spread, with bumps `grain` pixels apart."""
    cells = int(side / grain / stretch) + 2, int(side / grain) + 2
    coarse = Image.fromarray(rng.standard_normal(cells, np.float32))
    return np.asarray(coarse.resize((side, side), Image.Resampling.BICUBIC))


def texture(side, grain, rng):
    """Noise of three grains, in random shares."""
    shares = rng.dirichlet([1, 1, 1]) ** 0.5
    return sum(
        float(share) * relief(side, max(grain * step, 1), rng)
        for share, step in zip(shares, (0.4, 1, 2.5), strict=True)
    )


def color(rng):
    """RGB in 0..1, more often dull than vivid."""
    lightness = rng.beta(0.9, 0.9) * 0.9 + 0.05
    tint = rng.normal(0, rng.choice([0.01, 0.08, 0.25]), 3)
    return (lightness + tint).clip(0.02, 0.98).astype(np.float32)


def step(values, width=1.0):
    """From 0 to 1 as the values pass 0."""
    return (values / width + 0.5).clip(0, 1)
