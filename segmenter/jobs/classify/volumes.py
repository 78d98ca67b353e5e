"""Classes in a volume: each slice's chances, with those of its neighbours where they look alike."""

from concurrent.futures import Executor
from typing import Any

import numpy as np

from segmenter.image import Picture
from segmenter.image.stack import Stack
from segmenter.jobs import ClassifyOptions
from segmenter.jobs.classify.chances import Chances, confidence_of, labels_of, likeliest
from segmenter.jobs.classify.classifier import Classifier
from segmenter.machine import threads
from segmenter.options import BackboneOptions, Workers
from segmenter.reading.stacks import read_stack
from segmenter.result import Segmentation
from segmenter.result.volume import Volume

_REACH = 4  # pixels at the classifier's scale; a slice further off has half the say
_ALIKE = 0.05  # of the taught range


def classify_volume(
    image: Any, mask: Any, classifier: Classifier, options: ClassifyOptions, workers: Workers
) -> Volume:
    stack = read_stack(image, mask, options)
    with threads(workers) as executor:
        places, chance, planes = classes_of(stack, classifier, options, executor)
    labels = labels_of(places, stack.valid, classifier, options["min_area"])
    result = Segmentation.of_things(
        stack.picture, labels, confidence_of(labels, chance, classifier)
    )
    return Volume.of(result.as_classes(classifier.names, classifier.legend, planes), stack)


def classes_of(
    stack: Stack, classifier: Classifier, options: BackboneOptions, executor: Executor
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each voxel's place among the classes and its chance, and (classes, Z, h, w) all chances."""
    sight = classifier.sight
    span = sight.units.span(stack.picture, warn=True)

    def seen(picture: Picture) -> tuple[np.ndarray, np.ndarray]:
        looks = sight.filters(sight.units.image(picture, sight.scale, span).planes)["color0"].planes
        return Chances.of(picture, classifier, options, span).planes, looks[
            : len(looks) // 2
        ].copy()

    own, looks = zip(*executor.map(seen, stack.slices()), strict=True)
    planes, say = np.stack(own, axis=1), 1 / (1 + (stack.aspect * sight.scale / _REACH) ** 2)
    for z in range(stack.depth - 1):
        ties = say * np.exp(-np.square(looks[z] - looks[z + 1]).sum(0) / (2 * _ALIKE**2))
        planes[:, z] += ties * own[z + 1]
        planes[:, z + 1] += ties * own[z]
    planes /= planes.sum(0)
    found = executor.map(lambda z: likeliest(planes[:, z], stack.shape[1:]), range(stack.depth))
    places, chance = map(np.stack, zip(*found, strict=True))
    return places, chance, planes
