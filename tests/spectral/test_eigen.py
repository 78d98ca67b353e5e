import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from threadpoolctl import threadpool_info, threadpool_limits

import segmenter
from segmenter import SegmenterError
from segmenter.spectral import eigen, iteration
from segmenter.spectral.eigen import Eigenproblem
from tests.spectral import graphs

AWKWARD = {
    "path": graphs.path(600),
    "grid": graphs.grid(24, 24),
    "complete": graphs.symmetric(np.ones((250, 250))),
    "star": graphs.symmetric(np.outer(np.arange(300) == 0, np.ones(300))),
    "hypercube": graphs.hypercube(9),
    "planted": graphs.planted([120] * 4, 0.1, 0.04)[0],
    "equal islands": graphs.symmetric(sparse.block_diag([graphs.grid(9, 9)] * 7)),
    "checkerboard": graphs.checkerboard(24, 4, 0.2),
    "quadrants": graphs.checkerboard(24, 12, 0.2),
    "noise": graphs.pixels(np.random.default_rng(0).random((24, 24)), 0.1),
    "tiny weights": graphs.grid(16, 20) * 1e-250,
    "huge weights": graphs.grid(16, 20) * 1e250,
}


def assert_matches(spectrum, weights, mass, exact):
    values, vectors = spectrum.values, spectrum.vectors
    close = {"rtol": 2e-3, "atol": 1e-12 * exact[-1]}
    np.testing.assert_allclose(values, exact[: len(values)], **close)
    np.testing.assert_allclose(vectors.T * mass @ vectors, np.eye(len(values)), atol=1e-7)
    quotients = (vectors * (sparse.csgraph.laplacian(weights) @ vectors)).sum(axis=0)
    np.testing.assert_allclose(quotients, values, **close)


@pytest.mark.parametrize("normalized", [True, False])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_graphs_match_a_dense_solver(name, normalized):
    weights = AWKWARD[name]
    mass = graphs.degrees(weights) if normalized else np.ones(weights.shape[0])
    problem, exact = Eigenproblem(weights, mass), graphs.reference_values(weights, mass)
    for count in (2, 5, 13, 30):
        spectrum = problem.smallest(count)
        assert spectrum.solver == "amg"
        assert_matches(spectrum, weights, mass, exact)


@given(
    nodes=st.integers(1, 400),
    degree=st.floats(0, 12),
    decades=st.integers(0, 12),
    count=st.integers(1, 30),
    normalized=st.booleans(),
    solver=st.sampled_from(["amg", "dense"]),
    seed=st.integers(0, 1000),
)
def test_random_graphs_match_a_dense_solver(
    nodes, degree, decades, count, normalized, solver, seed
):
    random = np.random.default_rng(seed)
    present = random.random((nodes, nodes)) < degree / nodes
    weights = graphs.symmetric(present * 10 ** -(decades * random.random((nodes, nodes))))
    mass = graphs.degrees(weights) if normalized else np.ones(nodes)
    problem = Eigenproblem(weights, mass, solver)
    spectrum = problem.smallest(min(problem.components - 1 + count, nodes))
    assert_matches(spectrum, weights, mass, graphs.reference_values(weights, mass))


@pytest.mark.parametrize("weighting", ["gray", "learned"])
@pytest.mark.parametrize("name", ["cat.jpg", "coins.png"])
def test_photos_match_a_dense_solver(samples, name, weighting):
    weights = segmenter.prepare(samples / name, weights=weighting, superpixels=900).weights
    mass = np.ones(weights.shape[0])
    spectrum = Eigenproblem(weights, mass, "amg").smallest(12)
    assert_matches(spectrum, weights, mass, graphs.reference_values(weights, mass))


def test_a_large_grid_has_its_known_eigenvalues():
    height, width = 130, 170
    down, across = (2 - 2 * np.cos(np.pi * np.arange(side) / side) for side in (height, width))
    spectrum = Eigenproblem(graphs.grid(height, width), np.ones(height * width)).smallest(10)
    np.testing.assert_allclose(spectrum.values, np.sort(down[:, None] + across, None)[:10], 1e-3)


