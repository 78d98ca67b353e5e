"""Time each output kind with few segments and with many, on one large image.

python -m benchmarks.exports [--megapixels 12]
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import sparse
from scipy.spatial import KDTree

from benchmarks.timing import print_table, seconds
from segmenter.export import KINDS, Target
from segmenter.reading import read_image
from segmenter.result import Segmentation

PHOTO = Path(__file__).parent.parent / "sample_images" / "coffee.jpg"
SEGMENTS = (10, 1000)
TARGET = Target("a", source_name="a.jpg", source_path="../a.jpg")


def busy_photo(height, width):
    """A sample photo in tiles, with noise so that no encoder gains from the repeats."""
    tile = np.asarray(Image.open(PHOTO))
    photo = np.pad(tile, ((0, height), (0, width), (0, 0)), "wrap")[:height, :width]
    return photo ^ np.random.default_rng(0).integers(0, 4, photo.shape, np.uint8)


def cells(height, width, count):
    """Voronoi cells 1..count, and label 0 on a tenth as many."""
    sites = np.random.default_rng(0).random((count + count // 10, 2)) * (height, width)
    tree, columns = KDTree(sites), np.arange(width)
    nearest = [tree.query(np.column_stack([np.full(width, y), columns]))[1] for y in range(height)]
    labels = np.array(nearest, np.int32) + 1
    labels[labels > count] = 0
    return labels


def segmentation(picture, count):
    labels = cells(*picture.shape, count)
    step = max(1, max(labels.shape) // 480)
    random = np.random.default_rng(0)
    weights = random.random((count, count))
    return Segmentation(
        labels=labels,
        k=count,
        classes=[TARGET.category] * count,
        confidence=np.ones(count),
        eigenvalues=np.linspace(0, 1, 8),
        eigenvectors=random.normal(size=(count, 8)),
        ncut=1.0,
        solver="dense",
        picture=picture,
        nodes=labels[::step, ::step] - 1,
        weights=sparse.csr_array(weights + weights.T),
    )


def row(kind, results):
    def size(result):
        return sum(len(data) for _, data in kind.files(result, TARGET))

    few, many = (seconds(lambda result=result: size(result), repeats=2) for result in results)
    return kind.name, few, many, f"{many / few:.1f}", size(results[-1]) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megapixels", type=float, default=12)
    width = round((parser.parse_args().megapixels * 1e6 * 4 / 3) ** 0.5)
    picture = read_image(busy_photo(width * 3 // 4, width))
    results = [segmentation(picture, count) for count in SEGMENTS]
    times = [f"{count:,} segments, s" for count in SEGMENTS]
    header = [f"Kind, at {width}x{width * 3 // 4}", *times, "Ratio", f"MB at {SEGMENTS[-1]:,}"]
    print_table(header, (row(kind, results) for kind in KINDS.values()))


if __name__ == "__main__":
    main()
