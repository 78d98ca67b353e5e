"""Product shots that are drawn here, in another way than those the models were fitted to."""

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFilter

import segmenter
from benchmarks.datasets import SAMPLES
from segmenter.labels.scores import mask_iou

SIZE = 900, 700


def shape(draw):
    draw(ImageDraw.Draw(mask := Image.new("L", SIZE)))
    return mask


def mug(pen):
    pen.ellipse((520, 260, 740, 480), outline=255, width=30)
    pen.rounded_rectangle((250, 180, 580, 560), 30, 255)


def stool(pen):
    pen.ellipse((300, 120, 600, 190), 255)
    for top, foot in ((330, 270), (400, 380), (500, 520), (570, 630)):
        pen.line((top, 160, foot, 620), 255, 8)
    pen.line((292, 450, 608, 450), 255, 6)


def washer(pen):
    pen.ellipse((260, 160, 640, 540), outline=255, width=110)


def carton(pen):
    pen.rectangle((290, 110, 610, 590), 255)


def shot(mask, colour, ground="white", shadow=None, print_=None):
    image = Image.new("RGB", SIZE, ground)
    if shadow:
        cast = ImageChops.offset(mask, *shadow).filter(ImageFilter.GaussianBlur(9))
        image.paste("black", mask=cast.point(lambda value: 0.45 * value))
    image.paste(colour, mask=mask.filter(ImageFilter.GaussianBlur(0.7)))
    if print_:
        image.paste(Image.open(SAMPLES / print_).resize((290, 380)), (305, 195))
    noise = np.random.default_rng(0).normal(0, 1.5, (*SIZE[::-1], 1))
    return (np.asarray(image) + noise).clip(0, 255).astype(np.uint8)


SHOTS = {
    "a handle": (mug, "teal", "#f2f0ec"),
    "a handle and a shadow": (mug, "firebrick", "#e8e8e8", (45, 30)),
    "white on white": (mug, "#f0f0ee", "#fdfdfd", (6, 8)),
    "thin legs": (stool, "#4a3020"),
    "thin legs on dark": (stool, "burlywood", "#22262c"),
    "a hole with a shadow in it": (washer, "goldenrod", "#dde4ea", (30, 35)),
    "a printed face": (carton, "darkgreen", "#fafafa", None, "astronaut.jpg"),
    "a printed cat and a shadow": (carton, "gold", "#eeeeee", (25, 20), "cat.jpg"),
    "a printed rocket": (carton, "black", "white", None, "rocket.jpg"),
}


@pytest.mark.parametrize("name", SHOTS)
def test_the_whole_product_comes_out_and_nothing_else(name):
    draw, *look = SHOTS[name]
    result = segmenter.cutout(shot(mask := shape(draw), *look))
    assert mask_iou(result.labels, np.asarray(mask) > 0) >= 0.95
