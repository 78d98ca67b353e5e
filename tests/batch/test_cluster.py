"""A real Dask scheduler and workers on loopback, and their deaths."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from segmenter.batch import dispatch, task
from tests.batch.waiting import wait_until

distributed = pytest.importorskip("distributed")

KINDS = "labels,overlay,masks,coco"


@pytest.fixture
def cluster(tmp_path):
    """Start so many workers. Gives the address, the scheduler's process and the workers'."""
    (tmp_path / "elsewhere").mkdir()
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(role, *arguments):
            command = [sys.executable, "-m", "dask", role, "--no-dashboard", "--host", "127.0.0.1"]
            command += ["--scheduler-file", file, *arguments]
            process = subprocess.Popen(command, cwd=tmp_path / "elsewhere")
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        def cluster(count):
            scheduler = start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
            workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(count)]
            wait_until(lambda: file.exists() and file.read_text().endswith("}"))
            address = json.loads(file.read_text())["address"]
            with distributed.Client(address, set_as_default=False) as client:
                client.wait_for_workers(count, timeout=60)
            return address, scheduler, workers

        yield cluster


def test_losing_a_worker_gives_the_local_results(photos, in_process, segment, contents, cluster):
    segment(output="local", save=KINDS)
    address, _, workers = cluster(2)
    finished = []

    def kill_part_way(item):
        finished.append(item)
        if len(finished) == 6:
            workers[0].kill()

    items = segment(save=KINDS, scheduler=address, on_item=kill_part_way)
    assert workers[0].wait(10) == -signal.SIGKILL
    assert [item.status for item in items] == ["done"] * 24
    assert contents() == contents("local")


def test_an_image_that_kills_workers_costs_two(draw, segment, cluster, monkeypatch):
    def perform(job):
        if job.record.name == "c":
            os.kill(os.getpid(), signal.SIGKILL)
        return task.perform(job)

    draw(*(f"in/{name}.png" for name in "abcdefg"))
    monkeypatch.setattr(dispatch, "perform", perform)
    address, _, workers = cluster(4)
    items = segment(scheduler=address)
    assert [item.name for item in items if item.status != "done"] == ["c"]
    assert sum(worker.poll() is not None for worker in workers) == 2


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_losing_the_scheduler_is_one_line(photos, cluster, stop):
    address, scheduler, _ = cluster(1)
    command = [sys.executable, "-m", "segmenter", "segment", "in", "--scheduler", address]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    wait_until(lambda: Path("segmented/labels").exists())
    scheduler.send_signal(stop)
    lines = process.communicate(timeout=90)[1].splitlines()
    assert process.returncode == 1
    assert [line[:37] for line in lines if "/24" not in line] == [
        "error: the Dask scheduler has stopped"
    ], lines
