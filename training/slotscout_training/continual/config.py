"""Hyperparameters of incremental training and of the quality gate."""

from dataclasses import dataclass
from typing import Literal

ReplaySelection = Literal["exemplars", "random"]


@dataclass(frozen=True)
class IncrementalConfig:
    """Hyperparameters of pseudo-labeling, replay and the training phases."""

    phase_step_ratios: tuple[float, ...] = (0.35, 0.65)
    """Each phase's fraction of the steps. Between phases, the student pseudo-labels the traffic again."""

    decision_sampling_ratio: float = 0.4
    """The fraction of a batch that is drawn from all examples that reflect a review decision."""
    verified_sampling_ratio: float = 0.1
    """The fraction that is drawn from the examples that the admin reviewed or created."""
    replay_sampling_ratio: float = 0.5
    """The fraction that is drawn from the training data and from traffic that no decision affects."""

    replay_buffer_size: int = 10_000
    replay_selection: ReplaySelection = "exemplars"
    """How the buffer is filled when there are more examples than `replay_buffer_size`."""

    pseudo_label_min_confidence: float = 0.6
    max_pseudo_labeled_utterances: int = 30_000
    min_ignored_span_confidence: float = 0.15
    """A candidate that is novel with this probability is not trusted to have the teacher's label.

    It is low, because ignoring a non-slot word costs little, while training on a slot as "no slot" costs a lot.
    """
    max_other_value_score: float = 0.12
    """A candidate that scores less for every approved type is trained as none of them."""


@dataclass(frozen=True)
class GateConfig:
    """Tolerances of the quality gate."""

    standard_error_count: float = 2
    """An increase in errors is significant only if it exceeds this many standard errors."""
    overall_tolerance: float = 0.01
    """The tolerated change in intent accuracy, false-alarm rate and micro F1."""
    slot_type_tolerance: float = 0.05
    """The tolerated drop in the F1 of one slot type."""
    min_new_type_recall: float = 0.25
    """Applies to a new type's held-out examples, however few, and to the examples that it was trained on."""
    min_forgotten_span_count: int = 2
    """A candidate must find a held-out example of each approved type of which the baseline finds this many."""
    min_held_out_intent_examples: int = 4
    """With fewer, a well-learned intent would often miss `min_new_type_recall` by chance."""
    random_example_count: int = 200
    """The number of texts of random words among the out-of-scope examples."""


DEFAULT_INCREMENTAL_CONFIG = IncrementalConfig()
DEFAULT_GATE_CONFIG = GateConfig()
