"""How time grows with ten times the job: python -m benchmarks.growth DATA"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tifffile
from PIL import Image
from scipy import sparse

import segmenter
from benchmarks import datasets
from benchmarks.timing import print_table, seconds, timed
from segmenter.spectral import cluster_graph

Case = tuple[str, int, Callable[[int], Callable[[], object]]]
"""A name, a size, and what makes the job of any size."""


def stack(scratch: Path, ending: str, count: int) -> Callable[[], object]:
    y, x = np.ogrid[:48, :64]
    frames = [(np.hypot(y - 24, x - 12 - n % 40) < 10) * np.uint8(200) for n in range(count)]
    path = scratch / f"{count}.{ending}"
    if ending.endswith("tif"):
        tifffile.imwrite(path, np.array(frames), compression="zlib", metadata={"axes": "TYX"})
    else:
        first, *rest = map(Image.fromarray, frames)
        first.save(path, save_all=True, append_images=rest)
    return partial(
        segmenter.segment_folder, path, scratch / "out", k=2, superpixels=50, jobs=1, overwrite=True
    )


def with_hubs(nodes: int, groups: int, links: int = 3) -> sparse.csr_array:
    """Nodes link to earlier ones by their degree (Barabási and Albert), mostly in their group."""
    random, ends = np.random.default_rng(0), [[group] for group in range(groups)]
    pairs = []
    for node in range(groups, nodes):
        for place, stray in random.random((links, 2)):
            among = ends[node % groups if stray > 0.03 else int(stray / 0.03 * groups)]
            pairs.append((node, among[int(place * len(among))]))
        for end in np.ravel(pairs[-links:]):
            ends[end % groups].append(end)
    edges = sparse.csr_array((np.ones(len(pairs)), np.transpose(pairs)), (nodes, nodes))
    return edges + edges.T


def cases(data: Path, scratch: Path) -> Iterator[Case]:
    for ending in ("gif", "png", "webp", "ome.tif"):
        yield f"frames of a {ending}", 300, partial(stack, scratch, ending)
    photo = datasets.read(min(data.glob("large/*.jpg")))
    for k in (2, None):
        similar = partial(segmenter.segment, photo, k, graph="similar")
        yield (
            f"similar superpixels, k={k}",
            20_000,
            lambda n, cut=similar: partial(cut, superpixels=n),
        )
    for groups in (4, 1):
        name = f"nodes with hubs, in {groups} group{'s' * (groups > 1)}"
        yield name, 10_000, lambda n, groups=groups: partial(cluster_graph, with_hubs(n, groups), 4)


def rows(cases: Iterator[Case]) -> Iterator[list]:
    for name, size, job in cases:
        small, large = seconds(job(size), repeats=2), timed(job(10 * size))[1]
        yield [f"{size:,} {name}", f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}"]


def main() -> None:
    with TemporaryDirectory() as scratch:
        found = rows(cases(datasets.arguments(__doc__).data, Path(scratch)))
        print_table(["Job", "s", "Ten times as many, s", "Ratio"], found)


if __name__ == "__main__":
    main()
