"""What a recipe works with: the data, the models so far, and how hard to try."""

from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path

import numpy as np
import torch

from segmenter import models
from segmenter.models import Model
from training.cards import CARDS
from training.data import bsds
from training.export import to_onnx
from training.networks import (
    BoundaryNetwork,
    CountNetwork,
    Describer,
    DetailNetwork,
    HintNetwork,
    Judge,
    Projection,
)
from training.networks.hints import HINTS, TOKENS
from training.object_data import ECSSD_FITTED, ecssd


@dataclass(frozen=True, eq=False)
class Workshop:
    data: Path
    output: Path
    cache: Path
    effort: float
    rng: np.random.Generator

    @cached_property
    def photos(self):
        return bsds(self.data / "bsds500" / "train")

    @cached_property
    def objects(self):
        return ecssd(self.data / "ecssd")[:ECSSD_FITTED]

    def scaled(self, count):
        """A number of steps or of generated images."""
        return max(3, int(count * self.effort))

    def file(self, name):
        """A model as built into the output folder, or else as shipped."""
        path = self.output / f"{name}.onnx"
        return (path if path.exists() else files(models) / path.name).read_bytes()

    def model(self, name):
        return Model(self.file(name))

    def save(self, built):
        """A recipe's files all at once, so that a broken-off run leaves no unmatched pair."""
        self.output.mkdir(parents=True, exist_ok=True)
        for name, data in built.items():
            (self.output / f"{name}.onnx").write_bytes(data)


def exported(name, network):
    return to_onnx(network, *_signature(network), CARDS[name])


def _signature(network):
    """Example inputs, and the names of the outputs."""
    if isinstance(network, Judge):
        return {"features": torch.zeros(5, network.layers[0].in_features)}, ["apart"]
    if isinstance(network, Projection):
        layers, _, channels = network.components.shape
        return {"features": torch.zeros(layers, channels, 5, 7)}, ["tokens"]
    if isinstance(network, CountNetwork):
        return {"packed": torch.zeros(12, 64, 96)}, ["cells"]
    if isinstance(network, DetailNetwork):
        return {"packed": torch.zeros(16, 64, 96)}, ["opacity", "doubt"]
    if isinstance(network, Describer):
        return {"rgb": torch.zeros(3, 150, 210)}, [f"stage{number}" for number in range(1, 6)]
    if isinstance(network, HintNetwork):
        inputs = {"rgb": torch.zeros(3, 192, 192), "hints": torch.zeros(HINTS, 96, 96)}
        return inputs | ({"tokens": torch.zeros(TOKENS, 12, 12)} if network.deep else {}), [
            "logits"
        ]
    inputs = {"lab": torch.zeros(3, 128, 192)}
    if extra := getattr(network.encoder, "extra", None):
        cell = 2 << extra.level
        inputs["cues"] = torch.zeros(extra.channels, 128 // cell, 192 // cell)
    return inputs, ["boundary", "embedding"] if isinstance(network, BoundaryNetwork) else ["chance"]
