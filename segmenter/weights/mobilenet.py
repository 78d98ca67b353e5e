"""MobileNetV3-small as an encoder, written once for NumPy and for training.

It starts from ImageNet's weights, so it knows fur, leaves and faces that few photos could teach.
"""

from typing import Any

from segmenter.weights.layers import HARD_SWISH, RELU, Activation
from segmenter.weights.network import decode

BLOCKS = (1, 2, 3, 2, 3)  # in each stage
_UNGATED, _UNSTRIDED = 1, 3  # stages


def mobile_unet(layers: Any, lab: Any) -> list[Any]:
    """The decoder's features at each level, finest first."""
    skips = [layers.project(f"skip{i}", planes) for i, planes in enumerate(encode(layers, lab))]
    skips[-1] = layers.convolve("down4", skips[-1])
    return decode(layers, skips)


def encode(layers: Any, lab: Any) -> list[Any]:
    """The last features of each size, from a half to a thirty-second."""
    levels = [layers.pointwise("stem", layers.patches(lab), HARD_SWISH)]
    for stage, count in enumerate(BLOCKS):
        activation = RELU if stage < 2 else HARD_SWISH
        if stage == _UNSTRIDED:
            planes = _block(layers, stage, 0, levels.pop(), activation, stride=1)
        else:
            planes = _block(layers, stage, 0, levels[-1], activation, stride=2)
        for index in range(1, count):
            planes = planes + _block(layers, stage, index, planes, activation, stride=1)
        levels.append(planes)
    return levels


def _block(
    layers: Any, stage: int, index: int, planes: Any, activation: Activation, stride: int
) -> Any:
    name = f"block{stage}{index}"
    if stage:
        planes = layers.pointwise(f"{name}_widen", planes, activation)
    planes = layers.depthwise(f"{name}_filter", planes, activation, stride)
    if stage != _UNGATED:
        summary = layers.pointwise(f"{name}_sum", planes.mean((-2, -1), keepdims=True), RELU)
        planes = planes * (layers.pointwise(f"{name}_gate", summary) / 6 + 0.5).clip(0, 1)
    return layers.pointwise(f"{name}_narrow", planes)
