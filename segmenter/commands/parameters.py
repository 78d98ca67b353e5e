"""Command-line parameters, made from the option groups that Python callers use too."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from inspect import Parameter
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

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


def parameters(group: type[Options], notes: dict[str, str]) -> Iterator[Parameter]:
    """One keyword parameter for each option, for typer to read. `notes` add to the help."""
    panel = group.__name__.replace("Options", " options")
    for field in fields(group):
        flag = "--" + field.name.replace("_", "-")
        if field.default is True:
            flag += f"/--no-{flag[2:]}"
        kind, callback = _as_text(field.type)
        note, metavar = notes.get(field.name, ""), _METAVARS.get(field.name)
        if get_origin(kind) is Literal:  # as a metavar, the choices would squeeze the help aside
            note, metavar = f"One of {', '.join(get_args(kind))}.", "NAME"
        declaration = typer.Option(
            *filter(None, (_SHORT.get(field.name), flag)),
            help=f"{field.metadata['help']} {note}".strip(),
            metavar=metavar,
            callback=callback,
            show_default=field.default not in (None, ()),
            rich_help_panel=panel,
        )
        default = None if field.default == () else field.default
        annotation = Annotated[kind, declaration]  # type: ignore[valid-type]
        yield Parameter(field.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _as_text(kind: Any) -> tuple[Any, Callable[..., Any] | None]:
    """The type that typer parses for an option's own type, and what converts it further."""
    if kind == Sequence[int] | None:
        return str | None, _whole_numbers
    if kind in (Sequence[str], Sequence[str] | None):
        return list[str] | None, None
    return kind, None


def _whole_numbers(text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(part) for part in text.split(",")]
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not whole numbers with commas between") from None
