"""Each command, weighting and output kind by size and interface: python -m benchmarks.sizes DATA"""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import segmenter
from benchmarks import datasets
from benchmarks.interfaces import SIZES, Photo, busy, cost, photos, smooth
from benchmarks.timing import print_table
from segmenter.export import KINDS


def by_weights(scenes: dict[str, list[Photo]]) -> Iterator[list]:
    weightings = [*datasets.LEARNT, "color", "gray"]
    for name, weights, scene in product(("segment", "cutout"), weightings, scenes):
        call = partial(getattr(segmenter, name), weights=weights)
        costs = [
            cost(name, one, partial(call, one.array), weights=weights) for one in scenes[scene]
        ]
        yield [name, weights, scene, *costs, " / ".join(f"{one.peak / 1e6:.0f}" for one in costs)]


def segment_and_save(photo: Photo, kind: str) -> None:
    with TemporaryDirectory() as output:
        segmenter.save(segmenter.segment(photo.array), output, [kind], name="a")


def by_kind(scenes: dict[str, list[Photo]]) -> Iterator[list]:
    for kind, scene in product(KINDS, scenes):
        costs = (
            cost("segment", one, partial(segment_and_save, one, kind), save=kind)
            for one in scenes[scene]
        )
        yield [kind, scene, *costs]


def main() -> None:
    given = datasets.arguments(__doc__)
    sizes = list(SIZES)[: given.images]
    columns = [f"{size} MP" for size in sizes]
    with TemporaryDirectory() as scratch:
        scenes = {s.__name__: photos(given.data, s, Path(scratch), sizes) for s in (smooth, busy)}
        print_table(["Command", "Weights", "Image", *columns, "Peak MB"], by_weights(scenes))
        print_table(["Kind", "Image", *columns], by_kind(scenes))


if __name__ == "__main__":
    main()
