"""The backbone's features of training images, kept on disk because they are slow to make."""

import hashlib

import numpy as np

from segmenter.options import GraphOptions, settled
from segmenter.weights.deep import backbone_features
from training.cards import CARDS

COMPONENTS = 128


def cached_features(item, folder):
    path = folder / f"{hashlib.sha256(item.image.tobytes()).hexdigest()[:24]}.npy"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        pixels, options = CARDS["deep"]["settings"]["view_pixels"], settled({}, GraphOptions)
        np.save(path, backbone_features(item.working(), pixels, options).astype(np.float16))
    return np.load(path).astype(np.float32)


def principal_components(features):
    """(layers, COMPONENTS, 384), rounded as the shipped file will round them."""
    samples = np.concatenate([one.reshape(*one.shape[:2], -1) for one in features], axis=2)
    axes = [np.linalg.eigh(np.cov(layer))[1].T[::-1][:COMPONENTS] for layer in samples]
    return np.array(axes, np.float16).astype(np.float32)
