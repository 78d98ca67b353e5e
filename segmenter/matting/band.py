"""The cells whose opacity is open, with a ring of settled ones, as nodes in reading order."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from segmenter.image import Picture
from segmenter.jit import kernel
from segmenter.labels.windows import part
from segmenter.matting.sketch import Sketch, cell_means

RING = 2  # cells: the reach of the matting Laplacian


@dataclass(frozen=True, eq=False)
class Band:
    node_at: np.ndarray
    """(h, w) int32 with a rim of `RING` cells more: each cell's node, or -1."""
    places: np.ndarray
    """Each node's flat index into that."""
    colours: np.ndarray
    """(nodes, 3) float32, as shares of `peak`."""
    peak: float
    prior: np.ndarray
    """(nodes,) the sketch's opacity in 0..1."""
    is_open: np.ndarray

    @classmethod
    def of(cls, picture: Picture, sketch: Sketch) -> Self:
        photo = rgb_of(picture)
        is_node = grown(sketch.is_open, RING)
        if picture.valid is not None:
            valid = part(picture.valid, sketch.window)[..., None]
            is_node &= cell_means(valid, sketch.step)[0] > 0.999
        cells = np.flatnonzero(is_node)
        rows, columns = np.unravel_index(cells, is_node.shape)
        node_at = np.full(np.add(is_node.shape, 2 * RING), -1, np.int32)
        width = sketch.opacity.shape[1] + 2 * RING
        places = (rows + RING) * width + columns + RING
        node_at.put(places, np.arange(len(cells)))
        top, left = sketch.window[0]
        colours = _colours(
            photo, top + rows * sketch.step, left + columns * sketch.step, sketch.step
        )
        # A camera may fill only 12 of 16 bits.
        peak = max(255.0, float(colours.max(initial=0)))
        prior = sketch.opacity.take(cells) / 255
        return cls(
            node_at, places, colours / np.float32(peak), peak, prior, sketch.is_open.take(cells)
        )

    def cells(self) -> np.ndarray:
        """(nodes, 2) each one's row and column."""
        return np.column_stack(np.divmod(self.places, self.node_at.shape[1])) - RING

    def around(self, *offsets: tuple[int, int]) -> np.ndarray:
        """(nodes, len(offsets)) the nodes so many rows and columns away, or -1."""
        return self.node_at.take(self.places[:, None] + np.dot(offsets, [self.node_at.shape[1], 1]))


def rgb_of(picture: Picture) -> np.ndarray:
    """The 8- or 16-bit colours that a cut-out holds."""
    photo = (picture.photo if picture.photo.shape[2] == 3 else picture.display).view()
    photo.flags.writeable = False  # on this view only: one compiled form then serves all arrays
    return photo


def grown(cells: np.ndarray, reach: int) -> np.ndarray:
    """A copy with so many more cells in each direction."""
    cells = cells.copy()
    for view in (cells, cells.T):
        for _ in range(reach):
            view[1:] |= view[:-1]
            view[:-1] |= view[1:]
    return cells


@kernel
def _colours(photo: np.ndarray, tops: np.ndarray, lefts: np.ndarray, step: int) -> np.ndarray:
    means = np.zeros((len(tops), 3), np.float32)
    for node in range(len(means)):
        for dy in range(step):
            y = min(tops[node] + dy, len(photo) - 1)
            for dx in range(step):
                x = min(lefts[node] + dx, photo.shape[1] - 1)
                for channel in range(3):
                    means[node, channel] += photo[y, x, channel] / (step * step)
    return means
