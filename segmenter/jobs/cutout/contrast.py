"""With no trained model: the object is what boundaries set apart from the background."""

import numpy as np

from segmenter.image.layout import nearest
from segmenter.jobs.cutout.cues import Cues, rim_of
from segmenter.jobs.cutout.question import Question, cells_of
from segmenter.labels.windows import holds, sides
from segmenter.pipeline import ImageGraph

_RIM_CELLS = 48
_CLEAR = 0.3  # the barrier that a boundary worth the name puts up
_FIRMNESS = 0.02


def contrast_odds(image: ImageGraph, question: Question, window: np.ndarray) -> np.ndarray:
    """Log odds at the working resolution, from a graph that covers just the window."""
    graph, cues = image.graph, Cues(image.graph, image.affinity)
    if not len(graph):
        return np.full(graph.nodes.shape, -1, np.float32)

    def nodes_under(pixels: np.ndarray) -> np.ndarray:
        return np.setdiff1d(graph.nodes[cells_of(pixels, window, graph.nodes.shape)], -1)

    on, off = nodes_under(question.on), nodes_under(question.off)
    centres = window[0] + (graph.centre + 0.5) * sides(window) / graph.nodes.shape
    if question.before:
        # An objection reaches to the next clear boundary, or halfway to a mark that says otherwise.
        missed, extra = (cues.barrier(nodes_under(marks)) for marks in question.objections())
        chance = question.before.at(centres.astype(int)).astype(float)
        chance[missed < cues.barrier(off).clip(max=_CLEAR)] = 1
        chance[extra < cues.barrier(on).clip(max=_CLEAR)] = 0
    else:
        inside = holds(window if question.box is None else question.box, centres)
        chance = inside * cues.spreader(_FIRMNESS)(set_apart(cues, ~inside, on, off))
    chance = np.append(chance, 0).clip(0.02, 0.98)
    return np.log(chance / (1 - chance), dtype=np.float32)[graph.nodes]


def set_apart(
    cues: Cues, outside: np.ndarray, on: np.ndarray | tuple = (), off: np.ndarray | tuple = ()
) -> np.ndarray:
    """Each node's prior. `outside` says which lie beyond a box; `on` and `off` are marked nodes."""
    graph = cues.graph
    if len(off):
        to_background = cues.barrier(off)
    else:
        cells = nearest(graph.nodes, (_RIM_CELLS, _RIM_CELLS))
        crossing = graph.pairs[outside[graph.pairs].sum(1) == 1]
        rim = np.unique(crossing[outside[crossing]]) if 0.05 < outside.mean() < 1 else rim_of(cells)
        # Background reaches two of the four sides; an object may touch one.
        frame = graph.centre[rim]
        y, x = (
            ((frame - frame.min(0)) / (np.ptp(frame, axis=0) + 1e-9) - 0.5).T
            if len(rim)
            else frame.T
        )
        side = 2 * (y > x) + (y > -x)
        to_background = np.sort([cues.barrier(rim[side == one]) for one in range(4)], axis=0)[1]
    if len(on):
        return to_background / (to_background + cues.barrier(on) + 1e-9)
    typical = np.average(to_background, weights=graph.area * ~outside + 1e-9)
    return ~outside * to_background / (to_background + max(typical, _CLEAR))
