"""The layers of a small convolutional network, on float32 arrays of (channels, height, width)."""

from collections.abc import Mapping

import numpy as np

from segmenter.jit import kernel

_TILE = 1024  # pixels at a time: four running sums and their input stay in the first cache


class Layers:
    """Runs a network's layers from stored parameters. Training has a twin in PyTorch."""

    def __init__(self, parameters: Mapping[str, np.ndarray]) -> None:
        self.parameters = parameters

    def convolve(self, name: str, planes: np.ndarray) -> np.ndarray:
        """A zero-padded 3x3 convolution to a multiple of four channels, then ReLU."""
        weight, bias = self._of(name)
        channels, height, width = planes.shape
        padded = np.zeros((channels, height + 3, width + 1), np.float32)
        padded[:, 1:-2, 1:] = planes
        out = np.empty((len(weight), height * (width + 1)), np.float32)
        taps = weight.reshape(len(weight), channels, 9)
        _convolve(padded.reshape(channels, -1), width + 1, taps, bias, out)
        return out.reshape(-1, height, width + 1)[..., :width]

    def mix(self, name: str, planes: np.ndarray) -> np.ndarray:
        """A linear map of the channels at each position."""
        weight, bias = self._of(name)
        mixed = weight.reshape(len(weight), -1) @ planes.reshape(len(planes), -1)
        mixed += bias[:, None]
        return mixed.reshape(len(weight), *planes.shape[1:])

    def halve(self, planes: np.ndarray) -> np.ndarray:
        rows = np.maximum(planes[:, ::2], planes[:, 1::2])
        return np.maximum(rows[..., ::2], rows[..., 1::2])

    def add_doubled(self, fine: np.ndarray, coarse: np.ndarray) -> np.ndarray:
        channels, height, width = fine.shape
        wide = np.empty((channels, height // 2, 1, width), np.float32)
        wide[:, :, 0, ::2] = wide[:, :, 0, 1::2] = coarse
        return (fine.reshape(channels, -1, 2, width) + wide).reshape(fine.shape)

    def _of(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.parameters[f"{name}.weight"], self.parameters[f"{name}.bias"]


@kernel
def _convolve(
    padded: np.ndarray, stride: int, weight: np.ndarray, bias: np.ndarray, out: np.ndarray
) -> None:
    """Rows lie end to end, so that each tap is one long run of memory."""
    sums = np.empty((4, _TILE), np.float32)
    for start in range(0, out.shape[1], _TILE):
        count = min(_TILE, out.shape[1] - start)
        for first in range(0, len(out), 4):
            for j in range(4):
                for i in range(count):
                    sums[j, i] = bias[first + j]
            for channel in range(len(padded)):
                top = padded[channel, start:]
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
                target = out[first + j, start:]
                for i in range(count):
                    target[i] = max(sums[j, i], np.float32(0))


@kernel
def _nine(w: np.ndarray) -> tuple:
    """A tuple lives in registers; an array would be read again after every store."""
    return w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8]


@kernel
def _add_products(total: float, w: tuple, v: tuple) -> float:
    total = total + w[0] * v[0] + w[1] * v[1] + w[2] * v[2] + w[3] * v[3] + w[4] * v[4]
    return total + w[5] * v[5] + w[6] * v[6] + w[7] * v[7] + w[8] * v[8]
