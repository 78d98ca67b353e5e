import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from scipy.ndimage import binary_dilation

from segmenter import SegmenterError
from segmenter.reading import read_image, read_marks

SIZE = 240, 160
PAINTS = {
    "pure": ((0, 255, 0), (255, 0, 0)),
    "web": ((0, 128, 0), (255, 0, 0)),
    "windows": ((34, 177, 76), (237, 28, 36)),
    "apple": ((52, 199, 89), (255, 59, 48)),
    "material": ((76, 175, 80), (244, 67, 54)),
    "office": ((0, 176, 80), (192, 0, 0)),
}


@pytest.fixture(scope="module")
def photo(samples):
    """A photo with its own vivid red and green, which each stroke crosses."""
    image = Image.open(samples / "coffee.jpg").resize(SIZE)
    draw = ImageDraw.Draw(image)
    draw.rectangle((51, 11, 80, 150), fill=(20, 200, 30))
    draw.rectangle((81, 11, 104, 150), fill=(225, 25, 30))
    return image


def coverage(row, blur):
    stroke = Image.new("L", SIZE)
    ImageDraw.Draw(stroke).line((20, row, 220, row + 17), fill=255, width=7)
    return stroke.filter(ImageFilter.GaussianBlur(blur))


def paint(base, colors=PAINTS["pure"], blur=1):
    image = base.convert("RGBA")
    for color, row in zip(colors, (40, 110), strict=True):
        layer = Image.new("RGB", SIZE, color)
        layer.putalpha(coverage(row, blur))
        image.alpha_composite(layer)
    return image.convert(base.mode)


def assert_strokes(marks, blur=1, found=0.9):
    for label, row in ((1, 40), (2, 110)):
        cover = np.asarray(coverage(row, blur))
        assert np.mean(marks[cover > 230] == label) >= found
        assert not (marks == label)[~binary_dilation(cover > 0, iterations=2)].any()


@pytest.mark.parametrize("colors", PAINTS.values(), ids=PAINTS)
@pytest.mark.parametrize("canvas", ["white", "black", "gray", "transparent"])
def test_paint_on_a_layer_or_canvas(photo, colors, canvas):
    base = Image.new("RGBA", SIZE) if canvas == "transparent" else Image.new("RGB", SIZE, canvas)
    assert_strokes(read_marks(paint(base, colors), read_image(photo)), found=1)


@pytest.mark.parametrize("colors", PAINTS.values(), ids=PAINTS)
@pytest.mark.parametrize("blur", [0, 1.5])
@pytest.mark.parametrize("quality", [None, 95, 75, 50])
def test_paint_on_a_copy_of_the_photo(tmp_path, photo, colors, blur, quality):
    path = tmp_path / ("marks.jpg" if quality else "marks.png")
    paint(photo, colors, blur).save(path, quality=quality)
    # Paint on nearly its own colour cannot be seen.
    assert_strokes(read_marks(path, read_image(photo)), blur, found=0.6)


@pytest.mark.parametrize("third", ["blue", "yellow"])
@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_third_colour_on_a_copy_is_refused_not_dropped(tmp_path, photo, third, suffix):
    painted = paint(photo)
    ImageDraw.Draw(painted).line((20, 85, 220, 85), fill=third, width=7)
    painted.save(path := tmp_path / f"marks{suffix}")
    with pytest.raises(SegmenterError, match="colours other than green"):
        read_marks(path, read_image(photo))


@pytest.mark.parametrize("canvas", ["white", "black", "transparent", "photo"])
@pytest.mark.parametrize("suffix", [".png", ".gif"])
def test_paint_saved_with_a_palette(tmp_path, photo, canvas, suffix):
    bases = {"photo": photo, "transparent": Image.new("RGBA", SIZE)}
    base = bases.get(canvas) or Image.new("RGB", SIZE, canvas)
    paint(base, PAINTS["windows"], blur=int(suffix == ".png")).quantize().save(
        tmp_path / f"m{suffix}"
    )
    marks = read_marks(tmp_path / f"m{suffix}", read_image(photo))
    assert_strokes(marks, found=0.6 if canvas == "photo" else 1)


