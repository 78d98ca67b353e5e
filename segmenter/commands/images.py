"""The command of each job."""

import sys
from typing import Any

import click

from segmenter.batch.request import Request, RunOptions
from segmenter.batch.run import Run
from segmenter.commands.messages import say
from segmenter.commands.parameters import (
    GroupedCommand,
    from_inputs_to_folder,
    options_of,
    with_values,
)
from segmenter.commands.pipe import PIPE, pipe
from segmenter.commands.progress import Progress
from segmenter.errors import OptionError
from segmenter.export import KINDS
from segmenter.jobs import Job

_INTERRUPTED = 130
_DEFAULT = click.core.ParameterSource.DEFAULT


def image_command(job: Job) -> click.Command:
    notes = {"save": f"Any of {', '.join(KINDS)}. Default: {','.join(job.saves)}."}
    notes |= dict.fromkeys(("box", "points", "classes"), "Repeatable.")
    pipes = "cutout" in job.saves
    piping = " An INPUT of - reads one image from stdin, and writes its cut-out to stdout." * pipes

    @click.command(
        job.name,
        GroupedCommand,
        help=f"{job.summary} An INPUT is an image file or a folder of them.{piping}",
        params=list(options_of((job.options, job.files, job.finish, RunOptions), notes)),
    )
    @from_inputs_to_folder
    def command(inputs: tuple[str, ...], output: str, **options: Any) -> None:
        given = _with_boxes(with_values(options))
        if pipes and PIPE in (*inputs, output):
            is_default = click.get_current_context().get_parameter_source("output") is _DEFAULT
            return pipe(inputs, None if is_default else output, given)
        run = Run(Request.of(job, given), inputs, output)
        try:
            with Progress(run) as progress:
                run.execute(progress.count)
        except KeyboardInterrupt:
            say("interrupted; the same command will do the rest")
            sys.exit(_INTERRUPTED)
        progress.summarise()
        sys.exit(1 if progress.counts["failed"] else 0)

    return command


def _with_boxes(given: dict[str, Any]) -> dict[str, Any]:
    """One `--box` is `box`, and several are `boxes`."""
    if not (boxes := given.pop("box", ())):
        return given
    if "boxes" in given:
        raise OptionError("give --box or --boxes, not both")
    return given | ({"box": boxes[0]} if len(boxes) == 1 else {"boxes": boxes})
