"""One object each in everyday photos: as it is, or hidden and crowded by pasted ones."""

import io
import json
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from pycocotools import mask as coco_masks
from scipy import ndimage

from segmenter.jobs.cutout.question import window_around
from segmenter.labels.windows import bounds, sides
from training import scenes

# The share of each source, and for each the chances of the four ways to begin.
BEGINNINGS = "box", "click", "strokes", "mask"
SOURCES = {
    "everyday": (0.33, [0.7, 0.2, 0.06, 0.04]),
    "prominent": (0.34, [0.45, 0.3, 0.13, 0.12]),
    "crowded": (0.30, [0.6, 0.25, 0.1, 0.05]),
    "drawn": (0.03, [0.4, 0.3, 0.15, 0.15]),
}
_LONGEST, _LEAST_AREA = 320, 120
_BILINEAR = Image.Resampling.BILINEAR


@dataclass(frozen=True, eq=False)
class Scene:
    image: np.ndarray
    """(H, W, 3) uint8."""
    truth: np.ndarray
    """(H, W) bool."""
    beginning: str


class Scenes:
    """The same scene for the same seed, so that its backbone features can be kept."""

    def __init__(self, data):
        self.coco = data / "objects" / "train"
        listed = json.loads((self.coco / "objects.json").read_text())
        self.names = {image["id"]: image["file_name"] for image in listed["images"]}
        self.outlines = [
            one for one in listed["annotations"] if not one["iscrowd"] and one["area"] > _LEAST_AREA
        ]
        self.duts = sorted((data / "duts" / "DUTS-TR-Image").glob("*.jpg"))

    def __getitem__(self, seed):
        rng = np.random.default_rng([0, 5, seed])
        while True:
            source = rng.choice(list(SOURCES), p=[share for share, _ in SOURCES.values()])
            beginning = rng.choice(BEGINNINGS, p=SOURCES[source][1])
            image, mask = getattr(self, source)(rng)
            if mask.getbbox():
                shrunk = source != "everyday" and rng.random() < (
                    0.5 if beginning == "box" else 0.12
                )
                image, truth = _framed(image, mask, beginning, shrunk, rng)
                if truth.sum() > 20:
                    return Scene(image, truth, beginning)

    def everyday(self, rng):
        outline = self.outlines[rng.integers(len(self.outlines))]
        image = self._coco_photo(outline["image_id"])
        pieces = coco_masks.frPyObjects(outline["segmentation"], image.height, image.width)
        return image, Image.fromarray(255 * coco_masks.decode(coco_masks.merge(pieces)))

    def prominent(self, rng, index=None):
        path = self.duts[rng.integers(len(self.duts)) if index is None else index % len(self.duts)]
        mask = Image.open(path.parent.with_name("DUTS-TR-Mask") / f"{path.stem}.png").convert("L")
        objects, count = ndimage.label(np.asarray(mask) > 127)
        if count > 1 and rng.random() < 0.9:
            areas = np.bincount(objects.ravel())[1:]
            chosen = rng.choice(count, p=areas / areas.sum()) + 1
            # Specks stay with the object, as whatever cut them off hides a part of it.
            kept = np.append(False, areas < areas[chosen - 1] / 10)
            kept[chosen] = True
            mask = Image.fromarray(np.uint8(255) * kept[objects])
        return Image.open(path).convert("RGB").resize(mask.size), mask

    def crowded(self, rng):
        """Files that follow each other mostly show the same kind of thing."""
        index = rng.integers(len(self.duts))
        image, mask = self.prominent(rng, index)
        if not mask.getbbox():
            return image, mask
        own = _cut(image, mask)
        if rng.random() < 0.35:
            ground = self._coco_photo(rng.choice(list(self.names)))
            image = Image.composite(image, ground.resize(image.size, _BILINEAR), _soft(mask))
        for _ in range(rng.choice([1, 1, 2, 3])):
            kind = rng.choice(["twin", "kin", "stranger", "bar"], p=[0.2, 0.3, 0.25, 0.25])
            if kind == "bar":
                layer = _bar(self._coco_photo(rng.choice(list(self.names))), mask, rng)
            else:
                other = index + rng.integers(1, 4) if kind == "kin" else None
                piece = own if kind == "twin" else _cut(*self.prominent(rng, other))
                layer = _beside(piece, mask, rng)
            seen = np.minimum(mask, 255 - np.asarray(layer.getchannel("A")))
            pasted = Image.composite(layer, image, layer).convert("RGB")
            if (kind == "bar" or rng.random() < 0.55) and seen.sum() > 0.5 * np.sum(mask):
                image, mask = pasted, Image.fromarray(seen)
            else:
                image = Image.composite(image, pasted, _soft(mask))
        return image, mask

    def drawn(self, rng):
        image, labels, _ = scenes.scene(rng)
        chosen = rng.choice(np.unique(labels)[1:]) if np.ptp(labels) else -1
        return Image.fromarray(image), Image.fromarray(np.uint8(255) * (labels == chosen))

    def _coco_photo(self, number):
        return _opened(self.coco / "images" / self.names[number])


