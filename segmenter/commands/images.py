"""`segmenter segment` and `segmenter cutout`."""

import sys
from typing import Any

import click

from segmenter.batch.request import (
    DEFAULT_KINDS,
    DEFAULT_OUTPUT,
    PIPELINE_GROUPS,
    RUN_GROUPS,
    Request,
)
from segmenter.batch.run import Run
from segmenter.commands.messages import say
from segmenter.commands.parameters import GroupedCommand, options_of
from segmenter.commands.progress import Progress
from segmenter.export import KINDS

_INTERRUPTED = 130


def image_command(name: str, summary: str) -> click.Command:
    notes = {"save": f"Any of {', '.join(KINDS)}. Default: {','.join(DEFAULT_KINDS[name])}."}
    groups = (*PIPELINE_GROUPS[name], *RUN_GROUPS)

    @click.command(
        name,
        GroupedCommand,
        help=f"{summary} An INPUT is an image file or a folder of them.",
        params=[option for group in groups for option in options_of(group, notes)],
    )
    @click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
    @click.option(
        "-o",
        "--output",
        metavar="DIR",
        default=DEFAULT_OUTPUT,
        show_default=True,
        help="The output folder.",
    )
    def command(inputs: tuple[str, ...], output: str, **options: Any) -> None:
        given = {option: value for option, value in options.items() if value not in (None, ())}
        run = Run(Request.of(name, given), inputs, output)
        try:
            with Progress(run) as progress:
                run.execute(progress.count)
        except KeyboardInterrupt:
            say("interrupted; the same command will do the rest")
            sys.exit(_INTERRUPTED)
        progress.summarise()
        sys.exit(1 if progress.counts["failed"] else 0)

    return command
