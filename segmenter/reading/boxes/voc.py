"""PASCAL VOC's XML, which counts pixels from 1 and includes a box's last one."""

import codecs
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

from segmenter.errors import SegmenterError
from segmenter.reading.boxes.entry import Boxes, numbers


def boxes(file: Path, vocabulary: Sequence[str]) -> Boxes:
    root = fromstring(file.read_bytes().removeprefix(codecs.BOM_UTF8).lstrip())
    if root.tag != "annotation":
        raise SegmenterError(f"is not PASCAL VOC's XML: it holds <{root.tag}>, not <annotation>")
    things, corners = root.findall("object"), []
    for thing in things:
        sides = (_text(thing, f"bndbox/{tag}") for tag in ("xmin", "ymin", "xmax", "ymax"))
        x0, y0, x1, y1 = numbers(sides)
        corners.append([max(x0 - 1, 0), max(y0 - 1, 0), x1, y1])
    width, height = numbers(root.findtext(f"size/{tag}") or 0 for tag in ("width", "height"))
    return Boxes(corners, [_text(thing, "name") for thing in things], vocabulary, (width, height))


def _text(thing: Element, path: str) -> str:
    if not (text := thing.findtext(path, "").strip()):
        raise SegmenterError(f"an object has no {path}")
    return text
