"""Each format's pixels, colours, orientation and frames, on files made here."""

import io
import struct
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageOps

from segmenter import SegmenterError
from segmenter.reading import Header, inspect_file, read_image

RGB = np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8)
DEEP = np.random.default_rng(0).integers(0, 65536, (24, 40, 3), np.uint16)
BLOCKS = np.kron(RGB[:2, :3], np.ones((16, 16, 1), np.uint8))
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture
def path(tmp_path):
    """A name that says nothing of the format, or the wrong thing."""
    return tmp_path / "picture.JPG"


def exif(orientation):
    tags = Image.Exif()
    tags[274] = orientation
    return tags


def save_heif(path, pixels, **options):
    mode = "RGBA"[: pixels.shape[2]] + (";16" if pixels.dtype == np.uint16 else "")
    heif = pillow_heif.from_bytes(mode, pixels.shape[1::-1], pixels.tobytes())
    heif.save(path, quality=-1, chroma=444, **options)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP", "BMP", "PPM", "JPEG2000"])
def test_lossless_formats_are_known_by_their_content(path, kind):
    Image.fromarray(RGB).save(path, kind, lossless=True)
    assert inspect_file(path) == Header(40, 24, 1)
    picture = read_image(path)
    assert picture.is_rgb
    assert np.array_equal(picture.values, RGB)


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "AVIF", "GIF"])
def test_lossy_formats_match_pillow(path, kind):
    Image.fromarray(RGB).save(path, kind)
    assert inspect_file(path) == Header(40, 24, 1)
    assert np.array_equal(read_image(path).values, Image.open(path).convert("RGB"))


@pytest.mark.parametrize(
    "encode",
    [
        imagecodecs.png_encode,
        imagecodecs.tiff_encode,
        lambda pixels: imagecodecs.jpeg2k_encode(pixels, reversible=True),
        lambda pixels: imagecodecs.jpeg2k_encode(pixels, reversible=True, codecformat="j2k"),
        lambda pixels: b"P6 40 24 # comment\n65535\n" + pixels.astype(">u2").tobytes(),
        lambda pixels: b"P3 40 24 65535\n" + " ".join(map(str, pixels.ravel())).encode(),
    ],
)
def test_sixteen_bit_colour_keeps_every_bit(path, encode):
    path.write_bytes(encode(DEEP))
    for source in (path, Image.open(path), Image.open(io.BytesIO(path.read_bytes()))):
        picture = read_image(source)
        assert picture.is_rgb
        assert np.array_equal(picture.values, DEEP)
        assert np.array_equal(picture.display, np.rint(DEEP / 257))


@pytest.mark.parametrize("bits", [10, 12])
def test_deep_avif_keeps_every_bit_and_its_alpha(path, bits):
    pixels = np.dstack([DEEP, np.full((24, 40), 65535, np.uint16)]) >> (16 - bits)
    pixels[0, :, 3] = 0
    path.write_bytes(imagecodecs.avif_encode(pixels, level=100, bitspersample=bits))
    picture = read_image(path)
    assert np.array_equal(picture.values[1:], pixels[1:, :, :3])
    assert np.array_equal(picture.alpha, (pixels[..., 3] > 0) * 255)


def test_ten_bit_heic(path):
    pixels = BLOCKS[:, :45].astype(np.uint16) * 257
    save_heif(path, pixels)
    picture = read_image(path)
    assert np.abs(picture.values - (pixels >> 6).astype(int)).max() <= 2
    assert np.abs(picture.display - BLOCKS[:, :45].astype(int)).max() <= 1


def test_jpeg_2000_with_five_channels(path):
    pixels = np.dstack([DEEP, DEEP[..., :2]])
    path.write_bytes(imagecodecs.jpeg2k_encode(pixels, reversible=True))
    assert np.array_equal(read_image(path).values, pixels)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
def test_orientation_matches_pillow(path, kind, orientation):
    Image.fromarray(RGB[..., 0]).save(path, kind, exif=exif(orientation))
    stored = Image.open(io.BytesIO(path.read_bytes()))
    expected = ImageOps.exif_transpose(stored).convert("RGB")
    assert expected.size == ((24, 40) if orientation > 4 else (40, 24))
    assert inspect_file(path) == Header(*expected.size, 1)
    for source in (path, Image.open(path), stored, expected):
        assert np.array_equal(read_image(source).display, expected)


def test_heic_is_turned_once(path):
    save_heif(path, BLOCKS, exif=exif(6).tobytes())
    assert inspect_file(path) == Header(32, 48, 1)
    assert np.abs(read_image(path).values - np.rot90(BLOCKS, -1).astype(int)).max() <= 2


