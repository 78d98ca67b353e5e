"""Command-line options, made from the option groups that Python callers use too."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby
from typing import Any, Literal, get_args, get_origin

import click

from segmenter.batch.request import DEFAULT_OUTPUT, InputOptions, OutputOptions, WorkerOptions
from segmenter.finishing import EncodeOptions
from segmenter.options import BackboneOptions, PieceOptions, ReadOptions, WeightOptions, declared

_HEADINGS: dict[str, type] = {
    "Graph": WeightOptions,
    "Backbone": BackboneOptions,
    "Piece": PieceOptions,
    "Finishing": EncodeOptions,
    "Read": ReadOptions,
    "Input": InputOptions,
    "Output": OutputOptions,
    "Worker": WorkerOptions,
}
_SHORT = {"k": "-k", "jobs": "-j"}
_ONE_AT_A_TIME = {"box": "--box", "classes": "--class", "points": "--point"}
_METAVARS = {
    "background": "COLOR",
    "box": "X0,Y0,X1,Y1",
    "boxes": "PATH",
    "channels": "N,...",
    "classes": "NAME",
    "classifier": "FILE",
    "crop": "MARGIN",
    "exclude": "PATTERN",
    "include": "PATTERN",
    "marks": "PATH",
    "mask": "PATH",
    "names": "A,B,C",
    "names_file": "FILE",
    "of": "NAME",
    "pixel_size": "LENGTH",
    "points": "X,Y,1|2",
    "rest": "NAME",
    "save": "KIND,...",
    "scheduler": "ADDRESS",
    "size": "WxH",
    "start": "PATH",
}


class GroupedOption(click.Option):
    heading = "Options"


class GroupedCommand(click.Command):
    """Its help lists each group of options under a heading."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        listed = [one for one in self.get_params(ctx) if isinstance(one, click.Option)]
        listed.sort(key=lambda one: isinstance(one, GroupedOption))
        for heading, group in groupby(listed, lambda one: getattr(one, "heading", "Options")):
            with formatter.section(heading):
                formatter.write_dl([row for one in group if (row := one.get_help_record(ctx))])


def options_of(groups: tuple[type, ...], notes: dict[str, str]) -> Iterator[GroupedOption]:
    """The options of these groups, in the order of their headings. `notes` add to the help."""
    options, order = declared(*groups), ["Job", *_HEADINGS]
    headings = {
        name: title
        for title, group in _HEADINGS.items()
        for name, option in declared(group).items()
        if options.get(name) == option
    }
    for name in sorted(options, key=lambda name: order.index(headings.get(name, "Job"))):
        one, flag = options[name], flag_of(name)
        if one.default is True:
            flag += f"/--no-{flag[2:]}"
        option = GroupedOption(
            [*filter(None, (_SHORT.get(name), flag, name))],
            help=f"{one.help} {notes.get(name, '')}".strip(),
            metavar=_METAVARS.get(name),
            default=one.default,
            show_default=one.default not in (None, ()),
            **_parsing(one.type),
        )
        option.heading = f"{headings.get(name, 'Job')} options"
        yield option


def from_inputs_to_folder(command: Callable[..., None]) -> Callable[..., None]:
    inputs = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
    output = click.option(
        "-o",
        "--output",
        metavar="DIR",
        default=DEFAULT_OUTPUT,
        show_default=True,
        help="The output folder.",
    )
    return inputs(output(command))


def with_values(options: dict[str, Any]) -> dict[str, Any]:
    """click passes None, or an empty tuple, for an option that has none."""
    return {option: value for option, value in options.items() if value not in (None, ())}


def flag_of(name: str) -> str:
    return _ONE_AT_A_TIME.get(name) or "--" + name.replace("_", "-")


def _parsing(kind: Any) -> dict[str, Any]:
    """How click reads a value of an option's own type."""
    if get_origin(kind) is Literal:
        return {"type": click.Choice(get_args(kind))}
    if kind == Sequence[int] | None:
        return {"type": lambda text: _numbers(int, "whole numbers", text)}
    if kind in (Collection[float] | None, Collection[Collection[float]] | None):
        return {"type": lambda text: _numbers(_number, "numbers", text), "multiple": True}
    if kind in (Sequence[str], Sequence[str] | None):
        return {"multiple": True}
    return {"is_flag": True} if kind is bool else {"type": (*get_args(kind), kind)[0]}


def _numbers(read: Callable[[str], float], what: str, text: str) -> list[float]:
    try:
        return [read(part) for part in text.split(",")]
    except ValueError:
        raise ValueError(f"{text!r} is not {what} with commas between") from None


def _number(text: str) -> float:
    """A whole one stays whole in messages and in the manifest."""
    number = float(text)
    return int(number) if number.is_integer() else number
