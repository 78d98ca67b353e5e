"""Fitting the perceptron, by a short descent that stops before it learns the strokes by heart."""

from dataclasses import replace

import numpy as np

from segmenter.jobs.classify.perceptron import Perceptron, softmax
from segmenter.jobs.teach.describing import Features

_HIDDEN, _STEPS, _BATCH = 32, 100, 128
_RATE, _MOMENTUM = 0.15, 0.9
_DOUBT = 0.2  # the share of each label that is spread over all classes
_USUAL_MARKS, _USUAL_CLASSES, _MOST_EFFORT = 30_000, 6, 12
_TELLING = 0.15  # the share of a level's variance that lies between classes, if it tells them well
_FLAT = 1e-4  # a level with less variance under the marks would be enlarged wildly elsewhere
_WIDER, _LEAST_SPREAD, _ON_EDGES, _LIFT = 20, 0.01, 0.05, 2
_PRIOR_SHARE = 0.4
_NEVER = -50  # the log odds of a class with no example


def fit(features: Features, places: np.ndarray, classes: int, marked: float) -> Perceptron:
    """`places` are each example's class, from 0. More `marked` pixels allow a longer descent."""
    counts = np.bincount(places, minlength=classes)
    members = (places == np.arange(classes)[:, None]).astype(np.float32)
    inputs = np.hstack(list(features.values()))
    mean = np.ones(len(inputs), np.float32) @ inputs / np.float32(len(inputs))
    inputs -= mean
    ends = np.cumsum([values.shape[1] for values in features.values()])
    gains = _gains(list(features), ends, inputs, members[counts > 0])
    inputs *= gains
    effort = np.sqrt(max(marked / _USUAL_MARKS, 1) * max(classes / _USUAL_CLASSES, 1))
    first, hidden_bias, answers, bias = _descend(
        inputs, members, counts[places], round(_STEPS * min(effort, _MOST_EFFORT))
    )
    first *= gains
    answers[counts == 0], bias[counts == 0] = 0, _NEVER
    reads = dict(zip(features, map(np.ascontiguousarray, np.hsplit(first, ends[:-1])), strict=True))
    perceptron = Perceptron(reads, hidden_bias - first @ mean, answers, bias)
    return _with_plain_colors(perceptron, features["color0"], members)


def with_prior(perceptron: Perceptron, anywhere: Features) -> Perceptron:
    """Leaning a little towards the classes that are common in the images."""
    chances = perceptron.at_points(anywhere)
    shares = chances.sum(1) / max(chances.shape[1], 1)
    return replace(perceptron, bias=perceptron.bias + _PRIOR_SHARE * np.log(shares + 1e-3))


def _with_plain_colors(
    perceptron: Perceptron, colors: np.ndarray, members: np.ndarray
) -> Perceptron:
    """Add Fisher's linear discriminant on colour, as if classes varied far more than they do.

    It then decides only where they are nearly flat colours, which need no context to go wrong by.
    """
    count, sizes = colors.shape[1], members.sum(1)
    means = members @ colors / sizes.clip(1)[:, None]
    apart = colors - members.T @ means
    spread = _WIDER * apart.T @ apart / len(apart) + _LEAST_SPREAD**2 * np.eye(count)
    # Strokes seldom lie on an edge, where the blurred colour is off and its remainder makes up.
    taught = means[sizes > 0, : count // 2]
    spread += np.kron([[1, -1], [-1, 1]], _ON_EDGES * np.atleast_2d(np.cov(taught.T, bias=True)))
    slopes = np.linalg.solve(spread, means.T).T * (sizes > 0)[:, None]
    # A further hidden unit passes each channel on, lifted clear of the rectifier.
    passed = {n: np.eye(count, w.shape[1]) * (n == "color0") for n, w in perceptron.reads.items()}
    offsets = -(slopes * (means / 2 + _LIFT)).sum(1)
    return Perceptron(
        {n: np.vstack([w, passed[n]], dtype=np.float32) for n, w in perceptron.reads.items()},
        np.append(perceptron.hidden_bias, np.full(count, _LIFT, np.float32)),
        np.hstack([perceptron.answers, slopes], dtype=np.float32),
        perceptron.bias + offsets.astype(np.float32),
    )


def _gains(
    names: list[str], ends: np.ndarray, inputs: np.ndarray, members: np.ndarray
) -> np.ndarray:
    """Each level gets unit variance, but context gets less where the classes differ little in it.

    Otherwise a thin class, such as a membrane, would be learnt by what lay around its strokes.
    """
    starts = np.r_[0, ends[:-1]]
    total = np.add.reduceat(np.einsum("nc,nc->c", inputs, inputs) / len(inputs), starts) + _FLAT
    between = np.add.reduceat((members @ inputs / members.sum(1)[:, None]).var(0), starts)
    is_context = [not name.startswith(("color", "shape")) for name in names]
    trust = np.where(is_context, np.minimum(between / total / _TELLING, 1) ** 0.75, 1)
    trust *= [1.5 if name == "tokens" else 1 for name in names]
    return np.repeat(trust / np.sqrt(total), ends - starts).astype(np.float32)


def _descend(
    inputs: np.ndarray, members: np.ndarray, class_sizes: np.ndarray, steps: int
) -> list[np.ndarray]:
    """With momentum, on the cross-entropy of batches in which all classes are equally likely."""
    random, classes = np.random.default_rng(0), len(members)
    units = max(_HIDDEN, 2 * classes)
    targets = members * np.float32(1 - _DOUBT) + np.float32(_DOUBT / classes)
    layers: list[np.ndarray] = [
        random.standard_normal((units, inputs.shape[1]), np.float32) / 30,
        np.zeros(units, np.float32),
        random.standard_normal((classes, units), np.float32) / units**0.5,
        np.zeros(classes, np.float32),
    ]
    first, hidden_bias, answers, bias = layers
    speeds = [np.zeros_like(layer) for layer in layers]
    odds = 1 / class_sizes
    for step, batch in enumerate(random.choice(len(inputs), (steps, _BATCH), p=odds / odds.sum())):
        given = inputs.take(batch, axis=0)
        hidden = np.maximum(given @ first.T + hidden_bias, 0)
        error = softmax(answers @ hidden.T + bias[:, None]) - targets.take(batch, axis=1)
        error *= _RATE / _BATCH * min(1, 2 * (1 - step / steps))
        blame = (error.T @ answers) * (hidden > 0)
        slopes = blame.T @ given, blame.sum(0), error @ hidden, error.sum(1)
        for layer, speed, slope in zip(layers, speeds, slopes, strict=True):
            speed *= _MOMENTUM
            speed += slope
            layer -= speed
    return layers
