"""What a classifier sees at some pixels of an image. The networks' part is kept for next time."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Hashable

import numpy as np

from segmenter.image import Picture
from segmenter.jobs.classify.sight import Levels, Sight
from segmenter.labels.windows import holds, within
from segmenter.options import BackboneOptions

Features = dict[str, np.ndarray]
"""(n, C) for each level."""

_KEPT_BYTES = 256 << 20
_kept: OrderedDict[Hashable, Levels] = OrderedDict()
_lock = threading.Lock()


def describe(
    picture: Picture, pixels: np.ndarray, sight: Sight, options: BackboneOptions, mirror: bool
) -> Features:
    """At (n, 2) rows and columns. With `mirror`, every second one is seen in the mirrored image.

    A class then does not depend on which side of a stroke its surroundings happened to lie.
    """
    image = sight.units.image(picture, sight.scale)
    places = ((pixels + 0.5) * image.shape / picture.shape).astype(int)
    features = {
        n: np.empty((len(pixels), width), np.float32) for n, width in sight.widths().items()
    }
    is_mirrored = mirror & (np.arange(len(pixels)) % 2 == 1)

    def take(levels: Levels, chosen: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
        for name, level in levels.items():
            features[name][chosen] = level.at(rows[chosen], columns[chosen])

    for tile, seen in sight.tiles(image.shape):
        if not (inside := holds(tile, places)).any():
            continue
        planes = np.ascontiguousarray(within(image.planes, seen))
        rows, columns = (places - seen[0]).T
        take(sight.filters(planes), inside, rows, columns)
        if sight.weights == "color":
            continue
        key = _key(planes, sight, options)
        take(_context(key, planes, sight, options), inside & ~is_mirrored, rows, columns)
        if mirror:
            mirrored = _context((key, "mirrored"), planes[..., ::-1], sight, options)
            take(mirrored, inside & is_mirrored, rows, planes.shape[2] - 1 - columns)
    return features


def joined(parts: list[Features]) -> Features:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def chosen(features: Features, rows: np.ndarray | slice) -> Features:
    return {name: values[rows] for name, values in features.items()}


def forget() -> None:
    with _lock:
        _kept.clear()


def _key(planes: np.ndarray, sight: Sight, options: BackboneOptions) -> Hashable:
    content = hashlib.sha256(planes.data).digest(), planes.shape, sight.units.axes.tobytes()
    return content, sight.weights, sight.patch, str(options["backbone"])


def _context(key: Hashable, planes: np.ndarray, sight: Sight, options: BackboneOptions) -> Levels:
    with _lock:
        levels = _kept.pop(key, None)
    levels = levels or {n: one.by_cell() for n, one in sight.context(planes, options).items()}
    with _lock:
        _kept[key] = levels
        while (
            sum(one.planes.nbytes for kept in _kept.values() for one in kept.values()) > _KEPT_BYTES
        ):
            _kept.popitem(last=False)
    return levels
