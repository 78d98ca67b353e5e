"""Time and memory to read one photo, beside Pillow: python -m benchmarks.reading [MEGAPIXELS]"""

import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.timing import print_table, seconds
from segmenter.reading import read_image

SAMPLE = Path(__file__).parent.parent / "sample_images" / "coffee.jpg"


def with_pillow(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        return np.asarray(image)


def peak_bytes(path: Path) -> int:
    """The most that Python and NumPy hold at once; the decoders' own buffers are not seen."""
    tracemalloc.start()
    read_image(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main(megapixels: float = 12) -> None:
    height = round((megapixels * 0.75e6) ** 0.5)
    photo = Image.open(SAMPLE).resize((height * 4 // 3, height))
    turned = Image.Exif()
    turned[274] = 6
    files = {
        "upright.jpg": {"quality": 92},
        "turned.jpg": {"quality": 92, "exif": turned},
        "photo.png": {"compress_level": 1},
        "photo.tif": {},
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, options in files.items():
            path = Path(folder, name)
            photo.save(path, **options)
            times = [
                f"{1000 * seconds(partial(read, path)):.0f}" for read in (read_image, with_pillow)
            ]
            rows.append([name, *times, f"{peak_bytes(path) / (photo.width * height):.1f}"])
    print_table(["File", "read_image, ms", "Pillow, ms", "Bytes a pixel"], rows)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
