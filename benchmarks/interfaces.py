"""A job timed through a folder run and through the command line."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import segmenter


def folder_seconds(name: str, paths: list[Path], **options: object) -> np.ndarray:
    """From each result to the next with one worker, so without the worker's start."""
    finished: list[float] = []
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "in")
        folder.mkdir()
        for number, path in enumerate(paths):
            shutil.copy(path, folder / f"{number}.jpg")
        items = getattr(segmenter, f"{name}_folder")(
            folder,
            Path(scratch, "out"),
            jobs=1,
            on_item=lambda _: finished.append(time.perf_counter()),
            **options,
        )
    assert all(item.status == "done" for item in items)
    return np.diff(finished)


def command(name: str, path: Path, *flags: str, **environment: str) -> tuple[float, int]:
    with TemporaryDirectory() as output:
        return python("-m", "segmenter", name, path, "-o", output, *flags, **environment)


def python(*arguments: object, **environment: str) -> tuple[float, int]:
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
