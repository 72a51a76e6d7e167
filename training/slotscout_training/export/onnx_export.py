"""Export of an `InferenceModule` to a float32 ONNX file with fused attention."""

import io
import logging
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx.external_data_helper import set_external_data
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_by_fusion
from transformers import PreTrainedConfig

from slotscout.bundle.manifest import EMBEDDINGS_FILE
from slotscout.errors import SlotscoutError
from slotscout.inference.graph import INPUT_NAMES, OUTPUT_NAMES, GraphOutputs, create_session_graph
from slotscout.inference.runtime import OnnxFile, create_cpu_session
from slotscout.text.tokenizer import Window
from slotscout_training.export.inference_module import InferenceModule, create_torch_graph
from slotscout_training.model.collation import collate_inputs
from slotscout_training.model.word_embeddings import Int8Embeddings

# The operator domain of ONNX Runtime's fused kernels.
ONNX_RUNTIME_DOMAIN = "com.microsoft"

_OPSET_VERSION = 17
_RELATIVE_TOLERANCE = 5e-3
_ABSOLUTE_TOLERANCE = 0.05
# The encoder architectures whose attention is known to fuse. For these, a failure to fuse is an error.
# Other architectures still work unfused, but more slowly.
_FUSABLE_MODEL_TYPES = ("bert",)

logger = logging.getLogger(__name__)


def export_to_onnx(
    module: InferenceModule, embeddings: Int8Embeddings, sample_windows: Sequence[Window]
) -> OnnxFile:
    """Return the ONNX file of `module`, which must be on the CPU, with its word `embeddings` as external data.

    The file is checked against PyTorch on `sample_windows`. They should differ in length, to exercise padding.

    Raises:
        SlotscoutError: Attention is not fused although it should be, or the outputs differ from PyTorch's.
    """
    encoder = module.network.encoder
    float_embeddings = encoder.get_input_embeddings()
    encoder.set_input_embeddings(embeddings)
    try:
        model = _trace_module(module, [sample_windows[0], sample_windows[-1]])
    finally:
        encoder.set_input_embeddings(float_embeddings)
    external_data = {EMBEDDINGS_FILE: _externalize_embeddings(model.graph)}
    onnx_file = OnnxFile(_fuse_operators(model, encoder.config).SerializeToString(), external_data)
    _check_parity(onnx_file, module, sample_windows)
    return onnx_file


def _externalize_embeddings(graph: onnx.GraphProto) -> bytes:
    """Make the only int8 tensor of `graph` refer to `EMBEDDINGS_FILE`, and return the content of that file."""
    [tensor] = [tensor for tensor in graph.initializer if tensor.data_type == onnx.TensorProto.INT8]
    content: bytes = tensor.raw_data
    set_external_data(tensor, EMBEDDINGS_FILE, offset=0, length=len(content))
    tensor.ClearField("raw_data")
    return content


def _trace_module(module: InferenceModule, windows: Sequence[Window]) -> onnx.ModelProto:
    buffer = io.BytesIO()
    with warnings.catch_warnings(
        action="ignore"
    ):  # The tracer warns about every Python branch in the encoder.
        torch.onnx.export(
            module,
            tuple(collate_inputs(windows, torch.device("cpu"))),
            buffer,  # type: ignore[arg-type]
            input_names=INPUT_NAMES,
            output_names=OUTPUT_NAMES,
            dynamic_axes={name: {0: "window", 1: "token"} for name in INPUT_NAMES},
            opset_version=_OPSET_VERSION,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())


def _fuse_operators(model: onnx.ModelProto, encoder_config: PreTrainedConfig) -> onnx.ModelProto:
    """Replace the encoder's subgraphs with ONNX Runtime's fused kernels."""
    options = FusionOptions("bert")
    options.enable_embed_layer_norm = False
    optimizer = optimize_by_fusion(
        model, "bert", encoder_config.num_attention_heads, encoder_config.hidden_size, options
    )
    _check_attention_fusion(optimizer.get_fused_operator_statistics()["Attention"], encoder_config)
    fused_model: onnx.ModelProto = optimizer.model
    _split_skip_layer_norms(fused_model.graph)
    fused_model.opset_import.append(onnx.helper.make_opsetid(ONNX_RUNTIME_DOMAIN, 1))
    optimizer.topological_sort()
    return fused_model


def _check_attention_fusion(fused_count: int, encoder_config: PreTrainedConfig) -> None:
    layer_count = encoder_config.num_hidden_layers
    if fused_count >= layer_count:
        return
    message = f"Attention was fused in only {fused_count} of the encoder's {layer_count} layers"
    if encoder_config.model_type in _FUSABLE_MODEL_TYPES:
        raise SlotscoutError("export_failed", f"{message}. Check the versions of torch and transformers.")
    logger.warning("%s, so it will parse more slowly than a BERT model of the same size.", message)


def _split_skip_layer_norms(graph: onnx.GraphProto) -> None:
    """Replace each SkipLayerNormalization node with Add nodes and a LayerNormalization node.

    Attention fusion needs the fused form, but a CPU runs the separate nodes faster. The CUDA provider fuses
    them again when it loads the file.
    """
    for node in [node for node in graph.node if node.op_type == "SkipLayerNormalization"]:
        partial_sum, skip, scale, shift, *optional_bias = node.input
        for index, term in enumerate([*optional_bias, skip]):
            sum_name = f"{node.name}/sum{index}"
            graph.node.append(onnx.helper.make_node("Add", [partial_sum, term], [sum_name], sum_name))
            partial_sum = sum_name
        epsilon = onnx.helper.get_node_attr_value(node, "epsilon")
        layer_norm = onnx.helper.make_node(
            "LayerNormalization", [partial_sum, scale, shift], node.output, node.name, epsilon=epsilon
        )
        graph.node.append(layer_norm)
        graph.node.remove(node)


def _check_parity(onnx_file: OnnxFile, module: InferenceModule, sample_windows: Sequence[Window]) -> None:
    """Compare the ONNX file with `module`, on a padded batch and on a single window."""
    onnx_graph = create_session_graph(create_cpu_session(onnx_file))
    torch_graph = create_torch_graph(module)
    for windows in (sample_windows, sample_windows[:1]):
        onnx_outputs = onnx_graph(windows, with_hidden_states=False)
        torch_outputs = torch_graph(windows, with_hidden_states=False)
        for row, window in enumerate(windows):
            actual = _get_compared_outputs(onnx_outputs, row, window)
            expected = _get_compared_outputs(torch_outputs, row, window)
            for name in expected:
                if not np.allclose(actual[name], expected[name], _RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE):
                    raise SlotscoutError(
                        "export_failed", f"The {name} of the ONNX file differ from PyTorch's."
                    )


def _get_compared_outputs(
    outputs: GraphOutputs[NDArray[Any]], row: int, window: Window
) -> dict[str, NDArray[Any]]:
    """Return the outputs of one window that the parity check compares, without their padding."""
    word_count = len(window.word_offsets)
    return {
        "intent probabilities": outputs.intent_probabilities[row],
        "intent confidences": outputs.intent_confidences[row],
        "span gains": outputs.span_gains[row, :word_count, :word_count],
        "novelty features": outputs.novelty_features[row, :word_count],
    }