def test_a_white_canvas_saved_as_jpeg(tmp_path, photo):
    paint(Image.new("RGB", SIZE, "white")).save(tmp_path / "marks.jpg", quality=60)
    assert_strokes(read_marks(tmp_path / "marks.jpg", read_image(photo)))


def test_a_translucent_layer(photo):
    layer = paint(Image.new("RGBA", SIZE))
    layer.putalpha(layer.getchannel("A").point(lambda value: value // 3))
    assert_strokes(read_marks(layer, read_image(photo)), found=1)


def test_shapes_in_a_drawing_on_white_are_not_strokes():
    drawing = Image.new("RGB", SIZE, "white")
    ImageDraw.Draw(drawing).rectangle((150, 70, 200, 95), fill="red")
    assert_strokes(read_marks(paint(drawing), read_image(drawing)), found=1)


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_an_unpainted_copy_has_no_marks(tmp_path, photo, suffix):
    photo.save(tmp_path / f"copy{suffix}")
    assert not read_marks(tmp_path / f"copy{suffix}", read_image(photo)).any()


def test_a_gray_copy_is_not_an_index_image(photo):
    gray = photo.convert("L")
    assert not read_marks(gray.convert("RGB"), read_image(gray)).any()
    assert not read_marks(gray.convert("P"), read_image(gray)).any()
    with pytest.raises(SegmenterError, match="convert it to RGB"):
        read_marks(paint(gray), read_image(gray))


def numbered(*labels, dtype=np.uint8):
    marks = np.zeros(SIZE[::-1], dtype)
    for row, label in enumerate(labels):
        marks[20 * row + 5 : 20 * row + 9, 30:200] = label
    return marks


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int16, np.int64, np.float32])
def test_arrays_keep_their_numbers(photo, dtype):
    marks = numbered(1, 2, 77, dtype=dtype)
    assert np.array_equal(read_marks(marks, read_image(photo)), marks)


@pytest.mark.parametrize(
    ("marks", "mode"),
    [(numbered(3, 255), "L"), (numbered(1, 2), "RGB"), (numbered(1, 300, dtype=np.uint16), "I;16")],
)
def test_gray_files_keep_their_numbers(tmp_path, photo, marks, mode):
    Image.fromarray(marks).convert(mode).save(tmp_path / "marks.png")
    assert np.array_equal(read_marks(tmp_path / "marks.png", read_image(photo)), marks)


@pytest.mark.parametrize(
    "palette",
    [
        [(0, 0, 0), (128, 0, 0), (0, 128, 0)],
        [(0, 0, 0), (255, 255, 207), (219, 0, 0)],
        [(0, 0, 0), (255, 0, 0), (255, 255, 255)],
        [(255, 255, 255), (255, 0, 0), (0, 255, 0), (0, 0, 255)],
        [(0, 0, 0), (1, 1, 1), (2, 2, 2)],
    ],
)
def test_palette_files_keep_their_numbers(tmp_path, photo, palette):
    marks = numbered(*range(1, len(palette)))
    image = Image.fromarray(marks)
    image.putpalette(np.ravel(palette).tolist())
    image.save(tmp_path / "marks.png")
    assert np.array_equal(read_marks(tmp_path / "marks.png", read_image(photo)), marks)


def test_public_scribbles_keep_their_numbers(data):
    photos = {path.stem: path for path in (data / "scribbles/images").iterdir()}
    assert photos
    for name, path in photos.items():
        marks = data / f"scribbles/marks/{name}.png"
        assert np.array_equal(read_marks(marks, read_image(path)), np.asarray(Image.open(marks)))


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        (np.ones((240, 160), int), "marks: is 160 x 240 pixels, but image is 240 x 160"),
        (numbered(-1, dtype=int), "numbers from 0"),
        (numbered(2**40, dtype=int), "numbers from 0"),
        (numbered(np.nan, dtype=float), "numbers from 0"),
        (numbered(0.5, dtype=float), "whole numbers"),
        (paint(Image.new("RGB", SIZE), ((0, 0, 255), (255, 0, 0))), "other than green"),
    ],
)
def test_bad_marks_are_explained(photo, marks, message):
    with pytest.raises(SegmenterError, match=message):
        read_marks(marks, read_image(photo))
