"""The public data sets' reported parts, which no model was fitted to."""

import argparse
import json
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

SAMPLES = Path(__file__).parent.parent / "sample_images"
LEARNT = ["learned", "deep"] if find_spec("transformers") else ["learned"]
_ALSO_IN_BSDS_TRAIN = {"153093", "209070", "271008", "326038", "65019"}


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--images", type=int, help="use only this many of each set")
    return parser.parse_args()


def read(path: Path, mode: str | None = "RGB") -> np.ndarray:
    with Image.open(path) as image:
        return np.array(image.convert(mode) if mode else image)


def bsds_val(data: Path) -> list[tuple[np.ndarray, list[np.ndarray]]]:
    folder = data / "bsds500" / "val"
    return [
        (read(path), [read(p, None) for p in sorted(folder.glob(f"truth/{path.stem}_*.png"))])
        for path in sorted(folder.glob("images/*"))
    ]


def ecssd_last(data: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    paths = sorted(data.glob("ecssd/images/*"))[-100:]
    return [(read(path), _beside(path, "masks") > 127) for path in paths]


def scribbles(data: Path) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    paths = [
        p for p in sorted(data.glob("scribbles/images/*")) if p.stem not in _ALSO_IN_BSDS_TRAIN
    ]
    return [(read(path), _beside(path, "masks"), _beside(path, "marks", None)) for path in paths]


def matting(data: Path) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each photo with its trimap of 0, 128 and 255, and its true opacity in 0..1."""
    paths = sorted(data.glob("matting/images/*"))
    return [(read(path), _beside(path, "trimaps"), _beside(path, "alpha") / 255) for path in paths]


def holes(data: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    paths = sorted(data.glob("holes/images/*"))
    return [(read(path), _beside(path, "masks") > 127) for path in paths]


def objects(data: Path) -> list[tuple[np.ndarray, np.ndarray, list[np.ndarray]]]:
    """Each photo, with the boxes and masks of its objects of 256 pixels or more, but no crowds."""
    from pycocotools import mask as rle

    folder, photos = data / "objects" / "val", []
    listed = json.loads((folder / "objects.json").read_text())
    scored = [one for one in listed["annotations"] if one["area"] >= 256 and not one["iscrowd"]]
    for photo in listed["images"]:
        if own := [one for one in scored if one["image_id"] == photo["id"]]:
            image, boxes = (
                read(folder / "images" / photo["file_name"]),
                np.array([o["bbox"] for o in own]),
            )
            outlines = [rle.frPyObjects(one["segmentation"], *image.shape[:2]) for one in own]
            masks = [rle.decode(rle.merge(pieces)) > 0 for pieces in outlines]
            photos.append((image, np.c_[boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], masks))
    return photos


def nuclei(data: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    return [
        (read(path), _beside(path, "masks") > 0) for path in sorted(data.glob("nuclei/images/*"))
    ]


def counting(data: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    paths = sorted(data.glob("counting/val/images/*"))
    return [(read(path, None), _beside(path, "labels", "I")) for path in paths]


class ClassSet(NamedTuple):
    names: list[str]
    taught: list[np.ndarray]
    marks: list[np.ndarray]
    images: list[np.ndarray]
    truths: list[np.ndarray]


def classes(data: Path, most: int | None = None) -> dict[str, ClassSet]:
    def part(folder: Path, name: str) -> list[np.ndarray]:
        paths = sorted(folder.glob(f"{name}/*"))
        return [read(path, None) for path in (paths[:most] if name.startswith("test") else paths)]

    parts = "teach/images", "teach/marks", "test/images", "test/truth"
    return {
        folder.name: ClassSet(
            (folder / "names.txt").read_text().split(), *(part(folder, name) for name in parts)
        )
        for folder in sorted(data.glob("classes/*/"))
    }


def _beside(image: Path, folder: str, mode: str | None = "L") -> np.ndarray:
    return read(image.parent.parent / folder / f"{image.stem}.png", mode)
