"""Photos with object masks, pasted variations of them, and simulated hints."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from segmenter.image.layout import nearest
from segmenter.image.resample import fit_shape, resize
from segmenter.jobs.cutout.cues import Cues
from segmenter.jobs.cutout.hints import Hints
from training.data import Labelled, scenes

_PIXELS = 60_000
NO_NODES = np.empty(0, int)


def ecssd(folder):
    """Each connected object has its own number in the truth."""
    items = []
    for path in sorted(folder.glob("images/*.jpg")):
        mask = np.asarray(Image.open(folder / "masks" / f"{path.stem}.png").convert("L")) > 127
        objects = ndimage.label(mask, np.ones((3, 3)), np.uint16)[0]
        items.append(Labelled(np.asarray(Image.open(path).convert("RGB")), objects[None]))
    return items


def collages(photos, count):
    rng = np.random.default_rng([0, 3])  # the same for every model, to share the cache
    return [_pasted(photos, rng) for _ in range(count)]


def drawn_things(count):
    return [one for one in scenes(count, np.random.default_rng([0, 4])) if one.has_things]


def _pasted(items, rng):
    """Objects of other photos, pasted on a photo or on a plain ground."""
    base = items[rng.integers(len(items))]
    image, truth = Image.fromarray(base.image), base.truths[0].copy()
    if rng.random() < 0.15:
        tint = rng.choice([255, 255, 235, 128, 10]) - rng.choice([0, 30]) * rng.random(3)
        image, truth = Image.new("RGB", image.size, tuple(tint.clip(0).astype(int))), truth * 0
    for _ in range(rng.integers(1, 3)):
        donor = items[rng.integers(len(items))]
        alpha = Image.fromarray(np.uint8(donor.truths[0] > 0) * 255).filter(
            ImageFilter.BoxBlur(0.6)
        )
        piece = Image.merge("RGBA", [*Image.fromarray(donor.image).split(), alpha]).crop(
            alpha.getbbox()
        )
        scale = rng.uniform(0.35, 0.9) * min(np.divide(image.size, piece.size))
        piece = piece.resize([max(2, int(side * scale)) for side in piece.size])
        layer = Image.new("RGBA", image.size)
        corner = rng.uniform(-0.1, 1.1, 2) * np.subtract(image.size, piece.size)
        layer.paste(
            piece.rotate(rng.normal(0, 8), Image.Resampling.BILINEAR), tuple(corner.astype(int))
        )
        image.paste(layer, mask=layer)
        truth[np.asarray(layer)[..., 3] > 127] = truth.max() + 1
    item = Labelled(np.asarray(image), truth[None])
    return item.mirrored() if rng.random() < 0.5 else item


@dataclass(frozen=True, eq=False)
class Example:
    """A prepared image, kept small."""

    color: np.ndarray
    cues: Cues
    objects: np.ndarray
    """A label image of the size of `color`."""

    @classmethod
    def of(cls, item, model, judge):
        working, evidence = model.look_at(item)
        graph, affinity = evidence.graph, evidence.affinity(judge)
        shape = fit_shape(item.image.shape, _PIXELS)
        objects = nearest(item.truths[0], shape)
        slim = replace(graph, nodes=graph.nodes.astype(np.int16), cracks=None)
        return cls(resize(working.color, shape), Cues(slim, affinity), objects)

    def task(self, modes, rng):
        """Hints, a window and the mask that they ask for: automatic, by a box or by strokes.

        `modes` are the chances of those three.
        """
        window = np.array([[0.0, 0], [1, 1]])
        if rng.random() < 0.7:
            window += [[0.25], [-0.25]] * rng.random((2, 2)) ** 2
        areas = np.bincount(self.objects.ravel())[1:]
        mode = rng.choice(["automatic", "box", "strokes"], p=modes)
        if mode == "automatic" or areas.max(initial=0) < 100:
            return Hints(NO_NODES, NO_NODES, None), window, self.objects > 0
        chosen = rng.choice(len(areas), 1 + (rng.random() < 0.1), p=areas / areas.sum()) + 1
        mask = np.isin(self.objects, chosen)
        box = _box_around(mask, rng) if mode == "box" or rng.random() < 0.1 else None
        hints = Hints(NO_NODES, NO_NODES, box)
        if mode == "strokes":
            hints = Hints(*self._strokes(mask, chosen, rng), box)
        return hints, window if box is None else hints.window, mask

    def _strokes(self, mask, chosen, rng):
        depth = ndimage.distance_transform_cdt(mask[::2, ::2]).astype(float)
        gap = ndimage.distance_transform_cdt(~mask[::2, ::2]).astype(float)
        objects = self.objects[::2, ::2]
        thorough = rng.random() < 0.2
        inside = [
            self._stroke(np.where(objects == number, depth ** (3 - 2 * thorough), 0), rng)
            for number in chosen.repeat(1 + thorough * rng.integers(4))
        ]
        # People mark near the object, and on whatever might be mistaken for it.
        around = (gap > 3) * np.exp(-gap / rng.uniform(8, 40)) * (1 + 2 * (objects > 0))
        count = rng.choice([0, 1, 2, 3, 3, 3, 3, 4]) + thorough * rng.integers(4)
        outside = [self._stroke(around, rng) for _ in range(count)]
        inside = np.unique(np.concatenate(inside))
        return inside, np.setdiff1d(np.concatenate([NO_NODES, *outside]), inside)

    def _stroke(self, appeal, rng):
        """The nodes under a straight stroke that stays where `appeal` is positive."""
        if not appeal.any():
            return NO_NODES
        ends = rng.choice(appeal.size, (2, 5), p=appeal.ravel() / appeal.sum())
        start, end = np.stack(np.divmod(ends, appeal.shape[1]), -1)
        lengths = np.linalg.norm(end - start, axis=1, keepdims=True) + 1
        end = start + (end - start) * np.minimum(rng.uniform(20, 70) / lengths, 1)
        lines = np.linspace(start, end, 50, axis=1) + 0.5
        kept = np.minimum.accumulate(appeal[*lines.astype(int).T].T > 0, axis=1)
        best = (kept.sum(1) * np.linalg.norm(end - start, axis=1)).argmax()
        nodes = self.cues.graph.nodes
        return nodes[*(lines[best, kept[best]] / appeal.shape * nodes.shape).astype(int).T].astype(
            int
        )


def _box_around(mask, rng):
    rows, columns = ndimage.find_objects(mask.astype(np.uint8))[0]
    box = np.array([[rows.start, columns.start], [rows.stop, columns.stop]]) / mask.shape
    slack = rng.choice([0.06, 0.1, 0.1, 0.3]) * rng.random((2, 2))
    return (box + [[-1], [1]] * slack * (box[1] - box[0])).clip(0, 1)
