"""Runs a graph in a few fixed input shapes, so that CUDA can capture each shape once and replay it."""

import weakref
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession, OrtValue, RunOptions

from slotscout.inference.graph import GraphOutputs, create_input_feed, get_output_count, get_output_names
from slotscout.system.iteration import iter_chunks
from slotscout.text.tokenizer import Tokenizer, Window, pad_windows

_BATCH_SIZES = (1, 4, 16, 64, 256)
# The padded lengths below the model's full window, which is always a length too.
_SEQUENCE_LENGTHS = (16, 32, 64)
# A shape has at most this many tokens. Span scoring needs memory for every pair of words of every window.
_MAX_SHAPE_TOKENS = 8_192
# ONNX Runtime captures a shape only after several regular runs of it.
_WARMUP_RUN_COUNT = 3
# The `gpu_graph_id` with which ONNX Runtime neither captures nor replays a run.
_UNCAPTURED_GRAPH_ID = -1
# Texts of different lengths that fit the shortest shape.
_CHECK_TEXTS = ("one, two or three", "b", "is it 5?")
# The largest difference in a novelty feature between a padded and an unpadded float16 run.
_PADDING_TOLERANCE = 0.1

# Captured graphs allow one calling thread. All models share it, so that no run interrupts a capture.
_device_thread = ThreadPoolExecutor(1, thread_name_prefix="device")

# The runners of graphs that are no longer used. Freeing device memory in another thread would invalidate a
# capture in progress, so the device thread frees them before its next run.
_retired_runners: deque[dict["_Shape", "_ShapeRunner"]] = deque()

_InputFeed = dict[str, NDArray[np.int64]]


class _Shape(NamedTuple):
    batch_size: int
    sequence_length: int


class FixedShapeGraph:
    """A `Graph` that pads each batch to the smallest prepared shape that holds it."""

    def __init__(
        self,
        session: InferenceSession,
        device: str,
        window_tokens: int,
        warmup_window: Window,
        batch_sizes: Sequence[int] = _BATCH_SIZES,
    ) -> None:
        """Allocate and warm up every shape. `warmup_window` must be short, and `batch_sizes` ascending."""
        self._output_names = get_output_names(session)
        self._sequence_lengths = [length for length in _SEQUENCE_LENGTHS if length < window_tokens]
        self._sequence_lengths.append(window_tokens)
        self._batch_sizes_by_length = {
            length: [size for size in batch_sizes if size == 1 or size * length <= _MAX_SHAPE_TOKENS]
            for length in self._sequence_lengths
        }
        self._runners: dict[_Shape, _ShapeRunner] = {}  # they hold the only references to the session
        weakref.finalize(self, _retired_runners.append, self._runners)
        shapes = [
            _Shape(size, length) for length, sizes in self._batch_sizes_by_length.items() for size in sizes
        ]
        for graph_id, shape in enumerate(shapes, 1):
            inputs = _pad_to_shape([warmup_window], shape)
            future = _device_thread.submit(_ShapeRunner, session, device, graph_id, inputs)
            self._runners[shape] = future.result()

    def __call__(self, windows: Sequence[Window], *, with_hidden_states: bool) -> GraphOutputs[NDArray[Any]]:
        """Return the outputs for `windows`, followed by those of any padding rows."""
        output_names = self._output_names[: get_output_count(with_hidden_states=with_hidden_states)]
        max_token_count = max(len(window.token_ids) for window in windows)
        sequence_length = _round_up(max_token_count, self._sequence_lengths)
        batch_sizes = self._batch_sizes_by_length[sequence_length]
        futures = []
        for batch in iter_chunks(windows, batch_sizes[-1]):
            shape = _Shape(_round_up(len(batch), batch_sizes), sequence_length)
            inputs = _pad_to_shape(batch, shape)
            futures.append(_device_thread.submit(self._runners[shape].run_batch, inputs, output_names))
        outputs_by_batch = [future.result() for future in futures]
        if len(outputs_by_batch) == 1:
            return GraphOutputs(*outputs_by_batch[0])
        return GraphOutputs(*(np.concatenate(arrays) for arrays in zip(*outputs_by_batch, strict=True)))

    def check_outputs(self, tokenizer: Tokenizer) -> None:
        """Raise `RuntimeError` unless every shape gives new windows the outputs of an unpadded, uncaptured run.

        A replay runs only the kernels that were captured, so it could return the results of the warm-up.
        """
        windows = [tokenizer.encode_windows(text)[0] for text in _CHECK_TEXTS]
        session = next(iter(self._runners.values())).session
        expected_outputs = [
            GraphOutputs(
                *_device_thread.submit(
                    _run_uncaptured, session, create_input_feed(pad_windows([window]))
                ).result()
            )
            for window in windows
        ]
        output_names = self._output_names[: get_output_count(with_hidden_states=False)]
        for shape, runner in self._runners.items():
            batch = list(islice(cycle(windows), shape.batch_size))
            future = _device_thread.submit(runner.run_batch, _pad_to_shape(batch, shape), output_names)
            actual_features = GraphOutputs(*future.result()).novelty_features
            for actual, window, expected in zip(actual_features, batch, cycle(expected_outputs)):
                words = slice(len(window.word_offsets))
                if not np.allclose(
                    actual[words], expected.novelty_features[0, words], atol=_PADDING_TOLERANCE
                ):
                    raise RuntimeError(f"the outputs for {shape} differ from those of an unpadded run")


