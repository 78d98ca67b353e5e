import pytest

from segmenter.jobs.classify import tiles as class_tiles
from segmenter.jobs.count import tiles as count_tiles
from segmenter.jobs.tiles import scan
from segmenter.reading import opening


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small_tiles(monkeypatch):
    """Half a megapixel is then a slide, with tiles of a few hundred pixels."""
    for module in (scan, opening):
        monkeypatch.setattr(module, "LARGE_PIXELS", 500_000)
    monkeypatch.setattr(scan, "_OVERVIEW_PIXELS", 80_000)
    for module in (count_tiles, class_tiles):
        monkeypatch.setattr(module, "_SIDE", 256)
