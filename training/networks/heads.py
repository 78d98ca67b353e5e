"""Whole networks. `forward` is what ships; `logits` is what training fits."""

import torch
from torch import nn

from training.networks.unet import Decoder


class BoundaryNetwork(nn.Module):
    """The chance of a boundary at half the image's size, and an embedding at a quarter."""

    def __init__(self, encoder, embedding):
        super().__init__()
        self.encoder, self.decoder = encoder, Decoder(encoder.widths)
        self.edge = nn.Conv2d(Decoder.FINEST, 1, 1)
        self.embed = nn.Conv2d(encoder.widths[1], embedding, 1)

    def logits(self, *inputs):
        decoded = self.decoder(self.encoder(*inputs))
        return self.edge(decoded[0]) - 2, self.embed(decoded[1])  # boundaries are rare

    def forward(self, *inputs):
        edge, embedding = self.logits(*(planes[None] for planes in inputs))
        return edge.sigmoid()[0], embedding[0]


class MaskNetwork(nn.Module):
    """The chance of the object, or of a countable thing, at half the image's size."""

    def __init__(self, encoder):
        super().__init__()
        self.encoder, self.decoder = encoder, Decoder(encoder.widths)
        self.mask = nn.Conv2d(Decoder.FINEST, 1, 1)

    def logits(self, *inputs):
        return self.mask(self.decoder(self.encoder(*inputs))[0])

    def forward(self, *inputs):
        return self.logits(*(planes[None] for planes in inputs)).sigmoid()[0]


class Judge(nn.Module):
    """For each row of features, the share of people who separate two regions."""

    def __init__(self, features):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(features, 32), nn.ReLU(), nn.Linear(32, 16), nn.ReLU(), nn.Linear(16, 1)
        )

    def logits(self, features):
        return self.layers(features).squeeze(1)

    def forward(self, features):
        return self.logits(features).sigmoid()


class Projection(nn.Module):
    """Each of the backbone's layers on its own (C, 384) principal components."""

    def __init__(self, components):
        super().__init__()
        self.register_buffer("components", torch.as_tensor(components))

    def forward(self, features):
        return (self.components @ features.flatten(2)).unflatten(2, features.shape[2:])
