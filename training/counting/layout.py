"""Where the things of a generated scene lie, and their shapes."""

from dataclasses import dataclass

import numpy as np

from training.counting.noise import log_uniform

_MOST = 260


@dataclass(frozen=True)
class Family:
    """The shape that the things of a scene share."""

    aspect: float
    squareness: float
    """The exponent of a superellipse, or 0 for a rod with round ends."""
    corners: int
    wobble: float
    taper: float
    bend: float

    @classmethod
    def random(cls, rng):
        uniform = rng.uniform
        kinds = {
            "disc": (0.30, (uniform(1, 1.12), 2, 0, rng.choice([0, 0, 0.015]), 0, 0)),
            "blob": (0.17, (uniform(1, 1.6), 2, 0, uniform(0.02, 0.1), 0, 0)),
            "seed": (0.20, (uniform(1.2, 2.6), uniform(1.8, 2.6), 0, 0.02, uniform(0, 0.4), 0.1)),
            "rice": (0.10, (uniform(2.4, 4.5), uniform(1.8, 2.6), 0, 0.01, 0.08, 0.04)),
            "rod": (0.13, (log_uniform(rng, 1.8, 8), 0, 0, 0, 0, rng.choice([0, 0.15, 0.3]))),
            "tile": (0.04, (log_uniform(rng, 1, 3), uniform(3, 12), 0, 0, 0, 0)),
            "grit": (0.06, (uniform(1, 1.5), 2, rng.integers(4, 8), rng.choice([0, 0.07]), 0, 0)),
        }
        shares, shapes = zip(*kinds.values(), strict=True)
        return cls(*shapes[rng.choice(len(shapes), p=shares)])

    def thing(self, diameter, angle, rng):
        """Three square planes: 0 at the middle to 1 at the edge, and places along and across."""
        aspect = max(self.aspect * np.exp(rng.normal(0, 0.1 * min(self.aspect - 1, 1.5))), 1)
        short = float(diameter / 2 / aspect**0.5)
        reach = int(short * aspect * (1.1 + 3 * self.wobble + 0.3 * (self.squareness > 3))) + 2
        steps = np.arange(-reach, reach + 1, dtype=np.float32)
        y, x = steps[:, None] + rng.uniform(-0.5, 0.5), steps + rng.uniform(-0.5, 0.5)
        cos, sin, aspect = float(np.cos(angle)), float(np.sin(angle)), float(aspect)
        along, across = (x * cos + y * sin) / (short * aspect), (y * cos - x * sin) / short
        across += (along * along - 0.3) * float(rng.uniform(-1, 1) * self.bend * aspect)
        across /= (1 + float(self.taper) * along).clip(0.3)
        if power := float(self.squareness):
            radius = (np.abs(along) ** power + np.abs(across) ** power) ** (1 / power)
        else:
            radius = np.hypot((np.abs(along) * aspect - aspect + 1).clip(0), across)
        if self.wobble or self.corners:
            turn = np.arctan2(across, along)
            for waves in (2, 3, 4, 7):
                strength = rng.normal(0, self.wobble * 2 / waves)
                radius *= 1 + strength * np.cos(waves * turn + rng.uniform(0, 7))
            if self.corners:
                half = np.pi / int(self.corners)
                radius *= np.cos(turn % (2 * half) - half) * 1.1
        return np.stack([radius, along, across])


def scatter(allowed, diameter, rng):
    """A label image, and the planes of `Family.thing` for each pixel's thing."""
    side, families = len(allowed), [Family.random(rng) for _ in range(rng.choice([1, 1, 1, 1, 3]))]
    spread = rng.choice([0.02, 0.08, 0.15, 0.3, 0.55], p=[0.25, 0.3, 0.2, 0.15, 0.1])
    spread = min(spread, 0.3) if families[0].aspect > 2 else spread
    covered = rng.choice(
        [log_uniform(rng, 0.008, 0.1), rng.uniform(0.1, 0.45), 1.0], p=[0.3, 0.55, 0.15]
    )
    count = min(int(covered * allowed.sum() / (0.8 * diameter**2)) + 1, _MOST)
    clinging = 0.97 if covered == 1 else rng.choice([0, 0.3, 0.6, 0.9])
    overlap, aligned = rng.choice([0.005, 0.02, 0.02, 0.08, 0.2]), rng.random() < 0.3
    diameters = (diameter * np.exp(rng.normal(0, spread, count))).clip(7, side / 1.7)
    margin = int(diameters.max() * 2.2) + 4
    labels = np.pad(np.where(allowed, 0, -1), margin, constant_values=0 if allowed.all() else -1)
    planes, placed = np.zeros((3, *labels.shape), np.float32), []
    grid = _grid(side, diameter * families[0].aspect ** 0.5, rng) if rng.random() < 0.1 else None
    for size in np.sort(diameters)[::-1]:
        anchor = placed[rng.integers(len(placed))] if placed and rng.random() < clinging else None
        angle = anchor[1] + rng.normal(0, 0.1) if anchor and aligned else rng.uniform(0, 7)
        thing = families[rng.integers(len(families))].thing(size, angle, rng)
        inside, reach = thing[0] < 1, min(len(thing[0]) // 2, margin)
        if len(inside) != 2 * reach + 1:
            continue
        for place in grid or _places(anchor, size, side, rng):
            if not 0 <= place.min() <= place.max() < side:
                continue
            window = tuple(slice(at, at + len(inside)) for at in place.astype(int) + margin - reach)
            under = labels[window][inside]
            if np.count_nonzero(under) <= overlap * len(under) and under.min(initial=0) >= 0:
                placed.append((place, angle))
                if overlap > 0.05 and rng.random() < 0.5:  # pressed together, not on top
                    inside &= (labels[window] == 0) | (thing[0] < planes[0][window])
                labels[window][inside] = len(placed)
                planes[:, *window][:, inside] = thing[:, inside]
                break
    within = np.s_[margin:-margin, margin:-margin]
    return labels[within].clip(0).astype(np.int32), planes[:, *within]


def _places(anchor, size, side, rng):
    """Outwards from another thing, so that the first free place touches it; or anywhere."""
    if anchor is None:
        return rng.uniform(0, side, (8, 2))
    way = rng.normal(size=2)
    return anchor[0] + np.outer(np.arange(0.4, 3, 0.04) * size, way / np.hypot(*way))


def _grid(side, length, rng):
    pitch = length * rng.uniform(1, 2.2)
    places = np.mgrid[pitch / 2 : side : pitch, pitch / 2 : side : pitch].reshape(2, -1).T
    return iter(places + rng.normal(0, rng.choice([0, 0.1]) * (pitch - length), places.shape))
