"""How well labels agree with a truth: as regions, masks, counted objects or classes.

The region scores are those of Arbeláez, Maire, Fowlkes and Malik, "Contour Detection and
Hierarchical Image Segmentation" (2011). For them every label is a region, 0 included.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from skimage.metrics import contingency_table

from segmenter.errors import SegmenterError

UNSCORED = 128
"""In a true mask of 0 and 255, the value of pixels that are not scored."""


class RegionScores(NamedTuple):
    covering: float
    """Mean over true pixels of their region's best IoU with a segment. 1 is best."""
    pri: float
    """Probabilistic Rand index: the share of pixel pairs grouped as in the truth. 1 is best."""
    vi: float
    """Variation of information, in bits. 0 is best."""
    truths: int
    """How many truths the scores are averaged over."""


def region_scores(labels: np.ndarray, truths: Sequence[np.ndarray] | np.ndarray) -> RegionScores:
    """Score an (H, W) label image against one truth of that shape, or the mean over several."""
    if isinstance(truths, np.ndarray) and truths.ndim == labels.ndim:
        truths = [truths]
    if len(truths) == 0:
        raise SegmenterError("there is no truth to score against")
    for truth in truths:
        _check_shapes(labels, truth)
    segments = _small_numbers(labels)
    covering, pri, vi = np.mean([_compare(segments, _small_numbers(t)) for t in truths], axis=0)
    return RegionScores(float(covering), float(pri), float(vi), len(truths))


def overall(scores: Sequence[RegionScores]) -> RegionScores:
    """Average over images. As in BSDS500, covering weighs an image by its number of truths."""
    covering, pri, vi, truths = np.array(scores).T
    return RegionScores(
        float(np.average(covering, weights=truths)),
        float(pri.mean()),
        float(vi.mean()),
        int(truths.sum()),
    )


def mask_iou(mask: np.ndarray, truth: np.ndarray) -> float:
    """Intersection over union of the non-zero pixels; 1 when both masks are empty."""
    _check_shapes(mask, truth)
    scored = truth != UNSCORED
    found, wanted = (mask != 0) & scored, (truth != 0) & scored
    union = np.count_nonzero(found | wanted)
    return float(np.count_nonzero(found & wanted) / union) if union else 1.0


def object_scores(labels: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """0 is the ground. Two objects match when their IoU is over a half, so none matches twice."""
    _check_shapes(labels, truth)
    ours, theirs = (
        _small_numbers(np.append(each, each.dtype.type(0)))[:-1] for each in (labels, truth)
    )
    areas, true_areas = np.bincount(ours), np.bincount(theirs)
    table = contingency_table(ours, theirs, sparse_type="array").tocoo()
    (one, other), shared = table.coords, table.data
    matches = (3 * shared > areas[one] + true_areas[other]) & (one > 0) & (other > 0)
    count, true = int(np.count_nonzero(areas[1:])), int(np.count_nonzero(true_areas[1:]))
    return {
        "f1": 2 * int(matches.sum()) / (count + true) if count + true else 1.0,
        "count_error": abs(count - true) / max(true, 1),
    }


@dataclass(frozen=True)
class ClassPixels:
    """For each class, how many pixels were found, are true, and are both. Add to pool images."""

    found: Counter[int] = field(default_factory=Counter)
    true: Counter[int] = field(default_factory=Counter)
    both: Counter[int] = field(default_factory=Counter)

    @classmethod
    def of(cls, labels: np.ndarray, truth: np.ndarray) -> Self:
        """Where the truth is 0, nothing is scored."""
        found, true = labels[truth != 0], truth[truth != 0]
        return cls(*map(_tally, (found, true, true[found == true])))

    def __add__(self, other: Self) -> "ClassPixels":
        return ClassPixels(self.found + other.found, self.true + other.true, self.both + other.both)

    def ious(self) -> dict[int, float]:
        """Of each class that the truth has."""
        found, both = self.found, self.both
        return {n: both[n] / (found[n] + true - both[n]) for n, true in sorted(self.true.items())}


def _tally(labels: np.ndarray) -> Counter[int]:
    return Counter(
        dict(zip(*(a.tolist() for a in np.unique(labels, return_counts=True)), strict=True))
    )


def _check_shapes(labels: np.ndarray, truth: np.ndarray) -> None:
    if labels.shape != truth.shape:
        raise SegmenterError(f"the labels have shape {labels.shape}, but the truth {truth.shape}")


def _small_numbers(labels: np.ndarray) -> np.ndarray:
    """Flat labels from 0 to at most the pixel count, so that tables by label stay small."""
    flat = labels.ravel()
    if flat.dtype.kind in "bui" and flat.min() >= 0 and flat.max() < flat.size:
        return flat.astype(np.int64)
    return np.unique(flat, return_inverse=True)[1]


def _compare(segments: np.ndarray, regions: np.ndarray) -> tuple[float, float, float]:
    """Covering, Rand index and VI, from the non-empty cells of the table of overlaps."""
    pixels = segments.size
    segment_areas = np.bincount(segments).astype(float)
    region_areas = np.bincount(regions).astype(float)
    table = contingency_table(segments, regions, sparse_type="array").tocoo()
    (segment, region), shared = table.coords, table.data

    best_iou = np.zeros_like(region_areas)
    np.maximum.at(
        best_iou, region, shared / (segment_areas[segment] + region_areas[region] - shared)
    )
    split_pairs = segment_areas @ segment_areas + region_areas @ region_areas - 2 * shared @ shared
    bits = shared @ np.log2(segment_areas[segment] * region_areas[region] / shared**2)
    return (
        best_iou @ region_areas / pixels,
        1 - split_pairs / max(pixels * (pixels - 1), 1),
        bits / pixels,
    )
