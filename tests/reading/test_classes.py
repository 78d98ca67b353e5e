import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from scipy.ndimage import binary_dilation

from segmenter import SegmenterError
from segmenter.reading import read_image, read_marks
from segmenter.reading.classes import read_classes, read_segment_marks

SIZE = 300, 300
# Each in the order of the numbers that they get.
PAINTS = {
    "pure": [(0, 255, 0), (255, 0, 0), (0, 0, 255), (255, 255, 0), (255, 0, 255), (0, 255, 255)],
    "windows": [(34, 177, 76), (237, 28, 36), (63, 72, 204), (255, 242, 0), (255, 127, 39)],
    "shades": [(0, 255, 0), (0, 110, 0), (255, 0, 0), (255, 170, 220)],
}


@pytest.fixture(scope="module")
def photo(samples):
    return Image.open(samples / "astronaut.jpg").resize(SIZE)


def painted(base, colors, width=9, blur=0, opacity=255):
    image, covers = base.convert("RGBA"), []
    for row, color in enumerate(colors):
        cover, y = Image.new("L", SIZE), 20 + 45 * row
        ImageDraw.Draw(cover).line((20, y, 150, y + 15, 280, y + 15), opacity, width)
        covers.append(cover.filter(ImageFilter.GaussianBlur(blur)))
        layer = Image.new("RGB", SIZE, color)
        layer.putalpha(covers[-1])
        image.alpha_composite(layer)
    return image.convert(base.mode), list(map(np.asarray, covers))


def saved(image, form):
    file = io.BytesIO()
    image = image.quantize() if form == "palette" else image
    image.save(file, "JPEG" if form == "jpeg" else "PNG", quality=80)
    return file.getvalue()


@pytest.mark.parametrize("colors", PAINTS.values(), ids=PAINTS)
@pytest.mark.parametrize(("width", "blur"), [(9, 0), (9, 1.5)])
@pytest.mark.parametrize(
    ("ground", "form"),
    [(g, f) for g in ("photo", "white", "black") for f in ("png", "jpeg", "palette")]
    + [("layer", "png")],
)
def test_any_clearly_different_paints(photo, colors, width, blur, ground, form):
    bases = {"photo": photo, "layer": Image.new("RGBA", SIZE)}
    image, covers = painted(
        bases.get(ground) or Image.new("RGB", SIZE, ground), colors, width, blur
    )
    marks = read_classes(saved(image, form), read_image(photo))
    if marks.is_paint:
        numbers = range(1, len(colors) + 1)
    else:  # a palette that looks like that of an index image
        numbers = [next(n for n, own in marks.colors.items() if own == c) for c in colors]
    assert len(np.unique(marks.numbers)) == len(colors) + 1
    for number, color, cover in zip(numbers, colors, covers, strict=True):
        assert np.abs(np.subtract(marks.colors[number], color)).max() < 20
        assert np.mean(marks.numbers[cover > 230] == number) > 0.5
        assert np.mean(binary_dilation(cover, iterations=2)[marks.numbers == number]) > 0.99


def test_a_pencil_and_black_and_white_paint(photo):
    image, covers = painted(photo, ["blue", "white", "black"], width=1)
    numbers = read_classes(image, read_image(photo)).numbers
    assert [np.median(numbers[cover > 0]) for cover in covers] == [1, 2, 3]


def test_a_label_image_in_colours_keeps_its_thin_class_and_black_is_unmarked(photo):
    labels = np.repeat([0, 3, 1, 2], [40, 130, 1, 129])[None].repeat(300, 0)
    colors = np.array([(0, 0, 0), (128, 0, 0), (128, 64, 128), (128, 128, 128)], np.uint8)
    assert np.array_equal(read_classes(colors[labels], read_image(photo)).numbers, labels)


def test_thin_strokes_that_jpeg_has_discoloured_are_refused(photo):
    image, _ = painted(Image.new("RGB", SIZE, "white"), PAINTS["pure"], width=2)
    with pytest.raises(SegmenterError, match="save it as PNG"):
        read_classes(saved(image, "jpeg"), read_image(photo))


def test_translucent_paint_on_a_copy_is_green_and_red_or_else_refused(photo):
    image, covers = painted(photo, ["lime", "red"], width=20, opacity=170)
    numbers = read_classes(image, read_image(photo)).numbers
    assert [set(numbers[cover > 0]) - {0} for cover in covers] == [{1}, {2}]
    with pytest.raises(SegmenterError, match="opaque paint"):
        read_classes(painted(photo, ["blue", "red"], 20, opacity=170)[0], read_image(photo))


def test_for_segments_all_greens_are_one_until_there_is_a_third_hue(photo):
    picture, (image, _) = read_image(photo), painted(photo, ["red", "lime", "green"])
    assert np.array_equal(read_segment_marks(image, picture), read_marks(image, picture))
    image, covers = painted(photo, ["red", "lime", "blue"])
    numbers = read_segment_marks(image, picture)
    assert [np.median(numbers[cover > 0]) for cover in covers] == [2, 1, 3]


def test_near_grays_of_a_label_image_stay_apart(photo):
    labels = np.repeat([1, 2, 3], 100)[None].repeat(300, 0)
    colors = np.array([(0, 0, 0), (128, 64, 128), (102, 102, 102), (70, 70, 70)], np.uint8)
    assert np.array_equal(read_classes(colors[labels], read_image(photo)).numbers, labels)


def test_numbers_in_the_red_channel_and_a_blank_canvas(photo):
    labels = np.repeat(np.uint8([0, 1, 2]), 100)[None].repeat(300, 0)
    assert np.array_equal(
        read_classes(labels[..., None] * np.uint8([1, 0, 0]), read_image(photo)).numbers, labels
    )
    assert not read_classes(Image.new("RGB", SIZE, "white"), read_image(photo)).numbers.any()
