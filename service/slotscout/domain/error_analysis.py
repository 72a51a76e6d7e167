"""The details behind an evaluation: scores by intent, confusions, confidences and the wrong parses."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from slotscout.domain.evaluation import (
    OUT_OF_SCOPE_INTENT_NAMES,
    IntentOutcome,
    SpanScore,
    select_scored_slots,
)
from slotscout.domain.examples import Example
from slotscout.domain.labels import Labels
from slotscout.domain.parses import Parse
from slotscout.text.spans import Slot

CONFIDENCE_BIN_COUNT: Final = 10


class Confusion(NamedTuple):
    """A cell of the confusion matrix."""

    expected: str
    predicted: str
    example_count: int


class ConfidenceBin(NamedTuple):
    """The answers with a confidence in `[lower_bound, upper_bound)`. The last bin includes 1."""

    lower_bound: float
    upper_bound: float
    correct_count: int
    incorrect_count: int


@dataclass(frozen=True, slots=True)
class ExampleError:
    """An example whose parse has a wrong intent or wrong slots."""

    example: Example
    parse: Parse
    outcome: IntentOutcome | None
    """None if the example has no intent."""
    missed_slots: list[Slot]
    spurious_slots: list[Slot]

    @property
    def has_intent_error(self) -> bool:
        return self.outcome is not None and not self.outcome.is_correct

    @property
    def has_slot_error(self) -> bool:
        return bool(self.missed_slots or self.spurious_slots)


@dataclass(frozen=True)
class ErrorAnalysis:
    """Where a model's parses differ from the labels of a set of examples."""

    scores_by_intent: dict[str, SpanScore]
    """Counts examples, not spans. Has every intent that is expected or predicted, by name."""
    confusion_matrix: list[Confusion]
    """The cells that are not 0, including the diagonal, the largest first."""
    confidence_histogram: list[ConfidenceBin]
    """Has no rejection, because a rejection has no intent to be confident of."""
    errors: list[ExampleError]
    """Wrong intents come first, the most confident first."""
    unknown_intents: dict[str, int]
    """The number of examples of each intent that is scored as out of scope only because the model lacks it."""
    unknown_slot_types: dict[str, int]
    """The number of slots of each type that the model lacks, which are scored as novel spans."""

    @property
    def confusions(self) -> list[Confusion]:
        """The cells off the diagonal, the largest first."""
        return [cell for cell in self.confusion_matrix if cell.expected != cell.predicted]


def analyze_errors(examples: Sequence[Example], parses: Sequence[Parse], labels: Labels) -> ErrorAnalysis:
    """Compare `parses` with the corresponding `examples`, for a model that has `labels`.

    If no example has a slot, the examples are taken to be labeled with intents only, and no slot is an error.
    """
    known_intents, known_types = frozenset(labels.intents), frozenset(labels.slot_types)
    scored_types = known_types if any(example.slots for example in examples) else frozenset()
    outcomes, confidences, errors = [], [], []
    for example, parse in zip(examples, parses, strict=True):
        outcome = None
        if example.intent is not None:
            outcome = IntentOutcome.from_parse(example.intent, parse, known_intents)
            outcomes.append(outcome)
            if not outcome.is_rejected:
                confidences.append((parse.intent.confidence, outcome.is_correct))
        error = _compare_parse(example, parse, outcome, scored_types)
        if error.has_intent_error or error.has_slot_error:
            errors.append(error)
    errors.sort(key=lambda error: (not error.has_intent_error, -error.parse.intent.confidence))

    cell_counts = Counter((outcome.expected, outcome.predicted) for outcome in outcomes)
    cells = [Confusion(expected, predicted, count) for (expected, predicted), count in cell_counts.items()]
    intents = (example.intent for example in examples if example.intent is not None)
    slot_types = (slot.type for example in examples for slot in example.slots)
    return ErrorAnalysis(
        scores_by_intent=_score_intents(outcomes),
        confusion_matrix=sorted(cells, key=lambda cell: (-cell.example_count, cell)),
        confidence_histogram=_build_histogram(confidences),
        errors=errors,
        unknown_intents=_count_unknown_names(intents, known_intents | OUT_OF_SCOPE_INTENT_NAMES),
        unknown_slot_types=_count_unknown_names(slot_types, known_types),
    )


def _compare_parse(
    example: Example, parse: Parse, outcome: IntentOutcome | None, scored_types: Collection[str]
) -> ExampleError:
    gold_slots = [slot for slot in example.slots if slot.type in scored_types]
    predicted_slots = [slot for slot in select_scored_slots(example, parse) if slot.type in scored_types]
    return ExampleError(
        example,
        parse,
        outcome,
        missed_slots=[slot for slot in gold_slots if slot not in predicted_slots],
        spurious_slots=[slot for slot in predicted_slots if slot not in gold_slots],
    )


def _score_intents(outcomes: Sequence[IntentOutcome]) -> dict[str, SpanScore]:
    gold_counts = Counter(outcome.expected for outcome in outcomes)
    predicted_counts = Counter(outcome.predicted for outcome in outcomes)
    correct_counts = Counter(outcome.expected for outcome in outcomes if outcome.is_correct)
    return {
        intent: SpanScore(correct_counts[intent], predicted_counts[intent], gold_counts[intent])
        for intent in sorted({*gold_counts, *predicted_counts})
    }


def _build_histogram(confidences: Iterable[tuple[float, bool]]) -> list[ConfidenceBin]:
    """Count `(confidence, is_correct)` pairs in bins of equal width."""
    counts = Counter(
        (min(int(confidence * CONFIDENCE_BIN_COUNT), CONFIDENCE_BIN_COUNT - 1), is_correct)
        for confidence, is_correct in confidences
    )
    return [
        ConfidenceBin(
            lower_bound=index / CONFIDENCE_BIN_COUNT,
            upper_bound=(index + 1) / CONFIDENCE_BIN_COUNT,
            correct_count=counts[index, True],
            incorrect_count=counts[index, False],
        )
        for index in range(CONFIDENCE_BIN_COUNT)
    ]


def _count_unknown_names(names: Iterable[str], known_names: Collection[str]) -> dict[str, int]:
    return dict(Counter(name for name in names if name not in known_names).most_common())
