"""Segments and cut-outs by image size and interface: python -m benchmarks.sizes DATA"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks import datasets
from benchmarks.interfaces import command, folder_seconds
from benchmarks.timing import print_table, timed
from segmenter.jobs import JOBS, Job

SIZES = [(481, 321), (4000, 3000), (12648, 9488)]
REPEATS = 7
COSTS = "API, ms", "In a folder, ms", "Command, ms", "Its peak MB"


def mosaic(data: Path, size: tuple[int, int]) -> Image.Image:
    """Photos side by side at their own resolution, so that every pixel has detail."""
    paths = sorted(data.glob("bsds500/val/images/*"))
    tiles = [tile for tile in map(Image.open, paths) if tile.width > tile.height]
    canvas = Image.new("RGB", size)
    corners = [(x, y) for y in range(0, size[1], 321) for x in range(0, size[0], 481)]
    for number, corner in enumerate(corners):
        canvas.paste(tiles[number % len(tiles)], corner)
    return canvas


def photos(data: Path, scratch: Path) -> Iterator[tuple[str, Path]]:
    for size in SIZES:
        mosaic(data, size).save(path := scratch / f"{size[0]}.jpg", quality=90)
        yield f"mosaic, {size[0]}x{size[1]}", path
    portrait = Image.open(data / "matting" / "images" / "GT03.png").convert("RGB")
    portrait.resize((3100, 3875)).save(path := scratch / "hair.jpg", quality=90)
    yield "hair, enlarged to 12 MP", path
    yield "phone photo, 12.5 MP", min(data.glob("large/*.jpg"))


def costs(job: Job, path: Path, **options: object) -> list[str]:
    """Medians, which the first call and a passing disturbance do not move."""
    call = partial(job.function, datasets.read(path), **options)
    api = np.median([timed(call)[1] for _ in range(REPEATS)])
    in_folder = np.median(folder_seconds(job.name, [path] * (REPEATS + 1), **options))
    flags = [f"--{name}={value}" for name, value in options.items()]
    alone, peak = np.median([command(job.name, path, *flags) for _ in range(REPEATS)], axis=0)
    return [f"{figure:,.0f}" for figure in (1e3 * api, 1e3 * in_folder, 1e3 * alone, peak / 1e6)]


def main() -> None:
    Image.MAX_IMAGE_PIXELS = None
    with TemporaryDirectory() as scratch:
        cases = list(photos(datasets.arguments(__doc__).data, Path(scratch)))
        jobs = JOBS["segment"], JOBS["cutout"]
        print_table(
            ["Job", "Image", *COSTS],
            ([job.name, name, *costs(job, path)] for job in jobs for name, path in cases),
        )


if __name__ == "__main__":
    main()
