"""Images with a known answer, and each model's score on them. No model was fitted to any."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw

import segmenter
from benchmarks import datasets, mosaics
from benchmarks.classes import mean_iou, ours
from benchmarks.cutouts import widened_box
from benchmarks.mattes import matte_error
from segmenter.labels.scores import mask_iou, object_scores, overall, region_scores
from tests import drawn
from training.counting import scenes as counted
from training.scenes import scene

# Rough model-labelled outlines in the sample images, the object last.
OUTLINES = {
    "astronaut.jpg": [
        "0,0 50,0 73,101 95,219 50,264 25,348 25,471 45,512 0,512",
        "337,281 512,273 512,512 300,512",
        "404,0 432,6 455,50 458,281 368,286 373,230 355,219 379,146 382,45",
        "278,512 283,438 314,382 361,350 410,344 470,372 505,430 512,512",
        "219,16 269,25 301,67 297,112 269,137 254,177 294,208 305,233 337,264 359,314 361,350 "
        "314,382 283,438 278,512 67,512 25,471 27,348 50,264 112,208 126,168 152,149 185,148 "
        "180,126 155,101 157,50 185,25",
    ],
    "coffee.jpg": [
        "0,0 146,0 0,95",
        "79,202 90,146 123,101 176,73 208,34 281,17 354,31 398,73 421,70 418,109 458,152 479,219 "
        "460,292 393,359 292,387 191,365 112,297",
    ],
}


@cache
def outlined():
    """Each sample and its mirror image, with its regions."""
    cases = []
    for name, outlines in OUTLINES.items():
        image = datasets.read(datasets.SAMPLES / name)
        labels = Image.new("L", image.shape[1::-1])
        for number, outline in enumerate(outlines, 1):
            corners = [int(n) for n in outline.replace(",", " ").split()]
            ImageDraw.Draw(labels).polygon(corners, number)
        cases += [(image[:, ::step], np.asarray(labels)[:, ::step]) for step in (1, -1)]
    return cases


@cache
def generated():
    """Scenes of things on a ground, from a seed that training does not use."""
    random = np.random.default_rng(2027)
    scenes = (scene(random) for _ in range(16))
    return [(image, labels) for image, labels, has_things in scenes if has_things and labels.any()]


def stroked(truth):
    """A stroke down the middle of the object, and one along the top of the image's left side."""
    marks, (rows, columns) = np.zeros(truth.shape, np.uint8), np.nonzero(truth)
    marks[:, int(columns.mean())] = truth[:, int(columns.mean())] & (
        np.abs(np.arange(len(truth)) - rows.mean()) < 60
    )
    marks[5:100, 5] = marks[5:100, -5] = 2
    return marks


def covering(cases, **options):
    scores = [region_scores(segmenter.segment(i, **options).labels, truths) for i, truths in cases]
    return overall(scores).covering


def cutout_iou(cases, **options):
    """`cases` are images with their true masks and their hints."""
    return np.mean(
        [mask_iou(segmenter.cutout(i, **hints, **options).labels, t) for i, t, hints in cases]
    )


def things_iou(cases):
    sides = [(segmenter.segment(i, 2, graph="similar").labels == 1, t > 0) for i, t in cases]
    return np.mean([max(mask_iou(side, truth), mask_iou(~side, truth)) for side, truth in sides])


def count_f1(cases):
    return np.mean([object_scores(segmenter.count(i).labels, truth)["f1"] for i, truth in cases])


def class_iou(own, **options):
    return mean_iou(list(map(ours(own.taught, own.marks, **options), own.images)), own.truths)


def matte_gain(cases):
    """The median share of a hard edge's error that the matte saves, given the true hard mask."""
    gains = []
    for image, truth in cases:
        alpha = segmenter.cutout(image, start=truth > 0.5).alpha()
        gains.append(1 - matte_error(alpha, truth) / matte_error(1.0 * (truth > 0.5), truth))
    return np.median(gains)


def textures():
    truths = [drawn.patches(seed) for seed in range(8)]
    images = list(map(drawn.textured, truths, range(8)))
    marks = list(map(drawn.strokes, truths[:2]))
    return datasets.ClassSet(["a", "b", "c"], images[:2], marks, images[2:], truths[2:])


def crowd():
    """Discs of which many touch."""
    places = np.random.default_rng(0).uniform((0, 0, 12, 60), (300, 300, 30, 250), (60, 4))
    image, truth = drawn.discs(places, (300, 300), noise=8)
    return mosaics.tiling([(image, truth)], 4)


def objects():
    return [(image, labels == labels.max()) for image, labels in outlined()]


def small_score(model):
    weights, _, task = model.partition("_")
    if model == "things":
        return things_iou(generated())
    if model == "describer":
        return class_iou(textures())
    if model == "detail":
        return matte_gain([(drawn.on_ground(ball := drawn.hairy_ball()), ball)])
    if model == "counter":
        random = np.random.default_rng(2027)
        return count_f1([counted.scene(random) for _ in range(60)])
    if model == "quick_counter":  # which takes over from about a megapixel
        return count_f1([crowd()])
    if task == "object":
        return cutout_iou([(i, truth, {}) for i, truth in objects()], weights=weights)
    if task == "hints":
        cases = [(i, t, {"marks": stroked(t)}) for i, t in objects()]
        cases += [(i, t, {"box": widened_box(t * 255)}) for i, t in objects()]
        return cutout_iou(cases, weights=weights)
    return covering(outlined() + generated()[:4], weights=weights)


def public_score(model, data):
    """On all that is reported, or on every fifth image where the backbone has to run."""
    weights, _, task = model.partition("_")
    step = 5 if weights == "deep" else 1
    if model == "things":
        return things_iou(datasets.nuclei(data))
    if model == "describer":
        return np.mean(list(map(class_iou, datasets.classes(data).values())))
    if model == "detail":
        return matte_gain((image, truth) for image, _, truth in datasets.matting(data))
    if model == "counter":
        return count_f1(datasets.counting(data))
    if model == "quick_counter":
        return count_f1([mosaics.mosaic(mosaics.blocks_of(datasets.counting(data)), 2560)])
    if task == "object":
        photos = datasets.ecssd_last(data)[::step]
        return cutout_iou([(image, truth, {}) for image, truth in photos], weights=weights)
    if task == "hints":
        marked = datasets.scribbles(data)[::step]
        cases = [(image, truth, {"marks": marks}) for image, truth, marks in marked]
        cases += [(image, truth, {"box": widened_box(truth)}) for image, truth, _ in marked]
        return cutout_iou(cases, weights=weights)
    return covering(datasets.bsds_val(data)[::step], weights=weights)
