"""Time and memory by image size and interface: python -m benchmarks.sizes DATA"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.segmentation import slic

import segmenter
from benchmarks import datasets
from benchmarks.timing import print_table, seconds, timed

SIZES = {"0.15": (481, 321), "2": (1732, 1155), "12": (4000, 3000), "120": (12648, 9488)}
FOLDER_IMAGES = {"0.15": 100, "2": 30, "12": 12, "120": 2}
_runs = count()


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


def run(*arguments: object, **environment: str) -> tuple[float, int]:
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


def command(name: str, path: Path, *options: str, **environment: str) -> tuple[float, int]:
    output = path.with_name(f"out{next(_runs)}")
    return run("-m", "segmenter", name, path, "-o", output, *options, **environment)


def per_image(name: str, path: Path, copies: int, weights: str) -> float:
    folder = path.with_name(f"in{next(_runs)}")
    folder.mkdir()
    for number in range(copies):
        (folder / f"{number}.jpg").hardlink_to(path)
    start = time.perf_counter()
    getattr(segmenter, f"{name}_folder")(
        folder, folder.with_suffix(".out"), jobs=1, weights=weights
    )
    return (time.perf_counter() - start) / copies


def by_size(data: Path, scratch: Path, sizes: list[str]) -> Iterator[list]:
    for megapixels in sizes:
        for scene in (smooth, busy):
            path = scratch / f"{scene.__name__}{megapixels}.jpg"
            scene(data, SIZES[megapixels]).save(path, quality=90)
            array = datasets.read(path)
            others = ["gray", "color", *datasets.LEARNT[1:]] if scene is busy else []
            for name, weights in [
                ("cutout", "learned"),
                *(("segment", w) for w in ["learned", *others]),
            ]:
                call = seconds(partial(getattr(segmenter, name), array, weights=weights), 2)
                copies = min(FOLDER_IMAGES[megapixels], 4 if weights == "deep" else 100)
                each = per_image(name, path, copies, weights)
                whole, peak = command(name, path, "--weights", weights)
                row = [megapixels, scene.__name__, name, weights, f"{1000 * call:.0f}"]
                yield [*row, f"{1000 * each:.0f}", f"{whole:.2f}", f"{peak / 1e6:.0f}"]


def against_peers(data: Path, scratch: Path) -> Iterator[list]:
    for scene in (smooth, busy):
        array = np.asarray(scene(data, SIZES["12"]))
        theirs = timed(partial(slic, array, 2000))[1]
        ours = seconds(partial(segmenter.segment, array))
        yield [f"12 MP {scene.__name__}: segment(array), slic alone", ours, theirs, theirs / ours]
    ours = theirs = 0.0
    photos = sorted(data.glob("bsds500/val/images/*"))[::10]
    for photo in photos:
        path = scratch / photo.name
        path.write_bytes(photo.read_bytes())
        ours += command("segment", path)[0] / len(photos)
        theirs += run(Path(__file__).with_name("recipe.py"), path, scratch / "a.png")[0] / len(
            photos
        )
    yield ["481x321: whole command, recipe as a script", ours, theirs, theirs / ours]


def main() -> None:
    given = datasets.arguments(__doc__)
    Image.MAX_IMAGE_PIXELS = None
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        header = [
            "MP",
            "Image",
            "Command",
            "Weights",
            "API, ms",
            "Folder, ms",
            "Command, s",
            "Peak MB",
        ]
        print_table(header, by_size(given.data, scratch, list(SIZES)[: given.images]))
        print_table(
            ["Case", "Ours, s", "scikit-image, s", "Ratio"], against_peers(given.data, scratch)
        )
        first, _ = command(
            "segment", scratch / "busy0.15.jpg", NUMBA_CACHE_DIR=str(scratch / "empty")
        )
        print(f"\nThe first run, which compiles, takes {first:.0f} s.")


if __name__ == "__main__":
    main()
