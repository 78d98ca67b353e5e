"""Quality and speed of `segment` beside its peers: python -m benchmarks.regions DATA"""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np
from PIL import Image
from skimage.filters import threshold_otsu

import segmenter
from benchmarks import datasets, peers
from benchmarks.recipe import recipe
from benchmarks.timing import print_table, race, timed
from segmenter.labels.scores import mask_iou, overall, region_scores
from training.teacher import tree_cut

TREE_LEVEL = 0.5


def labels(image: np.ndarray, **options: object) -> np.ndarray:
    return segmenter.segment(image, **options).labels


def merged_only(image: np.ndarray) -> np.ndarray:
    """The learnt merging alone: no eigenvectors, and no refinement."""
    prepared = segmenter.prepare(image)
    return tree_cut(prepared.graph, prepared.affinity.levels, TREE_LEVEL)[prepared.superpixels]


def enlarged(image: np.ndarray) -> np.ndarray:
    size = 3 * image.shape[1], 3 * image.shape[0]
    return labels(Image.fromarray(image).resize(size, Image.Resampling.BICUBIC))[1::3, 1::3]


def recompressed(image: np.ndarray) -> np.ndarray:
    file = io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=50)
    return labels(np.asarray(Image.open(file)))


def scored(methods: dict, photos: list) -> Iterator[list]:
    for name, (results, seconds) in race(methods, [(image,) for image, _ in photos]).items():
        scores = [
            region_scores(one, truths) for one, (_, truths) in zip(results, photos, strict=True)
        ]
        k = np.median([len(np.unique(one)) for one in results])
        yield [name, *overall(scores)[:3], f"{k:.0f}", f"{1000 * seconds:.1f}"]


def recuts(photos: list) -> Iterator[list]:
    """Other values of k in turn after a default cut, each as a share of a full run."""
    full, again = 0.0, dict.fromkeys((6, 2, 12), 0.0)
    for image, _ in photos:
        full += timed(partial(segmenter.segment, image))[1]
        prepared = segmenter.prepare(image)
        prepared.segment()
        for k in again:
            again[k] += timed(partial(prepared.segment, k))[1]
    return ([k, seconds / full] for k, seconds in again.items())


def nuclei(slides: list) -> Iterator[list]:
    methods = {
        "Otsu's threshold": lambda image: image.mean(2) > threshold_otsu(image.mean(2)),
        "learned": lambda image: labels(image, k=2, graph="similar") == 1,
        "color": lambda image: labels(image, k=2, graph="similar", weights="color") == 1,
    }
    for name, method in methods.items():
        sides = [(method(image), truth) for image, truth in slides]
        yield [name, np.mean([max(mask_iou(one, t), mask_iou(~one, t)) for one, t in sides])]


def main() -> None:
    given = datasets.arguments(__doc__)
    photos = datasets.bsds_val(given.data)[: given.images]
    methods = {name: partial(labels, weights=name) for name in [*datasets.LEARNT, "color", "gray"]}
    methods |= {
        "gray, k=4": partial(labels, k=4, weights="gray", solver="amg"),
        "our merge tree, cut directly": merged_only,
        "OpenCV HFS": peers.hfs,
        "scikit-image felzenszwalb": peers.felzenszwalb,
        "scikit-image recipe": recipe,
    }
    header = ["Covering", "PRI", "VI", "Median k", "ms"]
    print_table(["Method", *header], scored(methods, photos))
    changes = {
        "enlarged 3 times": enlarged,
        "JPEG quality 50": recompressed,
        "gray": lambda image: labels(Image.fromarray(image).convert("L")),
        **{f"superpixels={n}": partial(labels, superpixels=n) for n in (1000, 8000)},
        **{f"detail={detail}": partial(labels, detail=detail) for detail in (0.5, 2)},
    }
    print_table(["Change", *header[:-1]], (row[:-1] for row in scored(changes, photos)))
    print_table(["prepared.segment(k)", "Share of a full run"], recuts(photos))
    print_table(["Nuclei", "IoU"], nuclei(datasets.nuclei(given.data)[: given.images]))


if __name__ == "__main__":
    main()
