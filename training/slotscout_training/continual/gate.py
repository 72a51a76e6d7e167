"""The quality gate, which decides whether a candidate model may replace the active one."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from slotscout.domain.decisions import get_admin_slots, get_validation_utterance_ids, group_by_utterance
from slotscout.domain.evaluation import Evaluation, SpanScore, sum_scores
from slotscout.domain.examples import Example
from slotscout.domain.model_versions import RecallCounts, Scores
from slotscout.pipeline.parser import Parser
from slotscout_training.continual.config import DEFAULT_GATE_CONFIG, GateConfig
from slotscout_training.continual.result import TrainingResult
from slotscout_training.continual.snapshot import Snapshot


@dataclass(frozen=True)
class ValidationMetrics:
    """A model's results on the two validation sets of a `TrainingResult`."""

    evaluation: Evaluation
    """On the validation examples."""
    recall_by_type: dict[str, SpanScore]
    """On the validation approvals."""

    def to_scores(self, slot_types: Iterable[str]) -> Scores:
        """Return the summary that is stored with a model version that has `slot_types`."""
        evaluation = self.evaluation
        known_score = evaluation.known_score
        return Scores(
            example_count=evaluation.example_count,
            intent_accuracy=evaluation.ranking_accuracy,
            slot_f1=known_score.f1 if known_score.gold_count else None,
            false_alarm_rate=evaluation.false_alarm_rate,
            f1_by_type={
                slot_type: score.f1
                for slot_type, score in evaluation.scores_by_type.items()
                if score.gold_count
            },
            recall_by_approved_type={
                slot_type: score.recall for slot_type, score in self.recall_by_type.items()
            },
            recall_counts_by_type={slot_type: self._count_recall(slot_type) for slot_type in slot_types},
        )

    def _count_recall(self, slot_type: str) -> RecallCounts:
        score = sum_scores(
            scores.get(slot_type, SpanScore())
            for scores in (self.evaluation.scores_by_type, self.recall_by_type)
        )
        return RecallCounts(found_count=score.true_positives, held_out_count=score.gold_count)


def compute_validation_metrics(parser: Parser, result: TrainingResult) -> ValidationMetrics:
    """Score `parser`, which is the candidate or its baseline, on the validation sets of `result`."""
    parser = parser.without_memorized_examples()
    return ValidationMetrics(
        evaluation=parser.evaluate_examples(result.validation_examples),
        recall_by_type=compute_recall_by_type(parser, result.validation_approvals),
    )


def compute_recall_by_type(parser: Parser, examples: Sequence[Example]) -> dict[str, SpanScore]:
    """Count the slots of `examples` that `parser` finds. Only the recall of the scores is meaningful.

    Any overlap with a slot of the same type counts, because the boundaries of an approved span can be inexact.
    """
    recalled_counts: Counter[str] = Counter()
    gold_counts: Counter[str] = Counter()
    for example, parse in zip(examples, parser.parse_utterances(examples), strict=True):
        for gold_slot in example.slots:
            gold_counts[gold_slot.type] += 1
            if gold_slot.overlaps_any(slot for slot in parse.slots if slot.type == gold_slot.type):
                recalled_counts[gold_slot.type] += 1
    return {
        slot_type: SpanScore(
            true_positives=recalled_counts[slot_type],
            predicted_count=recalled_counts[slot_type],
            gold_count=gold_count,
        )
        for slot_type, gold_count in sorted(gold_counts.items())
    }


def run_quality_gate(
    baseline: ValidationMetrics,
    candidate: ValidationMetrics,
    unlearned_types: Mapping[str, str],
    config: GateConfig = DEFAULT_GATE_CONFIG,
) -> list[str]:
    """Return the reasons to reject the candidate, if any. `unlearned_types` is from `find_unlearned_types`."""
    return [
        *find_regressions(baseline.evaluation, candidate.evaluation, config),
        *find_forgotten_labels(baseline.recall_by_type, candidate.recall_by_type, config),
        *unlearned_types.values(),
    ]


def find_regressions(
    baseline: Evaluation, candidate: Evaluation, config: GateConfig = DEFAULT_GATE_CONFIG
) -> Iterator[str]:
    """Yield a rejection reason for each metric on the validation examples that is significantly worse."""

    example_count = baseline.example_count
    before, after = baseline.ranking_accuracy, candidate.ranking_accuracy
    if (
        before is not None
        and after is not None
        and is_error_rate_higher(1 - before, 1 - after, example_count, config)
    ):
        yield f"Intent accuracy fell from {before:.1%} to {after:.1%}."

    before, after = baseline.false_alarm_rate, candidate.false_alarm_rate
    if (
        before is not None
        and after is not None
        and is_error_rate_higher(before, after, example_count, config)
    ):
        yield f"The false-alarm rate rose from {before:.1%} to {after:.1%}."

    yield from _find_f1_regressions(baseline, candidate, config)


