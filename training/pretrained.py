"""MobileNetV3-small's ImageNet weights, as layers that training may move a little."""

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn

from segmenter.weights.layers import LAB_GAIN, LAB_SHIFT
from segmenter.weights.mobilenet import BLOCKS
from training.data import Labelled

SOURCE = "timm/mobilenetv3_small_100.lamb_in1k"
MEAN, SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
FREEDOM = 0.2  # at 1, a few hundred photos overwrite what ImageNet taught


class Tethered(nn.Module):
    """Learns a change in units of each row's size, so weight decay pulls back to the start."""

    def __init__(self, weight, bias):
        super().__init__()
        self.weight, self.bias = weight, bias
        self.size = weight.square().mean((1, 2, 3), keepdim=True).sqrt()
        self.weight_change = nn.Parameter(torch.zeros_like(weight))
        self.bias_change = nn.Parameter(torch.zeros_like(bias))

    def forward(self):
        weight = torch.addcmul(self.weight, self.size, self.weight_change, value=FREEDOM)
        return weight, self.bias + FREEDOM / 2 * self.bias_change


def mobilenet():
    """The encoder's layers, under the names that `segmenter.weights.mobilenet` uses."""
    stored = load_file(hf_hub_download(SOURCE, "model.safetensors"))
    pairs = {"stem": _reading_lab(*_folded(stored, "", "conv_stem", "bn1"))}
    for stage, count in enumerate(BLOCKS):
        for index in range(count):
            theirs, ours = f"blocks.{stage}.{index}.", f"block{stage}{index}_"
            steps = {"widen": "conv_pw", "filter": "conv_dw", "narrow": "conv_pwl"}
            if not stage:
                steps = {"filter": "conv_dw", "narrow": "conv_pw"}
            for number, (step, convolution) in enumerate(steps.items(), 1):
                pairs[ours + step] = _folded(stored, theirs, convolution, f"bn{number}")
            for step, name in (("sum", "se.conv_reduce."), ("gate", "se.conv_expand.")):
                if theirs + name + "bias" in stored:
                    pairs[ours + step] = [stored[theirs + name + key] for key in ("weight", "bias")]
    return {name: Tethered(*pair) for name, pair in pairs.items()}


def _folded(stored, prefix, convolution, norm):
    mean, variance, gain, shift = (
        stored[f"{prefix}{norm}.{key}"] for key in ("running_mean", "running_var", "weight", "bias")
    )
    weight = stored[f"{prefix}{convolution}.weight"]
    folded = nn.utils.fuse_conv_bn_weights(weight, None, mean, variance, 1e-5, gain, shift)
    return [tensor.detach() for tensor in folded]


def _reading_lab(weight, bias):
    """The first layer expects RGB. Give it the linear map from Lab that fits ordinary colours."""
    rng = np.random.default_rng(0)
    rgb = (rng.random((64, 64, 1)) + rng.normal(0, 0.1, (64, 64, 3))).clip(0, 1)
    lab = Labelled(np.uint8(255 * rgb), None).working().color * LAB_GAIN + LAB_SHIFT
    given = np.c_[lab.reshape(3, -1).T, np.ones(64 * 64)]
    fitted = np.linalg.lstsq(given, (rgb.reshape(-1, 3) - MEAN) / SPREAD)[0]
    mapped = torch.einsum("lc,ocyx->olyx", torch.from_numpy(fitted).float(), weight)
    return mapped[:, :3].reshape(-1, 27, 1, 1), bias + mapped[:, 3].sum((1, 2))
