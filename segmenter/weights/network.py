"""The U-Net behind every shipped model, written once for NumPy and for training."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from segmenter.image.resample import fit_shape
from segmenter.weights.layers import Layers, sigmoid

LEVELS = 5
STRIDE = 2**LEVELS


def unet(layers: Any, lab: Any, extras: Mapping[int, Any]) -> list[Any]:
    """The decoder's features at each level, finest first. `extras` are added on the way down."""
    planes, skips = layers.fold(lab), []
    for level in range(LEVELS):
        if level:
            planes = layers.convolve(f"enter{level}", layers.halve(planes))
        if level in extras:
            read = layers.convolve("read", layers.mix("squeeze", extras[level]))
            planes = planes + layers.mix("extra", read)
        planes = layers.convolve(f"down{level}", planes)
        skips.append(planes)
    return decode(layers, skips)


def decode(layers: Any, skips: list[Any]) -> list[Any]:
    """From an encoder's features at each level to the decoder's, both finest first."""
    decoded = skips[-1:]
    for level in reversed(range(LEVELS - 1)):
        planes = layers.add_doubled(skips[level], layers.mix(f"narrow{level}", decoded[0]))
        decoded.insert(0, layers.convolve(f"up{level}", planes))
    return decoded


def chance_map(layers: Layers, head: str, decoded: list[np.ndarray]) -> np.ndarray:
    """What the layer `head` makes of the finest features, in 0..1."""
    return sigmoid(layers.unframe(layers.mix(head, decoded[0])))


def view_shape(shape: tuple[int, int], pixels: float) -> tuple[int, int]:
    """A shape in whole strides, with about this many pixels."""
    rows, columns = fit_shape(shape, pixels / STRIDE**2)
    most = round(pixels / STRIDE**2)  # a very thin image is one stride thick, so it must be shorter
    return STRIDE * min(rows, most), STRIDE * min(columns, most)


@cache
def shipped(name: str) -> Layers:
    """A model from the package. The file holds plain arrays, so loading it runs no code."""
    with (files(__package__) / "models" / f"{name}.npz").open("rb") as file:
        return Layers({key: array.astype(np.float32) for key, array in np.load(file).items()})
