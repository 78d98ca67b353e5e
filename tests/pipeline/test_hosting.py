"""The API inside other people's programs."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import segmenter


def python(script, *arguments, **environment):
    line = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(line, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    return done


def test_two_threads(coffee):
    expected = segmenter.segment(coffee).labels
    with ThreadPoolExecutor(2) as pool:
        for result in pool.map(segmenter.segment, [coffee] * 6):
            np.testing.assert_array_equal(result.labels, expected)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_pool_and_no_pytorch(samples):
    script = """
import multiprocessing, sys, segmenter
def labels(path):
    return segmenter.segment(path).labels.tobytes() + segmenter.cutout(path).labels.tobytes()
first = labels(sys.argv[1])
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(labels, sys.argv[1:] * 3) == [first] * 3, "torch" in sys.modules)
"""
    assert python(script, samples / "cat.jpg").stdout.split() == ["True", "False"]


@pytest.fixture
def module(tmp_path):
    source = "from segmenter.jit import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n"
    (tmp_path / "little.py").write_text(source)
    return {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": ""}


def test_processes_share_one_compilation_and_say_so(module):
    with ThreadPoolExecutor(3) as pool:
        runs = list(
            pool.map(lambda _: python("import little; print(little.twice(4))", **module), range(3))
        )
    assert [run.stdout for run in runs] == ["8\n"] * 3
    assert sum("compiling" in run.stderr for run in runs) == 1


@pytest.mark.skipif(not hasattr(os, "getuid"), reason="needs POSIX")
def test_kernels_are_kept_when_neither_package_nor_home_is_writable(module, tmp_path):
    # A file where a folder is needed stops root too, which permissions would not.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    environment = module | {
        "HOME": str(blocked),
        "XDG_CACHE_HOME": str(blocked),
        "TMPDIR": str(tmp_path),
    }
    runs = [python("import little; print(little.twice(4))", **environment) for _ in range(2)]
    assert [(run.stdout, "compiling" in run.stderr) for run in runs] == [
        ("8\n", True),
        ("8\n", False),
    ]
    assert list(tmp_path.glob("segmenter-*/*/*.nbc"))


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("view", [np.s_[:], np.s_[..., ::-1], np.s_[..., 0]])
def test_a_buffer_may_be_refilled(coffee, dtype, view):
    buffer, mask = coffee.repeat(2, axis=0).astype(dtype), np.ones((800, 600), bool)
    mask[:9] = False
    expected = segmenter.segment(buffer[view].copy(), mask=mask.copy())
    prepared = segmenter.prepare(buffer[view], mask=mask)
    early = prepared.segment()
    buffer[:], mask[:] = 0, False
    for result in (early, prepared.segment()):
        assert result.regions() == expected.regions()
        np.testing.assert_array_equal(result.overlay(), expected.overlay())


def test_a_prepared_image_can_be_pickled_after_any_cut(coffee):
    prepared = segmenter.prepare(coffee)
    regions, cutout = prepared.segment(), prepared.cutout()
    copy, copied_cutout = pickle.loads(pickle.dumps((prepared, cutout)))
    np.testing.assert_array_equal(copy.segment().labels, regions.labels)
    np.testing.assert_array_equal(copy.cutout().labels, copied_cutout.labels)


@pytest.mark.parametrize(
    "change",
    [
        "import sys; sys.modules['segmenter.jit_cache'] = None",
        "from segmenter import jit_cache; jit_cache.global_compiler_lock = object()",
        "from segmenter import jit_cache; jit_cache.rtsys = None",
    ],
)
def test_kernels_still_run_and_are_kept_when_numba_changes_inside(module, change):
    script = f"{change}\nimport little; print(little.twice(4), len(little.twice.stats.cache_hits))"
    assert [python(script, **module).stdout for _ in range(2)] == ["8 0\n", "8 1\n"]


def test_a_read_only_install_uses_what_was_compiled_ahead(module, tmp_path):
    python("import little; little.twice(4)", **module)
    # Permissions would not stop root, so the folder is only said to be read-only.
    script = "import os; os.access = lambda *_: False; import little; print(little.twice(4))"
    done = python(script, **module | {"NUMBA_CACHE_DIR": str(tmp_path / "elsewhere")})
    assert (done.stdout, done.stderr) == ("8\n", "")
