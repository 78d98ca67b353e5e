"""With no trained model: the object is what boundaries set apart from the background."""

import numpy as np

from segmenter.image.layout import nearest
from segmenter.jobs.cutout.cues import Cues, rim_of
from segmenter.jobs.cutout.question import Question, cells_of
from segmenter.labels.windows import holding, holds, sides, whole, widened
from segmenter.pipeline import ImageGraph

_RIM_CELLS = 48
_CLEAR = 0.3  # the barrier that a boundary worth the name puts up
_FIRMNESS = 0.02
_MARGIN = 0.15  # of a box, on each side: what lies there is taken for background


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
    elif question.box is None:
        prior = set_apart(cues, on, off)
        prior[off], prior[on] = 0, 1
        chance = cues.spreader(_FIRMNESS)(prior)
    else:
        inside = ((centres >= question.box[0]) & (centres <= question.box[1])).all(1)
        near = holds(widened(question.box, _MARGIN * sides(question.box), window[1]), centres)
        rim = np.flatnonzero(near & ~inside)
        prior = set_apart(cues, rim=rim if len(rim) > near.sum() / 20 else None, inside=inside)
        chance = inside * cues.spreader(_FIRMNESS)(prior)
        if 0 < chance.max() <= 0.5:  # a box says that there is an object, however faint
            chance /= chance.max()
    chance = np.append(chance, 0).clip(0.02, 0.98)
    return np.log(chance / (1 - chance), dtype=np.float32)[graph.nodes]


def set_apart(
    cues: Cues,
    on: np.ndarray | tuple = (),
    off: np.ndarray | tuple = (),
    rim: np.ndarray | None = None,
    inside: np.ndarray | float = 1,
) -> np.ndarray:
    """Each node's prior. `on` and `off` are marked nodes, and `rim` those around a box."""
    graph = cues.graph
    if len(off):
        to_background = cues.barrier(off)
    else:
        rim = rim_of(nearest(graph.nodes, (_RIM_CELLS,) * 2)) if rim is None else rim
        # Background reaches two of the four sides; an object may touch one.
        start, end = holding(graph.centre[rim]) if len(rim) else whole(graph.nodes.shape)
        y, x = ((graph.centre[rim] + 0.5 - start) / (end - start) - 0.5).T
        side = 2 * (y > x) + (y > -x)
        to_background = np.sort([cues.barrier(rim[side == one]) for one in range(4)], axis=0)[1]
    if len(on):
        return to_background / (to_background + cues.barrier(on) + 1e-9)
    typical = np.average(to_background, weights=graph.area * inside + 1e-9)
    return inside * to_background / (to_background + max(typical, _CLEAR))
