"""Photos with object masks, and pasted variations of them."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from segmenter.image.layout import nearest
from segmenter.image.resample import fit_shape, resize
from segmenter.jobs.cutout.cues import Cues
from training.data import Labelled, scenes

_PIXELS = 60_000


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

    def window(self, rng):
        """The whole, or a part that keeps the middle."""
        window = np.array([[0.0, 0], [1, 1]])
        if rng.random() < 0.7:
            window += [[0.25], [-0.25]] * rng.random((2, 2)) ** 2
        return window
