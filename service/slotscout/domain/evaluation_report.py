"""Everything that `slotscout evaluate` reports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from slotscout.domain.error_analysis import ErrorAnalysis, analyze_errors
from slotscout.domain.evaluation import Evaluation, evaluate_parses
from slotscout.domain.examples import Example
from slotscout.domain.labels import Labels
from slotscout.domain.parses import Parse


@dataclass(frozen=True)
class EvaluationReport:
    """The scores and errors of one model version, or the pooled ones of a cross-validation."""

    evaluation: Evaluation
    analysis: ErrorAnalysis
    model_version: int | None = None
    """None for a cross-validation."""
    training_sentence_count: int = 0
    """The number of examples whose text is in the model's training data, whether they are scored or skipped."""
    unseen_evaluation: Evaluation | None = None
    """The scores without the training sentences. None unless both kinds of example are scored."""
    are_training_sentences_skipped: bool = False
    fold_evaluations: Sequence[Evaluation] = ()

    @classmethod
    def from_parses(cls, examples: Sequence[Example], parses: Sequence[Parse], labels: Labels) -> Self:
        return cls(
            evaluation=evaluate_parses(examples, parses, labels.slot_types, labels.intents),
            analysis=analyze_errors(examples, parses, labels),
        )

    def find_failed_minimums(
        self, min_intent_accuracy: float | None, min_slot_f1: float | None
    ) -> Iterator[str]:
        """Yield a message for each score that is below its minimum, or that the examples cannot measure."""
        for name, score, minimum, requirement in (
            ("Intent accuracy", self.evaluation.intent_accuracy, min_intent_accuracy, "an intent"),
            ("Slot F1", self.evaluation.slot_f1, min_slot_f1, "a slot of a type that the model has"),
        ):
            if minimum is None:
                continue
            if score is None:
                yield f"{name} has a minimum, but cannot be measured: no example has {requirement}."
            elif score < minimum:
                yield f"{name} is {score:.6g}, which is below the minimum of {minimum:g}."
