"""How much memory this process and its workers may still take."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_OWN_GROUPS, _ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By version of cgroups: the folder, the limits, the use, and the part of that which is only cache.
_UNIFIED = "", ("memory.max", "memory.high"), "memory.current", "inactive_file"
_LEGACY = "memory", ("memory.limit_in_bytes",), "memory.usage_in_bytes", "total_inactive_file"


def free_memory() -> int:
    import psutil

    return max(0, min([psutil.virtual_memory().available, *_room_in_groups()]))


def _room_in_groups() -> Iterator[int]:
    """Containers, Slurm and systemd set limits on this process's group, or on any above it."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        mount, limits, use, cache = _LEGACY if controllers else _UNIFIED
        own = PurePosixPath(path.lstrip("/"))
        for group in (_ROOT / mount / part for part in (own, *own.parents)):
            for limit in limits:
                with suppress(OSError, ValueError):  # no such file, or "max"
                    yield int((group / limit).read_text()) - _in_use(group, use, cache)


def _in_use(group: Path, use: str, cache: str) -> int:
    used = 0
    with suppress(OSError):
        used = int((group / use).read_text())
        counts = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
        used -= int(counts.get(cache, 0))
    return used
