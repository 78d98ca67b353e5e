"""MobileNetV3 with ImageNet's weights, which training may move a little."""

import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn
from torch.nn.utils.parametrize import register_parametrization

from training.cards import MOBILENET, MOBILENET_LARGE
from training.data import Labelled
from training.networks import Describer, HintNetwork, MobileEncoder
from training.networks.mobilenet import MEAN, SPREAD
from training.networks.unet import centred
from training.workshop import exported

FREEDOM = 0.2  # at 1, a few hundred photos overwrite what ImageNet taught


class Tether(nn.Module):
    """Makes a parameter a change from `start`, so that weight decay pulls back to there."""

    def __init__(self, start, unit):
        super().__init__()
        self.start, self.unit = start, unit

    def forward(self, change):
        return self.start + self.unit * change


def mobilenet(widths):
    stored, encoder = _download(MOBILENET), MobileEncoder(widths)
    _start(encoder.stem, *_reading_lab(*_folded(stored, "", "conv_stem", "bn1")))
    _start_stages(encoder.stages, stored)
    return encoder


def hint_network(deep):
    network = _started_large(HintNetwork(deep), 2 * FREEDOM)  # it has thousands
    network.frozen().requires_grad_(False)
    return network


def resumed_hint_network(file, deep):
    """From the bytes of its ONNX file, in which each batch norm is folded into its convolution."""
    network, graph = HintNetwork(deep), onnx.load_from_string(file).graph
    stored = {
        one.name.removesuffix(".float16"): torch.tensor(onnx.numpy_helper.to_array(one)).float()
        for one in graph.initializer
    }
    matrices = (
        stored[node.input[1]].T
        for node in graph.node
        if node.op_type == "MatMul" and node.input[1] in stored
    )
    layers = dict(network.named_modules())
    for (name, layer), after in zip(layers.items(), [*layers.values(), None][1:], strict=True):
        weight, bias = stored.get(f"{name}.weight"), stored.get(f"{name}.bias")
        if isinstance(after, nn.BatchNorm2d):
            layer.load_state_dict({"weight": weight})
            _unfold(after, stored[f"{name}.weight_bias"])
        elif isinstance(layer, nn.Conv2d) and name.startswith(("stem", "stages")):
            _start(layer, weight, bias, 2 * FREEDOM)
        elif bias is not None:
            layer.load_state_dict(
                {"weight": next(matrices) if weight is None else weight, "bias": bias}
            )
    network.frozen().requires_grad_(False)
    return network


def _unfold(norm, bias):
    """Set a batch norm, as it sees its first batch, so that it only adds `bias`."""

    def calibrate(_, inputs):
        hook.remove()
        if norm.num_batches_tracked:  # a checkpoint has set it
            return
        variance, mean = torch.var_mean(inputs[0].detach().float(), (0, 2, 3))
        norm.weight.data[:], norm.bias.data[:] = (variance + norm.eps).sqrt(), mean + bias
        norm.running_var[:], norm.running_mean[:] = variance, mean

    hook = norm.register_forward_pre_hook(calibrate)


def describer(workshop):
    """Fitted to nothing more. Stored classifiers rely on these very weights."""
    return {"describer": exported("describer", _started_large(Describer()))}


def _started_large(network, freedom=FREEDOM):
    stored = _download(MOBILENET_LARGE)
    _start(network.stem, *_folded(stored, "", "conv_stem", "bn1"))
    _start_stages(network.stages, stored, freedom)
    return network


def _download(pinned):
    [(source, revision)] = pinned.items()
    return load_file(hf_hub_download(source, "model.safetensors", revision=revision))


def _start_stages(stages, stored, freedom=FREEDOM):
    for number, stage in enumerate(stages):
        for index, block in enumerate(stage):
            prefix = f"blocks.{number}.{index}."
            steps = {block.widen: "conv_pw", block.filter: "conv_dw", block.narrow: "conv_pwl"}
            if not block.widen:
                steps = {block.filter: "conv_dw", block.narrow: "conv_pw"}
            for norm, (layer, name) in enumerate(steps.items(), 1):
                _start(layer, *_folded(stored, prefix, name, f"bn{norm}"), freedom)
            for layer, name in ((block.sum, "se.conv_reduce."), (block.gate, "se.conv_expand.")):
                if layer:
                    _start(
                        layer, *(stored[prefix + name + key] for key in ("weight", "bias")), freedom
                    )


def _start(layer, weight, bias, freedom=FREEDOM):
    if layer.groups > 1:  # on a CPU, the gradients of these few taps cost many times the rest
        layer.load_state_dict({"weight": weight, "bias": bias})
        layer.requires_grad_(False)
        return
    size = weight.square().mean((1, 2, 3), keepdim=True).sqrt()
    for name, start, unit in (("weight", weight, freedom * size), ("bias", bias, freedom / 2)):
        nn.init.zeros_(getattr(layer, name))
        register_parametrization(layer, name, Tether(start, unit))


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
    lab = centred(torch.from_numpy(Labelled(np.uint8(255 * rgb), None).working().color)).numpy()
    given = np.c_[lab.reshape(3, -1).T, np.ones(64 * 64)]
    fitted = np.linalg.lstsq(given, (rgb.reshape(-1, 3) - MEAN) / SPREAD)[0]
    mapped = torch.einsum("lc,ocyx->olyx", torch.from_numpy(fitted).float(), weight)
    return mapped[:, :3], bias + mapped[:, 3].sum((1, 2))
