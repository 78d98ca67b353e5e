"""Counting in a volume: the network sees it from three sides, and their answers are averaged.

From the side, it tells a thing from the blur above and below it.
"""

from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from segmenter.image import Picture
from segmenter.image.resample import resize
from segmenter.image.stack import Stack
from segmenter.jobs import CountOptions
from segmenter.jobs.count.contrast import Gauge
from segmenter.jobs.count.enlarging import enlarged
from segmenter.jobs.count.finding import Found, shows_anything
from segmenter.jobs.count.gathering import gathered
from segmenter.jobs.count.numbering import numbered
from segmenter.jobs.count.sampling import Finder, ballot_of, busy_ones
from segmenter.jobs.count.scale import Ballot
from segmenter.jobs.count.splitting import sifted
from segmenter.jobs.count.view import View, planes_of
from segmenter.machine import threads
from segmenter.options import Workers
from segmenter.reading.stacks import read_stack, read_volume_mask
from segmenter.result import Segmentation
from segmenter.result.volume import Volume

if TYPE_CHECKING:
    from segmenter.jobs.classify.classifier import Classifier

_SURVEYED = 8  # slices
_FEWEST_VOXELS = 40  # in the view
_THINNEST = 8  # voxels of the view
_FLATTEST, _LONGEST, _MOST_STRETCH = 0.7, 2.5, 12  # of things' depth to their width; of a slice
_AROUND_MASK = 24  # pixels


def count_volume(
    image: Any, mask: Any, classifier: "Classifier | None", options: CountOptions, workers: Workers
) -> Volume:
    seen = read_stack(image, None, options)
    stack = seen.within(inside := read_volume_mask(mask, seen, options))
    if inside is not None:  # a mask that follows the things would leave no ground to tell them from
        reach = np.ceil(_AROUND_MASK / np.array([max(seen.aspect, 1), 1, 1])).astype(int)
        seen = seen.within(ndimage.maximum_filter(inside, 2 * reach + 1))
    with threads(workers) as executor:
        found = _find(seen, options["diameter"], executor)
        if classifier:
            from segmenter.jobs.classify.volumes import classes_of
            from segmenter.jobs.count.taught import mostly

            places = classes_of(stack, classifier, options, executor)[0]
            found = mostly(places == classifier.place_of(options["of"]), found)
    return Volume.of(
        Segmentation.of_things(stack.picture, *numbered(found, stack.valid, options)), stack
    )


def _find(stack: Stack, diameter: float | None, executor: Executor) -> Found:
    slices = stack.slices()
    if not (finder := _finder(slices, diameter, executor)):
        return np.zeros(stack.shape, np.int32), np.zeros(1)
    planes = np.stack([*executor.map(partial(_planes, finder), slices)])
    depth = max(round(stack.depth * _stretch(stack, planes[:, 0], finder.scale)), _THINNEST)
    planes = np.moveaxis(_resized(planes, depth), 1, 0)
    odds, way = _from_three_sides(planes, executor)
    labels = gathered(odds, way)
    own = labels > 0
    things = labels[own]
    size, chance, contrast = (
        np.bincount(things, values, 1)
        for values in (None, 1 / (1 + np.exp(-odds[own])), np.abs(planes[0][own]))
    )
    chance, contrast = chance / size.clip(1) * (size >= _FEWEST_VOXELS), contrast / size.clip(1)
    confidence = sifted(chance, size / finder.scale**3, contrast)
    labels *= (confidence > 0)[labels]
    drawn = executor.map(partial(_slice, labels, odds, stack.shape), range(stack.depth))
    return np.stack([*drawn]), confidence


def _finder(slices: list[Picture], diameter: float | None, executor: Executor) -> Finder | None:
    if not (slices := [one for one in slices if shows_anything(one)]):
        return None
    spreads = np.array([one.values[::2, ::2].std((0, 1), float).sum() for one in slices])
    sample = [slices[n] for n in sorted({*busy_ones(spreads, _SURVEYED)[0], spreads.argmax()})]
    gauge = Gauge.of(Picture.joined(sample))
    if diameter:
        return Finder.for_diameter(diameter, gauge)
    return Finder.of(Ballot.joined(executor.map(partial(ballot_of, gauge), sample)), gauge)


def _planes(finder: Finder, picture: Picture) -> np.ndarray:
    planes = planes_of(picture, finder.scale, finder.gauge)
    return planes if shows_anything(picture) else np.zeros_like(planes)


def _stretch(stack: Stack, contrast: np.ndarray, scale: float) -> float:
    """Voxels of the view for each slice: by the spacing, as long as things stay about round."""
    smooth = ndimage.gaussian_filter(contrast, (0, 1.5, 1.5))
    inside = smooth > threshold_otsu(smooth.ravel())
    down, across = (np.diff(inside, axis=axis).mean() for axis in (0, 2))
    rounding = min(down / across, _MOST_STRETCH) if across else scale
    stated = min(stack.aspect * scale, max(_LONGEST * rounding, scale))
    return max(stated, rounding * (_FLATTEST if stack.spacing else 1))


def _resized(array: np.ndarray, length: int) -> np.ndarray:
    """Along the first axis."""
    rows = array.reshape(1, len(array), -1)
    return resize(rows, (length, rows.shape[2])).reshape(length, *array.shape[1:])


def _from_three_sides(planes: np.ndarray, executor: Executor) -> tuple[np.ndarray, np.ndarray]:
    """The log odds of a thing, and (3, ...) the way to its middle at half the size."""
    shape = planes.shape[1:]
    cells = [max(-(-side // 2), 2) for side in shape]
    odds, way = np.zeros(shape, np.float32), np.zeros((3, *cells), np.float32)
    for axis in range(3):
        first, second = (other for other in range(3) if other != axis)
        # Two sections at a time halve the work and the noise.
        sections = _resized(np.moveaxis(planes, axis + 1, 0), cells[axis])
        seen = np.empty((cells[axis], shape[first], shape[second]), np.float32)
        for place, view in enumerate(executor.map(View.of_planes, sections)):
            seen[place] = view.fine[0, : shape[first], : shape[second]]
            np.moveaxis(way, axis + 1, 0)[place, [first, second]] += (
                view.way[:, : cells[first], : cells[second]] / 2
            )
        np.moveaxis(odds, axis, 0)[:] += _resized(seen / 3, shape[axis])
    return odds, way


def _slice(labels: np.ndarray, odds: np.ndarray, shape: tuple[int, int, int], z: int) -> np.ndarray:
    """At the stack's size, from the two sections of the view that it lies between."""
    place = np.clip((z + 0.5) * len(labels) / shape[0] - 0.5, 0, len(labels) - 1.001)
    near = round(place)
    far, share = 2 * int(place) + 1 - near, np.float32(abs(place - near))
    own = odds[near] + share * (odds[far] - odds[near])
    section = np.where(labels[near], labels[near], labels[far]) * (own > 0)
    return enlarged(section, own, shape[1:])
