"""Command-line options, made from the option groups that Python callers use too."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import groupby
from typing import Any, Literal, get_args, get_origin

import click

from segmenter.options import Options

_SHORT = {"k": "-k", "jobs": "-j"}
_METAVARS = {
    "box": "X0,Y0,X1,Y1",
    "channels": "N,...",
    "exclude": "PATTERN",
    "include": "PATTERN",
    "marks": "PATH",
    "mask": "PATH",
    "save": "KIND,...",
    "scheduler": "ADDRESS",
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


def options_of(group: type[Options], notes: dict[str, str]) -> Iterator[GroupedOption]:
    """One option for each field of the group. `notes` add to the help."""
    for field in fields(group):
        flag = "--" + field.name.replace("_", "-")
        if field.default is True:
            flag += f"/--no-{flag[2:]}"
        option = GroupedOption(
            [*filter(None, (_SHORT.get(field.name), flag))],
            help=f"{field.metadata['help']} {notes.get(field.name, '')}".strip(),
            metavar=_METAVARS.get(field.name),
            default=field.default,
            show_default=field.default not in (None, ()),
            **_parsing(field.type),
        )
        option.heading = group.__name__.replace("Options", " options")
        yield option


def _parsing(kind: Any) -> dict[str, Any]:
    """How click reads a value of an option's own type."""
    if get_origin(kind) is Literal:
        return {"type": click.Choice(get_args(kind))}
    if kind == Sequence[int] | None:
        return {"type": _whole_numbers}
    if kind in (Sequence[str], Sequence[str] | None):
        return {"multiple": True}
    return {"is_flag": True} if kind is bool else {"type": (*get_args(kind), kind)[0]}


def _whole_numbers(text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise ValueError(f"{text!r} is not whole numbers with commas between") from None
