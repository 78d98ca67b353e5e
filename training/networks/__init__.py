"""The shipped networks, as PyTorch modules."""

from training.networks.heads import BoundaryNetwork, Judge, MaskNetwork, Projection
from training.networks.mobilenet import MobileEncoder
from training.networks.unet import Extra, PlainEncoder

__all__ = [
    "BoundaryNetwork",
    "Extra",
    "Judge",
    "MaskNetwork",
    "MobileEncoder",
    "PlainEncoder",
    "Projection",
]
