"""The errors that a user can cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class SegmenterError(Exception):
    """Bad input. The message is one line that names the cause."""


class OptionError(SegmenterError, ValueError):
    """An option that is wrong whatever the image: wrong usage, on the command line."""


@contextmanager
def within_memory(advice: str = "lower k or superpixels") -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise SegmenterError(f"there is not enough memory; {advice}") from error
