"""Stacks and arrays become a volume."""

import logging
import math
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from segmenter.errors import SegmenterError
from segmenter.image import Picture
from segmenter.image.stack import Stack
from segmenter.options import MAX_VOXELS, ReadOptions, scale_of
from segmenter.reading.arrays import array_raster, as_slices
from segmenter.reading.formats.pillow import pillow_frames
from segmenter.reading.images import channel_list, check_same_size, with_pixel_size
from segmenter.reading.masks import Mask
from segmenter.reading.pictures import to_picture
from segmenter.reading.raster import Raster, choose_frame
from segmenter.reading.resolution import METRES
from segmenter.reading.sources import decode, decoder_for, name_of, named_errors, plain, read_raster

Spacing = tuple[float, str] | None

_FEW_CHANNELS = 4
_UNEVEN = "its pages differ in size, so they are not one volume"

log = logging.getLogger("segmenter")


def read_stack(image: Any, mask: Any, options: ReadOptions) -> Stack:
    """`frame` picks a point in time."""
    name, channels = name_of(image), channel_list(options["channels"])
    with named_errors(name):
        slices, spacing = _read(image, options["frame"], options["channel_axis"], options)
        if len(slices) == 1:
            raise SegmenterError("is one slice, perhaps with channels, and not a volume")
        picture = to_picture(_stacked(slices), channels, name)
    picture = with_pixel_size(picture, options["pixel_size"])
    stack = Stack(picture, len(slices), _spacing(picture, spacing, options["pixel_size"]))
    return stack.within(read_volume_mask(mask, stack, options))


def read_volume_mask(mask: Any, stack: Stack, options: ReadOptions) -> np.ndarray | None:
    """(Z, H, W) bool, from one image for all slices or from a volume."""
    if mask is None:
        return None
    with named_errors(name_of(mask, "mask")):
        inside = Mask(_stacked(_masks(mask, stack, options))).inside()
    return np.broadcast_to(inside.reshape(-1, *stack.shape[1:]), stack.shape)


def as_one_raster(source: Any) -> Raster:
    """All of a file's frames, below one another."""
    with decoder_for(source, None, None) as decoder:
        if not decoder:
            return read_raster(source)
        if len(set(decoder.sizes)) > 1:
            raise SegmenterError(_UNEVEN)
        _check_voxels((len(decoder.sizes), *decoder.sizes[0][::-1]), None)
        return _stacked([decode(decoder, n, source, None) for n in range(len(decoder.sizes))])


def _masks(source: Any, stack: Stack, options: ReadOptions) -> list[Raster]:
    """One, or as many as the volume has."""
    if isinstance(source, np.ndarray | list) and np.shape(source)[:2] == stack.shape[1:]:
        source = source if np.shape(source)[:3] == stack.shape else np.asarray(source)[None]
    slices, _ = _read(source, options["frame"], None, options, one_fits_all=True)
    if len(slices) not in (1, stack.depth):
        raise SegmenterError(
            f"has {len(slices)} slices, but {stack.picture.name} has {stack.depth}"
        )
    check_same_size(slices[0].samples.shape[:2], stack.picture.part(np.s_[: stack.shape[1]]))
    return slices


