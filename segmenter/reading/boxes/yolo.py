"""YOLO's labels: a class number and a box or a polygon on each line, in shares of the image."""

from pathlib import Path
from typing import Any

from segmenter.errors import SegmenterError
from segmenter.reading.boxes.entry import Boxes, around, numbers

_MOST_UNNAMED = 10_000


def boxes(file: Path, names: dict[int, str], has_keypoints: bool) -> Boxes:
    corners, used = [], []
    for place, line in enumerate(file.read_text("utf-8-sig").splitlines(), 1):
        if not line.strip():
            continue
        try:
            number, box = _parsed(line, has_keypoints)
        except ValueError:
            raise SegmenterError(
                f"line {place} should be a class number, then a box's centre x, centre y, width "
                f"and height from 0 to 1, not {line.strip()[:60]!r}"
            ) from None
        if number not in (names or range(_MOST_UNNAMED)):
            raise SegmenterError(f"line {place} has class {number}, but {len(names)} are named")
        corners.append(box)
        used.append(number)
    # Without names, the classes before it hold each number's place.
    names = names or {number: str(number) for number in range(max(used, default=-1) + 1)}
    return Boxes(corners, [names[number] for number in used], list(names.values()), in_shares=True)


def class_names(data_set: dict[str, Any]) -> dict[int, str]:
    """From the contents of a `data.yaml`."""
    names = data_set["names"]
    pairs = names.items() if isinstance(names, dict) else enumerate(names)
    return dict(sorted((int(number), name) for number, name in pairs))


def _parsed(line: str, has_keypoints: bool) -> tuple[int, list[float]]:
    number, *values = numbers(line.split())
    is_tracked = len(values) == 6 and line.split()[-1].isdigit()
    if has_keypoints or is_tracked or len(values) < 6:
        x, y, width, height = values = values[:4]  # a confidence and a track's id may follow
        box = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    else:
        box = around(values := values[: len(values) // 2 * 2])
    if not number.is_integer() or max(values) > 1.5:
        raise ValueError(line)
    return int(number), box
