"""The colours that stand for classes: when two are the same, their order, and their names."""

import colorsys
import math
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

Color = tuple[int, int, int]

ALIKE, _SAME = 40, 12  # of 255: the most that such colours differ in any channel

# In the order of the classes' numbers. Hues are in degrees, each up to where the next takes over.
_USUAL: dict[str, tuple[Color, tuple[int, int]]] = {
    "green": ((40, 225, 20), (75, 160)),
    "red": ((255, 30, 30), (-15, 15)),
    "blue": ((40, 80, 255), (197, 255)),
    "yellow": ((255, 235, 0), (45, 75)),
    "magenta": ((255, 40, 200), (290, 345)),
    "cyan": ((0, 235, 235), (160, 197)),
    "orange": ((255, 135, 0), (15, 45)),
    "purple": ((150, 40, 255), (255, 290)),
}
_ORDER = *_USUAL, "white", "gray", "black"
# The first few differ for people who confuse red and green, too.
_UNPAINTED = "blue", "yellow", "red", "cyan", "magenta", "green", "orange", "purple"
_GOLDEN = 0.381966  # of a turn: each further hue falls into the widest gap


def color_named(name: str) -> Color:
    return _USUAL[name][0]


def usual_color(place: int) -> Color:
    """For classes that were not painted."""
    if place < len(_UNPAINTED):
        return color_named(_UNPAINTED[place])
    shade = ((0.45, 1.0), (1.0, 0.6), (0.6, 0.8))[place % 3]
    red, green, blue = (round(255 * c) for c in colorsys.hsv_to_rgb(place * _GOLDEN % 1, *shade))
    return red, green, blue


def name_of_color(color: Color) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*color)
    if saturation * value <= ALIKE:
        return "white" if value > 210 else "gray" if value > 60 else "black"
    degrees = (360 * hue + 15) % 360 - 15
    name = next(name for name, (_, (start, end)) in _USUAL.items() if start <= degrees < end)
    return "purple" if name == "magenta" and value < 180 else name


def in_order(files: Sequence[Collection[Color]]) -> tuple[list[Color], dict[Color, int]]:
    """The distinct paints among the colours of some files, and each colour's number from 1.

    Colours that are alike are one paint, unless a file has both and they can be told apart.
    """

    def is_same(one: Color, other: Color) -> bool:
        together = any(one in own and other in own for own in files)
        return np.abs(np.subtract(one, other)).max() <= (_SAME if together else ALIKE)

    paints: dict[Color, Color] = {}
    for color, _ in Counter(color for own in files for color in own).most_common():
        same = [one for one in paints.values() if is_same(one, color)]
        paints[color] = min(same, key=lambda one: math.dist(one, color), default=color)
    ordered = sorted({*paints.values()}, key=lambda c: (_ORDER.index(name_of_color(c)), -sum(c), c))
    return ordered, {color: ordered.index(paint) + 1 for color, paint in paints.items()}
