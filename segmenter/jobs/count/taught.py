"""The things of one taught class."""

from collections.abc import Callable

import numpy as np

from segmenter.image import Picture
from segmenter.image.resample import resize
from segmenter.image.working import Span
from segmenter.jobs import CountOptions
from segmenter.jobs.classify.chances import Chances, likeliest
from segmenter.jobs.classify.classifier import Classifier
from segmenter.jobs.count.finding import Found, find_things, nothing
from segmenter.labels.pieces import Pieces

_COVERED = 0.5  # of the class, by the things that the picture itself shows, if they are its things
_OVERLAP = 0.1
_CRUMB = 0.25  # of a typical thing's area


def find_of_class(
    picture: Picture,
    find: Callable[[Picture], Found],
    classifier: Classifier,
    options: CountOptions,
    span: Span | None = None,
) -> Found:
    """The picture shows best where things touch. The class's chances show those that it hides."""
    chances, place = (
        Chances.of(picture, classifier, options, span),
        classifier.place_of(options["of"]),
    )
    inside = likeliest(chances.planes, picture.shape)[0] == place
    if picture.valid is not None:
        inside &= picture.valid
    found = nothing(picture)
    if not inside.any():
        return found
    seen = mostly(inside, find(picture))
    if np.count_nonzero(seen[0]) > _COVERED * np.count_nonzero(inside):
        found = seen
    for more in (find_things(_alone(chances, place), options["diameter"]), _pieces(inside)):
        found = _joined(found, mostly(inside, more))
    return found


def _alone(chances: Chances, place: int) -> Picture:
    """White on the class, and black elsewhere."""
    picture, rival = chances.image.picture, np.delete(chances.planes, place, 0).max(0)
    [lead] = resize(chances.planes[[place]] - rival, picture.shape)
    shown = (0.5 + 2 * lead).clip(0, 1)[..., None]
    return Picture(shown, shown, False, picture.valid, name=picture.name)


def _pieces(inside: np.ndarray) -> Found:
    """For shapes that the counter does not know."""
    pieces = Pieces.of(inside.view(np.uint8))
    labels = pieces.paint(pieces.label * pieces.label.cumsum(), np.empty(inside.shape, np.int32))
    return labels, np.full(pieces.label.sum() + 1, 0.5)


def mostly(inside: np.ndarray, found: Found) -> Found:
    labels, confidence = found
    return labels * (_shares(found, inside) > 0.5)[labels], confidence


def _joined(found: Found, more: Found) -> Found:
    """With those of `more` that lie apart from the things found, and are no crumbs beside them."""
    (labels, confidence), (others, theirs) = found, more
    areas = np.bincount((labels if labels.any() else others).ravel(), minlength=2)[1:]
    if not areas.any():
        return found
    typical = np.quantile(areas, 0.5, weights=areas, method="inverted_cdf")
    is_new = _shares(more, labels > 0) < _OVERLAP
    is_new &= np.bincount(others.ravel(), minlength=len(theirs)) >= _CRUMB * typical
    is_new[0] = False
    labels = np.where(is_new[others] & (labels == 0), others + len(confidence), labels)
    return labels, np.r_[confidence, theirs]


def _shares(found: Found, mask: np.ndarray) -> np.ndarray:
    """How much of each thing lies on the mask."""
    labels, confidence = found
    on, area = (
        np.bincount(some, minlength=len(confidence)) for some in (labels[mask], labels.ravel())
    )
    return on / area.clip(1)
