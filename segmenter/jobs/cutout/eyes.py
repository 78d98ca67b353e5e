"""The two ways to answer a question about a window: by trained networks, or by the graph alone."""

from collections.abc import Callable

import numpy as np

from segmenter.image.resample import resize
from segmenter.image.working import working_image
from segmenter.jobs.cutout.contrast import contrast_odds
from segmenter.jobs.cutout.cues import Cues
from segmenter.jobs.cutout.look import Look
from segmenter.jobs.cutout.question import Question
from segmenter.labels.windows import area, resized_part, sides, whole
from segmenter.models import shipped
from segmenter.pipeline import ImageGraph
from segmenter.weights import Team
from segmenter.weights.deep import tokens_within, window_tokens

# From the three leading components of unrelated channels to colours that a network can tell apart.
_FALSE_COLOURS = np.array([[1, 1, 0.5], [1, -1, 0.5], [1, 0, -1]], np.float32)
_TOKEN_CELL = 16  # pixels of a network's input
_MEMORY = 0.5  # shown the mask so far at full strength, a network changes too little of it
_GRAPH_SAY, _FIRMNESS = 2.0, 0.02  # the log odds that the graph can add, and how far it spreads
_ENOUGH = 100  # nodes in a window, for the image's graph to know what it holds


def look_at(image: ImageGraph, question: Question, window: np.ndarray) -> Look:
    if not (models := image.weighting.hint_models):
        everything = whole(image.picture.shape)
        if area(window) * len(image.graph) < area(everything) * min(_ENOUGH, len(image.graph) / 4):
            image = ImageGraph.of(image.picture.cropped(window), image.options)
        else:
            window = everything
        return Look(window, contrast_odds(image, question, window))
    side = shipped(models[0][0]).settings["side"]
    look = Look(window, network_odds(image, models, question, window, side))
    # Clicks leave more open than a box does, and the graph's boundaries help to settle it.
    if question.box is not None:
        return look
    return look.with_odds(look.odds + _GRAPH_SAY * evened(image, look, image.kept(_spreader)))


def network_odds(
    image: ImageGraph,
    models: Team,
    question: Question,
    window: np.ndarray,
    side: int,
    mirrored: bool = False,
) -> np.ndarray:
    """A second network sees the first one's mirror image, so that they err in different places."""
    rgb, hints, odds = _colours(image, window, side), question.planes(window, side // 2), 0
    hints[3] *= _MEMORY
    for (name, share), step in zip(models, (-1, 1) if mirrored else (1, -1), strict=False):
        network, inputs, cells = shipped(name), [rgb, hints], side // _TOKEN_CELL
        if patches := network.settings.get("patches"):
            tokens = window_tokens(rgb, patches, image.options)
            inputs.append(resize(tokens, (cells, cells)))
        elif "deep_projection" in network.card["depends_on"]:
            assert image.affinity.tokens is not None
            inputs.append(tokens_within(image.affinity.tokens, window / image.picture.shape, cells))
        odds += share * network(*(planes[..., ::step] for planes in inputs))[0][0, :, ::step]
    return np.asarray(odds)


def _colours(image: ImageGraph, window: np.ndarray, side: int) -> np.ndarray:
    """(3, side, side) RGB, stretched to 0..1 within the window."""
    scale = np.divide(image.working.shape, image.picture.shape)
    if scale.max() < 1 and image.working.is_rgb and area(window * scale) > side**2:
        # The working image has pixels enough, which spares reading a large photo again.
        rgb = np.stack(
            [resized_part(p, window * scale, (side, side)) for p in image.working.planes]
        )
        return (rgb - rgb.min()) / max(np.ptp(rgb), 1e-6)
    seen = working_image(image.picture.cropped(window), 2 * side**2)
    is_visible = seen.is_rgb or len(seen.planes) == 1
    planes = seen.planes if is_visible else np.tensordot(_FALSE_COLOURS, seen.color[:3], 1)
    return np.broadcast_to(resize(planes, (side, side)).clip(0, 1), (3, side, side))


def evened(
    image: ImageGraph, look: Look, spreader: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """The look's opinion from -1 to 1, evened out by the Laplacian within the graph's regions."""
    graph, count = image.graph, len(image.graph) + 1
    steps = (np.arange(len(look.odds))[:, None] + 0.5) / len(look.odds)
    places = (look.window[0] + steps * sides(look.window)) * graph.nodes.shape / image.picture.shape
    nodes = graph.nodes[np.ix_(*places.astype(int).T)].ravel() + 1
    seen, votes = (np.bincount(nodes, w, count) for w in (None, np.tanh(look.odds / 2).ravel()))
    opinion = np.where(seen, votes / seen.clip(1), -1)
    spread = np.append(-1, spreader(opinion[1:]))
    # The graph knows nothing of a thing that covers only a few of its nodes.
    return spread[nodes].reshape(look.odds.shape) * min(1, np.count_nonzero(seen) / _ENOUGH) ** 2


def _spreader(image: ImageGraph) -> Callable[[np.ndarray], np.ndarray]:
    return Cues(image.graph, image.affinity).spreader(_FIRMNESS)
