"""Large photos and start-up, side by side with a reference: python -m benchmarks.ratios DATA"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from skimage.segmentation import slic

import segmenter
from benchmarks import datasets
from benchmarks.interfaces import Photo, busy, command, folder_seconds, photos, python, smooth
from benchmarks.timing import print_table, race, timed

_COPIES = 20


def segment_seconds(photo: Photo, repeats: int = _COPIES) -> float:
    method = {"": lambda: segmenter.segment(photo.array).k}
    return race(method, [()] * repeats)[""][1]


def large(data: Path, scratch: Path) -> Iterator[tuple]:
    cases = {path.stem: Photo(path, datasets.read(path)) for path in data.glob("large/*.jpg")}
    cases = {f"phone photo {i}": cases[name] for i, name in enumerate(sorted(cases), 1)}
    cases["busy"] = photos(data, busy, scratch, ["12"])[0]
    for label, photo in cases.items():
        alone = segment_seconds(photo)
        yield f"12 MP, {label}", "`slic` alone", timed(partial(slic, photo.array, 2000))[1], alone
        for name in ("segment", "cutout"):
            each = folder_seconds(name, [photo.path] * _COPIES)
            yield f"12 MP, {label}", f"`{name}` in a folder", each, alone
    for scene in (smooth, busy):
        usual, huge = photos(data, scene, scratch, ["12", "120"])
        times = segment_seconds(huge, 3), segment_seconds(usual)
        yield f"12 MP, {scene.__name__}", "The same at 120 MP", *times


def start_up(data: Path, scratch: Path) -> list[float]:
    script, paths = Path(__file__).with_name("recipe.py"), data.glob("bsds500/val/images/*")
    pairs = [
        (python(script, path, scratch / "a.png")[0], command("segment", path)[0])
        for path in sorted(paths)[::5]
    ]
    return np.mean(pairs, axis=0).tolist()


def main() -> None:
    data = datasets.arguments(__doc__).data
    with TemporaryDirectory() as name:
        scratch = Path(name)
        print_table(
            ["Image", "Job", "Its time, s", "`segment(array)`, s", "Ratio"],
            ([*row, f"{row[2] / row[3]:.2f}"] for row in large(data, scratch)),
        )
        theirs, ours = start_up(data, scratch)
        header = ["The recipe as a script, s", "`segmenter segment`, s", "Ratio"]
        print_table(header, [[theirs, ours, f"{theirs / ours:.2f}"]])
        first, _ = command("segment", datasets.SAMPLES / "cat.jpg", NUMBA_CACHE_DIR=name)
        print(f"\nThe first run, which compiles, takes {first:.0f} s.")


if __name__ == "__main__":
    main()
