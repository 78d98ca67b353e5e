"""Random crops of labelled images, and what the network should say of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.ndimage import distance_transform_edt, maximum_filter

from segmenter.image.picture import Picture
from segmenter.image.resample import to_planes
from segmenter.image.working import working_image
from segmenter.jobs.count.contrast import Contrast
from segmenter.labels import measures
from training.counting.noise import log_uniform, relief

SIDE = 128
_OVERVIEWS = 0.2  # of the crops
_TOO_LARGE = 85  # pixels across. Such a thing is ground, like a dish, and found in a smaller view.


class Crop(NamedTuple):
    view: np.ndarray
    on_image: np.ndarray
    targets: np.ndarray
    weights: np.ndarray

    def varied(self, rng):
        """The view, the targets and their weights, mirrored and in other light."""
        down, across = rng.choice([-1, 1], 2)
        view = _varied(self.view.copy(), rng) * self.on_image
        targets = self.targets * np.float32([1, 1, down, across, 1])[:, None, None]
        return [planes[:, ::down, ::across] for planes in (view, targets, self.weights)]


@dataclass(frozen=True, eq=False)
class Source:
    image: Image.Image
    """Stretched, as the product stretches it."""
    labels: Image.Image
    contrast: Contrast
    diameters: np.ndarray
    """By label."""
    middles: np.ndarray
    """To draw from, so those of things that touch others come several times."""

    @classmethod
    def of(cls, image, labels):
        planes = _stretched(np.atleast_3d(image))
        area = np.bincount(labels.ravel())
        places = [np.bincount(labels.ravel(), at.ravel()) for at in np.indices(labels.shape)[::-1]]
        touches = np.bincount(labels[_rims(labels)[1]], minlength=len(area)) > 0
        repeats = (area > 0) * (1 + 3 * touches)
        return cls(
            Image.fromarray((255 * planes + 0.5).astype(np.uint8).transpose(1, 2, 0).squeeze()),
            Image.fromarray(labels.astype(np.int32)),
            Contrast.of(planes),
            measures.diameters(area),
            (np.array(places) / area.clip(1)).T[1:].repeat(repeats[1:], axis=0),
        )

    def crop(self, rng):
        if rng.random() < _OVERVIEWS:
            return self._overview(rng)
        zoom = self._zoom(rng)
        turned = rng.random() < 0.5
        angle = rng.uniform(0, 7) if turned else np.pi / 2 * rng.integers(4)
        cos, sin, size = np.cos(angle), np.sin(angle), np.array(self.image.size)
        stretch = np.exp(rng.normal(0, 0.06, 2) * turned) * [rng.choice([-1, 1]), 1]
        linear = np.array([[cos, -sin], [sin, cos]]) * stretch / zoom
        middle = rng.random(2) * size
        if len(self.middles) and rng.random() < 0.8:
            middle = rng.choice(self.middles) + rng.uniform(-0.4, 0.4, 2) * SIDE / zoom
        margin = np.minimum(0.45 * SIDE / zoom, size / 2)
        corner = middle.clip(margin, size - margin) - linear.sum(1) * SIDE / 2
        affine = np.c_[linear, corner.round()]
        labels = np.asarray(_warped(self.labels, affine, SIDE, Image.Resampling.NEAREST, -1))
        finer = int(np.clip(0.7 / zoom + 0.9, 1, 4))  # against aliasing
        resample = Image.Resampling.BILINEAR if rng.random() < 0.6 else Image.Resampling.BICUBIC
        seen = _warped(self.image, affine / [finer, finer, 1], SIDE * finer, resample, self._ground)
        planes = to_planes(np.atleast_3d(np.asarray(seen)), (SIDE, SIDE)) / 255
        wanted, weights = _targets(labels.clip(0), self.diameters * zoom)
        return Crop(self.contrast(planes), labels >= 0, wanted, weights)

    def _overview(self, rng):
        """As the product first sees it: so small that a dish or a shadow could pass for a thing."""
        zoom = rng.choice([1 / 3, 1 / 9], p=[0.6, 0.4]) * log_uniform(rng, 0.7, 1.4)
        size = [round(zoom * length) for length in self.image.size]
        values = np.atleast_3d(self.image.resize(size, Image.Resampling.BOX))
        planes = _stretched(values)
        starts = rng.integers(np.maximum(size[::-1], SIDE) - SIDE + 1)
        window = tuple(slice(start, start + SIDE) for start in starts)
        labels = np.asarray(self.labels.resize(size, Image.Resampling.NEAREST))[window]
        view = Contrast.of(planes)(planes)[:, *window]
        margins = [(0, SIDE - length) for length in labels.shape]
        wanted, weights = _targets(np.pad(labels, margins), self.diameters * zoom)
        on_image = np.pad(np.ones(labels.shape, bool), margins)
        weights *= np.where(on_image, np.clip(SIDE / min(size), 1.5, 4), 1)
        return Crop(np.pad(view, [(0, 0), *margins]), on_image, wanted, weights)

    @property
    def _ground(self):
        color = np.linalg.pinv(self.contrast.axes) @ self.contrast.ground
        return tuple((255 * color).clip(0, 255).astype(int).tolist())

    def _zoom(self, rng):
        """Mostly to sizes at which things are counted. Other sizes need only be recognised."""
        if not len(self.middles):
            return log_uniform(rng, 0.45, 2.5)
        diameter = np.median(self.diameters[1:][self.diameters[1:] > 0])
        if rng.random() < 0.13:
            wanted = log_uniform(rng, *((3, 8) if rng.random() < 0.4 else (40, 200)))
            return np.clip(wanted / diameter, 0.12, 6)
        least = max(8 / diameter, 0.7 * SIDE / min(self.image.size))
        return log_uniform(rng, least, max(min(34 / diameter, 3), 1.2 * least))


def _stretched(values):
    return working_image(Picture(values, values, values.shape[2] == 3), np.inf).planes


def _warped(image, affine, side, resample, outside):
    shape, method = (side, side), Image.Transform.AFFINE
    return image.transform(shape, method, affine.ravel().tolist(), resample, fillcolor=outside)


def _varied(view, rng):
    """Other contrast, colours, light and noise."""
    if rng.random() < 0.3:
        view[0] = np.sign(view[0]) * np.abs(view[0]) ** float(log_uniform(rng, 0.7, 1.4))
    if rng.random() < 0.15:
        view *= np.exp(0.5 * relief(SIDE, rng.uniform(50, 200), rng) - 0.4)
    view *= float(log_uniform(rng, 0.7, 1.3) if rng.random() < 0.92 else log_uniform(rng, 0.15, 1))
    if rng.random() < 0.2:
        view[0] += np.ptp(view[0]) * rng.uniform(0, 0.25) * relief(SIDE, rng.uniform(70, 300), rng)
    view[0] *= -1 if rng.random() < 0.08 else 1
    view[1:] *= rng.choice([-1, 1], (2, 1, 1)) * log_uniform(rng, 0.6, 1.6) * (rng.random() > 0.15)
    if rng.random() < 0.2:
        noise = rng.standard_normal(view.shape[1:], np.float32)
        view[0] += np.ptp(view[0]) * log_uniform(rng, 0.005, 0.07) * noise
    for _ in range(rng.integers(4) * (rng.random() < 0.05)):  # hot pixels
        view[0, *rng.integers(SIDE, size=2)] = 1
    return view


def _targets(labels, diameters):
    """Whether a pixel is of a thing, its depth, the way to the middle and the log of the diameter;
    and how much it matters."""
    y, x = np.nonzero(labels)
    own, planes = labels[y, x], np.zeros((5, *labels.shape), np.float32)
    area = np.bincount(own, minlength=len(diameters)).clip(1)

    def mean(values):
        return np.bincount(own, values, len(area)) / area

    dy, dx = mean(y)[own] - y, mean(x)[own] - x
    spread = np.array([[mean(dy * dy), mean(dy * dx)], [mean(dy * dx), mean(dx * dx)]]).T
    variances, axes = np.linalg.eigh(spread + np.eye(2) / 4)
    whitening = ((axes / (2 * np.sqrt(variances[:, None]))) @ axes.mT)[own]
    way = whitening[:, :, 0].T * dy + whitening[:, :, 1].T * dx  # 1 long at an ellipse's edge
    rim, contact = _rims(labels)
    from_rim = distance_transform_edt(~rim) if rim.any() else np.full(labels.shape, SIDE)
    depth = (from_rim[y, x] + 0.5) * (1 - 0.4 * np.square(way).sum(0).clip(max=1.5))
    deepest = np.zeros(len(area))
    np.maximum.at(deepest, own, depth)
    planes[:, y, x] = [np.ones(len(y)), depth / deepest[own], *way, np.log(diameters[own] + 1e-3)]
    # A small thing counts about as much as a large one.
    weights = np.where(from_rim < 3, 1, 0.4).astype(np.float32)
    weights[y, x] = (20 / diameters[own]).clip(0.2, 2) * (np.abs(diameters[own] - _TOO_LARGE) > 15)
    weights *= 1 + 2 * maximum_filter(contact, 7)  # most errors are things that were not split
    planes[:, y, x] *= diameters[own] < _TOO_LARGE
    return planes, weights[None]


def _rims(labels):
    """The pixels beside another label, and those of things that are beside another thing."""
    rim, contact = np.zeros((2, *labels.shape), bool)
    for first, second in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        apart = labels[first] != labels[second]
        touching = apart & (labels[first] > 0) & (labels[second] > 0)
        for side in (first, second):
            rim[side] |= apart
            contact[side] |= touching
    return rim, contact
