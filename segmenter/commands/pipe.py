"""`segmenter cutout -`: one image from stdin, and its cut-out to stdout."""

import io
import sys
from typing import Any

from segmenter.batch.request import RunOptions
from segmenter.commands.messages import say
from segmenter.commands.parameters import flag_of
from segmenter.errors import OptionError, SegmenterError
from segmenter.finishing import EncodeOptions
from segmenter.jobs import JOBS, CutoutOptions
from segmenter.options import declared, only, settled

PIPE = "-"
_FILES = "mask", "marks", "start"
_MOST_BYTES = 2_000_000_000


def pipe(inputs: tuple[str, ...], output: str | None, given: dict[str, Any]) -> None:
    """With `-o -`, the image may be a file instead."""
    _check(inputs, output, given)
    from segmenter.export.cutout import encode

    finish = settled(only(given, EncodeOptions), EncodeOptions)
    taken = {*declared(CutoutOptions), *_FILES, "boxes"}
    image = _stdin() if inputs[0] == PIPE else inputs[0]
    result = JOBS["cutout"].function(image, **{n: v for n, v in given.items() if n in taken})
    data = encode(result, **finish)
    if not result.k:
        say(f"{result.picture.name}: no object was found")
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        sys.stdout = None  # or Python would try again as it ends
        raise SegmenterError(f"cannot write to stdout: {error.strerror}") from error


def _check(inputs: tuple[str, ...], output: str | None, given: dict[str, Any]) -> None:
    if len(inputs) > 1:
        raise OptionError("stdout takes the cut-out of one image; give one INPUT")
    if output not in (None, PIPE):
        raise OptionError("the cut-out of stdin goes to stdout; leave out -o, and add > FILE")
    for name, option in declared(RunOptions, JOBS["cutout"].files).items():
        value = given.get(name, option.default)
        is_of_one_image = name in _FILES or (name == "boxes" and not isinstance(value, str))
        harmless = option.default, ("cutout",) if name == "save" else None
        if value not in harmless and not is_of_one_image:
            raise OptionError(f"stdout takes the cut-out alone; leave out {flag_of(name)}")
    if sys.stdout is None or sys.stdout.isatty():
        raise OptionError("the cut-out goes to stdout; add > FILE, or a pipe")


def _stdin() -> io.BytesIO:
    if sys.stdin is None or sys.stdin.isatty():
        raise OptionError("- reads an image from stdin; add < FILE, or a pipe")
    file = io.BytesIO()
    while chunk := sys.stdin.buffer.read(1 << 24):
        file.write(chunk)
        if file.tell() > _MOST_BYTES:
            raise SegmenterError("stdin: holds more than 2 GB; name the image's file instead")
    file.name = "stdin"
    return file
