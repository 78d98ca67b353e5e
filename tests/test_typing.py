"""The options, as `help()`, a shell and a type checker see them."""

import inspect
import pydoc
import re
import subprocess
import sys
from pathlib import Path

import pytest

import segmenter

PROGRAM = """
import numpy as np
import segmenter

options: segmenter.SegmentOptions = {"weights": "color", "min_area": 9}
result: segmenter.Segmentation = segmenter.segment("a.jpg", 3, **options)
regions: list[segmenter.Region] = result.named("cell").regions()
prepared = segmenter.prepare(np.zeros((9, 9)), superpixels=500)
prepared.cutout(box=np.array([0, 0, 4.5, 4])).alpha()
items: list[segmenter.Item] = segmenter.segment_folder("in", k=4, save=["coco"], jobs=2)
segmenter.cutout(b"", box=(1, 2, 3, 4), instances=True)
segmenter.segment("a.jpg", weights="colour")  # wrong
segmenter.segment("a.jpg", clusters=3)  # wrong
segmenter.cutout("a.jpg", detail=2)  # wrong
prepared.segment(superpixels=9)  # wrong
segmenter.cutout_folder("in", jobs="all")  # wrong
segmenter.spectral.cluster_graph([[1]], metric="euclidean")  # wrong
segmenter.segmnet("a.jpg")  # wrong
"""


def test_mypy_finds_the_wrong_options_and_no_others(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "program.py"]
    root = Path(segmenter.__file__).parents[1]
    said = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    wrong = {n for n, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert {int(n) for n in re.findall(r"program\.py:(\d+): error", said)} == wrong, said
    assert (root / "segmenter/py.typed").exists()


@pytest.mark.parametrize(
    ("function", "name", "default"),
    [
        ("segment", "weights", "learned"),
        ("cutout", "box", None),
        ("prepare", "superpixels", 2000),
        ("Prepared.segment", "detail", 1),
        ("segment_folder", "report", True),
        ("spectral.cluster_points", "neighbors", 10),
    ],
)
def test_help_spells_the_options_out(function, name, default):
    function = pydoc.locate(f"segmenter.{function}")
    assert inspect.signature(function).parameters[name].default == default
    assert re.search(rf"^ +{name}: [A-Z]", pydoc.render_doc(function), re.MULTILINE)


def test_every_public_name_loads():
    assert all(getattr(segmenter, name) is not None for name in segmenter.__all__)
