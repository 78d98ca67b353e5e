"""Real processes: their number, their death, and the death of their parent."""

import logging
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import Future
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import segmenter
from segmenter import SegmenterError, machine
from segmenter.batch import dispatch, pools, run, task
from segmenter.weights import Weighting
from tests.batch.waiting import wait_until

KINDS = "labels,overlay,masks,coco"


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_results_do_not_depend_on_the_workers(photos, segment, contents, monkeypatch):
    segment(output="two", save=KINDS, jobs=2)
    monkeypatch.setattr(Weighting, "on_gpu", lambda *_: True)
    segment(output="threads", save=KINDS, jobs=3)
    monkeypatch.setattr(run, "local_pool", lambda *_: pools.Pool())
    segment(output="none", save=KINDS)
    assert len(contents("none")) == 24 * 6 + 1
    assert contents("two") == contents("threads") == contents("none")


def test_an_image_that_kills_its_worker_costs_only_itself(draw, segment, monkeypatch, caplog):
    def perform(job):
        from threadpoolctl import threadpool_info

        if job.record.name == "c":
            os.kill(os.getpid(), signal.SIGKILL)
        logging.getLogger("segmenter").warning("said by every task")
        outcome = task.perform(job)
        assert {library["num_threads"] for library in threadpool_info()} == {1}
        return outcome

    draw(*(f"in/{name}.png" for name in "abcdefg"))
    monkeypatch.setattr(dispatch, "perform", perform)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    items = segment(jobs=2)
    assert [item.name for item in items if item.status != "done"] == ["c"]
    assert items[2].error.startswith("in/c.png: its worker died")
    assert caplog.messages.count("said by every task") == 1


@pytest.mark.parametrize(("sizes", "most"), [([1] * 20, 6), ([40] * 20, 2), ([500] * 5, 1)])
def test_tasks_in_flight_are_bounded_in_number_and_memory(sizes, most):
    class Counting(pools.Pool):
        width, memory, flying, peak = 3, 100, 0, 0

        def submit(self, function, argument):
            self.flying += 1
            self.peak = max(self.peak, self.flying)
            future = Future()
            future.set_result(task.Outcome({}))
            return future

    pool, landed = Counting(), 0
    for _ in dispatch.dispatch((SimpleNamespace(memory=size) for size in sizes), pool):
        pool.flying -= 1
        landed += 1
    assert (pool.peak, landed) == (most, len(sizes))


def test_little_memory_means_fewer_workers(monkeypatch):
    monkeypatch.setattr(pools, "free_memory", lambda: 1e9)
    pool = pools.local_pool(64, 250e6, on_gpu=False)
    pool.close()
    assert pool.width == 2


def test_a_run_stopped_at_random_moments_ends_as_an_unbroken_one(
    photos, in_process, segment, contents
):
    segment(output="unbroken", save=KINDS)
    command = [sys.executable, "-m", "segmenter", "segment", "in", "-o", "out", "-j", "2"]
    command += ["-k", "3", "--weights", "color", "--save", KINDS]
    moments = random.Random(0)

    def finished():
        return len(list(Path("out/labels").rglob("*.png")))

    for stop in ("kill", "interrupt", "kill"):
        before = finished()
        process = psutil.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
        wait_until(lambda before=before: finished() > before)
        workers = process.children(recursive=True)
        time.sleep(moments.uniform(0, 0.02))
        if stop == "kill":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        _, messages = process.communicate(timeout=60)
        assert len(workers) >= 2
        wait_until(lambda workers=workers: not any(map(is_running, workers)), 10)
        if stop == "interrupt":
            assert process.returncode == 130 and "Traceback" not in messages
    items = segment(save=KINDS)
    assert {item.status for item in items} == {"done", "unchanged"}
    assert contents() == contents("unbroken")
    assert not Path("out/.segmenter/staging").exists()


def test_workers_are_deaf_to_an_interrupt_while_they_start(capfd):
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    with closing(pools.Processes(2, 1e9)) as pool:
        future = pool.submit(abs, -3)
        while not future.done():
            for worker in list(pool._executor._processes):
                os.kill(worker, signal.SIGINT)
            time.sleep(0.002)
        assert future.result() == 3
    assert "Traceback" not in capfd.readouterr().err
    assert signal.pthread_sigmask(signal.SIG_BLOCK, []) == before


def test_a_script_needs_no_main_guard_and_need_not_iterate(draw):
    draw("in/a.png", "in/b.png")
    Path("script.py").write_text(
        "import segmenter\nprint('ran')\n"
        "segmenter.segment_folder('in', 'out', weights='color', jobs=1)\n"
    )
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True)
    assert done.stdout == "ran\n"
    assert Path("out/labels/b.png").exists()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_it_works_in_a_forked_pool(draw):
    draw("in/a.png", "in/b.png")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        items = pool.apply(segmenter.segment_folder, ("in", "out"), {"weights": "color"})
    assert [item.status for item in items] == ["done", "done"]


def test_deep_weights_that_cannot_load_are_one_error(draw, in_process, segment):
    draw("in/a.png", "in/b.png")
    Path("no-model").mkdir()
    with pytest.raises(SegmenterError, match=r"cannot load the backbone|deep extra"):
        segment(weights="deep", backbone=Path("no-model").absolute())
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        (
            "0::/slurm/job_7/step_0\n",
            {
                "slurm/job_7/step_0/memory.max": "max",
                "slurm/job_7/memory.max": "9000",
                "slurm/job_7/memory.current": "5000",
                "slurm/job_7/memory.stat": "anon 3000\ninactive_file 2000\n",
            },
        ),
        ("0::/a.scope\n", {"a.scope/memory.high": "7000", "a.scope/memory.current": "1000"}),
        (
            "5:cpu:/other\n4:memory:/docker/not-mounted\n",
            {"memory/memory.limit_in_bytes": "8000", "memory/memory.usage_in_bytes": "2000"},
        ),
    ],
)
def test_free_memory_is_the_own_groups_limit_less_its_use(tmp_path, monkeypatch, groups, files):
    for name, text in {"own": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(machine, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "_ROOT", tmp_path)
    assert machine.free_memory() == 6000
