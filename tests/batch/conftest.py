import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import segmenter
from segmenter.batch import run
from segmenter.batch.pools import Pool


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def in_process(monkeypatch):
    """Spares the start of workers where they are not what is tested."""
    monkeypatch.setattr(run, "local_pool", lambda *_: Pool())


@pytest.fixture
def draw():
    """Write images of coloured blocks, different for each path and seed."""

    def draw(*paths, seed=0, frames=1, size=(64, 48)):
        for path in map(Path, paths):
            random = np.random.default_rng([seed, *bytes(path)])
            blocks = random.integers(0, 256, (frames, 3, 4, 3), np.uint8)
            first, *rest = (Image.fromarray(block).resize(size, 0) for block in blocks)
            path.parent.mkdir(parents=True, exist_ok=True)
            first.save(path, **({"save_all": True, "append_images": rest} if rest else {}))

    return draw


@pytest.fixture
def segment():
    def segment(inputs="in", output="out", **options):
        return segmenter.segment_folder(inputs, output, **{"k": 3, "weights": "color", **options})

    return segment


@pytest.fixture
def contents():
    """The bytes of each visible file, less the two that hold timings."""

    def contents(folder="out"):
        files = {p.relative_to(folder).as_posix(): p for p in Path(folder).rglob("*")}
        return {
            name: path.read_bytes()
            for name, path in sorted(files.items())
            if path.is_file() and not name.startswith((".", "manifest.jsonl", "report.html"))
        }

    return contents


@pytest.fixture
def manifest():
    def manifest(folder="out"):
        return [
            json.loads(line) for line in Path(folder, "manifest.jsonl").read_text().splitlines()
        ]

    return manifest


@pytest.fixture
def photos(draw):
    draw(*(f"in/{number % 3}/{number}.png" for number in range(24)), size=(160, 120))
