"""`cluster_graph` against scikit-learn's `spectral_clustering`, and its growth with size.

    python -m benchmarks.spectral [--scale 0.1]

All runs use one thread. The full size takes about five minutes, most of them scikit-learn's.
"""

import argparse
import multiprocessing
import resource
import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage, sparse
from sklearn.cluster import spectral_clustering
from sklearn.datasets import make_blobs
from sklearn.feature_extraction.image import img_to_graph
from sklearn.neighbors import kneighbors_graph
from threadpoolctl import threadpool_limits

from benchmarks.timing import print_table, timed
from segmenter import spectral

SAMPLES = Path(__file__).parent.parent / "sample_images"


def pixel_graph(name, pixels):
    """A smoothed sample image, weighted as in scikit-learn's example on coins."""
    image = Image.open(SAMPLES / name).convert("F")
    gray = ndimage.gaussian_filter(np.asarray(image, float), 2)
    graph = img_to_graph(ndimage.zoom(gray, (pixels / gray.size) ** 0.5, order=1))
    graph.data = np.exp(-10 * graph.data / graph.data.std()) + 1e-6
    edges = sparse.triu(graph, 1)
    return sparse.csr_matrix(edges + edges.T)


def neighbour_graph(count):
    """Ten overlapping blobs, each point linked to its ten nearest."""
    points = make_blobs(count, centers=10, random_state=0)[0]
    links = kneighbors_graph(points, 10)
    return sparse.csr_matrix((links + links.T) / 2)


def ours(graph, k, **options):
    """Seconds and Ncut, with the kernels already loaded."""
    spectral.cluster_graph(neighbour_graph(1000), 3)
    with threadpool_limits(1):
        result, seconds = timed(lambda: spectral.cluster_graph(graph, k, **options))
    return seconds, spectral.cut_values(graph, result.labels).ncut


def peer(graph, k, solver, rule):
    options = {"eigen_solver": solver, "assign_labels": rule, "random_state": 0}
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        spectral_clustering(neighbour_graph(1000), n_clusters=3, **options)
        labels, seconds = timed(lambda: spectral_clustering(graph, n_clusters=k, **options))
    return seconds, spectral.cut_values(graph, labels).ncut


def in_new_process(function, *arguments, limit=None):
    """The function's result, or None if it takes longer than `limit` seconds."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(neighbour_graph, (100,))  # imports are not on the clock
        try:
            return pool.apply_async(function, arguments).get(limit)
        except multiprocessing.TimeoutError:
            return None


def comparison(name, graph, k):
    """Rows for us and for each of scikit-learn's ways, until it is slower than its default."""
    seconds, ncut = min(ours(graph, k) for _ in range(2))
    runs = {"cluster_graph": (seconds, ncut), "without polish": ours(graph, k, polish=False)}
    runs["arpack, kmeans"] = default = in_new_process(peer, graph, k, "arpack", "kmeans")
    for solver in ("arpack", "amg", "lobpcg"):
        for rule in ("cluster_qr", "kmeans"):  # the first is the faster
            way = f"{solver}, {rule}"
            if way not in runs:
                runs[way] = in_new_process(peer, graph, k, solver, rule, limit=default[0] + 2)
            if not runs[way]:
                break
    for way, run in runs.items():
        if run:
            yield name, way, run[0], f"{run[1]:.4g}", run[0] / seconds, ncut / run[1]
        else:
            yield name, way, f"over {default[0]:.3f}", "", "", ""


def time_and_memory(build, nodes):
    graph = build(nodes)
    seconds = min(ours(graph, 8)[0] for _ in range(2))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / 1e9 * (1 if sys.platform == "darwin" else 1024)


def growth(name, build, nodes):
    small, _ = in_new_process(time_and_memory, build, nodes // 10)
    large, peak = in_new_process(time_and_memory, build, nodes)
    return name, small, large, large / small, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used: the graphs need no data sets")
    parser.add_argument("--scale", type=float, default=1, help="share of the full node counts")
    million = round(1e6 * parser.parse_args().scale)
    photo, coins = partial(pixel_graph, "astronaut.jpg"), partial(pixel_graph, "coins.png")

    # First, since a new process inherits its parent's record of peak memory.
    print_table(
        ["graph, k=8", f"s at {million // 10:,}", f"s at {million:,}", "growth", "peak GB"],
        (growth(*case, million) for case in [("pixels", photo), ("points", neighbour_graph)]),
    )
    cases = [
        ("coins, gallery size", coins, 4700, 26),
        ("coins", coins, 303 * 384 * million // 10**6, 26),
        ("pixels", photo, million, 8),
        ("points", neighbour_graph, million // 2, 10),
    ]
    print_table(
        ["graph", "method", "seconds", "Ncut", "its time / ours", "our Ncut / its"],
        (
            row
            for name, build, nodes, k in cases
            for row in comparison(f"{name}, {nodes:,} nodes, k={k}", build(nodes), k)
        ),
    )


if __name__ == "__main__":
    main()
