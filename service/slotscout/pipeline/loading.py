"""Loads a bundle's ONNX graph on a device, and checks it with a warm-up run."""

from typing import Final, NamedTuple

from slotscout.bundle.bundle import Bundle, UnusableBundleError
from slotscout.bundle.manifest import TOKENIZER_FILE
from slotscout.inference.graph import create_session_graph
from slotscout.inference.predictor import Predictor
from slotscout.inference.runtime import OnnxFile, create_cpu_session, get_thread_count, load_cuda_graph
from slotscout.settings import Device
from slotscout.text.tokenizer import Tokenizer

GPU_MAX_BATCH_TOKENS: Final = 8_192
_CPU_MAX_BATCH_TOKENS = 256

_LOW_LATENCY_THREAD_COUNT = 2
# The low-latency predictor holds a second copy of the weights, so large models do without it.
_LOW_LATENCY_MAX_FILE_BYTES = 50_000_000


class LoadedPredictors(NamedTuple):
    """The predictors of one model. The fields are those of `Parser`."""

    device: Device
    predictor: Predictor
    low_latency_predictor: Predictor | None = None


def load_predictors(bundle: Bundle, requested_device: Device, *, has_spare_core: bool) -> LoadedPredictors:
    """Load the bundle's graph on the GPU if `requested_device` and the machine allow it, or else on the CPU.

    `has_spare_core` adds the low-latency predictor.
    Raises `UnavailableError` if the bundle is unusable, or if "cuda" is requested and is not available.
    """
    manifest = bundle.manifest
    tokenizer = Tokenizer(bundle.read_file(TOKENIZER_FILE).decode(), manifest.window_tokens)
    gpu_graph = load_cuda_graph(
        lambda: bundle.read_graph(manifest.gpu_graph_file), tokenizer, requested_device
    )
    if gpu_graph:
        predictor = Predictor(gpu_graph, tokenizer, manifest.labels, GPU_MAX_BATCH_TOKENS)
        warm_up_predictor(predictor, bundle)
        return LoadedPredictors("cuda", predictor)

    onnx_file = bundle.read_graph(manifest.cpu_graph_file)
    predictor = _load_cpu_predictor(bundle, onnx_file, tokenizer, intra_op_thread_count=1)
    low_latency_predictor = None
    if has_spare_core and onnx_file.byte_count <= _LOW_LATENCY_MAX_FILE_BYTES:
        low_latency_predictor = _load_cpu_predictor(bundle, onnx_file, tokenizer, _LOW_LATENCY_THREAD_COUNT)
    return LoadedPredictors("cpu", predictor, low_latency_predictor)


def _load_cpu_predictor(
    bundle: Bundle, onnx_file: OnnxFile, tokenizer: Tokenizer, intra_op_thread_count: int
) -> Predictor:
    session = create_cpu_session(onnx_file, intra_op_thread_count)
    predictor = Predictor(
        graph=create_session_graph(session),
        tokenizer=tokenizer,
        labels=bundle.manifest.labels,
        max_batch_tokens=_CPU_MAX_BATCH_TOKENS if bundle.manifest.supports_batching else 0,
        allows_padding=False,  # so a window has the same outputs in any batch, and costs only its own tokens
        thread_count=get_thread_count(),
    )
    warm_up_predictor(predictor, bundle)
    return predictor


def warm_up_predictor(predictor: Predictor, bundle: Bundle) -> None:
    """Predict a short text and one that fills a window. Raises `UnusableBundleError` for invalid outputs."""
    for prediction in predictor.predict_texts(["a b", "a " * bundle.manifest.window_tokens]):
        if not prediction.intent_probabilities.sum() > 0:  # NaN fails every comparison
            raise UnusableBundleError(
                bundle.name, "the model's output contains NaN, so its training diverged"
            )
        feature_count = prediction.novelty_features.shape[1]
        if feature_count != bundle.graph_feature_count:
            raise UnusableBundleError(
                bundle.name,
                f"its graph outputs {feature_count} novelty features; expected {bundle.graph_feature_count}",
            )