def find_forgotten_labels(
    baseline_recall: Mapping[str, SpanScore],
    candidate_recall: Mapping[str, SpanScore],
    config: GateConfig = DEFAULT_GATE_CONFIG,
) -> Iterator[str]:
    """Yield a rejection reason for each approved label whose recall is significantly worse, or is lost entirely.

    `find_regressions` cannot cover these types, because the training data has no examples of them.
    """
    for slot_type, before in baseline_recall.items():
        after = candidate_recall[slot_type]
        is_lost = not after.true_positives and before.true_positives >= config.min_forgotten_span_count
        if is_lost or _is_significant_increase(
            before.error_count, after.error_count, tolerance=0, config=config
        ):
            yield (
                f"It found {after.true_positives} held-out examples of {slot_type}; "
                f"the active model finds {before.true_positives}."
            )


def find_unlearned_types(
    result: TrainingResult,
    snapshot: Snapshot,
    baseline_types: Collection[str],
    config: GateConfig = DEFAULT_GATE_CONFIG,
) -> dict[str, str]:
    """Return the new slot types that the candidate failed to learn, each with its rejection reason.

    Finding its own training examples proves nothing, but missing them does, even if no example is held out.
    """
    reasons: dict[str, str] = {}
    for description, examples in (
        ("held-out", result.validation_approvals),
        ("training", _collect_admin_labeled_examples(snapshot)),
    ):
        new_type_examples = [
            example for example in examples if any(slot.type not in baseline_types for slot in example.slots)
        ]
        for slot_type, score in compute_recall_by_type(result.parser, new_type_examples).items():
            if slot_type not in baseline_types and score.recall < config.min_new_type_recall:
                counts = f"{score.true_positives} of {score.gold_count}"
                reasons.setdefault(slot_type, f"It found {counts} {description} examples of {slot_type}.")
    return reasons


def _collect_admin_labeled_examples(snapshot: Snapshot) -> list[Example]:
    """Return the admin-created examples, and the utterances with the approved spans that are not held out."""
    held_out_ids = get_validation_utterance_ids(snapshot.reviewed_spans)
    spans_by_utterance = group_by_utterance(
        span for span in snapshot.reviewed_spans if span.utterance_id not in held_out_ids
    )
    approved_examples = [
        Example(
            utterance.text, slots=tuple(get_admin_slots(spans)), requested_slots=utterance.requested_slots
        )
        for utterance in snapshot.utterances
        if (spans := spans_by_utterance.get(utterance.id))
    ]
    return [*snapshot.admin_examples.values(), *approved_examples]


def _find_f1_regressions(baseline: Evaluation, candidate: Evaluation, config: GateConfig) -> Iterator[str]:
    """Compare F1 on the baseline's slot types, first micro-averaged and then type by type."""

    def is_f1_lower(before: SpanScore, after: SpanScore, f1_tolerance: float) -> bool:
        return before.f1 - after.f1 > f1_tolerance and _is_significant_increase(
            before.error_count, after.error_count, tolerance=0, config=config
        )

    candidate_scores = {
        slot_type: candidate.scores_by_type.get(slot_type, SpanScore())
        for slot_type in baseline.scores_by_type
    }
    before, after = baseline.known_score, sum_scores(candidate_scores.values())
    if is_f1_lower(before, after, config.overall_tolerance):
        yield f"F1 on the existing types fell from {before.f1:.1%} to {after.f1:.1%}."

    for slot_type, before in baseline.scores_by_type.items():
        after = candidate_scores[slot_type]
        if is_f1_lower(before, after, config.slot_type_tolerance):
            yield f"F1 on {slot_type} fell from {before.f1:.1%} to {after.f1:.1%}."


def is_error_rate_higher(
    baseline_rate: float, candidate_rate: float, example_count: int, config: GateConfig
) -> bool:
    """Return whether an error rate on `example_count` examples rose significantly, and beyond the tolerance."""
    return _is_significant_increase(
        baseline_errors=example_count * baseline_rate,
        candidate_errors=example_count * candidate_rate,
        tolerance=example_count * config.overall_tolerance,
        config=config,
    )


def _is_significant_increase(
    baseline_errors: float, candidate_errors: float, tolerance: float, config: GateConfig
) -> bool:
    """Return whether errors rose by more than `tolerance`, and by more than sampling noise explains."""
    # The standard error of the difference between two Poisson counts.
    standard_error = math.sqrt(baseline_errors + candidate_errors)
    return candidate_errors - baseline_errors > max(config.standard_error_count * standard_error, tolerance)
