"""Lines for the user, on stderr."""

import logging
import sys


def say(text: str) -> None:
    """Print one line. Control characters in a file name are spelt out, not sent to the terminal."""
    safe = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    print(safe, file=sys.stderr, flush=True)


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
