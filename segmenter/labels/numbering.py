"""The last step: stray pieces absorbed, and segments numbered from 1 by falling area."""

import numpy as np

from segmenter.labels.pieces import Pieces
from segmenter.options import PieceOptions


def number_segments(
    labels: np.ndarray, options: PieceOptions, connected: bool
) -> tuple[np.ndarray, int]:
    """Renumber labels (from 0, with -1 left out) in place. Returns them and their count."""
    pieces = Pieces.of(labels)
    label = _absorbed(pieces, options["min_area"], connected)
    if options["instances"]:
        pieces = Pieces.of(pieces.paint(label, labels))
        label = np.where(pieces.label < 0, -1, np.arange(len(pieces.label)))
    area = np.bincount(label + 1, pieces.area)[1:]
    number = np.zeros(len(area) + 1, np.int32)
    number[1 + np.argsort(-area, kind="stable")] = np.arange(1, len(area) + 1)
    return pieces.paint(number[label + 1], labels), int(np.count_nonzero(area))


def absorb_small(labels: np.ndarray, min_area: int) -> np.ndarray:
    """Give each piece under `min_area` pixels its largest neighbour's label, in place."""
    if not min_area:
        return labels
    pieces = Pieces.of(labels)
    return pieces.paint(_absorbed(pieces, min_area, connected=False), labels)


def _absorbed(pieces: Pieces, min_area: int, connected: bool) -> np.ndarray:
    keep = pieces.area >= min_area
    if connected:
        keep &= pieces.largest()
    return pieces.label[pieces.absorb(keep, np.empty((len(keep), 0)))]
