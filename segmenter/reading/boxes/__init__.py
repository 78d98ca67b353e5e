"""Files of boxes with their classes: COCO, YOLO, PASCAL VOC and LabelMe."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import yaml

from segmenter.errors import SegmenterError
from segmenter.reading.boxes import coco, labelme, voc, yolo
from segmenter.reading.boxes.entry import Boxes, Entry

__all__ = ["Boxes", "Entry", "list_boxes", "understanding"]

_ENDINGS = ".txt", ".xml", ".json"
_NAME_FILES = "classes.txt", "*.names", "data.yaml", "data.yml", "dataset.yaml"
_LEVELS_UP = 2  # from labels/train or train/labels to the data set's own folder


def list_boxes(path: Path, names_file: Path | None) -> list[Entry]:
    """A COCO file's images, or else each file as the boxes of the image of its name."""
    if not path.exists():
        raise SegmenterError(f"{path}: no such file or folder, given as boxes")
    if path.is_dir():
        folder, files = path, sorted(_files_in(path))
    elif path.suffix.lower() in _ENDINGS:
        folder, files = path.parent, [path]
    else:
        raise SegmenterError(f"{path}: boxes come in COCO or LabelMe .json, YOLO .txt or VOC .xml")
    if not path.is_dir() and path.suffix.lower() == ".json":
        legend = _legend(names_file)
        with understanding(path):
            if "shapes" not in (document := json.loads(path.read_bytes())):
                return list(coco.entries(path, document, legend))
    if any(file.suffix.lower() == ".txt" for file in files):
        names_file = names_file or _nearest_names(folder)
    legend = _legend(names_file)
    names = coco.class_names(legend)
    readers = {
        ".txt": partial(yolo.boxes, names=names, has_keypoints="kpt_shape" in legend),
        ".xml": partial(voc.boxes, vocabulary=list(names.values())),
        ".json": partial(labelme.boxes, vocabulary=list(names.values())),
    }
    return [
        Entry(
            file.relative_to(folder).with_suffix("").as_posix(),
            file,
            partial(readers[file.suffix.lower()], file),
        )
        for file in files
    ]


@contextmanager
def understanding(file: Path) -> Iterator[None]:
    """Turn whatever a wrong file raises into one line that starts with its name."""
    try:
        yield
    except SegmenterError as error:
        raise SegmenterError(f"{file}: {error}") from None
    except OSError as error:
        raise SegmenterError(f"{file}: {error.strerror}") from None
    except UnicodeError:
        raise SegmenterError(f"{file}: is not UTF-8 text; save it as that") from None
    except KeyError as error:
        raise SegmenterError(f"{file}: the field {error} is missing") from None
    except (
        ValueError,
        TypeError,
        AttributeError,
        LookupError,
        ParseError,
        yaml.YAMLError,
    ) as error:
        cause = " ".join(str(error).split())
        raise SegmenterError(f"{file}: is damaged, or in another format ({cause})") from None


def _files_in(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        is_about_the_set = file.name == _NAME_FILES[0] or file.name.startswith("README")
        if file.suffix.lower() in _ENDINGS and not (is_hidden or is_about_the_set):
            yield file


def _nearest_names(folder: Path) -> Path | None:
    places = [folder, *folder.absolute().parents[:_LEVELS_UP]]
    return next((f for place in places for name in _NAME_FILES for f in place.glob(name)), None)


def _legend(file: Path | None) -> dict[str, Any]:
    """What a file of names says, in the form of a COCO document."""
    if file is None:
        return {}
    with understanding(file):
        if file.suffix.lower() == ".json":
            legend = json.loads(file.read_bytes())
            names = coco.class_names(legend)
        elif file.suffix.lower() in (".yaml", ".yml"):
            legend = yaml.load(file.read_bytes(), yaml.BaseLoader)  # so that "no" stays a name
            names = yolo.class_names(legend)
        else:
            legend, lines = {}, map(str.strip, file.read_text("utf-8-sig").splitlines())
            names = dict(enumerate(filter(None, lines)))
        return legend | {"categories": [{"id": n, "name": name} for n, name in names.items()]}
