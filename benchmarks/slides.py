"""Large images and volumes: python -m benchmarks.slides DATA"""

from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tifffile

import segmenter
from benchmarks import datasets, mosaics
from benchmarks.interfaces import command
from benchmarks.timing import print_table, timed
from benchmarks.watershed import otsu_and_watershed
from segmenter.labels.scores import object_scores
from segmenter.labels.windows import between_cuts, cuts, part, widened

SIDE, PART = 8000, 1414  # 64 MP, and 2 MP
TILE, OVERLAP = 1000, 48  # the script's
ROUNDS = 3


def script_on_tiles(image: np.ndarray, executor: Executor) -> np.ndarray:
    """Each tile keeps the things whose first pixel lies in it."""
    cores = list(between_cuts(*(cuts(side, TILE) for side in image.shape)))
    windows = [widened(core, OVERLAP, image.shape) for core in cores]
    inner = [core - seen[0] for core, seen in zip(cores, windows, strict=True)]
    labels, last = np.zeros(image.shape, np.int32), 0
    found = executor.map(_script_on_tile, (part(image, seen) for seen in windows), inner)
    for seen, own in zip(windows, found, strict=True):
        np.add(own, last, out=part(labels, seen), where=own > 0)
        last += own.max()
    return labels


def _script_on_tile(image: np.ndarray, core: np.ndarray) -> np.ndarray:
    labels = otsu_and_watershed(image)
    pixels = np.flatnonzero(labels)[::-1]
    first = np.zeros(labels.max() + 1, int)
    first[labels.take(pixels)] = pixels
    places = np.c_[np.divmod(first, labels.shape[1])]
    return labels * ((places >= core[0]) & (places < core[1])).all(1)[labels]


def mosaic_rows(image: np.ndarray, truth: np.ndarray, path: Path) -> Iterator[list]:
    """The ways take turns. Those on a file also write the default outputs."""
    with ProcessPoolExecutor(2) as processes:
        ways = {
            "the script on tiles, 2 processes": partial(script_on_tiles, image, processes),
            **{
                f"count(array, workers={n})": lambda n=n: segmenter.count(image, workers=n).labels
                for n in (1, 2)
            },
            **{f"count_folder(file, jobs={n})": partial(_in_folder, path, n) for n in (1, 2)},
            **{f"the command, -j {n}": partial(command, "count", path, f"-j{n}") for n in (1, 2)},
        }
        rounds = [[timed(way) for way in ways.values()] for _ in range(ROUNDS + 1)]
    for name, [(found, _), *runs] in zip(ways, zip(*rounds, strict=True), strict=True):
        f1 = object_scores(found, truth)["f1"] if isinstance(found, np.ndarray) else ""
        yield [name, f1, f"{np.median([seconds for _, seconds in runs]):.2f}"]


def _in_folder(path: Path, jobs: int) -> None:
    with TemporaryDirectory() as output:
        segmenter.count_folder(path, output, jobs=jobs)


def parts_row(image: np.ndarray, truth: np.ndarray) -> list[float]:
    """Over 25 parts, each counted by itself and within the whole."""
    whole, scores = segmenter.count(image).labels, []
    for y, x in product(range(0, SIDE - PART, PART), repeat=2):
        own = np.s_[y : y + PART, x : x + PART]
        found = segmenter.count(image[own]).labels, whole[own]
        scores.append([object_scores(labels, truth[own])["f1"] for labels in found])
    return list(np.mean(scores, axis=0))


def size_rows(blocks: list[mosaics.Pair], scratch: Path) -> Iterator[list]:
    images, truths = zip(*blocks[::30], strict=True)
    marks = [np.where(truth, 1, 2) for truth in truths]
    segmenter.teach(images, marks).save(classifier := scratch / "nuclei.classes")
    for side in (10_000, 31_623):
        path = mosaics.write_mosaic(scratch / "large.tif", blocks, side)
        for job, *flags in (["count"], ["classify", f"--classifier={classifier}"]):
            seconds, peak = command(job, path, "-j2", *flags)
            yield [job, f"{side**2 / 1e6:,.0f}", f"{seconds:.1f}", f"{peak / 1e6:,.0f}"]


def volume_rows(data: Path) -> Iterator[list]:
    paths = sorted(data.glob("volumes/images/*"))
    truths = [tifffile.imread(path.parents[1] / "labels" / path.name) for path in paths]
    ways = {
        "count(file, volume=True)": lambda path: segmenter.count(path, volume=True),
        "the same as a bare array": lambda path: segmenter.count(
            tifffile.imread(path), volume=True
        ),
    }
    for name, way in ways.items():
        way(paths[0])
        found, seconds = zip(*(timed(partial(way, path)) for path in paths), strict=True)
        f1 = [
            object_scores(one.labels, true)["f1"] for one, true in zip(found, truths, strict=True)
        ]
        yield [name, np.mean(f1), min(f1), f"{1000 * np.mean(seconds):.0f}"]


def main() -> None:
    data = datasets.arguments(__doc__).data
    blocks = mosaics.blocks_of(datasets.counting(data))
    image, truth = mosaics.mosaic(blocks, SIDE)
    with TemporaryDirectory() as scratch:
        path = mosaics.write_mosaic(Path(scratch, "mosaic.tif"), blocks, SIDE)
        print_table(["64 MP", "Object F1", "s"], mosaic_rows(image, truth, path))
        print_table(["2 MP parts alone", "Within the whole"], [parts_row(image, truth)])
        print_table(["Job", "MP", "s", "Peak MB"], size_rows(blocks, Path(scratch)))
    print_table(["Volumes", "Object F1", "The worst", "ms"], volume_rows(data))


if __name__ == "__main__":
    main()
