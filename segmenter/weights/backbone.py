"""DINOv2 features. The only module that imports PyTorch, and only when asked to."""

import threading
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from segmenter.errors import OptionError, SegmenterError
from segmenter.models import shipped
from segmenter.options import BackboneOptions

PATCH = 14
_LAYERS = (4, 8, 12)  # texture, parts and objects
_SHAPE = {"model_type": "dinov2", "hidden_size": 384, "num_hidden_layers": 12, "patch_size": PATCH}
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)[:, None, None]
_SPREAD = np.array([0.229, 0.224, 0.225], np.float32)[:, None, None]
_loading = threading.Lock()
_running = threading.Lock()  # PyTorch aborts when two threads use Apple's GPU at once


def features(rgb: np.ndarray, options: BackboneOptions) -> np.ndarray:
    """(layers, 384, rows, columns) unit vectors for (3, 14 * rows, 14 * columns) RGB in 0..1."""
    model, torch = load(options), _torch()
    with _running, torch.inference_mode():
        pixels = torch.from_numpy((rgb - _MEAN) / _SPREAD)[None].to(model.device, model.dtype)
        hidden, chosen = model.embeddings(pixels), []
        for depth, block in enumerate(model.encoder.layer, 1):
            hidden = block(hidden)
            if depth in _LAYERS:
                chosen.append(model.layernorm(hidden)[0, 1:])  # without the class token
        tokens = torch.nn.functional.normalize(torch.stack(chosen).float(), dim=2)
        planes = tokens.mT.cpu().numpy()
    return planes.reshape(len(_LAYERS), -1, rgb.shape[1] // PATCH, rgb.shape[2] // PATCH)


def load(options: BackboneOptions) -> Any:
    """The model, read once per process."""
    with _loading:
        return _load(str(options["backbone"]), _resolve(options["device"]))


def on_gpu(options: BackboneOptions) -> bool:
    return _resolve(options["device"]) != "cpu"


def _torch() -> Any:
    try:
        import torch
        import transformers  # noqa: F401
    except ImportError as error:
        raise SegmenterError(
            'deep weights need the deep extra: run pip install ".[deep]" in the project\'s folder'
        ) from error
    return torch


@cache
def _resolve(device: str) -> str:
    torch = _torch()
    present = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    chosen = {"auto": present[0], "cuda": "cuda:0"}.get(device, device)
    if chosen not in present:
        raise OptionError(f"there is no device {device!r} here; choose from {', '.join(present)}")
    return chosen


@cache
def _load(name: str, device: str) -> Any:
    from transformers import AutoModel

    revision = shipped("deep_projection").card["pretrained"].get(name, "main")
    try:
        model = AutoModel.from_pretrained(
            name, revision=revision, use_safetensors=True, trust_remote_code=False
        )
    except (OSError, ValueError, RuntimeError) as error:
        cause = (
            "it holds no readable model"
            if Path(name).is_dir()
            else "it is not cached and could not be downloaded"
        )
        raise SegmenterError(
            f"cannot load the backbone {name}: {cause}. Connect to the internet once, or set "
            "backbone to a folder with facebook/dinov2-small's config.json and model.safetensors"
        ) from error
    if any(getattr(model.config, key, None) != value for key, value in _SHAPE.items()):
        raise SegmenterError(f"the backbone {name} is not DINOv2-small, which deep weights need")
    return model.to(device).eval()
