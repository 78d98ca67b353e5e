"""The trainable twin of `segmenter.weights.layers`, and the loop that fits it."""

import time

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from segmenter.weights.network import LEVELS


class TrainableLayers(nn.Module):
    """Layers by name. `widths` gives their outputs; their inputs are found on first use."""

    def __init__(self, widths):
        super().__init__()
        self.widths = widths
        self.linear = nn.ModuleDict()
        self.norms = nn.ModuleDict()

    def fold(self, lab):
        scaled = torch.cat([4 * lab[:, :1] - 2, 8 * lab[:, 1:]], 1)
        return functional.pixel_unshuffle(scaled, 2).contiguous(memory_format=torch.channels_last)

    def frame(self, planes):
        return planes

    unframe = frame

    def convolve(self, name, planes):
        if name not in self.linear:
            self.linear[name] = nn.Conv2d(planes.shape[1], self.widths[name], 3, 1, 1, bias=False)
            self.norms[name] = nn.BatchNorm2d(self.widths[name])
        return self.norms[name](self.linear[name](planes)).relu_()

    def mix(self, name, planes):
        if name not in self.linear:
            self.linear[name] = nn.Conv2d(planes.shape[1], self.widths[name], 1)
        return self.linear[name](planes)

    def halve(self, planes):
        return functional.max_pool2d(planes, 2)

    def add_doubled(self, fine, coarse):
        return fine + functional.interpolate(coarse, scale_factor=2)

    def export(self):
        """Plain arrays for `Layers`, with each batch norm folded into its convolution."""
        arrays = {}
        self.eval()
        for name, layer in self.linear.items():
            if name in self.norms:
                layer = nn.utils.fuse_conv_bn_eval(layer, self.norms[name])
            arrays[f"{name}.weight"] = layer.weight.detach().contiguous().numpy().copy()
            arrays[f"{name}.bias"] = layer.bias.detach().numpy().copy()
        return arrays


def unet_widths(channels, finest):
    widths = {}
    for level in range(LEVELS):
        for kind in ("enter", "down", "narrow", "up"):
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
