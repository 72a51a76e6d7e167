"""The manifest that describes a bundle, and the names of a bundle's files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final

from slotscout.domain.labels import Labels
from slotscout.novelty.scorer import ScorerWeights
from slotscout.novelty.threshold import ThresholdCalibration

FORMAT_VERSION: Final = 5

MANIFEST_FILE: Final = "manifest.json"
GRAPH_FILE: Final = "model.onnx"
INT8_GRAPH_FILE: Final = "model.int8.onnx"
FP16_GRAPH_FILE: Final = "model.fp16.onnx"
EMBEDDINGS_FILE: Final = "embeddings.bin"
RULES_FILE: Final = "rules.json"
EXAMPLES_FILE: Final = "examples.json"
TOKENIZER_FILE: Final = "tokenizer.json"
LEXICON_FILE: Final = "lexicon.json"
WEIGHTS_FILE: Final = "weights.safetensors"
ENCODER_FILE: Final = "encoder.json"


@dataclass(frozen=True)
class Lineage:
    """How a model was trained."""

    encoder: str
    """The name or path of the pretrained encoder."""
    seed: int
    last_decision_id: int = 0
    """The id of the latest review decision that the model was trained on, or 0 if there was none."""


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """A bundle's metadata. `serialization` maps it to and from `manifest.json`."""

    format_version: int = FORMAT_VERSION
    lineage: Lineage
    window_tokens: int
    """The maximum number of tokens that the encoder takes at once."""
    labels: Labels
    scorer_weights: ScorerWeights
    threshold_calibration: ThresholdCalibration = field(default_factory=ThresholdCalibration)
    cpu_graph_file: str = GRAPH_FILE
    """The ONNX file that a CPU runs: the int8 one, unless quantization lowered the accuracy."""
    supports_batching: bool = False
    """Whether `cpu_graph_file` gives a window the same outputs in any batch. Dynamic int8 scales do not."""
    gpu_graph_file: str = GRAPH_FILE
    checksums: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 digest of each of the other files, by name. `Bundle` computes them."""
