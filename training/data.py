"""Labelled images for the region models."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.ndimage import affine_transform

from segmenter.image.picture import Picture
from segmenter.image.resample import to_planes
from segmenter.image.working import working_image
from training.scenes import scene


@dataclass(frozen=True, eq=False)
class Labelled:
    image: np.ndarray
    """(H, W, 3) uint8."""
    truths: np.ndarray
    """(people, H, W) label images."""
    has_things: bool = False
    """Whether the labels above 0 are countable things, such as coins or nuclei."""

    def working(self):
        return working_image(Picture(self.image, self.image, is_rgb=True), np.inf)

    def zoomed(self, rng):
        """A random part, a little turned, at the same size."""
        shape = self.image.shape[:2]
        angle, scale = rng.normal(0, 0.08), rng.uniform(0.62, 0.88)
        linear = scale * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        middle = np.array(shape) / 2
        offset = middle * (1 + 0.7 * (1 - scale) * rng.uniform(-1, 1, 2)) - linear @ middle

        def warp(planes, order):
            return [
                affine_transform(p, linear, offset, order=order, mode="nearest") for p in planes
            ]

        return Labelled(
            np.dstack(warp(self.image.transpose(2, 0, 1), 1)), np.stack(warp(self.truths, 0))
        )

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
    return [
        Labelled(image, labels[None].astype(np.uint16), things) for image, labels, things in made
    ]


def degraded(item, rng):
    """The image as a worse camera or a messaging program would deliver it."""
    image = Image.fromarray(item.image)
    if rng.random() < 0.3:
        small = [round(side * rng.uniform(0.4, 0.7)) for side in image.size]
        image = image.resize(small).resize(image.size, Image.Resampling.BILINEAR)
    file = io.BytesIO()
    image.save(file, "JPEG", quality=int(rng.integers(30, 75)))
    return Labelled(np.asarray(Image.open(file)), item.truths)


def variants(item, rng):
    """Four fixed views of a photo, for models whose inputs are too costly to make afresh."""
    return [item, item.mirrored(), item.zoomed(rng), degraded(item.mirrored().zoomed(rng), rng)]


def without_copies(items, others):
    """Drop the photos that are resized copies of others."""
    likeness = _thumbnails(items) @ _thumbnails(others).T
    return [item for item, best in zip(items, likeness.max(1), strict=True) if best < 0.95]


def _thumbnails(items):
    small = np.array([to_planes(item.image, (16, 16)).mean(0).ravel() for item in items])
    small -= small.mean(1, keepdims=True)
    return small / np.linalg.norm(small, axis=1, keepdims=True)
