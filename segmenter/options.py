"""Every option, declared once for Python, type checkers and the command. Imports nothing heavy.

A group is a `TypedDict`. Callers give any of its keys, and `settled` checks and completes them.
"""

import inspect
import math
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from numbers import Integral, Real
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    TypedDict,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
)

from segmenter.errors import OptionError

if TYPE_CHECKING:
    from concurrent.futures import Executor

PathName = str | os.PathLike[str]
Workers = Union[int, "Executor", None]
"""For the tiles of one large image: a number of threads, or an executor such as Dask's."""
Weights = Literal["learned", "deep", "color", "gray"]
Laplacian = Literal["symmetric", "random-walk", "unnormalized"]
Assignment = Literal["auto", "kmeans", "fiedler", "sign", "sweep"]
Solver = Literal["auto", "amg", "dense"]

MAX_PIXELS, MAX_SLIDE_PIXELS = 300_000_000, 50_000_000_000  # read whole, and by window
LARGE_PIXELS = 50_000_000  # beyond which images are counted and classified in tiles
MAX_VOXELS = 1_200_000_000
MOST_HINTS = 10_000  # boxes, or points
MOST_CLASSES = 200
DEFAULT_CLASS = "object"
UNIT_SPELLINGS = dict.fromkeys(("micron", "microns", "um", "\\u00B5m", "\u03bcm"), "µm")
UNIT_SPELLINGS |= {"in": "inch", "inches": "inch", "\\u00C5": "Å", "meter": "m", "pixels": "pixel"}

Group = TypeVar("Group", bound=Mapping[str, Any])
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Option:
    default: Any
    help: str
    least: int | None = None
    most: float = math.inf
    rule: Callable[[Mapping[str, Any]], object] | None = None
    """Raises where a value that is given is wrong, alone or beside the other options."""
    type: Any = None
    """Filled in from the annotation."""


def _two_segments(options: Mapping[str, Any]) -> None:
    if options["assign"] not in ("auto", "kmeans") and options.get("k") not in (None, 2):
        raise OptionError(
            f"assign={options['assign']} makes two segments; use kmeans for k={options['k']}"
        )


def box_corners(box: Any) -> tuple[int, ...]:
    """x0, y0, x1, y1 in whole pixels."""
    corners = tuple(map(round, _box(box, "box")))
    _box(corners, "box")
    return corners


def box_list(boxes: Any) -> list[tuple[float, ...]]:
    return [_box(box, "each of boxes") for box in _rows(boxes, "boxes", "x0, y0, x1, y1")]


def check_beside_boxes(others: Mapping[str, Any]) -> None:
    for name in ("box", "start", "instances"):
        if others[name] is not None and others[name] is not False:
            raise OptionError(f"boxes gives one object for each box; leave out {name}")


def point_list(points: Any) -> list[tuple[float, ...]]:
    fields = "x, y, and 1 for object or 2 for background"
    rows = _rows(points, "points", fields)
    listed = [
        _numbers(point, 3, f"each of points must be three numbers, {fields}") for point in rows
    ]
    for point, (_, _, label) in zip(rows, listed, strict=True):
        if label not in (1, 2):
            raise OptionError(f"each of points must be {fields}, not {point!r}")
    return listed


def path_points(path: Any) -> list[tuple[float, ...]]:
    rule = "each point of a path must be two numbers, x and y"
    points = [_numbers(point, 2, rule) for point in _rows(path, "points", "x, y")]
    if not points or any(abs(number) > MAX_PIXELS for point in points for number in point):
        raise OptionError("a path needs at least one point, and all near the image")
    return points


def _rows(table: Any, name: str, fields: str) -> list[Any]:
    if isinstance(table, str | bytes) or not isinstance(table, Collection):
        raise OptionError(f"{name} must be a list of ({fields}), not {table!r}")
    if len(table) > MOST_HINTS:
        raise OptionError(f"an image takes at most {MOST_HINTS:,} {name}, not {len(table):,}")
    return list(table)


def _numbers(row: Any, count: int, rule: str) -> tuple[float, ...]:
    with suppress(TypeError, ValueError, OverflowError):
        numbers = () if isinstance(row, str) else tuple(map(float, row))
        if len(numbers) == count and all(map(math.isfinite, numbers)):
            return numbers
    raise OptionError(f"{rule}, not {row!r}")


def _box(box: Any, name: str) -> tuple[float, ...]:
    x0, y0, x1, y1 = corners = _numbers(box, 4, f"{name} must be four numbers, x0, y0, x1, y1")
    if any(0 < number < 1 for number in corners) and max(x1, y1) <= 1:
        raise OptionError(f"{name} is in pixels, not in shares of the image like {box!r}")
    if x0 >= x1 or y0 >= y1:
        raise OptionError(f"{name} must be in pixels, with x0 < x1 and y0 < y1, not {box!r}")
    return corners


def _names(options: Mapping[str, Any]) -> None:
    if not _are_names(names := options["classes"]):
        raise OptionError(f"classes must be a list of names, not {names!r}")


