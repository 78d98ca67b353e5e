"""The shipped networks, as PyTorch modules."""

from training.networks.counter import CountNetwork
from training.networks.detail import DetailNetwork
from training.networks.heads import BoundaryNetwork, Judge, MaskNetwork, Projection
from training.networks.hints import HintNetwork
from training.networks.mobilenet import Describer, MobileEncoder
from training.networks.unet import Extra, PlainEncoder

__all__ = [
    "BoundaryNetwork",
    "CountNetwork",
    "Describer",
    "DetailNetwork",
    "Extra",
    "HintNetwork",
    "Judge",
    "MaskNetwork",
    "MobileEncoder",
    "PlainEncoder",
    "Projection",
]
