"""A slide's labels as a tiled OME-TIFF, with reduced levels in SubIFDs, which GDAL reads too."""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import chain
from typing import IO, Any

import numpy as np
import tifffile

from segmenter.export.formats.deflate import deflated
from segmenter.export.formats.tiff import label_type
from segmenter.labels.tiled import TiledLabels
from segmenter.labels.windows import between_cuts
from segmenter.machine import threads

_TILE, _SHRINK = 512, 4
_RUN = 16  # tiles that are painted at once
_AHEAD = 256  # such runs that may wait to be written
_SMALLEST_LEVEL = 2048  # pixels along the longer side, at most
_OME_UNITS = {unit: unit for unit in ("km", "m", "cm", "mm", "µm", "nm", "pm", "Å")} | {
    "inch": "in"
}
_NO_UUID = "urn:uuid:00000000-0000-0000-0000-000000000000"  # or each writing would give other bytes


def write_pyramid(
    labels: TiledLabels,
    pixel_size: tuple[float, float, str] | None,
    tags: list[Any],
    thread_count: int | None,
    file: IO[bytes],
) -> None:
    steps, dtype = [1], label_type(labels.largest)
    while max(labels.shape) > _SMALLEST_LEVEL * steps[-1]:
        steps.append(steps[-1] * _SHRINK)
    notes: dict[str, Any] = {"axes": "YX", "Name": "labels", "UUID": _NO_UUID}
    if pixel_size and (unit := _OME_UNITS.get(pixel_size[2])):
        for axis, length in zip("XY", pixel_size, strict=False):
            notes |= {f"PhysicalSize{axis}": length, f"PhysicalSize{axis}Unit": unit}
    first = {"subifds": len(steps) - 1, "metadata": notes, "extratags": tags}
    with (
        threads(thread_count) as executor,
        tifffile.TiffWriter(file, bigtiff=True, ome=True) as tiff,
    ):
        for step in steps:
            tiff.write(
                _tiles(labels, step, dtype, executor),
                shape=[-(-side // step) for side in labels.shape],
                dtype=dtype,
                tile=(_TILE, _TILE),
                compression="zlib",
                photometric="minisblack",
                **first if step == 1 else {"subfiletype": 1, "metadata": None},
            )


def _tiles(labels: TiledLabels, step: int, dtype: np.dtype, executor: Executor) -> Iterator[bytes]:
    side = _TILE * step
    height, width = (-(-length // side) * side for length in labels.shape)
    windows = [*between_cuts(range(0, height + 1, side), [*range(0, width, _RUN * side), width])]
    for first in range(0, len(windows), _AHEAD):
        some = windows[first : first + _AHEAD]
        yield from chain.from_iterable(
            executor.map(partial(_compressed, labels, step, dtype), some)
        )


def _compressed(labels: TiledLabels, step: int, dtype: np.dtype, window: np.ndarray) -> list[bytes]:
    run = labels.within(window, step, dtype)
    return [deflated([tile]) for tile in np.hsplit(run, run.shape[1] // _TILE)]
