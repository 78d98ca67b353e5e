"""Tiles take turns, as on a chessboard, so that each can go on from its neighbours' work.

That leaves no seams, and gives the same result however many workers there are.
"""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from segmenter.labels.tally import Tally
from segmenter.labels.windows import between_cuts, cuts

_LAG = 8  # rows between one turn and the next: enough to keep workers busy, and few rims waiting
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
    tiles, futures = _tiles(shape, side), dict[int, Future[Part]]()
    said = time.monotonic()

    def finished(number: int) -> Part:
        nonlocal said
        part = futures[number].result()
        if time.monotonic() - said > _SECONDS_BETWEEN_LINES:
            said, done = time.monotonic(), sum(future.done() for future in futures.values())
            log.info("%s: %d/%d tiles", name, done, len(tiles))
        return part

    try:
        for tile in tiles:
            rims = [finished(number).rims.pop(tile.number) for number in tile.earlier]
            futures[tile.number] = executor.submit(partial(work, tile, rims))
        return [finished(number) for number in sorted(futures)]
    finally:
        for future in futures.values():
            future.cancel()


def _tiles(shape: tuple[int, int], side: int) -> list[Tile]:
    """In their order of work, and numbered in reading order. Each is over half `side` wide."""
    rows, columns = (cuts(length, side, margin=side // 16) for length in shape)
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
