"""Slides and volumes with known answers, and their files."""

from functools import cache

import numpy as np
import tifffile
import zarr
from scipy.ndimage import gaussian_filter


@cache
def field(shape=(1100, 1300), pitch=37, diameters=(16, 22), rows=None):
    """Discs on a jittered grid, so that every seam cuts some."""
    random, labels = np.random.default_rng(0), np.zeros(shape, np.int32)
    y, x = np.ogrid[:pitch, :pitch]
    corners = np.mgrid[0 : (rows or shape[0]) - pitch : pitch, 0 : shape[1] - pitch : pitch]
    for label, (top, left) in enumerate(corners.reshape(2, -1).T, 1):
        middle, radius = pitch / 2 + random.uniform(-4, 4, 2), random.uniform(*diameters) / 2
        disc = np.hypot(y - middle[0], x - middle[1]) < radius
        labels[top : top + pitch, left : left + pitch] = label * disc
    return lit(labels), labels


def lit(labels, blur=0.7):
    light = gaussian_filter(np.where(labels, 190.0, 25), blur)
    return (light + np.random.default_rng(1).normal(0, 4, labels.shape)).clip(0, 255).astype("u1")


BALLS = (10, 30, 30), (22, 30, 30), (16, 70, 40), (16, 70, 63), (24, 40, 95)


@cache
def balls(aspect=2.0, radius=12):
    """Two lie one above the other, and two side by side. Their places are for an aspect of 2."""
    z, y, x = np.ogrid[: round(72 / aspect), :100, :120]
    gaps = [np.sqrt((z * aspect - 2 * c) ** 2 + (y - b) ** 2 + (x - a) ** 2) for c, b, a in BALLS]
    labels = (np.argmin(gaps, 0) + 1) * (np.min(gaps, 0) < radius)
    return lit(labels, (0.7 / aspect, 0.7, 0.7)), labels


def tiled(path, image, **options):
    tifffile.imwrite(path, image, **{"tile": (128, 128), "compression": "zlib", **options})
    return path


def ome_zarr(path, array, axes, scale=None, version=3, **notes):
    group = zarr.open_group(path, mode="w", zarr_format=version)
    chunks = [200 if axis in "yx" else 1 for axis in axes]
    group.create_array("s0", shape=array.shape, chunks=chunks, dtype=array.dtype)[:] = array
    kinds = {"t": {"type": "time"}, "c": {"type": "channel"}}
    space = {"type": "space", **({"unit": "micrometer"} if scale else {})}
    steps = [{"type": "scale", "scale": scale or [1] * len(axes)}]
    levels = {
        "axes": [{"name": axis, **kinds.get(axis, space)} for axis in axes],
        "datasets": [{"path": "s0", "coordinateTransformations": steps}],
    }
    notes["multiscales"] = [levels]
    group.attrs.update({"ome": {"version": "0.5", **notes}} if version == 3 else notes)
    return path
