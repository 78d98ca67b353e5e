"""Folder runs through the real command: cost per image, scaling, memory, and a repeat.

python -m benchmarks.folders [DATA_FOLDER] [--images 10000] [--timed 1000]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from PIL import Image
from threadpoolctl import threadpool_limits

import segmenter
from benchmarks.timing import print_table, seconds

SAMPLES = Path(__file__).parent.parent / "sample_images"
MB = 2**20


class Cost(NamedTuple):
    seconds: float
    parent: int
    """Peak resident bytes of the command's own process."""
    total: int
    """The same, with its workers."""


def fill(folder: Path, photos: list[Path], count: int) -> Path:
    folder.mkdir()
    for number, photo in enumerate(islice(cycle(photos), count)):
        (folder / f"{number:06d}.jpg").hardlink_to(photo)
    return folder


def run(folder: Path, jobs: int) -> Cost:
    output = folder.with_name(f"{folder.name}-{jobs}")
    command = [sys.executable, "-m", "segmenter", "segment", folder, "-o", output, "-j", str(jobs)]
    start, parent, total = time.perf_counter(), 0, 0
    process = psutil.Popen(command, stderr=subprocess.DEVNULL)
    while True:
        with suppress(psutil.NoSuchProcess):
            sizes = [each.memory_info().rss for each in (process, *process.children())]
            parent, total = max(parent, sizes[0]), max(total, sum(sizes))
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.5):
                raise SystemExit(f"failed: {' '.join(map(str, command))}")
            return Cost(time.perf_counter() - start, parent, total)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="holds bsds500/val; default: samples")
    parser.add_argument("--images", type=int, default=10_000, help="size of the large folder")
    parser.add_argument("--timed", type=int, default=1000, help="size for 1 against 2 workers")
    arguments = parser.parse_args()
    origin = arguments.data / "bsds500/val/images" if arguments.data else SAMPLES
    few, timed, many = max(2, arguments.images // 20), arguments.timed, arguments.images

    with tempfile.TemporaryDirectory() as scratch:
        root, photos = Path(scratch), []
        for path in sorted(origin.glob("*.jpg"))[:50]:
            photos.append(root / path.name)
            with Image.open(path) as photo:
                size = (481, 321) if photo.width >= photo.height else (321, 481)
                photo.resize(size).save(photos[-1], quality=90)
        arrays = [np.asarray(Image.open(photo)) for photo in photos]
        with threadpool_limits(1):
            alone = seconds(lambda: [segmenter.segment(a).k for a in arrays]) / len(arrays)
        run(fill(root / "compile", photos, 2), 2)
        one, two = run(fill(root / "timed", photos, timed), 1), run(root / "timed", 2)
        small, large = (
            run(fill(root / "few", photos, few), 2),
            run(fill(root / "many", photos, many), 2),
        )
        repeat = run(root / "many", 2)

    runs = [(timed, 1, one), (timed, 2, two), (few, 2, small), (many, 2, large)]
    print_table(
        ["Images", "Workers", "Seconds", "Parent MB", "All processes MB"],
        [(n, jobs, cost.seconds, cost.parent // MB, cost.total // MB) for n, jobs, cost in runs],
    )
    per_core = 2 * large.seconds / many
    print_table(
        ["Figure", "Value"],
        [
            ("`segment(array)`, ms", 1000 * alone),
            ("In a folder, ms per image and core", 1000 * per_core),
            ("The ratio of the two", per_core / alone),
            ("Speed of 2 workers over 1", one.seconds / two.seconds),
            (f"Memory at {many} images over {few}", large.total / small.total),
            ("A repeat, % of the first run", 100 * repeat.seconds / large.seconds),
        ],
    )


if __name__ == "__main__":
    main()
