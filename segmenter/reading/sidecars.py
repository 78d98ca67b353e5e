"""The files that a GIS keeps beside an image: its place on the map, and its mask."""

import os


def sidecars(path: str | os.PathLike[str]) -> dict[str, str]:
    """Those that exist, by their role's own ending: "wld", "prj", "aux.xml" or "msk"."""
    path = os.fspath(path)
    stem, suffix = os.path.splitext(path)  # noqa: PTH122 (a tenth of the cost, for every image)
    candidates = (
        ("wld", stem, f".{suffix[1:2]}{suffix[-1:]}w"),
        ("wld", stem, f"{suffix}w"),
        ("wld", stem, ".wld"),
        ("prj", stem, ".prj"),
        ("aux.xml", path, ".aux.xml"),
        ("msk", path, ".msk"),
    )
    found: dict[str, str] = {}
    for role, start, ending in candidates:
        for name in (start + ending.lower(), start + ending.upper()):
            if (role != "prj" or "wld" in found) and os.path.isfile(name):  # noqa: PTH113
                found.setdefault(role, name)
    return found
