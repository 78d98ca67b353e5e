"""Arrays, which do not say what their axes and channels are."""

from dataclasses import replace
from typing import Any

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image.layout import packed, sample_pixels
from segmenter.reading.raster import MOST_PLAIN_CHANNELS, Raster, check_size, choose_frame


def as_frames(source: Any, channel_axis: int | None, frame: int | None) -> np.ndarray:
    """View anything array-like as (frames, H, W, C)."""
    array = _real_numbers(source)
    is_tensor = hasattr(source, "detach") and channel_axis is None
    if is_tensor and _starts_with_channels(array.shape, is_batch=frame is not None):
        channel_axis = -3
    if array.ndim not in (2, 3, 4) or not array.size:
        raise SegmenterError(f"an array of shape {array.shape} is not (H, W) or (H, W, C) pixels")
    if channel_axis is not None:
        array = np.moveaxis(array, checked_axis(channel_axis, array.shape), -1)
    elif array.ndim == 2 or not _ends_in_channels(array.shape):
        array = array[..., None]
    if array.ndim > 4:
        raise SegmenterError(f"an array of shape {array.shape[:-1]} needs channel_axis")
    return array if array.ndim == 4 else array[None]


def as_slices(source: Any, channel_axis: int | None, frame: int | None) -> np.ndarray:
    """View anything array-like as (Z, H, W, C). `frame` picks from a further, first axis."""
    array = _real_numbers(source)
    if not 3 <= len(shape := array.shape) <= 5 or not array.size:
        raise SegmenterError(f"an array of shape {shape} is not (Z, H, W) or (Z, H, W, C) voxels")
    if channel_axis is not None:
        array = np.moveaxis(array, checked_axis(channel_axis, shape), -1)
    elif shape[-1] > (4 if len(shape) == 3 else MOST_PLAIN_CHANNELS):
        array = array[..., None]
    if array.ndim == 3:
        raise SegmenterError(f"an array of shape {shape} is one slice with channels, not a volume")
    if array.ndim > 5 or (array.ndim == 5 and frame is None and len(array) > 1):
        raise SegmenterError(
            f"an array of shape {shape} is not clearly one volume; say where its channels are "
            "with channel_axis, or choose a point in time with frame"
        )
    times = array if array.ndim == 5 else array[None]
    return times[choose_frame(frame, len(times))]


def checked_axis(channel_axis: int, shape: tuple[int, ...]) -> int:
    if len(shape) < 3 or not -len(shape) <= channel_axis < len(shape):
        raise SegmenterError(f"channel_axis={channel_axis} does not fit the shape {shape}")
    return channel_axis


def array_raster(frames: np.ndarray, frame: int | None, max_pixels: int | None) -> Raster:
    count, height, width, channels = frames.shape
    if frame is None and count > 1 and channels == 1:
        raise SegmenterError(
            f"an array of shape {frames.shape[:3]} is not clearly one image; "
            "say where its channels are with channel_axis, choose one of a stack with frame, "
            "or give volume=True"
        )
    check_size(width, height, max_pixels)
    samples = frames[choose_frame(frame, count)]
    pixels = np.ma.getdata(samples)
    # Always a copy: a video loop refills its buffer while results still refer to the picture.
    raster = guess_channels(pixels.copy() if pixels.flags.c_contiguous else packed(pixels))
    masked = np.ma.getmask(samples)
    return raster if masked is np.ma.nomask else replace(raster, missing=masked.any(axis=2))


def guess_channels(samples: np.ndarray) -> Raster:
    """Take one channel for gray and three for RGB; a second or fourth may be their alpha."""
    count = samples.shape[2]
    if count in (1, 3):
        return Raster(samples, "gray" if count == 1 else "rgb")
    if count in (2, 4) and (opaque := _opaque_value(samples)):
        return Raster(samples, "gray" if count == 2 else "rgb", "straight", peak=opaque)
    return Raster(samples, "channels")


def is_opacity(channel: np.ndarray, peak: float | None = None) -> bool:
    """Whether an (H, W, 1) channel is alpha, rather than a measurement."""
    top = channel.max()
    if top not in (peak, *((1, 255) if channel.dtype.kind in "bf" else (255, 65535))):
        return False
    # Most of what an alpha channel shows, it shows fully; measurements seldom sit at their limit.
    return bool(np.mean(sample_pixels(channel, channel[..., 0] > 0) == top) > 0.5)


def _real_numbers(source: Any) -> np.ndarray:
    source = _from_tensor(source) if hasattr(source, "detach") else source
    array = np.asanyarray(source) if np.ma.isMaskedArray(source) else np.asarray(source)
    if array.dtype.kind not in "buif":
        what = f"an array of {array.dtype}" if array.ndim else type(source).__name__
        raise SegmenterError(
            f"expected a path, bytes, a file, a PIL image or real numbers, not {what}"
        )
    return array


def _from_tensor(tensor: Any) -> np.ndarray:
    """From any device, and in any float type: NumPy lacks the narrow ones."""
    tensor = tensor.detach().cpu()
    return (
        tensor.float() if tensor.is_floating_point() and tensor.itemsize < 4 else tensor
    ).numpy()


def _starts_with_channels(shape: tuple[int, ...], is_batch: bool) -> bool:
    """PyTorch's own layout, (C, H, W) or (N, C, H, W)."""
    return len(shape) >= 3 + is_batch and shape[-3] <= 4 and not _ends_in_channels(shape)


def _ends_in_channels(shape: tuple[int, ...]) -> bool:
    return shape[-1] <= MOST_PLAIN_CHANNELS or 2 * shape[-1] <= min(shape[-3:-1])


def _opaque_value(samples: np.ndarray) -> float | None:
    """The top of the last channel's scale if that channel is alpha; None if it is a measurement."""
    if samples.dtype == np.uint8 and samples.shape[2] == 4:
        return 255
    last = samples[..., -1:]
    return float(last.max()) if is_opacity(last) else None
