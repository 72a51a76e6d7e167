"""Hyperparameters of model export."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

# Which weights are stored in int8, from the fastest level to the most accurate:
# - "full": the encoder's matrices and the heads' large square matrices.
# - "partial": the same without the heads and the encoder's down-projections, whose inputs have the largest outliers.
# The word embeddings are in int8 at every level, and in the float32 file too.
QuantizationLevel = Literal["full", "partial"]


@dataclass(frozen=True, kw_only=True)
class ExportConfig:
    # The number of training examples from which the ranges of int8 activations are measured.
    activation_sample_count: int = 200
    # How many of those are also used to compare the ONNX file's outputs with PyTorch's.
    parity_sample_count: int = 8
    # The number of examples on which the accuracy of an int8 file is measured.
    evaluation_example_count: int = 700
    # The levels to try, in order. The first whose drop in slot F1 and in intent accuracy is below its limit
    # is served. If there is none, the float32 file is served.
    accuracy_drop_limits: Mapping[QuantizationLevel, float] = field(
        default_factory=lambda: {"full": 0.003, "partial": 0.003}
    )


DEFAULT_EXPORT_CONFIG = ExportConfig()
