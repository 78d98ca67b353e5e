import io

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

from segmenter import SegmenterError
from segmenter.labels.scores import mask_iou
from segmenter.reading import read_image, read_labels

IMAGE = np.zeros((30, 40), np.uint8)
INSIDE = np.hypot(*np.mgrid[-15:15, -20:20]) < 11


def with_palette(indices, palette):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(palette)
    return image


@pytest.mark.parametrize(
    "mask",
    [
        INSIDE,
        INSIDE * -7,
        INSIDE.tolist(),
        np.where(INSIDE, 0.1, np.nan),
        INSIDE[..., None] * np.uint8([0, 0, 200]),
        INSIDE[..., None] * np.uint8([0, 0, 0, 255]),
        with_palette(~INSIDE, [255, 255, 255, 0, 0, 0]),
        with_palette(INSIDE, [255, 255, 255, 200, 0, 0]),
    ],
)
def test_masks_in_memory(mask):
    assert np.array_equal(read_image(IMAGE, mask=mask).valid, INSIDE)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".gif", ".tif", ".webp"])
def test_mask_files(tmp_path, suffix):
    Image.fromarray(INSIDE).convert("L").save(tmp_path / f"mask{suffix}")
    assert np.array_equal(read_image(IMAGE, mask=tmp_path / f"mask{suffix}").valid, INSIDE)


def test_a_bool_array_saved_by_tifffile(tmp_path):
    tifffile.imwrite(tmp_path / "mask.tif", INSIDE)
    assert np.array_equal(read_image(IMAGE, mask=tmp_path / "mask.tif").valid, INSIDE)


def test_a_mask_adds_to_what_is_left_out_already():
    image = np.where(np.arange(40) < 20, np.nan, IMAGE)
    assert np.array_equal(read_image(image, mask=INSIDE).valid, INSIDE & ~np.isnan(image))


def test_a_stack_takes_one_mask_or_one_per_frame():
    stack = np.stack([IMAGE, IMAGE])
    assert np.array_equal(read_image(stack, frame=1, mask=INSIDE).valid, INSIDE)
    assert np.array_equal(
        read_image(stack, frame=1, mask=np.stack([INSIDE, ~INSIDE])).valid, ~INSIDE
    )


def test_a_mask_of_the_wrong_size():
    with pytest.raises(SegmenterError, match="mask: is 30 x 40 pixels, but image is 40 x 30"):
        read_image(IMAGE, mask=INSIDE.T)


DISC = np.hypot(*np.mgrid[-100:100, -130:130]) < 60
WHITE = DISC * np.uint8(255)
CLEAR_EDGE = np.broadcast_to(np.uint8(255) * (np.arange(260) > 3), DISC.shape)


def through_jpeg(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=70)
    return np.asarray(Image.open(file))


def photo():
    return np.random.default_rng(0).integers(0, 256, (*DISC.shape, 3), np.uint8)


DRAWN = {
    "black on a layer": np.dstack([0 * WHITE] * 3 + [WHITE]),
    "translucent red on a layer": np.dstack([WHITE, 0 * WHITE, 0 * WHITE, WHITE // 3]),
    "a cut-out": np.dstack([photo(), WHITE]),
    "a clear edge": np.dstack([WHITE] * 3 + [CLEAR_EDGE]),
    "translucent all over": np.dstack([WHITE, np.full_like(WHITE, 200)]),
    "antialiased": ndimage.uniform_filter(WHITE, 3),
    "feathered": ndimage.gaussian_filter(WHITE, 6),
    "feathered in 16 bits": ndimage.gaussian_filter(DISC * np.uint16(65535), 6),
    "once a JPEG": through_jpeg(WHITE),
    "near black": np.where(DISC[..., None], np.uint8(255), np.uint8([35, 31, 32])),
    "near black, once a JPEG": through_jpeg(np.where(DISC, np.uint8(235), np.uint8(16))),
    "noise on black": WHITE | photo()[..., 0] % 3,
    "dark red, once a JPEG": through_jpeg(np.dstack([WHITE // 2, 0 * WHITE, 0 * WHITE])),
    "feathered, on a ground of 1": ndimage.gaussian_filter(WHITE, 6).clip(1),
    "red on black": np.dstack([WHITE, 0 * WHITE, 0 * WHITE]),
    "white first in its palette": with_palette(~DISC, [255, 255, 255, 0, 0, 0]),
}


@pytest.mark.parametrize("name", DRAWN)
def test_a_drawn_mask_is_its_shape_to_the_reader_and_to_the_scorer(tmp_path, name):
    drawn = DRAWN[name]
    (drawn if isinstance(drawn, Image.Image) else Image.fromarray(drawn)).save(tmp_path / "a.png")
    valid = read_image(WHITE, mask=tmp_path / "a.png").valid
    assert mask_iou(valid, DISC) > 0.985
    assert np.array_equal(read_labels(tmp_path / "a.png").numbers != 0, valid)


@pytest.mark.parametrize("compression", ["webp", "jpeg"])
def test_a_mask_in_a_lossy_tiff(tmp_path, compression):
    options = {"level": 50} | ({"lossless": False} if compression == "webp" else {})
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, np.dstack([WHITE] * 3), compression=compression, compressionargs=options)
    assert mask_iou(read_image(WHITE, mask=path).valid, DISC) > 0.995


@pytest.mark.parametrize(
    "numbers", [[1, 2], [1, 255], [3, 90, 255], [1, 40_000], range(1, 256), range(1, 3000)]
)
def test_every_label_of_a_label_image_is_inside(numbers):
    y, x = np.indices(DISC.shape) // 5
    labels = np.random.default_rng(0).choice(numbers, (40, 52))[y, x] * DISC
    assert np.array_equal(read_image(WHITE, mask=labels).valid, DISC)
    assert np.array_equal(read_labels(labels).numbers, labels)


@pytest.mark.parametrize("first", [0, 1])
def test_labels_that_rise_in_reading_order_are_no_slope(first):
    y, x = np.indices(DISC.shape) // 10
    labels = (first + y * 26 + x).astype(np.uint16)
    assert np.array_equal(read_labels(labels).numbers, labels)
    valid = read_image(WHITE, mask=labels).valid
    assert valid is None if first else np.array_equal(valid, labels > 0)


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        (np.where(DISC[..., None], np.uint8([255, 0, 0]), np.uint8(255)), "no black"),
        (np.dstack([WHITE * (np.arange(260) < 130), WHITE]), "either could be"),
    ],
)
def test_an_ambiguous_mask_is_refused(mask, cause):
    with pytest.raises(SegmenterError, match=cause):
        read_image(WHITE, mask=mask)
