"""A scene as a camera and a window would show it."""

import cv2
import numpy as np

from training.cutouts.pen import between


def recolored(rgb, rng):
    """(H, W, 3) float32 in other light, and sometimes other colours."""
    gray = 1 if rng.random() < 0.05 else rng.normal(0, 0.2)
    cast = np.exp(rng.normal(0, 0.06, (3, 1)) * (gray != 1))
    mixture = (np.eye(3) * (1 - gray) + gray / 3) * cast
    if rng.random() < 0.06:
        mixture = rng.permutation(mixture)
    return cv2.pow(cv2.transform(rgb, mixture).clip(1e-4), np.exp(rng.normal(0, 0.18)))


def photographed(rgb, rng):
    """(H, W, 3) uint8 with a sensor's noise, a phone's sharpening and JPEG's blocks."""
    if rng.random() < 0.5:
        grain = rng.standard_normal((*rgb.shape[:2], rng.choice([1, 3])), np.float32)
        rgb = np.uint8((rgb + 0.5 + between(rng, 0.5, 7) * grain).clip(0, 255))
    if rng.random() < 0.2:
        amount = rng.uniform(0.2, 1)
        rgb = cv2.addWeighted(rgb, 1 + amount, cv2.GaussianBlur(rgb, (0, 0), 1.2), -amount, 0)
    if rng.random() < 0.5:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 97))]
        rgb = cv2.imdecode(cv2.imencode(".jpg", rgb, quality)[1], cv2.IMREAD_COLOR)
    return rgb
