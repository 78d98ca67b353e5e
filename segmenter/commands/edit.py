"""`segmenter edit`."""

import gc
from typing import Any

import click

from segmenter.commands.messages import say
from segmenter.commands.parameters import (
    GroupedCommand,
    from_inputs_to_folder,
    options_of,
    with_values,
)
from segmenter.editor import EditOptions


@click.command(
    cls=GroupedCommand,
    params=[one for one in options_of((EditOptions,), {}) if one.name != "frame"],
    short_help="Review, correct, label and teach in the browser.",
)
@from_inputs_to_folder
@click.option("--port", type=click.IntRange(1, 65535), help="Default: any that is free.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def edit(
    inputs: tuple[str, ...], output: str, port: int | None, no_browser: bool, **options: Any
) -> None:
    """Review, correct, label and teach in the browser. Stop it with Ctrl-C.

    An INPUT is an image file or a folder of them. An image that has a result keeps its settings;
    the options here are for the others, and for teaching.
    """
    from segmenter.editor.desk import Desk
    from segmenter.editor.server import Server

    gc.set_threshold(10_000)  # it runs for hours, and a cycle may hold a whole photo
    with Desk(inputs, output, with_values(options)) as desk:
        server = Server(desk, port or 0)
        click.echo(server.address)
        say(f"every change is saved in {output}; stop with Ctrl-C")
        server.run(open_browser=not no_browser)
