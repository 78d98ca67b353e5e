"""The deep model labels more photos for the small one. These truths are model-labelled."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from segmenter.graph.regions import symmetric
from segmenter.labels.refine import refine
from training.data import Labelled

LEVELS = (0.25, 0.37, 0.52)  # from a fussy labeller to a hasty one


def tree_cut(graph, levels, level):
    """Each node's region when merging stops at `level`."""
    pairs = graph.pairs[levels <= level]
    return connected_components(symmetric(pairs, np.ones(len(pairs)), len(graph)))[1]


def model_labelled(item, teacher, judge):
    """The photo with six truths: three levels of detail, as seen plainly and in a mirror."""
    plain, mirrored = (_truths(one, teacher, judge) for one in (item, item.mirrored()))
    return Labelled(item.image, np.concatenate([plain, mirrored[..., ::-1]]))


def _truths(item, teacher, judge):
    working, evidence = teacher.look_at(item)
    graph, levels = evidence.graph, evidence.affinity(judge).levels
    cuts = [refine(tree_cut(graph, levels, level)[graph.nodes], working) for level in LEVELS]
    return np.array(cuts, np.uint16)