@cache
def _opened(path):
    return Image.open(path).convert("RGB")


def _soft(mask):
    return mask.filter(ImageFilter.BoxBlur(0.6))


def _cut(image, mask):
    return Image.merge("RGBA", [*image.split(), _soft(mask)]).crop(mask.getbbox())


def _beside(piece, mask, rng):
    """A layer with the piece somewhere on or beside the object."""
    start, end = np.reshape(mask.getbbox(), (2, 2))
    scale = rng.uniform(0.35, 1.15) * np.sqrt(np.prod(end - start) / np.prod(piece.size))
    piece = piece.resize([max(2, int(side * scale)) for side in piece.size], _BILINEAR)
    if rng.random() < 0.5:
        piece = piece.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    centre = start + (end - start) * rng.uniform([-0.25, 0], [1.25, 1.1])
    layer = Image.new("RGBA", mask.size)
    layer.paste(piece, tuple((centre - np.divide(piece.size, 2)).astype(int)))
    return layer


def _bar(photo, mask, rng):
    """A layer with a pole or a table's edge, cut from another photo, across the object."""
    start, end = np.reshape(mask.getbbox(), (2, 2))
    corner = rng.uniform(0, 0.8, 2) * photo.size
    box = [*corner, *(corner + rng.uniform(0.03, 0.2, 2) * photo.size)]
    layer, alpha = photo.resize(mask.size, _BILINEAR, box), Image.new("L", mask.size)
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)]) + rng.normal(0, 0.1)
    along, across = (
        np.array([np.cos(angle), np.sin(angle)]),
        np.array([-np.sin(angle), np.cos(angle)]),
    )
    near = start + (end - start) * rng.uniform(0.15, 0.85, 2)
    far = near + across * rng.choice([-1, 1]) * min(end - start) * rng.choice([0.05, 0.15, 2])
    corners = [near - 999 * along, near + 999 * along, far + 999 * along, far - 999 * along]
    ImageDraw.Draw(alpha).polygon(np.ravel(corners).tolist(), 255)
    return Image.merge("RGBA", [*layer.split(), _soft(alpha)])


def _framed(image, mask, beginning, shrunk, rng):
    """The part of the photo that this beginning will look at, perhaps turned, cut or tiny."""
    thing = bounds(np.asarray(mask) > 0)
    is_whole = beginning in ("click", "strokes") and rng.random() < 0.55
    margin = np.full((2, 2), rng.uniform(1, 4) if is_whole else 0.3)
    if not is_whole and rng.random() < 0.08:
        margin[rng.integers(2), rng.integers(2)] = -rng.uniform(0.1, 0.4)
    frame = window_around(thing, mask.size[::-1], np.abs(margin))
    frame = np.where(margin < 0, thing + margin * [[-1], [1]] * sides(thing), frame).astype(int)
    scale = min(1, _LONGEST / sides(frame).max())
    if shrunk:
        scale = min(
            scale, np.exp(rng.uniform(np.log(16), np.log(110))) / sides(thing).prod() ** 0.5
        )
    size = [max(4, round(side * scale)) for side in sides(frame)[::-1]]
    image, mask = (one.resize(size, _BILINEAR, tuple(frame[:, ::-1].flat)) for one in (image, mask))
    if rng.random() < 0.25:
        angle = rng.normal(0, 10) if rng.random() < 0.8 else rng.uniform(0, 360)
        image, mask = (one.rotate(angle, _BILINEAR) for one in (image, mask))
    if rng.random() < (0.8 if shrunk else 0.1):
        image.save(file := io.BytesIO(), "JPEG", quality=int(rng.integers(45, 92)))
        image = Image.open(file)
    return np.asarray(image), np.asarray(mask) > 127
