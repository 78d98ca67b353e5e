"""The backbone's features of training scenes, made once and kept on disk."""

import hashlib

import numpy as np
import torch

from segmenter.image.resample import to_planes
from segmenter.options import GraphOptions, settled
from segmenter.weights.deep import tokens_within, window_tokens


def tokens_of(folder, patches, image):
    """(384, patches, patches) of a whole (H, W, 3) uint8 image."""
    path = folder / f"tokens-{patches}" / f"{hashlib.sha1(image).hexdigest()}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        rgb = to_planes(image, image.shape[:2])
        rgb = (rgb - rgb.min()) / (np.ptp(rgb) + 1e-3)
        with torch.autocast("cpu", torch.bfloat16):
            np.save(path, window_tokens(rgb, patches, settled({}, GraphOptions)).astype(np.float16))
    return np.load(path)


def thinned_tokens(tokens, window, cells, rng):
    """Those within a window. Some channels are dropped, so that no scene is learnt by heart."""
    seen = tokens_within(tokens, window, cells)
    return seen * ((rng.random((len(seen), 1, 1)) > 0.1) / np.float32(0.9))
