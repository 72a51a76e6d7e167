"""Replaces the dynamic activation scales of an int8 graph with constants.

A dynamic scale is computed from the whole batch, so a window's outputs would depend on the other windows.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper

from slotscout.inference.graph import create_input_feed
from slotscout.inference.runtime import OnnxFile, create_cpu_session
from slotscout.text.tokenizer import Window, pad_windows
from slotscout_training.export.onnx_export import ONNX_RUNTIME_DOMAIN

_UINT8_MAX = 255


def apply_static_scales(
    model: onnx.ModelProto, external_data: Mapping[str, bytes], sample_windows: Sequence[Window]
) -> None:
    """Give each quantized activation of `model` a constant scale and zero point, in place.

    The scale covers the activation's range over `sample_windows`. Values outside that range are clipped.
    """
    graph = model.graph
    quantizers = [node for node in graph.node if node.op_type == "DynamicQuantizeLinear"]
    if not quantizers:
        return
    ranges = _measure_activation_ranges(model, external_data, quantizers, sample_windows)
    for node, (minimum, maximum) in zip(quantizers, ranges, strict=True):
        output_name, scale_name, zero_point_name = node.output
        scale = (maximum - minimum) / _UINT8_MAX
        zero_point = round(-minimum / scale)
        graph.initializer.append(numpy_helper.from_array(np.array(scale, np.float32), scale_name))
        graph.initializer.append(numpy_helper.from_array(np.array(zero_point, np.uint8), zero_point_name))
        input_names = [*node.input, scale_name, zero_point_name]
        node.CopyFrom(helper.make_node("QuantizeLinear", input_names, [output_name], node.name))
    _fuse_integer_matmuls(graph)


def _measure_activation_ranges(
    model: onnx.ModelProto,
    external_data: Mapping[str, bytes],
    quantizers: Sequence[onnx.NodeProto],
    sample_windows: Sequence[Window],
) -> list[tuple[float, float]]:
    """Return the minimum and the maximum of each quantizer's input over `sample_windows`."""
    # A quantizer's second and third outputs are its scale and zero point. Expose them only to this session.
    output_names = [name for node in quantizers for name in node.output[1:]]
    model.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in output_names)
    session = create_cpu_session(OnnxFile(model.SerializeToString(), external_data))
    del model.graph.output[-len(output_names) :]

    outputs = np.array(
        [session.run(output_names, create_input_feed(pad_windows([window]))) for window in sample_windows]
    )
    scales, zero_points = outputs[:, ::2], outputs[:, 1::2]  # [window, quantizer]
    minimums = (-zero_points * scales).min(0)
    maximums = ((_UINT8_MAX - zero_points) * scales).max(0)
    return list(zip(minimums.tolist(), maximums.tolist(), strict=True))


def _fuse_integer_matmuls(graph: onnx.GraphProto) -> None:
    """Fuse each chain of MatMulInteger, Cast, Mul and an optional bias Add into one MatMulIntegerToFloat.

    ONNX Runtime does this itself at load time, but only if the activation's scale is not a constant.
    """
    producers = {name: node for node in graph.node for name in node.output}
    consumers = {name: node for node in graph.node for name in node.input}
    vector_names = {tensor.name for tensor in graph.initializer if len(tensor.dims) == 1}
    for matmul in [node for node in graph.node if node.op_type == "MatMulInteger"]:
        cast = consumers[matmul.output[0]]
        rescale = consumers[cast.output[0]]
        scale_product = producers[rescale.input[1]]
        fused_nodes = [cast, scale_product, rescale]
        operand_names, zero_point_names = matmul.input[:2], matmul.input[2:]
        input_names = [*operand_names, *scale_product.input, *zero_point_names]

        next_node = consumers[rescale.output[0]]
        bias_names = [name for name in next_node.input if name in vector_names]
        if next_node.op_type == "Add" and bias_names:
            input_names += bias_names
            fused_nodes.append(next_node)

        fused_matmul = helper.make_node(
            "MatMulIntegerToFloat",
            input_names,
            fused_nodes[-1].output,
            matmul.name,
            domain=ONNX_RUNTIME_DOMAIN,
        )
        matmul.CopyFrom(fused_matmul)
        for node in fused_nodes:
            graph.node.remove(node)
