"""The cores and the memory that this process and its workers may take."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from numbers import Integral
from pathlib import Path, PurePosixPath

from segmenter.errors import OptionError
from segmenter.options import Workers

_EACH_THREAD = 700 * 2**20  # bytes
_OWN_GROUPS, _ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By version of cgroups: the folder, the limits, the use, and the part of that which is only cache.
_UNIFIED = "", ("memory.max", "memory.high"), "memory.current", "inactive_file"
_LEGACY = "memory", ("memory.limit_in_bytes",), "memory.usage_in_bytes", "total_inactive_file"


def count_cores() -> int:
    """Within this process's affinity and its container's quota."""
    from loky import cpu_count

    return cpu_count()


@contextmanager
def threads(workers: Workers = None) -> Iterator[Executor]:
    """For the parts of one image: so many or one for each core, as far as memory goes."""
    count = count_cores() if workers is None or isinstance(workers, Executor) else workers
    if not isinstance(count, Integral) or count < 1:
        raise OptionError(f"workers must be a whole number >= 1 or an Executor, not {workers!r}")
    executor = ThreadPoolExecutor(max(1, min(count, free_memory() // _EACH_THREAD)))
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)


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