@pytest.mark.parametrize("count", [1, 2, 9, 40, 101, 500, 720])
def test_below_finds_every_eigenvalue_under_the_threshold(count):
    weights = graphs.pixels(np.random.default_rng(1).random((24, 30)), 0.25)
    mass = np.ones(720)
    exact = graphs.reference_values(weights, mass)
    threshold = np.append(exact, 100)[count - 1 : count + 1].mean()
    spectrum = Eigenproblem(weights, mass).below(threshold)
    assert len(spectrum.values) == count
    assert_matches(spectrum, weights, mass, exact)


def test_below_returns_at_least_one_pair():
    assert Eigenproblem(graphs.path(300), np.ones(300)).below(0).values.tolist() == [0]


def test_auto_is_dense_only_for_small_graphs():
    def ran(nodes, solver):
        return Eigenproblem(graphs.path(nodes), np.ones(nodes), solver).smallest(2).solver

    assert [ran(100, "auto"), ran(400, "auto")] == ["dense", "amg"]
    assert [ran(100, "amg"), ran(400, "dense"), ran(6, "amg")] == ["amg", "dense", "dense"]


def test_results_depend_on_no_earlier_call_and_no_other_thread():
    weights, mass = AWKWARD["quadrants"], np.ones(24 * 24)
    counts = [6, 40, 3, 6, 12, 40]
    alone = [Eigenproblem(weights, mass).smallest(count) for count in counts]
    with ThreadPoolExecutor(2) as pool:
        together = pool.map(Eigenproblem(weights, mass).smallest, counts)
    for first, second in zip(alone, together, strict=True):
        assert first.vectors.tobytes() == second.vectors.tobytes()


def test_repeated_eigenvalues_give_the_same_bytes_whatever_the_thread_count():
    script = (
        "import sys; from segmenter import spectral; from tests.spectral import graphs\n"
        "for side in 14, 40:\n"
        "    result = spectral.cluster_graph(graphs.checkerboard(side, 2, 0.3), 7)\n"
        "    sys.stdout.buffer.write(result.eigenvectors.tobytes() + result.labels.tobytes())"
    )
    one, two = (
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads},
        )
        for threads in "12"
    )
    assert one == two


def test_a_solve_is_silent_and_leaves_global_state_alone():
    def state():
        random = np.random.get_state()  # noqa: NPY002
        pools = [pool["num_threads"] for pool in threadpool_info()]
        return warnings.filters[:], random[1].tolist(), random[2], pools, np.get_printoptions()

    with warnings.catch_warnings(action="error"), threadpool_limits(2):
        before = state()
        Eigenproblem(AWKWARD["planted"], np.ones(480)).smallest(8)
        assert state() == before


@pytest.mark.parametrize("spoil", [lambda block: block * np.nan, lambda block: block[::-1].copy()])
def test_wrong_vectors_from_lobpcg_are_an_error(monkeypatch, spoil):
    def wrong(_, block, **options):
        return np.full(block.shape[1], 1e-4), spoil(block)

    monkeypatch.setattr(iteration, "lobpcg", wrong)
    with pytest.raises(SegmenterError, match="did not converge"):
        Eigenproblem(AWKWARD["noise"], np.ones(24 * 24)).smallest(4)


def test_a_breakdown_is_retried_from_random_vectors(monkeypatch):
    def breaks(*_):
        raise np.linalg.LinAlgError

    monkeypatch.setattr(eigen.Hierarchy, "start", breaks)
    weights, mass = AWKWARD["grid"], np.ones(24 * 24)
    spectrum = Eigenproblem(weights, mass).smallest(6)
    assert_matches(spectrum, weights, mass, graphs.reference_values(weights, mass))


def test_problems_beyond_memory_are_refused():
    weights, mass = graphs.path(20_000), np.ones(20_000)
    with pytest.raises(SegmenterError, match="dense solver takes up to 12,000 nodes"):
        Eigenproblem(weights, mass, "dense").smallest(2)
    with pytest.raises(SegmenterError, match="eigenvectors of 20,000 nodes are too many"):
        Eigenproblem(weights, mass).smallest(10_000)
