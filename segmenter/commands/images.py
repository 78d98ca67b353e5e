"""`segmenter segment` and `segmenter cutout`."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from segmenter.batch.request import (
    DEFAULT_KINDS,
    DEFAULT_OUTPUT,
    PIPELINE_GROUPS,
    RUN_GROUPS,
    Request,
)
from segmenter.batch.run import Run
from segmenter.commands.messages import say
from segmenter.commands.parameters import parameters
from segmenter.commands.progress import Progress
from segmenter.export import KINDS

_INTERRUPTED = 130


def image_command(name: str) -> Callable[..., None]:
    def command(
        inputs: Annotated[
            list[str], typer.Argument(metavar="INPUT", help="Image files, and folders of them.")
        ],
        output: Annotated[
            str, typer.Option("-o", "--output", metavar="DIR", help="The output folder.")
        ] = DEFAULT_OUTPUT,
        **options: Any,
    ) -> None:
        given = {option: value for option, value in options.items() if value is not None}
        run = Run(Request.of(name, given), inputs, output)
        try:
            with Progress(run) as progress:
                run.execute(progress.count)
        except KeyboardInterrupt:
            say("interrupted; the same command will do the rest")
            raise typer.Exit(_INTERRUPTED) from None
        progress.summarise()
        raise typer.Exit(1 if progress.counts["failed"] else 0)

    notes = {"save": f"Any of {', '.join(KINDS)}. Default: {','.join(DEFAULT_KINDS[name])}."}
    *fixed, _ = inspect.signature(command).parameters.values()
    groups = (*PIPELINE_GROUPS[name], *RUN_GROUPS)
    generated = [parameter for group in groups for parameter in parameters(group, notes)]
    command.__signature__ = inspect.Signature([*fixed, *generated])  # type: ignore[attr-defined]
    command.__annotations__ |= {parameter.name: parameter.annotation for parameter in generated}
    return command
