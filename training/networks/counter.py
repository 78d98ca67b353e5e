"""The network that finds countable things, and says how to tell touching ones apart."""

import torch
from torch import nn
from torch.nn import functional

from training.networks.unet import block, halving, normalized

_WIDTHS = 16, 32, 64, 64, 64  # from a half to a thirty-second of the view
_FAINTEST = 0.01  # of the view's range; less local contrast than this is not raised further


class CountNetwork(nn.Module):
    def __init__(self):
        super().__init__()
        half, quarter, eighth, sixteenth, last = _WIDTHS
        self.down = nn.ModuleList(
            [
                block(16, half),
                halving(half, quarter).extend(block(quarter, quarter)),
                halving(quarter, eighth).extend(block(eighth, eighth)),
                halving(eighth, sixteenth)
                .extend(block(sixteenth, sixteenth))
                .extend(block(sixteenth, sixteenth)),
                halving(sixteenth, last).extend(block(last, last)).extend(block(last, last)),
            ]
        )
        self.narrow = nn.ModuleList(
            map(normalized, (quarter, quarter, sixteenth, last), _WIDTHS, [1] * 4)
        )
        self.up = nn.ModuleList(map(block, _WIDTHS, (half, quarter, quarter, sixteenth)))
        self.fine, self.size = nn.Conv2d(half, 10, 1), nn.Conv2d(quarter, 2, 1)

    def logits(self, planes):
        """From a view whose pixels are packed by fours, as `pixel_unshuffle` packs them.

        Of being a thing and of its depth; at half the size, the way to its middle; and at an
        eighth, of the share of things, and the logarithm of their diameter."""
        cells, coarse = self._answers(planes)
        return functional.pixel_shuffle(cells[:, :8], 2), cells[:, 8:], coarse

    def forward(self, planes):
        """The product unpacks the pixels, which the runtime would do far more slowly."""
        return self._answers(planes[None])[0][0]  # the coarse answer only helps the fitting

    def _answers(self, planes):
        with torch.autocast("cpu", enabled=False):
            planes = torch.cat([planes, _local_contrast(planes[:, :4])], 1)
        if self.training:
            planes = planes.contiguous(memory_format=torch.channels_last)
        levels = [planes := down(planes) for down in self.down]
        for level in reversed(range(len(self.up))):
            coarse = functional.interpolate(self.narrow[level](planes), scale_factor=2)
            levels[level] = planes = self.up[level](levels[level] + coarse)
        return self.fine(planes), self.size(levels[2])


def _local_contrast(planes):
    """Makes a dim thing, or one in a shadow, look like any other."""
    relief = planes - _surroundings(planes)
    return relief / (2 * _surroundings(relief.abs()) + _FAINTEST)


def _surroundings(planes):
    cells = functional.avg_pool2d(planes, 4).mean(1, keepdim=True)
    cells = functional.avg_pool2d(cells, 5, 1, 2, count_include_pad=False)
    return functional.interpolate(cells, scale_factor=4, mode="bilinear")
