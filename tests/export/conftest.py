import pytest

from tests.export.handmade import SHAPES


@pytest.fixture(params=SHAPES)
def labels(request):
    """Each of the awkward label images in turn."""
    return SHAPES[request.param]
