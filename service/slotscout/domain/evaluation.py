"""Scoring of parses against labeled examples."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from slotscout.domain.examples import Example
from slotscout.domain.parses import Parse
from slotscout.text.spans import Slot, Span, merge_adjacent_spans

# The label under which every out-of-scope example and every rejection is scored.
OUT_OF_SCOPE_INTENT: Final = "out_of_scope"
# The label of an example that teaches a model to reject a text. No proposal can be approved under this name.
REJECTED_INTENT: Final = "nlu_fallback"
# The intent names that mean "out of scope" in Rasa's and in public data sets.
OUT_OF_SCOPE_INTENT_NAMES: Final = frozenset({OUT_OF_SCOPE_INTENT, "oos", REJECTED_INTENT})


@dataclass(frozen=True, slots=True)
class SpanScore:
    """Counts for precision, recall and F1. A true positive matches a gold span in start, end and type."""

    true_positives: int = 0
    predicted_count: int = 0
    gold_count: int = 0

    @classmethod
    def from_spans(cls, predicted: Collection[Span], gold: Collection[Span]) -> "SpanScore":
        return cls(
            true_positives=len(set(predicted) & set(gold)),
            predicted_count=len(predicted),
            gold_count=len(gold),
        )

    def __add__(self, other: "SpanScore") -> "SpanScore":
        return SpanScore(
            true_positives=self.true_positives + other.true_positives,
            predicted_count=self.predicted_count + other.predicted_count,
            gold_count=self.gold_count + other.gold_count,
        )

    @property
    def error_count(self) -> int:
        """The number of false positives and false negatives."""
        return self.predicted_count + self.gold_count - 2 * self.true_positives

    @property
    def precision(self) -> float:
        return self.true_positives / max(self.predicted_count, 1)

    @property
    def recall(self) -> float:
        return self.true_positives / max(self.gold_count, 1)

    @property
    def f1(self) -> float:
        return 2 * self.true_positives / max(self.predicted_count + self.gold_count, 1)


def sum_scores(scores: Iterable[SpanScore]) -> SpanScore:
    """Add the counts of `scores`, which gives their micro-average."""
    return sum(scores, SpanScore())


class IntentOutcome(NamedTuple):
    """The labeled and the predicted intent of one example. Either may be `OUT_OF_SCOPE_INTENT`."""

    expected: str
    predicted: str
    top_ranked: str | None
    """The first intent of the ranking, which a rejected parse has too."""

    @classmethod
    def from_parse(cls, intent: str, parse: Parse, known_intents: Collection[str]) -> "IntentOutcome":
        """Compare `parse` with the labeled `intent`, which is out of scope unless it is in `known_intents`."""
        is_in_scope = intent in known_intents and intent not in OUT_OF_SCOPE_INTENT_NAMES
        is_rejected = parse.out_of_scope or parse.intent.name in OUT_OF_SCOPE_INTENT_NAMES
        return cls(
            expected=intent if is_in_scope else OUT_OF_SCOPE_INTENT,
            predicted=OUT_OF_SCOPE_INTENT if is_rejected else parse.intent.name,
            top_ranked=parse.intent_ranking[0].name if parse.intent_ranking else None,
        )

    @property
    def is_correct(self) -> bool:
        return self.predicted == self.expected

    @property
    def is_in_scope(self) -> bool:
        return self.expected != OUT_OF_SCOPE_INTENT

    @property
    def is_rejected(self) -> bool:
        return self.predicted == OUT_OF_SCOPE_INTENT


@dataclass(frozen=True)
class Evaluation:
    """The scores of a model on a set of examples."""

    example_count: int
    intent_accuracy: float | None
    """As served: the rejection of an in-scope example is an error. None if no example has an intent."""
    scores_by_type: dict[str, SpanScore]
    """The scores of the slot types that the model knows."""
    novel_score: SpanScore
    """Novel spans scored against the gold slots of unknown types. Adjacent spans count as one."""
    false_alarm_rate: float | None
    """Among examples with no slot of an unknown type, the fraction with a novel span. None if there are none."""
    in_scope_count: int = 0
    """The number of examples whose intent the model has."""
    out_of_scope_count: int = 0
    """The number of examples whose intent the model lacks, or is one of `OUT_OF_SCOPE_INTENT_NAMES`."""
    ranking_accuracy: float | None = None
    """Among in-scope examples, the fraction whose intent is ranked first. None if there are none."""
    false_rejection_rate: float | None = None
    """Among in-scope examples, the fraction that is rejected. None if there are none."""
    out_of_scope_recall: float | None = None
    """Among out-of-scope examples, the fraction that is rejected. None if there are none."""

    @property
    def known_score(self) -> SpanScore:
        """The micro-average over the known slot types."""
        return sum_scores(self.scores_by_type.values())

    @property
    def slot_f1(self) -> float | None:
        """The F1 of `known_score`, or None if no example has a slot of a known type."""
        return self.known_score.f1 if self.known_score.gold_count else None


def evaluate_parses(
    examples: Sequence[Example],
    parses: Sequence[Parse],
    known_types: Collection[str],
    known_intents: Collection[str],
) -> Evaluation:
    """Score `parses` against the corresponding `examples`. Predictions on ignored spans do not count.

    `known_types` and `known_intents` are the labels of the model that made the parses.
    """
    known_intents = frozenset(known_intents)
    scores_by_type: dict[str, SpanScore] = defaultdict(SpanScore)
    novel_score = SpanScore()
    intent_outcomes = []
    false_alarm_outcomes = []
    for example, parse in zip(examples, parses, strict=True):
        if example.intent is not None:
            intent_outcomes.append(IntentOutcome.from_parse(example.intent, parse, known_intents))

        for slot_type, score in _score_slots_by_type(example, parse).items():
            if slot_type in known_types:
                scores_by_type[slot_type] += score

        unknown_slots = [slot for slot in example.slots if slot.type not in known_types]
        novel_spans = [span for span in parse.novel_slots if not span.overlaps_any(example.ignored_spans)]
        novel_score += SpanScore.from_spans(
            predicted=merge_adjacent_spans(example.text, novel_spans),
            gold=merge_adjacent_spans(example.text, unknown_slots),
        )
        if not unknown_slots:
            false_alarm_outcomes.append(bool(novel_spans))

    in_scope_outcomes = [outcome for outcome in intent_outcomes if outcome.is_in_scope]
    out_of_scope_outcomes = [outcome for outcome in intent_outcomes if not outcome.is_in_scope]
    return Evaluation(
        example_count=len(examples),
        intent_accuracy=_compute_rate([outcome.is_correct for outcome in intent_outcomes]),
        scores_by_type=dict(sorted(scores_by_type.items())),
        novel_score=novel_score,
        false_alarm_rate=_compute_rate(false_alarm_outcomes),
        in_scope_count=len(in_scope_outcomes),
        out_of_scope_count=len(out_of_scope_outcomes),
        ranking_accuracy=_compute_rate(
            [outcome.top_ranked == outcome.expected for outcome in in_scope_outcomes]
        ),
        false_rejection_rate=_compute_rate([outcome.is_rejected for outcome in in_scope_outcomes]),
        out_of_scope_recall=_compute_rate([outcome.is_rejected for outcome in out_of_scope_outcomes]),
    )


def select_scored_slots(example: Example, parse: Parse) -> list[Slot]:
    """Return the slots of `parse` that overlap no ignored span of `example`."""
    return [slot for slot in parse.slots if not slot.overlaps_any(example.ignored_spans)]


def _score_slots_by_type(example: Example, parse: Parse) -> dict[str, SpanScore]:
    predicted_slots = select_scored_slots(example, parse)
    slot_types = {slot.type for slot in (*example.slots, *predicted_slots)}
    scores = {}
    for slot_type in slot_types:
        scores[slot_type] = SpanScore.from_spans(
            predicted=[slot for slot in predicted_slots if slot.type == slot_type],
            gold=[slot for slot in example.slots if slot.type == slot_type],
        )
    return scores


def _compute_rate(outcomes: Sequence[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