def _class_names(options: Mapping[str, Any]) -> None:
    names = options["names"]
    if isinstance(names, str | Set | Mapping) or not _are_names(names):
        raise OptionError(f"names must be a list of names, not {names!r}")
    if options["k"] not in (None, len(names)):
        raise OptionError(f"there are {len(names)} names, but k is {options['k']}")


def _beside_marks(options: Mapping[str, Any]) -> None:
    if options["k"]:
        raise OptionError("rest names the pixels that marks leave; leave out k")


def _are_names(names: Any) -> bool:
    return isinstance(names, Collection) and all(isinstance(name, str) and name for name in names)


def scale_of(size: Any) -> tuple[list[float], str]:
    """A pixel's width, height and any depth, with their unit: "0.65um", "0.5x0.25x2 mm" or 3."""
    number = r"(\d*\.?\d+(?:[eE][-+]?\d+)?)"
    further = rf"(?:\s*[x\u00d7]\s*{number})?"
    pattern = rf"{number}{further}{further}\s*(?![ex]$)([^\W\d_]*)"
    if found := re.fullmatch(pattern, str(size).strip()):
        width, height, depth, unit = found.groups()
        sides = [float(side) for side in (width, height or width, depth) if side]
        if 0 < math.prod(sides) < math.inf:
            return sides, UNIT_SPELLINGS.get(unit, unit or "unit")
    raise OptionError(f"pixel_size must be a length such as 0.65um or 0.5x0.25mm, not {size!r}")


def _rising_areas(options: Mapping[str, Any]) -> None:
    if options["max_area"] < options["min_area"]:
        raise OptionError("max_area must not be less than min_area")


class ReadOptions(TypedDict, total=False):
    channels: Annotated[
        Sequence[int] | None, Option(None, "Channels that count, from 0. Default: all.")
    ]
    channel_axis: Annotated[
        int | None,
        Option(
            None, "The axis of the channels, where a source does not say: 0 for a TIFF's pages."
        ),
    ]
    frame: Annotated[int | None, Option(None, "Only this frame of a stack, from 0.", least=0)]
    pixel_size: Annotated[
        str | float | None,
        Option(
            None,
            "A pixel's width, such as 0.65um, or a voxel's 0.8x0.8x2um. Default: the file's.",
            rule=lambda options: scale_of(options["pixel_size"]),
        ),
    ]
    max_pixels: Annotated[
        int | None,
        Option(
            None,
            "Refuse images with more pixels than this. Default: 300 million; more for slides.",
            least=1,
        ),
    ]


class VolumeOption(TypedDict, total=False):
    volume: Annotated[bool, Option(False, "Take a stack for the slices of one 3-D image.")]


class BackboneOptions(TypedDict, total=False):
    device: Annotated[
        str, Option("auto", "Where deep weights run: auto, cpu, cuda, cuda:N or mps.")
    ]
    backbone: Annotated[
        PathName,
        Option(
            "facebook/dinov2-small",
            "Hugging Face name or folder of DINOv2-small, for deep weights.",
        ),
    ]


class WeightOptions(TypedDict, total=False):
    weights: Annotated[
        Weights, Option("learned", "How regions are compared. color and gray use no trained model.")
    ]
    graph: Annotated[
        Literal["adjacent", "similar"],
        Option(
            "adjacent", "adjacent gives connected segments; similar gives classes of like regions."
        ),
    ]
    superpixels: Annotated[
        int,
        Option(
            2000,
            "How many superpixels: more find finer detail. 0 makes each pixel a node.",
            least=0,
            most=1_000_000,
        ),
    ]
    sigma: Annotated[
        float | None, Option(None, "Scale of gray and color weights. Default: from the image.")
    ]


class GraphOptions(WeightOptions, BackboneOptions, total=False):
    pass


class KOption(TypedDict, total=False):
    k: Annotated[
        int | None, Option(None, "Number of segments. Default: chosen per image.", least=1)
    ]


class SolverOptions(TypedDict, total=False):
    laplacian: Annotated[Laplacian, Option("symmetric", "Which graph Laplacian is solved.")]
    assign: Annotated[
        Assignment,
        Option(
            "auto",
            "From eigenvectors to segments. auto is fiedler for k=2, otherwise kmeans.",
            rule=_two_segments,
        ),
    ]
    solver: Annotated[Solver, Option("auto", "Eigensolver. auto is amg above a few hundred nodes.")]
    seed: Annotated[int, Option(0, "Seed of the solver's start vectors.", least=0)]


class DetailOption(TypedDict, total=False):
    detail: Annotated[
        float, Option(1.0, "When k is chosen: below 1 for fewer segments, above 1 for more.")
    ]


class HintOptions(TypedDict, total=False):
    box: Annotated[
        Collection[float] | None,
        Option(
            None,
            "X0,Y0,X1,Y1 in pixels: the object lies inside.",
            rule=lambda options: box_corners(options["box"]),
        ),
    ]
    points: Annotated[
        Collection[Collection[float]] | None,
        Option(
            None,
            "Clicks in their order: X,Y,1 on the object, and X,Y,2 on the background.",
            rule=lambda options: point_list(options["points"]),
        ),
    ]
    classes: Annotated[
        Sequence[str] | None, Option(None, "The class of each box, or one for all.", rule=_names)
    ]


