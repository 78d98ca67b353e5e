import numpy as np
import pytest
import tifffile
from PIL import Image

from segmenter import SegmenterError
from segmenter.image import read_image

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
