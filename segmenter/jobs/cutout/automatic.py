"""The object with no hint: a prior, spread by the Laplacian as far as boundaries allow."""

import numpy as np

from segmenter.jobs.cutout.contrast import set_apart
from segmenter.jobs.cutout.cues import Cues
from segmenter.jobs.cutout.prior import PRIORS
from segmenter.labels.numbering import absorb_small
from segmenter.models import shipped
from segmenter.pipeline import ImageGraph

_CONTRAST_FIRMNESS = 0.001
_WHOLE = np.array([[0.0, 0], [1, 1]])


def automatic(image: ImageGraph, min_area: int) -> tuple[np.ndarray, float]:
    """The labels, and their IoU were the chances true."""
    chance, area = image.kept(_chances), image.graph.area
    found = chance > 0.5
    labels = absorb_small(image.draw(found), min_area)
    hits, missed = area[found] @ chance[found], area[~found] @ chance[~found]
    return labels.clip(min=0, out=labels), hits / max(area[found].sum() + missed, 1)


def _chances(image: ImageGraph) -> np.ndarray:
    """For each node, the chance that it is object."""
    graph, cues = image.graph, Cues(image.graph, image.affinity)
    if not len(graph):
        return np.empty(0)
    if image.weighting.object_prior is None:
        return cues.spreader(_CONTRAST_FIRMNESS)(set_apart(cues))
    kind, name = image.weighting.object_prior
    network = shipped(name)
    spread = cues.spreader(network.settings["firmness"])

    def look(window: np.ndarray) -> np.ndarray:
        return spread(PRIORS[kind](network, image.working.color, cues, window))

    first = look(_WHOLE)
    if not (first > 0.5).any():
        return first
    # A second, closer look at what the first one found.
    places = graph.centre[first > 0.5] / graph.nodes.shape
    box = np.array([places.min(0) - 0.02, places.max(0) + 0.02])
    return (first + look((box + np.outer([-0.25, 0.25], box[1] - box[0])).clip(0, 1))) / 2
