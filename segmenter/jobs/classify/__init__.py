"""`classify`: the classes that were taught, in any image like those they were taught on."""

from typing import Unpack

from segmenter.errors import within_memory
from segmenter.jobs import ClassifyOptions
from segmenter.jobs.classify.chances import Chances, confidence_of, labels_of, likeliest
from segmenter.jobs.classify.classifier import Classifier, as_classifier
from segmenter.jobs.tiles.scan import Scan, read_scan
from segmenter.options import PathName, Workers, settled, showing_options
from segmenter.reading import ImageSource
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
    workers: Workers = None,
    **options: Unpack[ClassifyOptions],
) -> Segmentation:
    """Give each pixel its class. `classifier` comes from `teach`, or is the path of its file.

    Label n is class n in every image, and `k` counts absent classes too. Pixels where `mask` is 0
    are left out. `workers` share a large image: a number of threads, or an executor.
    """
    settings, classifier = settled(options, ClassifyOptions), as_classifier(classifier)
    settings = classifier.reading(settings)
    if settings["volume"]:
        from segmenter.jobs.classify.volumes import classify_volume

        return classify_volume(image, mask, classifier, settings, workers)
    if isinstance(picture := read_scan(image, mask, settings), Scan):
        from segmenter.jobs.classify.tiles import classify_tiles

        return classify_tiles(picture, classifier, settings, workers)
    chances = Chances.of(picture, classifier, settings)
    places, chance = likeliest(chances.planes, picture.shape)
    labels = labels_of(places, picture.valid, classifier, settings["min_area"])
    cut = chances.image.partitioner.given(chances.of_nodes.argmax(1))
    result = chances.image.result(labels, confidence_of(labels, chance, classifier), cut)
    return result.as_classes(classifier.names, classifier.legend, chances.planes)
