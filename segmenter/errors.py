"""The errors that a user can cause."""


class SegmenterError(Exception):
    """Bad input. The message is one line that names the cause."""


class OptionError(SegmenterError, ValueError):
    """An option that is wrong whatever the image: wrong usage, on the command line."""
