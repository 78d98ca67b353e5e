import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def samples():
    return ROOT / "sample_images"


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets that SEGMENTER_DATA names."""
    folder = os.environ.get("SEGMENTER_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("SEGMENTER_DATA names no folder of data sets")
    return Path(folder).resolve()


@pytest.fixture(scope="module")
def browser():
    from benchmarks.browser import CHROMIUM, chromium

    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with chromium() as browser:
        yield browser
