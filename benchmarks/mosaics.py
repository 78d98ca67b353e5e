"""Slides of any size, from the labelled images of nuclei."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import tifffile

BLOCK = 256
Pair = tuple[np.ndarray, np.ndarray]


def blocks_of(slides: list[Pair]) -> list[Pair]:
    """Squares of the gray images with a dark ground, as one slide has one stain."""
    found = []
    for image, truth in slides:
        if image.ndim == 2 and np.median(image) < 100:
            for y, x in product(*(range(0, side - BLOCK + 1, BLOCK) for side in image.shape)):
                own = np.s_[y : y + BLOCK, x : x + BLOCK]
                found.append((image[own], truth[own].astype(np.int32)))
    return found


def shuffled(blocks: list[Pair], count: int) -> Iterator[Pair]:
    """Turned at random, and with labels of their own."""
    random, last = np.random.default_rng(0), 0
    for choice, turns in random.integers([len(blocks), 4], size=(count, 2)):
        image, truth = (np.ascontiguousarray(np.rot90(one, turns)) for one in blocks[choice])
        yield image, (truth + last) * (truth > 0)
        last += int(truth.max())


def tiling(blocks: list[Pair], across: int) -> Pair:
    image, truth = (
        np.block([[*parts[first : first + across]] for first in range(0, len(parts), across)])
        for parts in zip(*shuffled(blocks, across**2), strict=True)
    )
    return image, truth


def mosaic(blocks: list[Pair], side: int) -> Pair:
    image, truth = tiling(blocks, -(-side // BLOCK))
    return image[:side, :side].copy(), truth[:side, :side].copy()


def write_mosaic(path: Path, blocks: list[Pair], side: int) -> Path:
    """The same as a tiled TIFF, without holding it."""
    tiles = (image for image, _ in shuffled(blocks, (-(-side // BLOCK)) ** 2))
    options = {"compression": "zlib", "compressionargs": {"level": 1}, "bigtiff": True}
    tifffile.imwrite(path, tiles, shape=(side, side), dtype="u1", tile=(BLOCK, BLOCK), **options)
    return path
