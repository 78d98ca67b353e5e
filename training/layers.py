"""The trainable twin of `segmenter.weights.layers`, and the loop that fits it."""

import time

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from segmenter.weights.layers import HARD_SWISH, LAB_GAIN, LAB_SHIFT, LINEAR, RELU
from segmenter.weights.network import LEVELS

_ACTIVATIONS = {LINEAR: torch.nn.Identity(), RELU: torch.relu, HARD_SWISH: functional.hardswish}


class TrainableLayers(nn.Module):
    """Layers by name. `widths` gives their outputs; their inputs are found on first use."""

    def __init__(self, widths, pretrained=None):
        super().__init__()
        self.widths = widths
        self.pretrained = nn.ModuleDict(pretrained)
        self.linear = nn.ModuleDict()
        self.norms = nn.ModuleDict()

    def fold(self, lab):
        folded = functional.pixel_unshuffle(_scaled(lab), 2)
        return folded.contiguous(memory_format=torch.channels_last)

    def frame(self, planes):
        return planes

    unframe = frame

    def convolve(self, name, planes):
        return self._normalized(name, planes, 3).relu_()

    def mix(self, name, planes):
        if name not in self.linear:
            self.linear[name] = nn.Conv2d(planes.shape[1], self.widths[name], 1)
        return self.linear[name](planes)

    def halve(self, planes):
        return functional.max_pool2d(planes, 2)

    def add_doubled(self, fine, coarse):
        return fine + functional.interpolate(coarse, scale_factor=2)

    def patches(self, lab):
        padded = functional.pad(_scaled(lab), (1, 0, 1, 0), "replicate")
        windows = padded.unfold(2, 3, 2).unfold(3, 3, 2)
        return windows.permute(0, 2, 3, 1, 4, 5).flatten(3).permute(0, 3, 1, 2)

    def pointwise(self, name, planes, activation=LINEAR):
        return _ACTIVATIONS[activation](functional.conv2d(planes, *self.pretrained[name]()))

    def depthwise(self, name, planes, activation, stride):
        # On a CPU, these taps' gradients and strides in bfloat16 both cost many times the rest.
        weight, bias = self.pretrained[name]()
        with torch.autocast("cpu", enabled=stride == 1 and torch.is_autocast_enabled("cpu")):
            filtered = functional.conv2d(
                planes if stride == 1 else planes.float(),
                weight.detach(),
                bias.detach(),
                stride,
                padding=weight.shape[-1] // 2,
                groups=len(weight),
            )
        return _ACTIVATIONS[activation](filtered.to(planes.dtype))

    def project(self, name, planes):
        return self._normalized(name, planes, 1)

    def _normalized(self, name, planes, size):
        if name not in self.linear:
            widths = planes.shape[1], self.widths[name]
            self.linear[name] = nn.Conv2d(*widths, size, padding=size // 2, bias=False)
            self.norms[name] = nn.BatchNorm2d(self.widths[name])
        return self.norms[name](self.linear[name](planes))

    def export(self):
        """Plain arrays for `Layers`, with each batch norm folded into its convolution."""
        self.eval()
        pairs = {name: layer() for name, layer in self.pretrained.items()}
        for name, layer in self.linear.items():
            if name in self.norms:
                layer = nn.utils.fuse_conv_bn_eval(layer, self.norms[name])
            pairs[name] = layer.weight, layer.bias
        return {
            f"{name}.{kind}": tensor.detach().contiguous().numpy().copy()
            for name, pair in pairs.items()
            for kind, tensor in zip(("weight", "bias"), pair, strict=True)
        }


def _scaled(lab):
    return lab * torch.from_numpy(LAB_GAIN) + torch.from_numpy(LAB_SHIFT)


def unet_widths(channels, finest):
    widths = {}
    for level in range(LEVELS):
        for kind in ("enter", "down", "skip", "narrow", "up"):
            widths[f"{kind}{level}"] = channels[level]
    return widths | {"up0": finest}


def fit(layers, loss_of_batch, steps, rate, decay=0.05, reports=20):
    """AdamW on a one-cycle schedule. `loss_of_batch` draws its own batch."""
    layers.train()
    loss_of_batch()  # creates the layers
    layers.to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(layers.parameters(), rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rate, total_steps=steps, pct_start=0.05, anneal_strategy="linear"
    )
    losses, start = [], time.process_time()
    for step in range(1, steps + 1):
        loss = loss_of_batch()
        optimizer.zero_grad()
        loss.sum().backward()
        nn.utils.clip_grad_norm_(layers.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.detach().numpy())
        if step % max(1, steps // reports) == 0:
            spent = time.process_time() - start
            print(
                f"step {step}/{steps} loss {np.mean(losses, 0).round(4)} {spent:.0f} s", flush=True
            )
            losses = []