def test_orientation_that_follows_the_pixels_of_a_png(path):
    data, chunk = imagecodecs.png_encode(RGB), b"eXIf" + exif(6).tobytes()[6:]
    chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    path.write_bytes(data[:-12] + chunk + data[-12:])
    assert inspect_file(path) == Header(24, 40, 1)
    assert np.array_equal(read_image(path).values, np.rot90(RGB, -1))


def test_broken_exif_does_not_spoil_an_image(path):
    Image.fromarray(RGB).save(path, "JPEG", exif=b"Exif\0\0nonsense")
    assert read_image(path).shape == (24, 40)


def test_a_jpeg_that_lacks_only_its_end_marker(path):
    Image.fromarray(RGB).save(path, "JPEG")
    whole = read_image(path).values
    path.write_bytes(path.read_bytes()[:-2])
    assert np.array_equal(read_image(path).values, whole)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk_is_colour_without_alpha(path, kind):
    inks = np.dstack([BLOCKS, BLOCKS[::-1, :, 0] // 2])
    Image.frombytes("CMYK", (48, 32), inks.tobytes()).save(path, kind)
    picture = read_image(path)
    assert picture.valid is None
    assert np.abs(picture.pixels - inks.astype(int)).max() <= 2
    assert np.array_equal(picture.values, Image.open(path).convert("RGB"))


def test_cmyk_goes_through_its_profile(path):
    # An ICC lut8 from CMYK to Lab in which only black ink shows.
    lab = [(255 * (1 - corner % 2), 128, 128) for corner in range(16)]
    identity, ramp = (np.eye(3) * 65536).astype(">i4").tobytes(), bytes(range(256))
    table = b"mft1\0\0\0\0\4\3\2\0" + identity + ramp * 4 + np.uint8(lab).tobytes() + ramp * 3
    header = struct.pack(">I4xI", 144 + len(table), 0x02100000) + b"prtrCMYKLab " + SRGB[24:128]
    profile = header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table
    Image.new("CMYK", (8, 8), (255, 0, 0, 0)).save(path, "TIFF", icc_profile=profile)
    picture = read_image(path)
    assert picture.display.min() >= 250
    assert picture.icc_profile is None


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_an_rgb_profile_is_kept(path, kind):
    Image.fromarray(RGB).save(path, kind, icc_profile=SRGB)
    assert read_image(path).icc_profile == SRGB


def test_a_gray_profile_is_dropped(path):
    Image.fromarray(RGB[..., 0]).save(path, "PNG", icc_profile=imagecodecs.cms_profile("gray"))
    assert read_image(path).icc_profile is None


@pytest.mark.parametrize("kind", ["heic", "avif"])
def test_display_p3_named_by_number_gets_a_profile(path, kind):
    if kind == "heic":
        save_heif(path, BLOCKS, color_primaries=12, transfer_characteristics=13)
    else:
        path.write_bytes(imagecodecs.avif_encode(BLOCKS, primaries=12, transfer=13))
    profile = io.BytesIO(read_image(path).icc_profile)
    # sRGB's red, in Display P3.
    red = ImageCms.profileToProfile(Image.new("RGB", (1, 1), "red"), io.BytesIO(SRGB), profile)
    assert red.getpixel((0, 0)) == pytest.approx((234, 51, 35), abs=1)


@pytest.mark.parametrize("kind", ["PNG", "GIF"])
def test_a_palette_with_transparency(path, kind):
    image = Image.fromarray(np.uint8([[0, 1, 2]]))
    image.putpalette([255, 0, 0, 0, 255, 0, 0, 0, 255])
    image.save(path, kind, transparency=1)
    picture = read_image(path)
    assert picture.valid.tolist() == [[True, False, True]]
    assert picture.values[0, ::2].tolist() == [[255, 0, 0], [0, 0, 255]]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_transparent_gray_level(path, dtype):
    Image.fromarray(np.array([[7, 8, 9]], dtype)).save(path, "PNG", transparency=8)
    assert read_image(path).valid.tolist() == [[True, False, True]]


@pytest.mark.parametrize("mode", sorted(set(Image.MODES) - {"La", "RGBa", "LAB"}))
def test_pil_images_of_every_mode(mode):
    image = Image.fromarray(RGB[..., 0] if mode.startswith("I;16") else RGB).convert(mode)
    picture = read_image(image)
    if mode[0] in "IF":
        assert np.array_equal(picture.pixels[..., 0], image)
    else:
        assert np.array_equal(picture.display, image.convert("RGB"))


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "TIFF", "AVIF"])
def test_an_animation_needs_a_frame(path, kind):
    frames = [Image.new("RGB", (16, 12), (60, 90, 20)) for _ in range(3)]
    for number, frame in enumerate(frames):
        frame.paste((250, 250, 250), (0, 0, 4 * number + 4, 12))
    frames[0].save(path, kind, save_all=True, append_images=frames[1:], lossless=True)
    assert inspect_file(path) == Header(16, 12, 3)
    for source in (path, Image.open(path)):
        with pytest.raises(SegmenterError, match="has 3 frames"):
            read_image(source)
        with pytest.raises(SegmenterError, match="no frame 3"):
            read_image(source, frame=3)
        for number, frame in enumerate(frames):
            shown = read_image(source, frame=number).display
            assert np.array_equal(shown[..., 1] > 170, np.asarray(frame)[..., 1] > 170)
    assert source.tell() == 0


