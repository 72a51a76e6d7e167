"""Quantization of an exported ONNX file to int8, for the CPU."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
from onnx.external_data_helper import uses_external_data
from onnxruntime.quantization import quantize_dynamic

from slotscout.inference.runtime import OnnxFile
from slotscout.text.tokenizer import Window
from slotscout_training.export.config import QuantizationLevel
from slotscout_training.export.static_quantization import apply_static_scales
from slotscout_training.model.network import ENCODER_NODE_SCOPE
from slotscout_training.scope.scorer import INTENT_SCORER_NODE_SCOPE

# The smallest square matrix of a head that is worth quantizing.
_MIN_HEAD_MATRIX_SIZE = 256


def quantize_to_int8(
    onnx_file: OnnxFile, level: QuantizationLevel, sample_windows: Sequence[Window]
) -> bytes | None:
    """Return the content of the float32 `onnx_file` quantized at `level`, or None if it has no node of that level.

    The scales of the activations are measured on `sample_windows`.
    """
    model = onnx.load_from_string(onnx_file.content)
    node_names = list(_iter_quantized_node_names(model.graph, level))
    if not node_names:  # `quantize_dynamic` would take an empty list to mean all nodes.
        return None
    quantized_model = _quantize_nodes(model, node_names)
    apply_static_scales(quantized_model, onnx_file.external_data, sample_windows)
    int8_content: bytes = quantized_model.SerializeToString()
    return int8_content


def _iter_quantized_node_names(graph: onnx.GraphProto, level: QuantizationLevel) -> Iterator[str]:
    """Yield the names of the nodes that `level` quantizes: see `QuantizationLevel`."""
    weight_shapes = {tensor.name: tuple(tensor.dims) for tensor in graph.initializer}
    for node in graph.node:
        is_quantized = False
        if node.op_type == "Attention":
            is_quantized = True
        elif node.op_type == "MatMul" and (weight_shape := weight_shapes.get(node.input[1])):
            input_size, output_size = weight_shape[0], weight_shape[-1]
            if ENCODER_NODE_SCOPE in node.name:
                is_down_projection = input_size > output_size
                is_quantized = level == "full" or not is_down_projection
            elif INTENT_SCORER_NODE_SCOPE not in node.name:
                is_quantized = level == "full" and input_size == output_size >= _MIN_HEAD_MATRIX_SIZE
        if is_quantized:
            yield node.name


def _quantize_nodes(model: onnx.ModelProto, node_names: list[str]) -> onnx.ModelProto:
    """Return `model` with int8 weights and dynamically quantized activations in the named nodes."""
    # The quantizer would read external tensors from disk, so it sees them as inputs.
    graph, input_count = model.graph, len(model.graph.input)
    external_tensors = [tensor for tensor in graph.initializer if uses_external_data(tensor)]
    for tensor in external_tensors:
        graph.input.append(onnx.helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims))
        graph.initializer.remove(tensor)
    with TemporaryDirectory() as directory:
        output_path = Path(directory) / "int8.onnx"
        logging.disable(logging.WARNING)  # The quantizer recommends fusions that the export has already made.
        try:
            quantize_dynamic(
                model,
                output_path,
                per_channel=True,
                reduce_range=True,  # With all eight bits, sums overflow on processors without VNNI.
                nodes_to_quantize=node_names,
                extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
            )
        finally:
            logging.disable(logging.NOTSET)
        quantized_model = onnx.load(output_path)
    del quantized_model.graph.input[input_count:]
    quantized_model.graph.initializer.extend(external_tensors)
    return quantized_model
