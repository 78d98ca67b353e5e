"""From a PyTorch module to the bytes of an ONNX file that says where it came from."""

import json
from copy import deepcopy

import numpy as np
import onnx
import torch
from torch.nn.utils import parametrize

from segmenter.models import CARD_KEY

_OPSET, _IR_VERSION = 18, 9  # within what the lowest declared onnxruntime reads


def to_onnx(network, examples, outputs, card):
    """`examples` are inputs by name. The last two axes of planes may vary, and a table's rows."""
    network = _plain(network)
    free = torch.export.Dim.DYNAMIC
    shapes = torch.export.ShapesCollection()
    for one in examples.values():
        shapes[one] = {0: free} if one.ndim == 2 else {one.ndim - 2: free, one.ndim - 1: free}
    arguments = tuple(examples.values())
    model = torch.onnx.export(
        network,
        arguments,
        input_names=list(examples),
        output_names=outputs,
        dynamic_shapes=shapes.dynamic_shapes(network, arguments),
        opset_version=_OPSET,
        verbose=False,
    ).model_proto
    _forget_source(model)
    _store_as_float16(model.graph)
    model.ir_version = _IR_VERSION
    onnx.helper.set_model_props(model, {CARD_KEY: json.dumps(card)})
    return model.SerializeToString()


def _plain(network):
    """A copy for inference, whose weights are constants."""
    network = deepcopy(network).eval().to(memory_format=torch.contiguous_format)
    for parent in list(network.modules()):
        for name, layer in parent.named_children():
            if parametrize.is_parametrized(layer):
                shape = layer.in_channels, layer.out_channels, layer.kernel_size, layer.stride
                fixed = torch.nn.Conv2d(*shape, layer.padding)
                fixed.load_state_dict({"weight": layer.weight, "bias": layer.bias})
                setattr(parent, name, fixed)
    return network


def _forget_source(model):
    """The exporter notes stack traces, with this machine's paths in them."""
    graph = model.graph
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
        part.doc_string = ""


def _store_as_float16(graph):
    """Half the size. onnxruntime casts the weights back once, as it opens the file."""
    casts = []
    for tensor in graph.initializer:
        array = onnx.numpy_helper.to_array(tensor)
        if array.dtype == np.float32 and array.ndim > 1:
            name, stored = tensor.name, f"{tensor.name}.float16"
            tensor.CopyFrom(onnx.numpy_helper.from_array(array.astype(np.float16), stored))
            casts.append(onnx.helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT))
    nodes = [*casts, *deepcopy(list(graph.node))]
    del graph.node[:]
    graph.node.extend(nodes)
