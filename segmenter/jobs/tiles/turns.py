"""Tiles take turns, as on a chessboard, so that each can go on from its neighbours' work.

That leaves no seams, and gives the same result however many workers there are.
"""

import logging
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from segmenter.labels.tally import Tally
from segmenter.labels.windows import between_cuts, cuts

_LAG = 8  # rows between one turn and the next: enough to keep all workers busy
_LEAST_AHEAD = 64
_SECONDS_BETWEEN_LINES = 10

log = logging.getLogger("segmenter")


class Tile(NamedTuple):
    number: int
    core: np.ndarray
    """The window that it decides."""
    earlier: dict[int, np.ndarray]
    later: dict[int, np.ndarray]
    """Its neighbours' cores, by their numbers."""


@dataclass
class Part:
    """What a tile has found."""

    core: np.ndarray
    runs: bytes
    """Its core's labels, packed."""
    keys: np.ndarray
    """What each of those stands for, in all tiles alike."""
    tally: Tally
    """With keys as labels."""
    confidence: np.ndarray
    """For each row of the tally."""
    pixels: int
    """How many of the core are not left out."""
    rims: dict[int, Any]
    """What later neighbours need to know, by their numbers."""


def in_turns(
    work: Callable[[Tile, list[Any]], Part],
    shape: tuple[int, int],
    side: int,
    executor: Executor,
    name: str,
) -> list[Part]:
    """`work` is given a tile, and the rims of its earlier neighbours."""
    waiting, parts, said = _tiles(shape, side), dict[int, Part](), time.monotonic()
    flying, total = dict[Future[Part], int](), len(waiting)
    reach = _LAG * shape[1] // side + _LEAST_AHEAD  # or all rims of the first turn would pile up
    try:
        while waiting or flying:
            ahead = waiting[: max(reach - len(flying), 0)]
            for tile in (tile for tile in ahead if tile.earlier.keys() <= parts.keys()):
                rims = [parts[number].rims.pop(tile.number) for number in tile.earlier]
                flying[executor.submit(partial(work, tile, rims))] = tile.number
            waiting[: len(ahead)] = [
                tile for tile in ahead if not tile.earlier.keys() <= parts.keys()
            ]
            wait(flying, timeout=1, return_when=FIRST_COMPLETED)  # it misses cancelled ones
            for future in [future for future in flying if future.done()]:
                parts[flying.pop(future)] = future.result()
            if time.monotonic() - said > _SECONDS_BETWEEN_LINES:
                said = time.monotonic()
                log.info("%s: %d/%d tiles", name, len(parts), total)
    finally:
        for future in flying:
            future.cancel()
    return [parts[number] for number in range(total)]


def _tiles(shape: tuple[int, int], side: int) -> list[Tile]:
    """In their order of work, and numbered in reading order. Each is over half `side` wide."""
    rows, columns = (cuts(length, side, margin=side // 8) for length in shape)
    places = list(product(range(len(rows) - 1), range(len(columns) - 1)))
    numbers, cores = {place: n for n, place in enumerate(places)}, [*between_cuts(rows, columns)]
    turns = [row + _LAG * (2 * (row % 2) + column % 2) for row, column in places]
    tiles = []
    for (row, column), own in numbers.items():
        around = product(range(row - 1, row + 2), range(column - 1, column + 2))
        near = [numbers[place] for place in around if place in numbers]
        earlier = {
            n: cores[n] for n in sorted(near, key=turns.__getitem__) if turns[n] < turns[own]
        }
        later = {n: cores[n] for n in near if turns[n] > turns[own]}
        tiles.append(Tile(own, cores[own], earlier, later))
    return sorted(tiles, key=lambda tile: turns[tile.number])
