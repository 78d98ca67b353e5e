"""What every benchmark shares: a clock and a table."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial


def seconds(function: Callable[[], object], repeats: int = 3) -> float:
    """The best wall time of `repeats` calls, after one that warms caches."""
    function()
    return min(timed(function)[1] for _ in range(repeats))


def timed(function: Callable[[], object]) -> tuple[object, float]:
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, row by row as the results come."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)


def race(methods: dict[str, Callable], cases: Sequence[tuple]) -> dict[str, tuple[list, float]]:
    """Each method's results and mean seconds. They take turns, so that all meet the same load."""
    for method in methods.values():
        method(*cases[0])
    results: dict[str, list] = {name: [] for name in methods}
    spent = dict.fromkeys(methods, 0.0)
    for start in range(0, len(cases), 10):
        for name, method in methods.items():
            for case in cases[start : start + 10]:
                result, taken = timed(partial(method, *case))
                results[name].append(result)
                spent[name] += taken
    return {name: (results[name], spent[name] / len(cases)) for name in methods}
