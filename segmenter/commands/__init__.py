"""The command line: a thin layer over the library. `--help` imports neither numpy nor numba."""

import atexit
import gc
import logging
import os
import sys

import click

from segmenter.commands.compile import compile_ahead
from segmenter.commands.edit import edit
from segmenter.commands.evaluate import evaluate
from segmenter.commands.images import image_command
from segmenter.commands.messages import MessageHandler, say
from segmenter.commands.teach import teach
from segmenter.errors import OptionError, SegmenterError
from segmenter.jobs import JOBS


@click.group(commands=[*map(image_command, JOBS.values()), teach, edit, evaluate, compile_ahead])
@click.version_option(package_name="spectral-segmenter", message="%(prog)s %(version)s")
def app() -> None:
    """Spectral image segmentation, object cut-out, taught classes and counting."""


def main() -> None:
    """Exit with 0 when all went well, 1 when an image or the run failed, 2 for wrong usage."""
    # Our matrices are too small for threads to help, and starting them slows numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A short run would spend a fifth of its time searching the libraries' modules for garbage.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    log = logging.getLogger("segmenter")
    log.setLevel(logging.INFO)
    log.addHandler(MessageHandler())
    try:
        app(prog_name="segmenter")
    except SegmenterError as error:
        say(f"error: {error}")
        sys.exit(2 if isinstance(error, OptionError) else 1)
