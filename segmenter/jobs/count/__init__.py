"""`count`: each of the things on a ground, with touching ones split."""

from functools import partial
from typing import TYPE_CHECKING, Unpack

from segmenter.errors import within_memory
from segmenter.image import Picture
from segmenter.jobs import CountOptions
from segmenter.jobs.count.finding import find_things, nothing, shows_anything
from segmenter.jobs.count.numbering import numbered
from segmenter.jobs.tiles.scan import Scan, read_scan
from segmenter.options import PathName, Workers, settled, showing_options
from segmenter.reading import ImageSource
from segmenter.result import Segmentation
from segmenter.spectral.isolation import isolated

if TYPE_CHECKING:
    from segmenter.jobs.classify.classifier import Classifier


@showing_options
@isolated()
@within_memory("give a larger diameter, or a part of the image")
def count(
    image: ImageSource,
    *,
    mask: ImageSource | None = None,
    classifier: "Classifier | PathName | None" = None,
    workers: Workers = None,
    **options: Unpack[CountOptions],
) -> Segmentation:
    """Outline each cell, seed, grain or colony. Label 0 is the ground, so `k` is the count.

    With a `classifier`, only the things `of` one of its classes count. Pixels where `mask` is 0
    are left out. `workers` share a large image: a number of threads, or an executor.
    """
    settings, taught = settled(options, CountOptions), None
    if classifier is not None or settings["of"] is not None:
        from segmenter.jobs.classify.classifier import as_classifier

        taught = as_classifier(classifier)
        taught.place_of(settings["of"])
        settings = taught.reading(settings)
    if settings["volume"]:
        from segmenter.jobs.count.volumes import count_volume

        result: Segmentation = count_volume(image, mask, taught, settings, workers)
    elif isinstance(source := read_scan(image, mask, settings), Scan):
        from segmenter.jobs.count.tiles import count_tiles

        result = count_tiles(source, taught, settings, workers)
    else:
        result = _count_picture(source, taught, settings)
    return result.named(settings["of"]) if settings["of"] else result


def _count_picture(
    picture: Picture, classifier: "Classifier | None", options: CountOptions
) -> Segmentation:
    find = partial(find_things, diameter=options["diameter"])
    if not shows_anything(picture):
        found = nothing(picture)
    elif classifier:
        from segmenter.jobs.count.taught import find_of_class

        found = find_of_class(picture, find, classifier, options)
    else:
        found = find(picture)
    return Segmentation.of_things(picture, *numbered(found, picture.valid, options))
