"""Bytes, open files and tensors."""

import io
from types import SimpleNamespace

import numpy as np
import pytest

from segmenter import SegmenterError
from segmenter.reading import read_image


def test_bytes_and_open_files_are_read_as_their_path_is(samples):
    path = samples / "cat.jpg"
    data, written = path.read_bytes(), io.BytesIO()
    written.write(data)
    stream = SimpleNamespace(read=io.BytesIO(data).read)  # as a download is
    with path.open("rb") as file:
        for source in (data, bytearray(data), written, stream, file):
            assert np.array_equal(read_image(source).pixels, read_image(path).pixels)
        assert read_image(file).name == str(path)


def test_what_is_wrong_with_them_is_named(samples):
    with pytest.raises(SegmenterError, match="image: is not a PNG"):
        read_image(b"no image")
    path = samples / "cat.jpg"
    with path.open() as text, pytest.raises(SegmenterError, match=r"cat\.jpg: is open as text"):
        read_image(text)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32", "float64", "float8_e4m3fn"])
def test_tensors_of_any_float_type_in_either_layout(dtype):
    torch = pytest.importorskip("torch")
    pixels = np.random.default_rng(0).integers(0, 9, (20, 30, 3)) / 8
    tensor = torch.tensor(pixels, requires_grad=True).to(getattr(torch, dtype))
    planes = tensor.permute(2, 0, 1)
    for source in (tensor, planes, planes[None]):
        assert np.array_equal(read_image(source).pixels, pixels)
    assert np.array_equal(read_image(planes, frame=1).pixels, pixels[..., 1:2])
