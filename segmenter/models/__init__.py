"""Running the shipped networks. Each `.onnx` file here carries a card that says where it came from.

`training/` builds them, and docs/models.md describes them.
"""

import json
import os
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from segmenter.image.resample import fit_shape

CARD_KEY = "segmenter"
STRIDE = 32  # the sides of a network's image are multiples of this
_LARGE = 1_000_000  # numbers in an input


class Model:
    """Safe to call from several threads, and after a fork, since it starts no threads."""

    def __init__(self, data: bytes) -> None:
        runtime = _runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._releasing = runtime.RunOptions()  # or a large image's memory would be kept for good
        self._releasing.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        self._session = runtime.InferenceSession(data, options, ["CPUExecutionProvider"])
        self._inputs = [one.name for one in self._session.get_inputs()]
        self.card = json.loads(self._session.get_modelmeta().custom_metadata_map[CARD_KEY])
        """Its `data`, `recipe`, the models that it `depends_on`, and `pretrained` sources."""
        self.settings: dict[str, Any] = self.card["settings"]
        """The thresholds and sizes that were fitted with it."""

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        arrays = (np.ascontiguousarray(array, np.float32) for array in inputs)
        named = dict(zip(self._inputs, arrays, strict=True))
        return self._session.run(None, named, self._releasing if inputs[0].size > _LARGE else None)


@cache
def shipped(name: str) -> Model:
    return Model((files(__package__) / f"{name}.onnx").read_bytes())


def view_shape(shape: tuple[int, int], pixels: float) -> tuple[int, int]:
    """A shape in whole strides, with about this many pixels."""
    rows, columns = fit_shape(shape, pixels / STRIDE**2)
    most = round(pixels / STRIDE**2)  # a very thin image is one stride thick, so it must be shorter
    return STRIDE * min(rows, most), STRIDE * min(columns, most)


@cache
def _runtime() -> Any:
    # Its official builds report to Microsoft by default, from the moment that they are imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime
