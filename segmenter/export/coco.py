"""One COCO file for a whole run, joined from a part per image. Masks are RLE, so holes survive."""

import json
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from segmenter.export.formats.json import encode_json
from segmenter.export.kind import Files, Parts, Target
from segmenter.labels.measures import boxes
from segmenter.labels.runs import Runs
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    height, width = result.labels.shape
    runs = Runs.of(result.labels.T)  # COCO counts down the columns
    bounds = dict(zip(runs.numbers.tolist(), boxes(runs).tolist(), strict=True))
    classes, scores, annotations = result.classes_by_label(), result.confidence_by_label(), []
    for label, own in runs.by_label():
        y0, x0, y1, x1 = bounds[label]
        counts = _counts(runs.starts[own], runs.lengths[own], height * width)
        annotations.append(
            {
                "category": classes[label],
                "iscrowd": 0,
                "label": label,
                "score": scores[label],
                "area": sum(counts[1::2]),
                "bbox": [x0, y0, x1 - x0, y1 - y0],
                "segmentation": {"size": [height, width], "counts": _compressed(counts)},
            }
        )
    name = target.source_name or f"{target.stem}.png"
    image = {"file_name": name, "width": width, "height": height}
    yield f".coco/{target.stem}.part", encode_json({"image": image, "annotations": annotations})


def combine(parts: Parts, classes: Sequence[str]) -> Iterator[bytes]:
    """Number the images and annotations of all parts, holding one part's masks at a time."""
    numbers = {name: number for number, name in enumerate(classes, 1)}
    categories = [{"id": n, "name": name, "supercategory": name} for name, n in numbers.items()]
    yield b'{"info":{},"licenses":[],"categories":%b,"annotations":[' % encode_json(categories)
    images, ids = [], count(1)
    for image_id, (category, data) in enumerate(parts, 1):
        part = json.loads(data)
        images.append({"id": image_id} | part["image"])
        for annotation, number in zip(part["annotations"], ids, strict=False):
            annotation.pop("category_id", None)  # release 0.1.0 wrote 1, and no name
            own = {
                "image_id": image_id,
                "category_id": numbers[annotation.pop("category", category)],
            }
            numbered = encode_json({"id": number} | own | annotation)
            yield numbered if number == 1 else b"," + numbered
    yield b'],"images":%b}' % encode_json(images)


def _counts(starts: np.ndarray, lengths: np.ndarray, size: int) -> list[int]:
    """The lengths of the stretches outside and inside, in turn."""
    # Where one run ends just as the next starts, both ends drop out.
    changes = np.setxor1d(starts, starts + lengths, assume_unique=True)
    return np.diff(changes[changes < size], prepend=0, append=size).tolist()


def _compressed(counts: list[int]) -> str:
    """COCO's string form: signed differences from two places back, five bits to a character."""
    characters = bytearray()
    for index, length in enumerate(counts):
        value = length - counts[index - 2] if index > 2 else length
        while not -16 <= value < 16:
            characters.append(48 + 32 + value % 32)  # 32 says that more follows
            value >>= 5
        characters.append(48 + value % 32)
    return characters.decode()
