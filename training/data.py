"""Labelled images for the region models."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from training.scenes import scene


@dataclass(frozen=True, eq=False)
class Labelled:
    image: np.ndarray
    """(H, W, 3) uint8."""
    truths: np.ndarray
    """(people, H, W) label images."""

    def mirrored(self):
        return Labelled(self.image[:, ::-1].copy(), self.truths[..., ::-1].copy())


def bsds(folder):
    return [
        Labelled(
            np.asarray(Image.open(path).convert("RGB")),
            np.stack([Image.open(p) for p in sorted(folder.glob(f"truth/{path.stem}_*.png"))]),
        )
        for path in sorted(folder.glob("images/*.jpg"))
    ]


def scenes(count, rng):
    made = (scene(rng) for _ in range(count))
    return [Labelled(image, labels[None].astype(np.uint16)) for image, labels in made]


def degraded(item, rng):
    """The image as a worse camera or a messaging program would deliver it."""
    image = Image.fromarray(item.image)
    if rng.random() < 0.3:
        small = [round(side * rng.uniform(0.4, 0.7)) for side in image.size]
        image = image.resize(small).resize(image.size, Image.Resampling.BILINEAR)
    file = io.BytesIO()
    image.save(file, "JPEG", quality=int(rng.integers(30, 75)))
    return Labelled(np.asarray(Image.open(file)), item.truths)
