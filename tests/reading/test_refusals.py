"""Files that cannot be read get one line with their name and the cause."""

import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from segmenter import SegmenterError
from segmenter.reading import inspect_file, read_image

KINDS = ["PNG", "JPEG", "TIFF", "WEBP", "AVIF", "HEIF", "BMP", "GIF", "PPM", "JPEG2000"]
NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8))


def encoded(kind, **options):
    stream = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(NOISE).save(stream)
    else:
        NOISE.save(stream, kind, **options)
    return stream.getvalue()


def claiming(kind, side):
    """A small file whose header claims side x side pixels."""
    data = bytearray(encoded(kind))
    if kind == "PNG":
        data[16:24] = struct.pack(">II", side, side)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    elif kind == "JPEG":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    elif kind == "BMP":
        struct.pack_into("<II", data, 18, side, side)
    elif kind == "JPEG2000":
        struct.pack_into(">II", data, data.index(b"\xff\x4f\xff\x51") + 8, side, side)
    elif kind == "PPM":
        data = data.replace(b"64 64", b"%d %d" % (side, side), 1)
    else:
        stream = io.BytesIO(data)
        with tifffile.TiffFile(stream) as tiff:
            for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
                tiff.pages.first.tags[tag].overwrite(side)
        data = stream.getvalue()
    return bytes(data)


def refusal(path, read=read_image, **options):
    with pytest.raises(SegmenterError) as caught:
        read(path, **options)
    name, cause = str(caught.value).split(": ", 1)
    assert name == str(path)
    assert "\n" not in cause
    return cause


@pytest.mark.parametrize("read", [read_image, inspect_file])
def test_what_is_no_image_file(tmp_path, read):
    assert "folder" in refusal(tmp_path, read)
    path = tmp_path / "a.png"
    assert "no such file" in refusal(path, read)
    path.write_bytes(b"")
    assert "empty" in refusal(path, read)
    for content in (b"BMW owners' club", encoded("EPS")):
        path.write_bytes(content)
        assert "is not a PNG" in refusal(path, read)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("share", [0.02, 0.5, 0.97])
def test_truncated_files(tmp_path, capfd, caplog, kind, share):
    data = encoded(kind)
    (tmp_path / "a").write_bytes(data[: int(share * len(data))])
    assert "truncated" in refusal(tmp_path / "a")
    assert not capfd.readouterr().err
    assert not caplog.records


@pytest.mark.parametrize("progressive", [False, True])
def test_half_a_jpeg_filled_up_with_zeros(tmp_path, progressive):
    data = encoded("JPEG", progressive=progressive)
    (tmp_path / "a").write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    assert "truncated" in refusal(tmp_path / "a")


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
@pytest.mark.parametrize("filler", [b"", b"\0"])
def test_a_jpeg_with_a_gap(tmp_path, samples, options, filler):
    Image.open(samples / "cat.jpg").save(path := tmp_path / "a.jpg", **options)
    data = path.read_bytes()
    third = len(data) // 3
    path.write_bytes(data[:third] + filler * third + data[2 * third :])
    assert "damaged" in refusal(path)


@pytest.mark.parametrize("extra", [b"\x07" * 5, bytes(900)])
def test_a_jpeg_that_is_only_padded_is_read(tmp_path, extra):
    data = encoded("JPEG")
    (tmp_path / "a").write_bytes(data[:-2] + extra + data[-2:])
    assert np.array_equal(read_image(tmp_path / "a").pixels, Image.open(io.BytesIO(data)))


@pytest.mark.parametrize("frames", [2, 7])
@pytest.mark.parametrize(
    "kind",
    [
        *("TIFF", "WEBP", "AVIF", "GIF", "PNG"),
        *({"ome": True}, {"imagej": True}, {"metadata": None}, {"compression": "jpeg"}),
    ],
    ids=str,
)
def test_a_stack_whose_second_half_is_zeros(tmp_path, kind, frames):
    path, pages = tmp_path / "a", [NOISE.rotate(turn * 9).convert("L") for turn in range(frames)]
    if isinstance(kind, str):
        pages[0].save(path, kind, save_all=True, append_images=pages[1:])
    else:
        tifffile.imwrite(path, np.stack(pages), **kind)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    assert "truncated" in refusal(path, frame=frames - 1)


@pytest.mark.parametrize("options", [{"method": 0}, {"method": 6}, {"lossless": True}])
def test_a_webp_that_ends_in_a_blank_area_is_whole(tmp_path, options):
    image = Image.new("RGB", (2000, 1500), "white")
    image.paste(NOISE.resize((8, 8)))
    image.save(tmp_path / "a.webp", **options)
    assert read_image(tmp_path / "a.webp").shape == (1500, 2000)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("read", [read_image, inspect_file])
def test_the_pixel_limit(tmp_path, kind, read):
    (tmp_path / "a").write_bytes(encoded(kind))
    read(tmp_path / "a", max_pixels=4096)
    assert "limit of 4,095" in refusal(tmp_path / "a", read, max_pixels=4095)


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_huge_claims_are_refused_without_allocating_them(tmp_path):
    kinds = ["PNG", "JPEG", "TIFF", "BMP", "PPM", "JPEG2000"]
    for kind in kinds:
        (tmp_path / f"{kind}-oversized").write_bytes(claiming(kind, 65_000))
        (tmp_path / f"{kind}-truncated").write_bytes(claiming(kind, 17_000)[:-200])
    (tmp_path / "gigapixels-oversized").write_bytes(claiming("PNG", 100_000))
    code = """
import os, resource, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_AS, (700 << 20, 700 << 20))
from segmenter import SegmenterError
from segmenter.reading import read_image
for name in os.listdir():
    try:
        read_image(name)
    except SegmenterError as error:
        print(error)
"""
    lines = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    causes = dict(line.split(": ", 1) for line in lines.splitlines())
    assert len(causes) == 2 * len(kinds) + 1
    for name, cause in causes.items():
        assert ("limit of 300,000,000" if "oversized" in name else "is truncated") in cause, name


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.filterwarnings("ignore")
def test_damage_gives_a_picture_or_an_error(tmp_path, kind):
    whole, path = encoded(kind), tmp_path / "a"

    @given(st.integers(0, 400), st.integers(0, 255))
    def check(position, value):
        path.write_bytes(whole[:position] + bytes([value]) + whole[position + 1 :])
        try:
            picture = read_image(path, max_pixels=10**6)
        except SegmenterError as error:
            assert str(error).startswith(f"{path}: ")
        else:
            assert picture.display.shape == (*picture.shape, 3)

    check()
