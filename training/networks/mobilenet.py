"""MobileNetV3 as an encoder (Howard et al., 2019), with its batch norms folded in."""

import torch
from torch import nn
from torch.nn import functional

from training.networks.unet import block, centred, normalized

# Each block's widened, gate and output channels, and its kernel's side and stride.
SMALL = (
    [(16, 8, 16, 3, 2)],
    [(72, 0, 24, 3, 2), (88, 0, 24, 3, 1)],
    [(96, 24, 40, 5, 2), (240, 64, 40, 5, 1), (240, 64, 40, 5, 1)],
    [(120, 32, 48, 5, 1), (144, 40, 48, 5, 1)],
    [(288, 72, 96, 5, 2), (576, 144, 96, 5, 1), (576, 144, 96, 5, 1)],
)
LARGE = (  # without its last block, which knows of little but ImageNet's classes
    [(16, 0, 16, 3, 1)],
    [(64, 0, 24, 3, 2), (72, 0, 24, 3, 1)],
    [(72, 24, 40, 5, 2), (120, 32, 40, 5, 1), (120, 32, 40, 5, 1)],
    [(240, 0, 80, 3, 2), (200, 0, 80, 3, 1), (184, 0, 80, 3, 1), (184, 0, 80, 3, 1)],
    [(480, 120, 112, 3, 1), (672, 168, 112, 3, 1)],
    [(672, 168, 160, 5, 2), (960, 240, 160, 5, 1)],
)
MEAN, SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of ImageNet
_STEM, _UNSTRIDED = 16, 3


class InvertedResidual(nn.Module):
    def __init__(self, inputs, wide, gate, outputs, side, stride, activation):
        super().__init__()
        self.activation, self.is_residual = activation, (inputs, stride) == (outputs, 1)
        self.widen = nn.Conv2d(inputs, wide, 1) if wide != inputs else None
        self.filter = nn.Conv2d(wide, wide, side, stride, side // 2, groups=wide)
        self.sum = nn.Conv2d(wide, gate, 1) if gate else None
        self.gate = nn.Conv2d(gate, wide, 1) if gate else None
        self.narrow = nn.Conv2d(wide, outputs, 1)

    def forward(self, given):
        planes = self.activation(self.widen(given)) if self.widen else given
        planes = self.activation(self._filtered(planes))
        if self.gate:
            summary = self.sum(functional.adaptive_avg_pool2d(planes, 1)).relu()
            planes = planes * functional.hardsigmoid(self.gate(summary))
        return self.narrow(planes) + given if self.is_residual else self.narrow(planes)

    def _filtered(self, planes):
        if self.filter.stride == (1, 1) or not planes.requires_grad or not self.training:
            return self.filter(planes)
        with torch.autocast("cpu", enabled=False):  # a stride in bfloat16 costs many times the rest
            return self.filter(planes.float()).to(planes.dtype)


def stages(table, plain):
    """The first `plain` of them use ReLU."""
    made, inputs = nn.ModuleList(), _STEM
    for number, stage in enumerate(table):
        activation = functional.relu if number < plain else functional.hardswish
        made.append(nn.Sequential())
        for shape in stage:
            made[-1].append(InvertedResidual(inputs, *shape, activation))
            inputs = shape[2]
    return made


class MobileEncoder(nn.Module):
    def __init__(self, widths):
        super().__init__()
        self.widths, self.stem = widths, nn.Conv2d(3, _STEM, 3, 2)
        self.stages = stages(SMALL, plain=2)
        channels = [_STEM, *(stage[-1][2] for stage in SMALL)]
        del channels[_UNSTRIDED]
        self.skips = nn.ModuleList(map(normalized, channels, widths, [1] * len(widths)))
        self.bottom = block(widths[-1], widths[-1])

    def forward(self, lab):
        """The last features of each size, finest first."""
        padded = functional.pad(centred(lab), (1, 0, 1, 0), "replicate")
        levels = [functional.hardswish(self.stem(padded))]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        del levels[_UNSTRIDED]  # the stage after it keeps its size
        *finer, coarsest = (skip(planes) for skip, planes in zip(self.skips, levels, strict=True))
        return [*finer, self.bottom(coarsest)]


class Describer(nn.Module):
    """MobileNetV3-large's features from a quarter of the size down, for RGB in 0..1.

    Cell i of a level with stride s lies on pixel s * i, so any size of image will do.
    """

    def __init__(self):
        super().__init__()
        self.stem, self.stages = nn.Conv2d(3, _STEM, 3, 2, 1), stages(LARGE, plain=3)

    def forward(self, rgb):
        mean, spread = torch.tensor([MEAN, SPREAD])[..., None, None]
        levels = [functional.hardswish(self.stem((rgb[None] - mean) / spread))]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        return [planes[0] for planes in levels[2:]]
