"""The classes' numbers, names and colours, from marks that may each count in their own way."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Self

from segmenter.errors import OptionError, SegmenterError
from segmenter.jobs.teach.lessons import REST, Key
from segmenter.options import MOST_CLASSES
from segmenter.reading.paints import Color, in_order, name_of_color, usual_color

log = logging.getLogger("segmenter")


@dataclass(frozen=True)
class Legend:
    names: dict[int, str]
    """By rising number, as are the colours."""
    colors: dict[int, Color]
    renumberings: list[dict[int, int]]
    """For each file, from its own numbers to these."""

    @classmethod
    def of(cls, keys: Sequence[Key], names: Sequence[str] | None, rest: str | None) -> Self:
        if not any(key.colors for key in keys):
            raise SegmenterError("there are no marks on any of the images")
        by_color = _go_by_color(keys)
        colors, renumberings = _by_color(keys) if by_color else _by_number(keys)
        _check_ground(keys, names is not None and len(names) == len(colors) + 1 and not rest)
        named = _named(colors, names, by_color)
        if rest is not None:
            named[last := max(named) + 1] = rest
            renumberings = [own | {REST: last} for own in renumberings]
        marked = {number for own in renumberings for number in own.values()}
        _check(named, marked)
        return cls(named, _colored(named, colors), renumberings)


def _go_by_color(keys: Sequence[Key]) -> bool:
    """Programs that save paint with a palette order it as they like.

    An index image with only a red or a green class looks like paint, but has the others' palette.
    """
    pairs = {(_index(key, n), color) for key in keys for n, color in key.colors.items() if color}
    numbers, colors = ({pair[side] for pair in pairs} for side in (0, 1))
    if any(key.is_paint for key in keys):
        is_one_palette = all(numbers) and len(pairs) == len(numbers) == len(colors)
        return not is_one_palette or all(key.is_paint for key in keys if key.colors)
    return len(numbers) < len(pairs)


def _index(key: Key, number: int) -> int:
    """The number as the file has it, or 0 if it has only a colour."""
    color = key.colors[number]
    return (key.indices or {}).get(color, 0) if key.is_paint and color else number


def _by_number(keys: Sequence[Key]) -> tuple[dict[int, Color | None], list[dict[int, int]]]:
    renumberings = [{number: _index(key, number) for number in key.colors} for key in keys]
    if {new for own in renumberings for new in own.values()} == {255}:  # masks
        renumberings = [dict.fromkeys(own, 1) for own in renumberings]
    pairs = zip(keys, renumberings, strict=True)
    colors = {own[n]: color for key, own in pairs for n, color in key.colors.items()}
    return dict(sorted(colors.items())), renumberings


def _check_ground(keys: Sequence[Key], has_spare_name: bool) -> None:
    if whole := next((key for key in keys if key.may_lack_ground), None):
        ground = "its commonest gray or black" if whole.is_paint else "0"
        cause = f"{whole.name}: {ground} is taken as unmarked; if it is a class, name it with rest"
        if has_spare_name:
            raise SegmenterError(f"{cause}, and not among the names")
        if len({number for key in keys for number in key.colors}) > 1:
            log.warning("%s", cause)


def _by_color(keys: Sequence[Key]) -> tuple[dict[int, Color | None], list[dict[int, int]]]:
    if plain := next((key for key in keys if None in key.colors.values()), None):
        painted = next(key for key in keys if any(key.colors.values()))
        raise SegmenterError(
            f"{plain.name}: holds numbers, but {painted.name} is painted; use one kind of marks"
        )
    colors, numbers = in_order([[c for c in key.colors.values() if c] for key in keys])
    renumberings = [{n: numbers[color] for n, color in key.colors.items() if color} for key in keys]
    return dict(enumerate(colors, 1)), renumberings


def _named(
    colors: dict[int, Color | None], names: Sequence[str] | None, by_color: bool
) -> dict[int, str]:
    own = {n: name_of_color(c) if by_color and c else f"class_{n}" for n, c in colors.items()}
    if names is None:
        uses = Counter(own.values())
        return {n: name if uses[name] == 1 else f"{name}_{n}" for n, name in own.items()}
    if len(names) == len(own):
        return dict(zip(own, names, strict=True))
    if len(names) >= max(own) and not by_color:
        return dict(enumerate(names, 1))
    found = ", ".join(own.values() if by_color else map(str, own))
    raise SegmenterError(f"there are {len(names)} names, but the marks have {len(own)}: {found}")


def _check(named: dict[int, str], marked: set[int]) -> None:
    if len(marked) < 2:
        raise SegmenterError(
            "the marks have only one class; mark another, or give rest a name if all unmarked "
            "pixels are one"
        )
    if len(named) > MOST_CLASSES:
        raise SegmenterError(f"there are {len(named)} classes, and at most {MOST_CLASSES} can be")
    if len(set(named.values())) < len(named):
        raise OptionError(f"each class needs a name of its own, not {', '.join(named.values())}")
    for number in named.keys() - marked:
        log.warning("class %d, %s, has no marks, so it will not be found", number, named[number])


def _colored(named: dict[int, str], given: dict[int, Color | None]) -> dict[int, Color]:
    """The marks' own colours, and for the other classes usual ones that are unlike those."""
    own = [color for color in given.values() if color]
    usual = map(usual_color, count())
    spare = (c for n, c in enumerate(usual) if n > 99 or all(math.dist(c, o) > 100 for o in own))
    return {number: given.get(number) or next(spare) for number in named}