class ClassOptions(TypedDict, total=False):
    k: Annotated[
        int | None,
        Option(None, "With no marks: find this many classes.", least=2, most=MOST_CLASSES),
    ]
    names: Annotated[
        Sequence[str] | None,
        Option(None, "The classes' names, by rising number.", rule=_class_names),
    ]
    rest: Annotated[
        str | None,
        Option(
            None,
            "Unmarked pixels are a last class of this name, as in masks and some label images.",
            rule=_beside_marks,
        ),
    ]
    weights: Annotated[
        Literal["learned", "deep", "color"],
        Option("learned", "What describes a pixel. deep adds DINOv2; color uses no network."),
    ]
    scale: Annotated[
        float | None,
        Option(None, "Shrink images by this factor. Default: from their size and marks.", most=1),
    ]


class MinAreaOption(TypedDict, total=False):
    min_area: Annotated[
        int, Option(0, "Absorb connected pieces of fewer pixels than this.", least=0)
    ]


class PieceOptions(MinAreaOption, total=False):
    instances: Annotated[bool, Option(False, "Number each connected piece by itself.")]


class ThingOptions(TypedDict, total=False):
    diameter: Annotated[
        float | None, Option(None, "A typical thing's diameter in pixels. Default: from the image.")
    ]
    min_area: Annotated[int, Option(0, "Leave out things of fewer pixels than this.", least=0)]
    max_area: Annotated[
        int | None,
        Option(None, "Leave out things of more pixels than this.", least=1, rule=_rising_areas),
    ]
    exclude_edge: Annotated[
        bool, Option(False, "Leave out things that touch the edge of the image or mask.")
    ]
    of: Annotated[str | None, Option(None, "The class to count, of those in the classifier.")]


class PrepareOptions(GraphOptions, ReadOptions, total=False):
    pass


class CutOptions(KOption, DetailOption, SolverOptions, total=False):
    pass


@cache
def declared(*groups: type) -> dict[str, Option]:
    """The options of these groups, by name."""
    parts = {
        name: get_args(hint) for group in groups for name, hint in group.__annotations__.items()
    }
    return {name: replace(option, type=kind) for name, (kind, option) in parts.items()}


def settled(given: Mapping[str, Any], group: type[Group], *more: type) -> Group:
    """All of a group's options: those given, checked, and the defaults of the rest."""
    known = declared(cast(type, group), *more)
    options = {name: option.default for name, option in known.items()} | dict(given)
    changed = []
    for name, value in given.items():
        if name not in known:
            raise OptionError(f"unknown option {name!r}; the options here are {', '.join(known)}")
        if value is known[name].default:
            continue
        if wanted := _unmet(value, known[name]):
            raise OptionError(f"{name} must be {wanted}, not {value!r}")
        changed.append(known[name])
    for option in changed:
        if option.rule:
            option.rule(options)
    return cast(Group, options)


def only(options: Mapping[str, Any], group: type[Group]) -> Group:
    """Those of the options that belong to a group."""
    known = declared(cast(type, group))
    return cast(Group, {name: value for name, value in options.items() if name in known})


def showing_options(function: Function) -> Function:
    """Spell `**options: Unpack[Group]` out for `help()` and for a shell's completion."""
    signature = inspect.signature(function)
    *named, rest = signature.parameters.values()
    options = declared(get_args(rest.annotation)[0])
    keywords = [
        inspect.Parameter(name, rest.KEYWORD_ONLY, default=option.default, annotation=option.type)
        for name, option in options.items()
    ]
    cast(Any, function).__signature__ = signature.replace(parameters=named + keywords)
    lines = "".join(f"\n    {name}: {option.help}" for name, option in options.items())
    function.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:{lines}"
    return function


def _unmet(value: Any, option: Option) -> str | None:
    """Describe what `value` should have been, or return None if it is fine."""
    kind = option.type
    if get_origin(kind) is Literal:
        known = isinstance(value, str) and value in get_args(kind)
        return None if known else "one of " + ", ".join(get_args(kind))
    if kind is bool:
        return None if value in (True, False) else "True or False"
    if kind in (str, str | None):
        return None if isinstance(value, str) and value else "text"
    if kind in (PathName, PathName | None):
        return None if isinstance(value, str | os.PathLike) else "a path"
    if kind == Sequence[str]:
        texts = isinstance(value, Collection) and all(isinstance(part, str) for part in value)
        return None if texts else "text, or a list of texts"
    is_positive = isinstance(value, Real) and not value <= 0 and value < math.inf
    if kind in (float, float | None) and not is_positive:
        return "a number > 0"
    if kind in (int, int | None):
        least = -math.inf if option.least is None else option.least
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
            return "a whole number" + ("" if option.least is None else f" >= {least}")
    is_too_large = isinstance(value, Real) and not value <= option.most
    return f"at most {option.most:,}" if is_too_large and option.most < math.inf else None
