"""Whether a file's dots per inch measure what it shows, as a scan's do, or only a print of it."""

import math
import re
from collections.abc import Mapping
from typing import Any

METRES = {"km": 1e3, "m": 1, "inch": 0.0254, "cm": 1e-2, "mm": 1e-3, "µm": 1e-6, "nm": 1e-9}
METRES |= {"Å": 1e-10, "pm": 1e-12}

# What programs write when they do not know, and what screenshots carry at each display scaling.
_SCREEN_DPI = (1, 25, 72, 96, 120, 144, 168, 192, 216, 288)
_MOST_PRINT_DPI = 500  # above this, a camera's figure is a microscope's calibration
_SCANNER = re.compile(
    r"scan|lide|series|epson|brother|fujitsu|pfu|xerox|hewlett|\bhp\b|lexmark|kyocera|plustek"
    r"|microtek|zeutschel|avision|mustek|bizhub|aficio|ricoh.*\b(mp|im|sp)\b|\b(mf|dr-|ir-?|mx-|mg)\w*\d",
    re.IGNORECASE,
)
_EXPOSURE_TAGS = ("ExposureTime", "FNumber", "FocalLength")


def size_from_dpi(
    across: float, down: float, tags: Mapping[str, Any]
) -> tuple[float, float, str] | None:
    """`tags` are the file's TIFF and EXIF tags, by name."""
    if not (0 < across < math.inf and 0 < down < math.inf):
        return None
    per_centimetre = across / 2.54
    slack = 1.3 if abs(per_centimetre - round(per_centimetre)) < 0.01 else 0.5  # as in 28 for 72
    if round(across) == round(down) and any(abs(across - dpi) < slack for dpi in _SCREEN_DPI):
        return None
    if across <= _MOST_PRINT_DPI and _is_from_camera(tags):
        return None
    return 1 / float(across), 1 / float(down), "inch"


def _is_from_camera(tags: Mapping[str, Any]) -> bool:
    if any(name in tags for name in _EXPOSURE_TAGS):
        return True
    if tags.get("FileSource") in (1, 2, b"\1", b"\2"):  # scanners of film and of paper
        return False
    maker = f"{tags.get('Make', '')} {tags.get('Model', '')}".strip()
    return bool(maker) and not _SCANNER.search(f"{maker} {tags.get('Software', '')}")
