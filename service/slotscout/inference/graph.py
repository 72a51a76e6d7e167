"""The interface of a model's ONNX graph: its inputs, its outputs and their names in the file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Final, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from slotscout.errors import UnavailableError
from slotscout.text.tokenizer import PaddedWindows, Window, pad_windows

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

ArrayT = TypeVar("ArrayT")


class GraphOutputs(NamedTuple, Generic[ArrayT]):
    """The graph's outputs for a batch of windows.

    Word axes start at the first word of each window, and are padded to the longest window or beyond.
    """

    intent_probabilities: (
        ArrayT  # [window, intent]: from the intent head, which assumes that the text is in scope
    )
    intent_confidences: ArrayT  # [window, intent]: calibrated. They sum to the probability of being in scope
    span_gains: ArrayT  # [window, first word, last word]: the score of a span, less that of "no slot"
    span_types: ArrayT  # [window, first word, last word]: an index into `Labels.slot_types`
    span_confidences: ArrayT  # [window, first word, last word]
    role_logits: ArrayT  # [window, word, role]
    novelty_features: ArrayT  # [window, word, feature], in the order of `GraphFeatures`
    last_hidden_states: ArrayT | None = None  # [window, word, hidden size], from the last layer
    frozen_hidden_states: ArrayT | None = None  # [window, word, hidden size], from the highest frozen layer


class GraphFeatures(NamedTuple, Generic[ArrayT]):
    """The per-word novelty features that the graph computes, in the order of their columns."""

    distance: ArrayT  # Mahalanobis distance to the nearest class centroid
    slot_probability: ArrayT  # probability that the word is in a slot of any known type
    uncertainty: ArrayT  # 1 - the highest class probability
    untyped_query: ArrayT  # probability that a span query covers the word but predicts no type
    # The rest compare the word's frozen hidden state with those of the training words.
    value_similarity: ArrayT  # whether it resembles slot values more than other words
    class_fit: ArrayT  # scaled cosine similarity to the centroid of its predicted class
    typical_class_fit: ArrayT  # the mean `class_fit` of the training words of that class


# The column of each feature in `GraphOutputs.novelty_features`.
GRAPH_FEATURE_COLUMNS: Final = GraphFeatures(*range(len(GraphFeatures._fields)))

# The names of the graph's inputs in ONNX files, in the order of the fields of `PaddedWindows`.
INPUT_NAMES: Final = ("token_ids", "attention_mask", "word_numbers")

# The names of the graph's outputs in ONNX files. Stored bundles depend on them.
_STORED_OUTPUT_NAMES = GraphOutputs(
    intent_probabilities="intents",
    intent_confidences="intent_confidences",
    span_gains="span_gains",
    span_types="span_types",
    span_confidences="span_confidences",
    role_logits="word_roles",
    novelty_features="word_signals",
    last_hidden_states="tuned_states",
    frozen_hidden_states="plain_states",
)
OUTPUT_NAMES: Final = tuple(name for name in _STORED_OUTPUT_NAMES if name)
_REQUIRED_OUTPUT_COUNT = len(OUTPUT_NAMES) - len(GraphOutputs._field_defaults)
# A graph from before bundle format 4 has no confidences. It reports its probabilities, so every text is in scope.
_OUTPUT_NAMES_WITHOUT_CONFIDENCES = tuple(
    name
    for name in _STORED_OUTPUT_NAMES._replace(intent_confidences=_STORED_OUTPUT_NAMES.intent_probabilities)
    if name
)


class Graph(Protocol):
    """Runs a network on a batch of windows, in ONNX Runtime or in PyTorch."""

    def __call__(self, windows: Sequence[Window], *, with_hidden_states: bool) -> GraphOutputs[NDArray[Any]]:
        """Return the outputs for `windows`. Parsing needs no hidden states, so they are optional."""


def get_output_names(session: "InferenceSession") -> tuple[str, ...]:
    """Return the ONNX name of the session's output for each field of `GraphOutputs`."""
    has_confidences = any(
        node.name == _STORED_OUTPUT_NAMES.intent_confidences for node in session.get_outputs()
    )
    return OUTPUT_NAMES if has_confidences else _OUTPUT_NAMES_WITHOUT_CONFIDENCES


def get_output_count(*, with_hidden_states: bool) -> int:
    """Return how many leading fields of `GraphOutputs` a run fills."""
    return len(OUTPUT_NAMES) if with_hidden_states else _REQUIRED_OUTPUT_COUNT


def create_input_feed(inputs: PaddedWindows) -> dict[str, NDArray[np.int64]]:
    """Return the input arrays by their ONNX names."""
    return dict(zip(INPUT_NAMES, inputs, strict=True))


def validate_session(session: "InferenceSession") -> None:
    """Raise `UnavailableError` unless the session has exactly the expected inputs and outputs."""
    for kind, nodes, expected_names in (
        ("inputs", session.get_inputs(), INPUT_NAMES),
        ("outputs", session.get_outputs(), tuple(dict.fromkeys(get_output_names(session)))),
    ):
        actual_names = sorted(node.name for node in nodes)
        if actual_names != sorted(expected_names):
            raise UnavailableError(
                "unusable_bundle",
                f"The model's ONNX graph has the {kind} {actual_names}; expected {sorted(expected_names)}.",
            )


def create_session_graph(session: "InferenceSession") -> Graph:
    """Wrap an ONNX Runtime session as a `Graph`.

    Raises `UnavailableError` if the session has an unknown or missing input or output.
    """
    validate_session(session)
    all_output_names = get_output_names(session)

    def run_session(windows: Sequence[Window], *, with_hidden_states: bool) -> GraphOutputs[NDArray[Any]]:
        output_names = all_output_names[: get_output_count(with_hidden_states=with_hidden_states)]
        return GraphOutputs(*session.run(output_names, create_input_feed(pad_windows(windows))))

    return run_session
