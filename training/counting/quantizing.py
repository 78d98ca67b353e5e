"""The counter in 8 bits, for large images."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization

from segmenter.models import CARD_KEY

_BLOCK = 16
_PERCENTILE = 99.99  # of each layer's values; making room for the rest would cost precision


def quantized(data, views, card):
    """`views` are packed inputs of one size, which show the range of each layer."""
    with TemporaryDirectory() as scratch:
        folded, result = Path(scratch, "folded.onnx"), Path(scratch, "result.onnx")
        _fold_constants(data, folded)
        nodes = (model := onnx.load(folded)).graph.node
        convolutions = [place for place, node in enumerate(nodes) if node.op_type == "Conv"]
        _widen(model.graph, nodes[convolutions[-1]])
        onnx.save(model, folded)
        quantization.quantize_static(
            folded,
            result,
            _Views(views),
            quantization.QuantFormat.QOperator,
            per_channel=True,
            reduce_range=True,  # or sums saturate on processors without VNNI
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_quantize=[n.name for n in nodes[convolutions[0] : convolutions[-1] + 1]],
            calibrate_method=quantization.CalibrationMethod.Percentile,
            extra_options={"CalibPercentile": _PERCENTILE},
        )
        model = onnx.load(result)
    _double_by_copying(model.graph)
    used = {node.domain for node in model.graph.node}
    imports = [one for one in model.opset_import if one.domain in used]
    model = onnx.helper.make_model(model.graph, opset_imports=imports)
    model.ir_version = onnx.load_from_string(data).ir_version
    onnx.helper.set_model_props(model, {CARD_KEY: json.dumps(card)})
    return model.SerializeToString()


class _Views(quantization.CalibrationDataReader):
    def __init__(self, views):
        self._inputs = ({"packed": view} for view in views)

    def get_next(self):
        return next(self._inputs, None)


def _fold_constants(data, path):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    onnxruntime.InferenceSession(data, options)


def _widen(graph, head):
    """With blank answers after the real ones: the runtime's fast path takes channels by 16."""
    for tensor in (one for one in graph.initializer if one.name in head.input):
        array = onnx.numpy_helper.to_array(tensor)
        wider = np.concatenate([array, np.zeros_like(array[: _BLOCK - len(array)])])
        tensor.CopyFrom(onnx.numpy_helper.from_array(wider, tensor.name))
    graph.output[0].type.tensor_type.shape.dim[0].dim_value = _BLOCK
    del graph.value_info[:]


def _double_by_copying(graph):
    """The runtime resizes bytes slowly. It keeps channels last, so these transposes cancel."""
    make, nodes = onnx.helper.make_node, []
    for node in graph.node:
        if node.op_type == "Resize" and any(one.s == b"nearest" for one in node.attribute):
            last, wide, tall, shape, twice, both = (f"{node.name}.{step}" for step in range(6))
            nodes += [
                make("Transpose", node.input[:1], [last], perm=[0, 2, 3, 1]),
                make("Concat", [last, last], [wide], axis=3),
                make("Concat", [wide, wide], [tall], axis=2),
                make("Shape", [last], [shape]),
                make("Mul", [shape, "doubling"], [twice]),
                make("Reshape", [tall, twice], [both]),
                make("Transpose", [both], node.output, perm=[0, 3, 1, 2]),
            ]
        else:
            nodes.append(node)
    read = {name for node in nodes for name in node.input}
    constants = [one for one in graph.initializer if one.name in read]
    constants.append(onnx.numpy_helper.from_array(np.array([1, 2, 2, 1]), "doubling"))
    graph.CopyFrom(onnx.helper.make_graph(nodes, graph.name, graph.input, graph.output, constants))
