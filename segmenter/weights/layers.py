"""The layers of a small convolutional network, on float32 arrays of (channels, height, width)."""

from collections.abc import Mapping

import numpy as np

from segmenter.jit import helper, kernel

Activation = tuple[float, float]
"""(slope, offset), for x * clip(slope * x + offset, 0, 1)."""
LINEAR, RELU, HARD_SWISH = (0.0, 1.0), (1e9, 0.0), (1 / 6, 0.5)
LAB_GAIN, LAB_SHIFT = np.array([[4, 8, 8], [-2, 0, 0]], np.float32)[..., None, None]

_TILE = 1024  # pixels at a time: four running sums and their input stay in the first cache


class Layers:
    """Runs a network's layers from stored parameters. Training has a twin in PyTorch.

    Planes pass between layers inside a frame of one pixel, which saves padding them each time.
    MobileNet's layers, from `patches` to `project`, have no frame and keep channels last in memory.
    """

    def __init__(self, parameters: Mapping[str, np.ndarray]) -> None:
        self.parameters = parameters

    def fold(self, lab: np.ndarray) -> np.ndarray:
        """Centre and scale Lab planes, and stack each 2x2 block as 12 channels at half the size."""
        _, height, width = lab.shape
        framed = np.empty((12, height // 2 + 2, width // 2 + 2), np.float32)
        _stack_windows(lab, LAB_GAIN.ravel(), LAB_SHIFT.ravel(), 2, 1, framed)
        return framed

    def frame(self, planes: np.ndarray) -> np.ndarray:
        channels, height, width = planes.shape
        framed = np.zeros((channels, height + 2, width + 2), planes.dtype)
        framed[:, 1:-1, 1:-1] = planes  # np.pad takes twice as long
        return framed

    def unframe(self, framed: np.ndarray) -> np.ndarray:
        return framed[:, 1:-1, 1:-1]

    def convolve(self, name: str, framed: np.ndarray) -> np.ndarray:
        """A zero-padded 3x3 convolution to a multiple of four channels, then ReLU."""
        weight, bias = self._of(name)
        channels, height, width = framed.shape
        framed[:, :: height - 1] = framed[..., :: width - 1] = 0
        out = np.empty((len(weight), height * width), np.float32)
        out[:, : width + 1] = out[:, -width - 1 :] = 0
        _convolve(framed.reshape(channels, -1), width, weight.reshape(-1, channels, 9), bias, out)
        return out.reshape(-1, height, width)

    def mix(self, name: str, planes: np.ndarray) -> np.ndarray:
        """A linear map of the channels at each position."""
        weight, bias = self._of(name)
        mixed = weight.reshape(len(weight), -1) @ planes.reshape(len(planes), -1)
        mixed += bias[:, None]
        return mixed.reshape(len(weight), *planes.shape[1:])

    def halve(self, framed: np.ndarray) -> np.ndarray:
        channels, height, width = framed.shape
        out = np.empty((channels, height // 2 + 1, width // 2 + 1), np.float32)
        _halve(framed, out)
        return out

    def add_doubled(self, fine: np.ndarray, coarse: np.ndarray) -> np.ndarray:
        _add_doubled(fine, coarse)
        return fine

    def patches(self, lab: np.ndarray) -> np.ndarray:
        """Centre and scale Lab planes, and stack 3x3 windows as 27 channels at half the size."""
        _, height, width = lab.shape
        out = np.empty((27, height // 2, width // 2), np.float32)
        _stack_windows(lab, LAB_GAIN.ravel(), LAB_SHIFT.ravel(), 3, 0, out)
        return out

    def pointwise(
        self, name: str, planes: np.ndarray, activation: Activation = LINEAR
    ) -> np.ndarray:
        """`mix`, then an activation."""
        weight, bias = self._of(name)
        mixed = planes.reshape(len(planes), -1).T @ weight.reshape(len(weight), -1).T
        _activate(mixed, bias, *activation)
        return mixed.T.reshape(-1, *planes.shape[1:])

    def depthwise(
        self, name: str, planes: np.ndarray, activation: Activation, stride: int
    ) -> np.ndarray:
        """A zero-padded convolution of each channel by itself, then an activation."""
        weight, bias = self._of(name)
        channels, height, width = planes.shape
        out = np.zeros((height // stride, width // stride, channels), np.float32)
        taps, pixels = (np.ascontiguousarray(a.transpose(1, 2, 0)) for a in (weight[:, 0], planes))
        _depthwise(pixels, taps, stride, out)
        _activate(out.reshape(-1, channels), bias, *activation)
        return out.transpose(2, 0, 1)

    def project(self, name: str, planes: np.ndarray) -> np.ndarray:
        """`mix`, into a frame."""
        return self.frame(self.mix(name, planes))

    def _of(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.parameters[f"{name}.weight"], self.parameters[f"{name}.bias"]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


@kernel
def _stack_windows(
    lab: np.ndarray, gains: np.ndarray, shifts: np.ndarray, side: int, frame: int, out: np.ndarray
) -> None:
    """Windows end at odd rows and columns. Above and left of the image, its edge is repeated."""
    for y in range(lab.shape[1] // 2):
        for plane in range(len(out)):
            channel, down, across = plane // side**2, plane // side % side, plane % side
            gain, shift = gains[channel], shifts[channel]
            row, target = (
                lab[channel, max(2 * y + 2 - side + down, 0)],
                out[plane, y + frame, frame:],
            )
            target[0] = gain * row[max(2 - side + across, 0)] + shift
            rest = row[4 - side + across :]
            for x in range(len(row) // 2 - 1):
                target[x + 1] = gain * rest[np.uint64(2 * x)] + shift


@kernel
def _halve(fine: np.ndarray, out: np.ndarray) -> None:
    for channel in range(len(out)):
        for y in range(out.shape[1] - 2):
            upper, lower = fine[channel, 2 * y + 1], fine[channel, 2 * y + 2]
            for x in range(out.shape[2] - 2):
                left, right = np.uint64(2 * x + 1), np.uint64(2 * x + 2)
                out[channel, y + 1, x + 1] = max(
                    upper[left], upper[right], lower[left], lower[right]
                )


@kernel
def _add_doubled(fine: np.ndarray, coarse: np.ndarray) -> None:
    for channel in range(len(fine)):
        for y in range(1, fine.shape[1] - 1):
            row, source = fine[channel, y], coarse[channel, (y + 1) // 2]
            for x in range(len(source) - 2):
                row[np.uint64(2 * x + 1)] += source[x + 1]
                row[np.uint64(2 * x + 2)] += source[x + 1]


@kernel
def _convolve(
    framed: np.ndarray, stride: int, weight: np.ndarray, bias: np.ndarray, out: np.ndarray
) -> None:
    """Rows lie end to end, so that each tap is one long run of memory."""
    sums = np.empty((4, _TILE), np.float32)
    length = out.shape[1] - 2 * stride - 2
    for start in range(0, length, _TILE):
        count = min(_TILE, length - start)
        for first in range(0, len(out), 4):
            for j in range(4):
                for i in range(count):
                    sums[j, i] = bias[first + j]
            for channel in range(len(framed)):
                top = framed[channel, start:]
                middle, bottom = top[stride:], top[2 * stride :]
                w0, w1 = _nine(weight[first, channel]), _nine(weight[first + 1, channel])
                w2, w3 = _nine(weight[first + 2, channel]), _nine(weight[first + 3, channel])
                for i in range(count):
                    window = (
                        top[i], top[i + 1], top[i + 2],
                        middle[i], middle[i + 1], middle[i + 2],
                        bottom[i], bottom[i + 1], bottom[i + 2],
                    )  # fmt: skip
                    sums[0, i] = _add_products(sums[0, i], w0, window)
                    sums[1, i] = _add_products(sums[1, i], w1, window)
                    sums[2, i] = _add_products(sums[2, i], w2, window)
                    sums[3, i] = _add_products(sums[3, i], w3, window)
            for j in range(4):
                target = out[first + j, start + stride + 1 :]
                for i in range(count):
                    target[i] = max(sums[j, i], np.float32(0))


@kernel
def _activate(pixels: np.ndarray, bias: np.ndarray, slope: float, offset: float) -> None:
    zero, one = np.float32(0), np.float32(1)
    for i in range(len(pixels)):
        for channel in range(len(bias)):
            x = pixels[i, channel] + bias[channel]
            pixels[i, channel] = x * min(max(np.float32(slope) * x + np.float32(offset), zero), one)


@kernel
def _depthwise(pixels: np.ndarray, taps: np.ndarray, stride: int, out: np.ndarray) -> None:
    height, width, channels = pixels.shape
    reach = len(taps) // 2
    for y in range(len(out)):
        top = y * stride - reach
        for row in range(max(top, 0), min(top + len(taps), height)):
            for x in range(out.shape[1]):
                left = x * stride - reach
                for column in range(max(left, 0), min(left + len(taps), width)):
                    source, tap, total = (
                        pixels[row, column],
                        taps[row - top, column - left],
                        out[y, x],
                    )
                    for channel in range(channels):
                        total[channel] += tap[channel] * source[channel]


@helper
def _nine(w: np.ndarray) -> tuple:
    """A tuple lives in registers; an array would be read again after every store."""
    return w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8]


@helper
def _add_products(total: float, w: tuple, v: tuple) -> float:
    total = total + w[0] * v[0] + w[1] * v[1] + w[2] * v[2] + w[3] * v[3] + w[4] * v[4]
    return total + w[5] * v[5] + w[6] * v[6] + w[7] * v[7] + w[8] * v[8]
