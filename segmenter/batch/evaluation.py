"""Scoring files of labels against files of truths."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from segmenter.errors import OptionError, SegmenterError
from segmenter.labels.scores import (
    ClassPixels,
    RegionScores,
    mask_iou,
    object_scores,
    overall,
    region_scores,
)
from segmenter.reading import IMAGE_EXTENSIONS, read_labels
from segmenter.reading.labels import color_name

Row = dict[str, Any]
"""Scores by name. docs/inputs.md lists them."""

_MEANS = "iou", "f1", "count_error", "within_10"
_MOST_CLASSES_LISTED = 64  # more are numbered objects


def evaluate_files(predictions: Path, truth: Path) -> tuple[dict[str, Row], Row | None, list[str]]:
    """Each image's scores by name, the overall scores, and a line for what could not be scored."""
    predicted, true = _images_in(predictions), _images_in(truth)
    if not truth.is_dir() and not predictions.is_dir():
        true = dict(zip(predicted, true.values(), strict=True))
    truths_of, unmatched = _match(predicted, true)
    if not truths_of:
        raise SegmenterError(f"no name in {predictions} has a truth ID.png or ID_N.png in {truth}")

    rows, errors, pooled = {}, [], ClassPixels()
    for name, paths in predicted.items():
        try:
            if len(paths) > 1:
                raise SegmenterError(
                    f"{paths[0]}: {paths[1].name} is a prediction of the same name"
                )
            if name in truths_of or truth.is_dir():
                rows[name], pixels = _score(paths[0], truths_of.get(name, []))
                pooled += pixels
        except SegmenterError as error:
            errors.append(str(error))
    if unmatched and predictions.is_dir():  # leaving out the hard images would flatter the mean
        more = f", nor for {len(unmatched) - 1} more" if len(unmatched) > 1 else ""
        errors.append(f"{unmatched[0]}: there is no prediction for this truth{more}")
    if not rows:
        return rows, None, errors
    together = _overall(list(rows.values()), pooled)
    if 0 < len(pooled.true) <= _MOST_CLASSES_LISTED:
        is_colored, ious = max(pooled.true) >= 1 << 16, pooled.ious()
        together["iou_by_class"] = {color_name(n) if is_colored else n: ious[n] for n in ious}
    return rows, together, errors


def _images_in(path: Path) -> dict[str, list[Path]]:
    """Image files by their name without extension, subfolders included."""
    if not path.exists():
        raise OptionError(f"{path}: no such file or folder")
    if not path.is_dir():
        return {path.stem: [path]}
    found = defaultdict(list)
    for file in sorted(path.rglob("*")):
        relative = file.relative_to(path)
        hidden = any(part.startswith(".") for part in relative.parts)
        if file.suffix.lower() in IMAGE_EXTENSIONS and not hidden and not file.is_dir():
            found[relative.with_suffix("").as_posix()].append(file)
    return found


def _match(
    predicted: dict[str, list[Path]], true: dict[str, list[Path]]
) -> tuple[dict[str, list[Path]], list[Path]]:
    """The truths of each prediction that has any, and the truths of none."""
    truths_of: dict[str, list[Path]] = defaultdict(list)
    unmatched: list[Path] = []
    for name, paths in true.items():
        owner = name if name in predicted else re.sub(r"_\d+$", "", name)
        (truths_of[owner] if owner in predicted else unmatched).extend(paths)
    return truths_of, unmatched


def _score(prediction: Path, truth_paths: list[Path]) -> tuple[Row, ClassPixels]:
    if not truth_paths:
        raise SegmenterError(f"{prediction}: there is no truth of this name")
    (labels, _, classes), rows, pixels = read_labels(prediction), [], ClassPixels()
    for path in truth_paths:
        truth, void, true_classes = read_labels(path)
        if truth.shape != labels.shape:
            sizes = [" x ".join(map(str, image.shape[::-1])) for image in (labels, truth)]
            raise SegmenterError(f"{prediction}: is {sizes[0]} pixels, but {path} is {sizes[1]}")
        if void.all():
            raise SegmenterError(f"{path}: every pixel is marked as not to be scored")
        found, wanted = labels[~void], truth[~void]
        row = region_scores(found, [wanted])._asdict() | object_scores(found, wanted)
        row["within_10"] = row["count_error"] <= 0.1
        pixels += ClassPixels.of(classes[~void], true_classes[~void])
        if _is_mask(found) and _is_mask(wanted) and (wanted.min() == 0 or wanted.max() == 255):
            row["iou"] = mask_iou(found != 0, wanted != 0)
        rows.append(row)
    return _overall(rows, pixels), pixels


def _is_mask(labels: np.ndarray) -> bool:
    return bool(((labels == 0) | (labels == labels.max())).all())


def _overall(rows: list[Row], pixels: ClassPixels) -> Row:
    regions = [RegionScores._make(row[field] for field in RegionScores._fields) for row in rows]
    values = {name: [row[name] for row in rows if name in row] for name in _MEANS}
    values["class_iou"] = list(pixels.ious().values())
    means = {name: float(np.mean(each)) for name, each in values.items() if each}
    return overall(regions)._asdict() | means
