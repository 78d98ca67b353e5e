"""A U-Net of five levels, from a half to a thirty-second of the image's size."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional


def normalized(inputs, outputs, side):
    convolution = nn.Conv2d(inputs, outputs, side, padding=side // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


def block(inputs, outputs):
    return normalized(inputs, outputs, 3).append(nn.ReLU(inplace=True))


def halving(inputs, outputs):
    layers = block(inputs, outputs)
    layers[0].stride = 2, 2
    return layers


def centred(lab):
    """Lab / 100, brought to about unit spread."""
    gain, shift = torch.tensor([[4.0, 8, 8], [-2, 0, 0]])[..., None, None]
    return lab * gain + shift


class Extra(NamedTuple):
    """Further planes, which join the image's on the way down."""

    level: int
    channels: int
    squeezed: int
    read: int


class PlainEncoder(nn.Module):
    def __init__(self, widths, extra=None):
        super().__init__()
        self.widths, self.extra = widths, extra
        self.enter = nn.ModuleList(block(*pair) for pair in pairwise(widths))
        self.down = nn.ModuleList(map(block, (12, *widths[1:]), widths))
        if extra:
            self.read = nn.Sequential(
                nn.Conv2d(extra.channels, extra.squeezed, 1),
                block(extra.squeezed, extra.read),
                nn.Conv2d(extra.read, widths[extra.level], 1),
            )

    def forward(self, lab, extra=None):
        """The features of each level, finest first."""
        planes, levels = functional.pixel_unshuffle(centred(lab), 2), []
        if self.training:
            planes = planes.contiguous(memory_format=torch.channels_last)
        for level, down in enumerate(self.down):
            if level:
                planes = self.enter[level - 1](functional.max_pool2d(planes, 2))
            if extra is not None and level == self.extra.level:
                planes = planes + self.read(extra)
            levels.append(planes := down(planes))
        return levels


class Decoder(nn.Module):
    FINEST = 8

    def __init__(self, widths):
        super().__init__()
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(map(block, widths[:-1], (self.FINEST, *widths[1:-1])))

    def forward(self, levels):
        """From an encoder's features to the decoder's, both finest first."""
        decoded = levels[-1:]
        for level in reversed(range(len(self.up))):
            coarse = functional.interpolate(self.narrow[level](decoded[0]), scale_factor=2)
            decoded.insert(0, self.up[level](levels[level] + coarse))
        return decoded
