"""Results made by hand, and their exports, for the tests in this folder."""

import io

import numpy as np
from hypothesis import strategies
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from scipy import sparse

from segmenter.export import KINDS, Target
from segmenter.reading import read_image
from segmenter.result import Segmentation


def result_of(labels, image=None):
    """These labels, as a guided cut of `image` (by default, of noise) with a node per pixel."""
    if image is None:
        image = np.random.default_rng(0).integers(0, 256, (*labels.shape, 3), np.uint8)
    return Segmentation(
        labels=labels.astype(np.int32),
        k=len(numbers_in(labels)),
        classes=["object"] * len(numbers_in(labels)),
        confidence=np.ones(len(numbers_in(labels))),
        eigenvalues=np.empty(0),
        eigenvectors=np.empty((labels.size, 0)),
        ncut=0.0,
        solver="direct",
        picture=read_image(image),
        nodes=np.where(labels, np.arange(labels.size).reshape(labels.shape), -1).astype(np.int32),
        weights=sparse.csr_array((labels.size, labels.size)),
    )


def numbers_in(labels):
    return np.unique(labels[labels > 0]).tolist()


def exported(kind, labels, image=None, target=None):
    """The contents of the one file that `kind` writes."""
    target = target or Target("a")
    [(_, data)] = KINDS[kind].files(result_of(labels, image).named(target.category), target)
    return data


def decoded(data):
    return np.asarray(Image.open(io.BytesIO(data)))


def _target_rings():
    y, x = np.ogrid[:70, :90]
    radius = np.hypot(y - 33.3, x - 41.6)
    return np.select([radius < 6, radius < 12, radius < 28, x > 80], [3, 0, 2, 4], 1)


def _sieve():
    labels = np.ones((30, 40), int)
    labels[2:-2:3, 2:-2:4] = 2
    labels[3:-2:3, 3:-2:8] = 0
    return labels


SHAPES = {
    "nothing": np.zeros((5, 7), int),
    "one pixel": np.ones((1, 1), int),
    "one row": np.arange(300)[None] // 100 + 1,
    "one column": np.arange(300)[:, None] // 100,
    "rings": _target_rings(),
    "sieve": _sieve(),
    "checkerboard": np.indices((8, 9)).sum(axis=0) % 2 + 1,
    "hole open at a corner": np.array([[1, 1, 1], [1, 0, 1], [1, 1, 0]]),
    "gaps": np.array([[7, 7, 0, 2_000_000_000], [7, 40, 40, 7]]),
    "300 labels": np.arange(1, 301).reshape(15, 20).repeat(3, axis=0).repeat(2, axis=1),
}

# Mostly one label, so that pieces are large and full of holes that touch.
tangles = arrays(
    int,
    array_shapes(min_dims=2, max_dims=2, max_side=14),
    elements=strategies.sampled_from([1, 1, 1, 0, 5]),
    fill=strategies.nothing(),
)
