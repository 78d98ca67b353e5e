"""Imports run one way, and the tables agree with what they name."""

import ast
from pathlib import Path
from typing import get_args

import segmenter
from segmenter.jobs import JOBS
from segmenter.options import Weights, declared
from segmenter.weights import WEIGHTINGS

PACKAGE = Path(segmenter.__file__).parent
LAYERS = [
    *("__main__", "commands", "editor", "batch", "edits", "export", "drafts", "prepared"),
    *("jobs", "pipeline", "result"),
    *(
        "matting",
        "weights",
        "models",
        "graph",
        "superpixels",
        "labels",
        "reading",
        "image",
        "spectral",
    ),
    *("files", "machine", "finishing", "options", "jit", "jit_cache", "errors"),
]


def imported(path):
    """Every part of the package that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = [node.module] if isinstance(node, ast.ImportFrom) else []
            for alias in node.names:
                top, *rest = ".".join([*start, alias.name]).split(".")
                if top == "segmenter":
                    yield rest[0]


def test_each_part_imports_only_those_below_it():
    files = [path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"]
    upwards = [
        (path.relative_to(PACKAGE).as_posix(), other)
        for path in files
        for other in imported(path)
        if LAYERS.index(other) < LAYERS.index(path.relative_to(PACKAGE).parts[0].split(".")[0])
    ]
    assert len(files) > 100
    assert upwards == []


def test_every_weighting_can_be_chosen():
    assert set(get_args(Weights)) == WEIGHTINGS.keys()


def test_every_job_is_public_with_its_folder_function():
    for job in JOBS.values():
        assert getattr(segmenter, job.name) is job.function
        assert f"{job.name}_folder" in segmenter.__all__
        assert {*job.hints, *job.kept_with_hints} <= declared(job.options, job.files).keys()
