"""`classify`: the classes that were taught, in any image like those they were taught on."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from segmenter.errors import within_memory
from segmenter.image import Picture
from segmenter.jobs import ClassifyOptions
from segmenter.jobs.classify.chances import Chances
from segmenter.jobs.classify.classifier import Classifier, as_classifier
from segmenter.labels.numbering import absorb_small
from segmenter.options import PathName, ReadOptions, settled, showing_options
from segmenter.reading import ImageSource, read_picture
from segmenter.result import Segmentation
from segmenter.spectral.isolation import isolated


@showing_options
@isolated()
@within_memory("teach at a smaller scale, or give a part of the image")
def classify(
    image: ImageSource,
    classifier: Classifier | PathName,
    *,
    mask: ImageSource | None = None,
    **options: Unpack[ClassifyOptions],
) -> Segmentation:
    """Give each pixel its class. `classifier` comes from `teach`, or is the path of its file.

    Label n is class n in every image, and `k` counts absent classes too. Pixels where `mask` is 0
    are left out.
    """
    settings, classifier = settled(options, ClassifyOptions), as_classifier(classifier)
    picture = read_as_taught(image, mask, settings, classifier)
    chances = Chances.of(picture, classifier, settings)
    places, chance = chances.likeliest()
    labels = np.array(classifier.numbers, np.int32).take(places)
    if picture.valid is not None:
        labels *= picture.valid
    if settings["min_area"]:
        labels = absorb_small(labels - 1, settings["min_area"]) + 1
    cut = chances.image.partitioner.given(chances.of_nodes.argmax(1))
    result = chances.image.result(labels, _confidence(labels, chance, classifier), cut)
    legend = dict(zip(classifier.numbers, classifier.colors, strict=True))
    return replace(result, classes=classifier.names, legend=legend, chances=chances.planes)


def read_as_taught(
    image: ImageSource, mask: ImageSource | None, options: ReadOptions, classifier: Classifier
) -> Picture:
    options = options.copy()
    if options["channels"] is None:
        options["channels"] = classifier.channels
    return read_picture(image, mask, options)


def _confidence(labels: np.ndarray, chance: np.ndarray, classifier: Classifier) -> np.ndarray:
    """Each class's mean chance over its pixels, and 1 if it has none."""
    step = max(1, int((labels.size / 2**15) ** 0.5))
    places = np.searchsorted(classifier.numbers, labels[::step, ::step].ravel(), side="right")
    area, total = (
        np.bincount(places, values, len(classifier.numbers) + 1)[1:]
        for values in (None, chance[::step, ::step].ravel())
    )
    return np.divide(total, area, out=np.ones(len(area)), where=area > 0)
