"""The options that finish a cut-out, and how their values are read. Imports nothing heavy."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal, TypedDict

from segmenter.errors import OptionError
from segmenter.options import Option

MOST_PIXELS = 10_000  # along a side of `size`, and in a margin


def colour_of(background: Any) -> tuple[int, ...] | None:
    """Red, green and blue, or None for no background."""
    from PIL import ImageColor

    if background is None or (text := _text(background, ",").lower()) == "transparent":
        return None
    text = re.sub(r"^([0-9a-f]{6})$", r"#\1", text)  # a shell takes an unquoted # for a comment
    with suppress(ValueError):
        colour = ImageColor.getrgb(f"rgb({text})" if text[:1].isdigit() else text)
        if len(colour) == 3 and set(colour) <= set(range(256)):
            return colour
    raise OptionError(
        f"background must be a colour such as white, f4f1ea or 244,241,234, not {background!r}"
    )


def margin_of(crop: Any) -> tuple[int, float]:
    """In pixels, and as a share of the object's longer side. One is 0, and 1.0 is a share."""
    if found := re.fullmatch(r"(?!1\.)(\d{1,9})(?:\.0+|px)?|(\d*\.?\d+)(%?)", _text(crop, ",")):
        pixels, share = int(found[1] or 0), float(found[2] or 0) / (100 if found[3] else 1)
        if pixels <= MOST_PIXELS and share <= 1:
            return pixels, share
    raise OptionError(
        f"crop must be a margin in pixels, up to {MOST_PIXELS:,}, or a share such as 5% or 0.05, "
        f"up to 100%, not {crop!r}"
    )


def size_of(size: Any) -> tuple[int, int]:
    """A width and a height. One number is a square's."""
    if found := re.fullmatch(r"(\d{1,9})(?: ?[xX\u00d7] ?(\d{1,9}))?", _text(size, "x")):
        width, height = int(found[1]), int(found[2] or found[1])
        if min(width, height) > 0 and max(width, height) <= MOST_PIXELS:
            return width, height
    raise OptionError(
        f"size must be a width and a height such as 1200x900, up to {MOST_PIXELS:,}, not {size!r}"
    )


def _text(value: Any, between: str) -> str:
    parts = value.tolist() if hasattr(value, "tolist") else value
    return between.join(map(str, parts)) if isinstance(parts, list | tuple) else str(parts).strip()


def _with_room(options: Mapping[str, Any]) -> None:
    margin = 0 if options["crop"] is None else margin_of(options["crop"])[0]
    if 2 * margin >= min(size_of(options["size"])):
        raise OptionError(f"a margin of {margin} pixels leaves no room in the size")


class FinishOptions(TypedDict, total=False):
    background: Annotated[
        str | Sequence[int] | None,
        Option(
            None,
            "A colour behind the cut-out, such as white or f4f1ea. Default: transparent.",
            rule=lambda options: colour_of(options["background"]),
        ),
    ]
    crop: Annotated[
        str | float | None,
        Option(
            None,
            "Crop to the object with this margin: pixels, or such as 5% of its longer side.",
            rule=lambda options: margin_of(options["crop"]),
        ),
    ]
    size: Annotated[
        str | int | Sequence[int] | None,
        Option(None, "Fit the cut-out, centred, into exactly this size.", rule=_with_room),
    ]


class EncodeOptions(FinishOptions, total=False):
    format: Annotated[
        Literal["png", "jpeg", "jpg", "webp"],
        Option("png", "The cut-out's file format. jpeg is on white, unless a background is given."),
    ]


def recorded(options: Mapping[str, Any]) -> dict[str, str]:
    """Those that change the output, each in one spelling."""
    kind, colour = options.get("format", "png"), colour_of(options.get("background"))
    plain = {} if kind == "png" else {"format": kind.replace("jpg", "jpeg")}
    if colour := colour or ((255, 255, 255) if kind in ("jpg", "jpeg") else None):
        plain["background"] = f"#{bytes(colour).hex()}"
    if options.get("crop") is not None:
        pixels, share = margin_of(options["crop"])
        plain["crop"] = f"{100 * share:f}".rstrip("0").rstrip(".") + "%" if share else str(pixels)
    if options.get("size") is not None:
        plain["size"] = "{}x{}".format(*size_of(options["size"]))
    return plain
