"""The output kinds. Each is a module here and a line in `KINDS`. Imports nothing heavy."""

from segmenter.export.kind import Kind, Target

__all__ = ["KINDS", "Kind", "Target"]

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        Kind("labels", "gray PNG of segment numbers"),
        Kind("overlay", "the photo with tinted segments"),
    )
}
