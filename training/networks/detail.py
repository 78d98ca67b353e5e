"""The network that redraws a rough outline on a closer view, and says where it is unsure."""

import torch
from torch import nn
from torch.nn import functional

from training.networks.unet import block, halving, normalized

_WIDTHS = 16, 32, 48, 64  # from a half to a sixteenth of the view
_FAINTEST = 0.015  # less local contrast than this is not raised further


class DetailNetwork(nn.Module):
    def __init__(self):
        super().__init__()
        half, quarter, eighth, sixteenth = _WIDTHS
        self.down = nn.ModuleList(
            [
                normalized(32, half, 1).extend(block(half, half)),
                halving(half, quarter).extend(block(quarter, quarter)),
                halving(quarter, eighth).extend(block(eighth, eighth)),
                halving(eighth, sixteenth)
                .extend(block(sixteenth, sixteenth))
                .extend(block(sixteenth, sixteenth)),
            ]
        )
        self.narrow = nn.ModuleList(map(normalized, _WIDTHS[1:], _WIDTHS, [1] * 3))
        self.up = nn.ModuleList(map(block, _WIDTHS[:-1], _WIDTHS))
        self.answer = nn.Conv2d(half, 10, 1)
        nn.init.normal_(self.answer.weight, std=0.02), nn.init.zeros_(self.answer.bias)

    def logits(self, packed):
        """From RGB and the rough opacity, with pixels packed by fours as `pixel_unshuffle` does.

        The opacity, packed too and not yet clipped; and the log odds of doubt in each four.
        """
        with torch.autocast("cpu", enabled=False):
            rgb, rough = packed[:, :12], packed[:, 12:]
            relief, share = _cues(rgb, rough)
            planes = torch.cat([4 * rgb - 2, relief, 4 * rough - 2, 2 * share - 1], 1)
        if self.training:
            planes = planes.contiguous(memory_format=torch.channels_last)
        levels = [planes := down(planes) for down in self.down]
        for level in reversed(range(len(self.up))):
            coarse = functional.interpolate(self.narrow[level](planes), scale_factor=2)
            planes = self.up[level](levels[level] + coarse)
        with torch.autocast("cpu", enabled=False):
            base, axis, trust, doubt = self.answer(planes.float()).split([4, 3, 2, 1], 1)
            # As in the matting Laplacian, opacity is locally a linear function of colour.
            shift = _along(relief, axis) + trust[:, :1] * (share - 0.5)
            return rough + base + shift + trust[:, 1:] * (rough - 0.5), 4 * doubt

    def forward(self, packed):
        opacity, doubt = self.logits(packed[None])
        return opacity[0].clamp(0, 1), doubt[0].sigmoid()


def _cues(rgb, rough):
    """Colours relative to their surroundings, and each one's place between the two sides'."""
    cells = functional.avg_pool2d(torch.cat([rgb, rough], 1), 2).unflatten(1, (4, 4)).mean(2)
    colour, opacity = cells[:, :3], cells[:, 3:]
    front, back = opacity**4 + 1e-4, (1 - opacity) ** 4 + 1e-4
    squares = (colour * colour).sum(1, keepdim=True)
    sums = torch.cat([colour, squares, colour * front, front, colour * back, back], 1)
    sums = functional.avg_pool2d(functional.avg_pool2d(sums, 2), 3, 1, 1, count_include_pad=False)
    mean, front, back = sums[:, :3], sums[:, 4:7] / sums[:, 7:8], sums[:, 8:11] / sums[:, 11:]
    spread = (sums[:, 3:4] - (mean * mean).sum(1, keepdim=True) + _FAINTEST**2).sqrt()
    axis = (front - back) / ((front - back).square().sum(1, keepdim=True) + _FAINTEST**2)
    offset = 0.5 - (axis * (front + back) / 2).sum(1, keepdim=True)
    local = torch.cat([mean, spread, axis, offset], 1)
    local = functional.interpolate(local, scale_factor=4, mode="bilinear")
    mean, spread, axis, offset = local.split([3, 1, 3, 1], 1)
    relief = (rgb.unflatten(1, (3, 4)) - mean[:, :, None]).flatten(1, 2) / spread
    return relief.clamp(-4, 4), (_along(rgb, axis) + offset).clamp(-0.5, 1.5)


def _along(packed, axis):
    red, green, blue = packed.split(4, 1)
    return red * axis[:, :1] + green * axis[:, 1:2] + blue * axis[:, 2:]
