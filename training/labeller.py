"""A simulated person, who gives a first hint and then corrects what the network answers."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from segmenter.image.resample import resize
from segmenter.jobs.cutout.patch import Patch
from segmenter.jobs.cutout.question import Question, window_around
from segmenter.labels.windows import bounds, holding, joined, part, sides, whole

_PATIENCE = {"box": 0.2, "click": 0.72, "strokes": 0.3, "mask": 0.45}  # the chance of one more try
_GOOD_ENOUGH = 0.96
_CELLS = 100  # along the longer side of the grid on which the person judges


class Labeller:
    def __init__(self, scene, rng):
        self.scene, self.rng, truth = scene, rng, scene.truth
        self.step = -(-max(truth.shape) // _CELLS)
        self.question, thing = Question(), bounds(truth)
        if scene.beginning == "box":
            self.question = Question(box=_rough_box(thing, rng))
            self.window = self._around(self.question.box)
        elif scene.beginning == "mask":
            self._correct(_spoilt(truth, rng))
        else:
            self._mark_afresh()
            closer = self._around(self._marked(thing), 0.1)
            self.window = whole(truth.shape) if rng.random() < 0.5 else closer

    def goes_on(self, chance):
        """See the (1, side, side) answer, and ask again or else be done."""
        if self.rng.random() > _PATIENCE[self.scene.beginning]:
            return False
        truth, before = self.scene.truth, self.question.before
        mask = np.zeros_like(truth) if before is None else before.within(whole(truth.shape))
        part(mask, self.window)[:] = resize(chance, tuple(sides(self.window)))[0] > 0.5
        if (mask & truth).sum() > _GOOD_ENOUGH * (mask | truth).sum():
            return False
        self._correct(mask)
        return True

    def _correct(self, mask):
        rng, truth, step = self.rng, self.scene.truth, self.step
        depths = [self._depth(truth & ~mask), self._depth(mask & ~truth)]
        side = int(depths[1].max() * rng.uniform(0.7, 1.4) > depths[0].max())
        appeal = depths[side] * (depths[side] >= rng.uniform(0.5, 1) * depths[side].max())
        stroke = rng.random() < 0.12
        new = step * (_stroke(depths[side] ** 2, rng) if stroke else _picked(appeal, 1, rng))
        name = ("on", "off")[side]
        marks = {name: np.concatenate([getattr(self.question, name), new])}
        self.question = replace(self.question, before=Patch.of(mask, 0), **marks)
        self.window = self._around(self._marked(bounds(mask if mask.any() else truth)))
        if len(new) and rng.random() < 0.2:  # a closer look at a small fault
            reach = np.ceil(sides(self.window).max() * rng.uniform(0.12, 0.3))
            self.window = self._around(new[0] + np.array([[-reach], [reach]]))

    def _mark_afresh(self):
        rng, truth = self.rng, self.scene.truth
        depth = self._depth(truth)
        if self.scene.beginning == "click":
            on = _picked(depth * (depth >= rng.uniform(0.2, 1.3) * depth.max() * 0.75), 1, rng)
            self.question = Question(on=self.step * on)
            return
        thorough = rng.random() < 0.2
        gap = ndimage.distance_transform_cdt(~truth[:: self.step, :: self.step])
        around = (gap > 1) * np.exp(-gap / rng.uniform(3, 25))
        counts = 1 + thorough * rng.integers(5), rng.choice([0, 1, 2, 3, 3, 3]) + thorough * 3
        on, off = (
            np.concatenate([np.empty((0, 2), int), *(_stroke(appeal, rng) for _ in range(count))])
            for appeal, count in zip((depth ** (2 - thorough), around), counts, strict=True)
        )
        if rng.random() < 0.05:  # painted nearly all over
            on, off = np.argwhere(depth > rng.uniform(1, 5)), np.argwhere(gap > rng.uniform(2, 8))
        self.question = Question(on=self.step * on, off=self.step * off)

    def _depth(self, mask):
        padded = np.pad(mask[:: self.step, :: self.step], 1)
        return ndimage.distance_transform_cdt(padded, "taxicab")[1:-1, 1:-1].astype(float)

    def _marked(self, thing):
        """With the box and the object's marks."""
        on, box = self.question.on, self.question.box
        marks = holding(on) if len(on) else thing
        return joined(thing, marks, thing if box is None else box)

    def _around(self, thing, spread=0.04):
        margin = self.rng.normal(0.2, spread, (2, 2))
        return window_around(thing, self.scene.truth.shape, margin)


def _rough_box(thing, rng):
    """Exact, as a detector gives it, or drawn loosely."""
    outwards = [
        np.zeros((2, 2)),
        rng.normal(0, rng.uniform(0.02, 0.06), (2, 2)),
        rng.uniform(0.3, 1, (2, 2)) * rng.choice([0.08, 0.08, 0.15, 0.3]),
    ][rng.choice(3, p=[0.34, 0.56, 0.1])]
    return thing + [[-1], [1]] * outwards * sides(thing)


def _spoilt(truth, rng):
    """The mask with blobs added or taken away, as another program might leave it."""
    noise = resize(rng.normal(size=(1, *rng.integers(3, 9, 2))).astype(np.float32), truth.shape)[0]
    blobs = noise > rng.uniform(0, 1)
    if rng.random() < 0.5:
        return truth & ~blobs
    moved = np.roll(truth, (rng.normal(0, 0.3, 2) * sides(bounds(truth))).astype(int), (0, 1))
    return truth | (moved & blobs)


def _picked(appeal, count, rng):
    """(count, 2) cells, or none if nothing appeals."""
    total = appeal.cumsum()
    chosen = np.searchsorted(total, total[-1] * rng.random(count * (total[-1] > 0)), "right")
    return np.stack(np.divmod(chosen, appeal.shape[1]), -1)


def _stroke(appeal, rng):
    """The cells of the longest of a few curves that stay where `appeal` is positive."""
    if not appeal.any():
        return np.empty((0, 2), int)
    start, bend, end = _picked(appeal, 3 * 6, rng).reshape(3, 6, 1, 2) + 0.5
    t = np.linspace(0, rng.uniform(0.5, 1), 120)[:, None]
    curves = ((1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end).astype(int)
    kept = np.minimum.accumulate(appeal[*curves.T].T > 0, axis=1)
    best = (kept.sum(1) * np.linalg.norm(end - start, axis=2)[:, 0]).argmax()
    return curves[best, kept[best]]
