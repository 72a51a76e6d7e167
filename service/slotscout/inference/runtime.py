"""Creates ONNX Runtime sessions on the requested device."""

import logging
import math
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from slotscout.errors import SlotscoutError, UnavailableError
from slotscout.inference.graph import Graph, validate_session
from slotscout.settings import Device
from slotscout.system.cpu import get_cpu_count
from slotscout.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from onnxruntime import InferenceSession, SessionOptions

_CUDA_PROVIDER = "CUDAExecutionProvider"
# Further threads would only contend for the global interpreter lock.
_MAX_THREAD_COUNT = 8

logger = logging.getLogger(__name__)


class OnnxFile(NamedTuple):
    """The content of an ONNX file, and that of the files that hold its external tensors, by file name."""

    content: bytes
    external_data: Mapping[str, bytes]

    @property
    def byte_count(self) -> int:
        return len(self.content) + sum(map(len, self.external_data.values()))


def get_thread_count(process_count: int = 1) -> int:
    """Return the number of threads that may run inference concurrently in each of `process_count` processes."""
    return min(math.ceil(get_cpu_count() / process_count), _MAX_THREAD_COUNT)


def create_cpu_session(onnx_file: OnnxFile, thread_count: int = 1) -> "InferenceSession":
    """Load an ONNX file on the CPU, with `thread_count` intra-op threads.

    One thread gives the highest throughput per core. More threads lower the latency if cores are idle.
    """
    onnxruntime = _import_onnxruntime()
    options = _create_session_options(onnx_file)
    options.intra_op_num_threads = thread_count
    options.add_session_config_entry("session.force_spinning_stop", "1")  # threads sleep between runs
    options.enable_mem_pattern = False  # the pattern would be planned again for every input length
    options.add_session_config_entry("session.use_external_initializer_file_buffers_directly", "1")
    session = onnxruntime.InferenceSession(
        onnx_file.content,
        options,
        ["CPUExecutionProvider"],
        enable_fallback=False,
        disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is slower on a CPU
    )
    session.external_data = onnx_file.external_data  # The session reads these buffers, but does not own them.
    return session


def can_use_cuda(device: Device) -> bool:
    """Return whether `device` allows a GPU and this build of ONNX Runtime has the CUDA provider."""
    return device != "cpu" and _CUDA_PROVIDER in _import_onnxruntime().get_available_providers()


def load_cuda_graph(
    read_onnx_file: Callable[[], OnnxFile], tokenizer: Tokenizer, device: Device
) -> Graph | None:
    """Load and warm up a graph on the GPU, or return None if the CPU is to be used.

    Tries CUDA graph capture first, and then uncaptured execution. Raises `UnavailableError` if `device` is
    "cuda" and neither works.
    """
    reason = "this build of ONNX Runtime has no CUDA provider; install the `gpu` extra instead of `cpu`"
    if can_use_cuda(device):
        _import_onnxruntime().preload_dlls()
        onnx_file = read_onnx_file()
        for use_capture in (True, False):
            try:
                return _create_cuda_graph(onnx_file, tokenizer, use_capture=use_capture)
            except SlotscoutError:  # the file is unusable, not the GPU
                raise
            except Exception as error:  # ONNX Runtime's errors have no narrower base class
                reason = str(error)
                logger.warning("%s cannot be used: %s", "CUDA graphs" if use_capture else "The GPU", reason)
    if device == "cuda":
        raise UnavailableError("no_gpu", f"SLOTSCOUT_DEVICE is cuda, but {reason}.")
    return None


def _create_cuda_graph(onnx_file: OnnxFile, tokenizer: Tokenizer, *, use_capture: bool) -> Graph:
    """Create a fixed-shape graph on the GPU, and check each shape against unpadded runs."""
    from slotscout.inference.cuda_graphs import FixedShapeGraph  # imports ONNX Runtime

    providers = [(_CUDA_PROVIDER, {"enable_cuda_graph": "1" if use_capture else "0"})]
    session = _import_onnxruntime().InferenceSession(
        onnx_file.content, _create_session_options(onnx_file), providers, enable_fallback=False
    )
    # Without the CUDA libraries, the session loads on the CPU and raises no error.
    if _CUDA_PROVIDER not in session.get_providers():
        raise RuntimeError("the CUDA provider did not load; check the driver, CUDA and cuDNN")
    validate_session(session)
    [warmup_window] = tokenizer.encode_windows("a")
    graph = FixedShapeGraph(session, "cuda", tokenizer.window_tokens, warmup_window)
    graph.check_outputs(tokenizer)
    return graph


def _create_session_options(onnx_file: OnnxFile) -> "SessionOptions":
    """Return options with the external data of `onnx_file`, which must live until the session is created."""
    options = _import_onnxruntime().SessionOptions()
    for name, content in onnx_file.external_data.items():
        options.add_external_initializers_from_files_in_memory([name], [content], [len(content)])
    return options


def _import_onnxruntime() -> ModuleType:
    try:
        import onnxruntime
    except ImportError:
        raise UnavailableError(
            "no_runtime", "ONNX Runtime is not installed. Install slotscout with the `cpu` or `gpu` extra."
        ) from None
    module: ModuleType = onnxruntime
    return module