def test_a_jpeg_with_a_second_picture_is_one_image(path):
    Image.fromarray(RGB).save(path, "MPO", save_all=True, append_images=[Image.new("RGB", (8, 8))])
    assert inspect_file(path) == Header(40, 24, 1)
    assert np.array_equal(read_image(path).values, read_image(Image.open(path)).values)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF", "JPEG2000"])
def test_pillows_own_pixel_limit_does_not_matter(path, monkeypatch, kind):
    Image.fromarray(RGB).save(path, kind)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert read_image(path).shape == (24, 40)
    assert Image.MAX_IMAGE_PIXELS == 10


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_a_scans_resolution_is_a_pixel_size_but_a_screens_is_not(path, kind):
    Image.fromarray(RGB).save(path, kind, dpi=(200, 400), exif=exif(6) if kind != "TIFF" else b"")
    width, height, unit = read_image(path).pixel_size
    expected = (1 / 200, 1 / 400) if kind == "TIFF" else (1 / 400, 1 / 200)
    assert ((width, height), unit) == (pytest.approx(expected, rel=1e-3), "inch")
    Image.fromarray(RGB).save(path, kind, dpi=(72, 72))
    assert read_image(path).pixel_size is None


def test_a_jpeg_loads_no_library_of_another_format(samples):
    code = (
        "import sys; from segmenter.reading import read_image; read_image(sys.argv[1]).display;"
        "print(*{'tifffile', 'pillow_heif', 'skimage', 'scipy'} & set(sys.modules))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, samples / "cat.jpg"])
    assert loaded.split() == []


@pytest.mark.parametrize("channels", [1, 3])
def test_a_jpeg_of_twelve_bits(path, channels):
    ramp = np.linspace(0, 4095, 24 * 40).astype(np.uint16).reshape(24, 40, 1).repeat(channels, 2)
    path.write_bytes(imagecodecs.jpeg8_encode(ramp, level=98, bitspersample=12))
    picture = read_image(path)
    assert np.abs(picture.pixels - ramp.astype(int)).max() < 8
    assert np.abs(picture.display - ramp / 4095 * 255).max() < 2


@pytest.mark.parametrize("mode", ["RGB", "P", "1"])
def test_a_bitmap_without_its_file_header(path, mode):
    image = Image.fromarray(RGB).convert(mode)
    image.save(path, "DIB")
    assert np.array_equal(read_image(path).display, image.convert("RGB"))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize(
    ("dpi", "tags", "is_scale"),
    [
        (300, {}, True),
        (600, {271: "Canon", 272: "CanoScan LiDE 400"}, True),
        (300, {271: "EPSON", 272: "Perfection V600"}, True),
        (50_000, {271: "Nikon", 272: "DS-Fi3"}, True),
        (300, {271: "NIKON"}, False),
        (350, {271: "SONY", 272: "ILCE-7M3"}, False),
        *((screen, {}, False) for screen in (120, 144, 192, 216)),
    ],
)
def test_only_a_scanners_or_microscopes_resolution_is_a_scale(path, kind, dpi, tags, is_scale):
    stored = Image.Exif()
    stored.update(tags)
    options = {"tiffinfo": tags} if kind == "TIFF" else {"exif": stored} if tags else {}
    Image.fromarray(RGB).save(path, kind, dpi=(dpi, dpi), **options)
    side = pytest.approx(1 / dpi, rel=1e-3)
    assert read_image(path).pixel_size == ((side, side, "inch") if is_scale else None)