class _ShapeRunner:
    """Runs one input shape, through input and output buffers that stay on the device."""

    def __init__(self, session: InferenceSession, device: str, graph_id: int, inputs: _InputFeed) -> None:
        _free_retired_runners()
        self.session = session
        self._options = _create_run_options(graph_id)
        self._binding = session.io_binding()
        outputs = dict(zip(get_output_names(session), _run_uncaptured(session, inputs), strict=True))
        # An empty output, such as the role logits of a model without roles, gets no buffer.
        self._empty_outputs = {name: array for name, array in outputs.items() if not array.size}
        self._buffers = {
            name: OrtValue.ortvalue_from_numpy(array, device, 0)
            for name, array in (inputs | outputs).items()
            if array.size
        }
        for name, buffer in self._buffers.items():
            if name in inputs:
                self._binding.bind_ortvalue_input(name, buffer)
            else:
                self._binding.bind_ortvalue_output(name, buffer)
        for _ in range(_WARMUP_RUN_COUNT):
            self.run_batch(inputs, output_names=())

    def run_batch(self, inputs: _InputFeed, output_names: Sequence[str]) -> list[NDArray[Any]]:
        """Return copies of the named outputs, as the next run overwrites the buffers."""
        _free_retired_runners()
        for name, array in inputs.items():
            self._buffers[name].update_inplace(array)
        self.session.run_with_iobinding(self._binding, self._options)
        return [
            self._buffers[name].numpy().copy() if name in self._buffers else self._empty_outputs[name]
            for name in output_names
        ]


def _free_retired_runners() -> None:
    while _retired_runners:
        _retired_runners.popleft().clear()


def _round_up(size: int, ascending_sizes: Sequence[int]) -> int:
    return next(candidate for candidate in ascending_sizes if candidate >= size)


def _pad_to_shape(windows: Sequence[Window], shape: _Shape) -> _InputFeed:
    """Pad `windows` to `shape`. Padding rows repeat the first window, as an empty row would produce NaN."""
    padding_rows = [windows[0]] * (shape.batch_size - len(windows))
    return create_input_feed(pad_windows([*windows, *padding_rows], shape.sequence_length))


def _run_uncaptured(session: InferenceSession, inputs: _InputFeed) -> list[NDArray[Any]]:
    outputs: list[NDArray[Any]] = session.run(
        get_output_names(session), inputs, _create_run_options(_UNCAPTURED_GRAPH_ID)
    )
    return outputs


def _create_run_options(graph_id: int) -> RunOptions:
    options = RunOptions()
    options.add_run_config_entry("gpu_graph_id", str(graph_id))
    return options