def _read(
    source: Any,
    frame: int | None,
    channel_axis: int | None,
    options: ReadOptions,
    one_fits_all: bool = False,
) -> tuple[list[Raster], Spacing]:
    limit = options["max_pixels"]
    with decoder_for(source, limit, channel_axis) as decoder:
        if decoder:
            volumes = decoder.volumes()
            frame = None if one_fits_all and len(volumes) == 1 else frame
            frames = volumes[choose_frame(frame, len(volumes))]
            if len(sizes := {decoder.sizes[number] for number in frames}) > 1:
                raise SegmenterError(_UNEVEN)
            _check_voxels((len(frames), *sizes.pop()[::-1]), limit)
            slices = [decode(decoder, number, source, limit) for number in frames]
            if not slices[0].may_be_slices or len(slices) > 1:
                axes, spacing = decoder.axes_of(frames[0]), decoder.slice_spacing(frames[0])
                is_free = channel_axis is None and not one_fits_all
                return _with_doubts(slices, axes, name_of(source)) if is_free else slices, spacing
            source = slices[0].samples
    if isinstance(source, Image.Image):
        source.seek(0)
        return [read_raster(source, frame=n) for n in range(pillow_frames(source))], None
    voxels = as_slices(
        source, channel_axis, frame if np.ndim(source) > 3 or not one_fits_all else None
    )
    _check_voxels(voxels.shape[:3], limit)
    tall = plain(array_raster(voxels.reshape(1, -1, *voxels.shape[2:]), None, voxels.size))
    parts = (np.s_[z * voxels.shape[1] : (z + 1) * voxels.shape[1]] for z in range(len(voxels)))
    return [_rows(tall, part) for part in parts], None


def _with_doubts(slices: list[Raster], axes: str, name: str) -> list[Raster]:
    """Where a file's axes are unnamed or seem misnamed, say how they are taken."""
    first, count = slices[0], slices[0].samples.shape[2]
    if axes.startswith("QQ"):
        if len(slices) <= _FEW_CHANNELS:
            raise SegmenterError(
                f"does not say whether its axis of {len(slices)} is depth or channels; "
                "give channel_axis (--channel-axis), or save it with its axes named"
            )
        log.warning("%s: its axes are taken for time and depth; else give channel_axis", name)
    if len(slices) > 1 or not (axes == "QYX" or (axes == "CYX" and count > _FEW_CHANNELS)):
        return slices
    log.warning("%s: its %d channels are taken for slices", name, count)
    plane = replace(first, model="gray", alpha=None)
    return [replace(plane, samples=first.samples[..., n : n + 1]) for n in range(count)]


def _rows(raster: Raster, rows: slice) -> Raster:
    missing = None if raster.missing is None else raster.missing[rows]
    return replace(raster, samples=raster.samples[rows], missing=missing)


def _stacked(slices: list[Raster]) -> Raster:
    """Below one another. An animation's frames each have their own palette, or none."""
    first = slices[0]
    if not all(_are_alike(first, one) for one in slices):
        return _stacked([Raster(to_picture(one).display, "rgb") for one in slices])
    samples = np.concatenate([one.samples for one in slices])
    spare = {n: np.concatenate([one.spare[n] for one in slices]) for n in first.spare}
    gaps = (
        None
        if first.missing is None
        else np.concatenate([np.asarray(one.missing) for one in slices])
    )
    return replace(first, samples=samples, spare=spare, missing=gaps, placement=None, tiff_tags=())


def _are_alike(one: Raster, other: Raster) -> bool:
    kinds = [
        (r.model, r.alpha, r.samples.shape, [*r.spare], r.missing is None) for r in (one, other)
    ]
    return kinds[0] == kinds[1] and np.array_equal(
        np.asarray(one.palette), np.asarray(other.palette)
    )


def _spacing(picture: Picture, stored: Spacing, given: str | float | None) -> float | None:
    """In the unit of the pixel size."""
    if given is not None and len(sides := scale_of(given)[0]) == 3:
        return sides[2]
    if not picture.pixel_size:
        return None
    unit = picture.pixel_size[2]
    if stored and (stored[1] == unit or {stored[1], unit} <= METRES.keys()):
        return stored[0] * METRES.get(stored[1], 1) / METRES.get(unit, 1)
    log.warning(
        "%s: the spacing of its slices is not known, so volumes are in voxels; "
        "give a pixel_size such as 0.8x0.8x2um",
        picture.name,
    )
    return None


def _check_voxels(shape: tuple[int, ...], limit: int | None) -> None:
    if math.prod(shape) > (limit := limit or MAX_VOXELS):
        raise SegmenterError(
            f"{' x '.join(map(str, shape[::-1]))} voxels is over the limit of {limit:,}; "
            "raise max_pixels (--max-pixels) to read it"
        )
