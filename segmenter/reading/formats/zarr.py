"""OME-Zarr 0.1 to 0.5: a folder of chunks, of which the finest level is read."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from zarr.storage import LocalStore

from segmenter.errors import SegmenterError
from segmenter.options import MAX_SLIDE_PIXELS, UNIT_SPELLINGS
from segmenter.reading.formats.decoder import Decoder, along_depth
from segmenter.reading.raster import Model, Raster, check_size

_UNITS = {"micrometer": "µm", "nanometer": "nm", "millimeter": "mm", "centimeter": "cm"}
_RGB = ["FF0000", "00FF00", "0000FF"]


class Zarr(Decoder):
    def __init__(self, folder: Path, max_pixels: int | None) -> None:
        self.folder = folder
        self.sizes = self.read_header()
        check_size(*self.sizes[0], max_pixels or MAX_SLIDE_PIXELS)

    def read_header(self) -> list[tuple[int, int]]:
        group, self.notes = _image_in(zarr.open(LocalStore(self.folder, read_only=True), mode="r"))
        levels = self.notes["multiscales"][0]
        finest = levels["datasets"][0]
        self.array = group[finest["path"]]
        if self.array.dtype.kind not in "buif":
            raise SegmenterError(f"holds {self.array.dtype} samples, not real numbers")
        axes = [{"name": a} if isinstance(a, str) else a for a in levels.get("axes", "tczyx")]
        self.axes = "".join(map(_letter, axes))
        if len(axes) != self.array.ndim or not {"X", "Y"} <= set(self.axes):
            raise SegmenterError(f"its axes do not describe an image of shape {self.array.shape}")
        steps = (s for own in (finest, levels) for s in own.get("coordinateTransformations", ()))
        scales = np.prod([np.ones(len(axes)), *(s["scale"] for s in steps if "scale" in s)], axis=0)
        self.lengths = {
            letter: (float(scale), _UNITS.get(unit) or UNIT_SPELLINGS.get(unit, unit))
            for letter, scale, axis in zip(self.axes, scales, axes, strict=True)
            if (unit := axis.get("unit")) and 0 < scale < math.inf
        }
        sides = list(zip(self.axes, self.array.shape, strict=True))
        self.frame_shape = [1 if letter in "YXC" else length for letter, length in sides]
        return [(dict(sides)["X"], dict(sides)["Y"])] * math.prod(self.frame_shape)

    def decode(self, frame: int) -> Raster:
        return self.decode_window(frame, np.array([(0, 0), self.sizes[frame][::-1]]))

    def has_windows(self, frame: int) -> bool:
        return True

    def decode_window(self, frame: int, window: np.ndarray) -> Raster:
        within = dict(zip("YXC", [*map(slice, *window.tolist()), slice(None)], strict=True))
        place = map(int, np.unravel_index(frame, self.frame_shape))
        block = self.array[tuple(map(within.get, self.axes, place))]
        kept = [letter for letter in self.axes if letter in within]
        samples = np.atleast_3d(np.moveaxis(block, (kept.index("Y"), kept.index("X")), (0, 1)))
        (width, unit), (height, same) = (self.lengths.get(letter, (0, "")) for letter in "XY")
        size = (width, height, unit) if unit == same and unit not in ("", "pixel") else None
        return Raster(samples, self._model(samples), pixel_size=size)

    def volumes(self) -> list[list[int]]:
        return along_depth(self.frame_shape, self.axes).tolist()

    def slice_spacing(self, frame: int) -> tuple[float, str] | None:
        return self.lengths.get("Z")

    def _model(self, samples: np.ndarray) -> Model:
        """The format has no RGB of its own: a stained slide is three channels of bytes."""
        channels = self.notes.get("omero", {}).get("channels", ())
        colors = [str(channel.get("color")).upper() for channel in channels]
        if samples.shape[2] == 3 and samples.dtype == np.uint8 and colors in ([], _RGB):
            return "rgb"
        return "gray" if samples.shape[2] == 1 else "channels"


def _image_in(node: Any) -> tuple[Any, dict[str, Any]]:
    """With its metadata. bioformats2raw puts a slide first, and then its label and overview."""
    notes = node.attrs.get("ome") or dict(node.attrs)
    if "plate" in notes or "well" in notes:
        raise SegmenterError("holds the many images of a plate; give the folders of their fields")
    if "bioformats2raw.layout" in notes:
        return _image_in(node["0"])
    if "multiscales" not in notes:
        raise SegmenterError("is Zarr, but not an OME-Zarr image: it has no multiscales")
    return node, notes


def _letter(axis: dict[str, str]) -> str:
    name = axis["name"].upper()
    return "C" if axis.get("type") == "channel" else name if name in (*"CZYX",) else "T"
