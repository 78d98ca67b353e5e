"""One job on one image, timed through the API, a folder run and the command line."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PIL import Image

import segmenter
from benchmarks import datasets
from benchmarks.timing import seconds

SIZES = {"0.15": (481, 321), "2": (1732, 1155), "12": (4000, 3000), "120": (12648, 9488)}
_FOLDER_SECONDS = 1.5


def busy(data: Path, size: tuple[int, int]) -> Image.Image:
    """Photos side by side at their own resolution, so that every pixel has detail."""
    paths = sorted(data.glob("bsds500/val/images/*"))
    tiles = [tile for tile in map(Image.open, paths) if tile.width > tile.height]
    canvas = Image.new("RGB", size)
    corners = [(x, y) for y in range(0, size[1], 321) for x in range(0, size[0], 481)]
    for number, corner in enumerate(corners):
        canvas.paste(tiles[number % len(tiles)], corner)
    return canvas


def smooth(data: Path, size: tuple[int, int]) -> Image.Image:
    return Image.open(min(data.glob("large/*.jpg"))).resize(size)


@dataclass(frozen=True, eq=False)
class Photo:
    path: Path
    array: np.ndarray


def photos(data: Path, scene: Callable, scratch: Path, sizes: list[str]) -> list[Photo]:
    Image.MAX_IMAGE_PIXELS = None
    paths = [scratch / f"{scene.__name__}{size}.jpg" for size in sizes]
    for size, path in zip(sizes, paths, strict=True):
        scene(data, SIZES[size]).save(path, quality=90)
    return [Photo(path, datasets.read(path)) for path in paths]


class Cost(NamedTuple):
    api: float
    folder: float
    command: float
    peak: int

    def __str__(self) -> str:
        return " / ".join(f"{1000 * taken:.0f}" for taken in self[:3])


def cost(name: str, photo: Photo, api: Callable[[], object], **options: str) -> Cost:
    """`api` does in Python what the command `name` does with these options."""
    call = seconds(api, repeats=3 if photo.array.size < 1e8 else 1)
    copies = 1 + max(1, round(_FOLDER_SECONDS / (2 * call)))
    flags = [f"--{option}={value}" for option, value in options.items()]
    each = folder_seconds(name, [photo.path] * copies, **options)
    return Cost(call, each, *command(name, photo.path, *flags))


def folder_seconds(name: str, paths: list[Path], **options: str) -> float:
    """Per image with one worker, from the first result on, so without the worker's start."""
    finished: list[float] = []
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "in")
        folder.mkdir()
        for number, path in enumerate(paths):
            shutil.copy(path, folder / f"{number}.jpg")
        items = getattr(segmenter, f"{name}_folder")(
            folder,
            Path(scratch, "out"),
            jobs=1,
            on_item=lambda _: finished.append(time.perf_counter()),
            **options,
        )
    assert all(item.status == "done" for item in items)
    return (finished[-1] - finished[0]) / (len(paths) - 1)


def command(name: str, path: Path, *options: str, **environment: str) -> tuple[float, int]:
    with TemporaryDirectory() as output:
        return python("-m", "segmenter", name, path, "-o", output, *options, **environment)


def python(*arguments: object, **environment: str) -> tuple[float, int]:
    """A Python process's seconds and peak bytes."""
    # A small process in between starts it, because a child inherits its parent's peak.
    probe = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    line = [sys.executable, "-c", probe, sys.executable, *map(str, arguments)]
    taken, kilobytes = subprocess.check_output(line, env=os.environ | environment).split()
    return float(taken), 1024 * int(kilobytes)
