"""The wording that the text report and the HTML report share."""

from collections.abc import Iterator, Mapping
from itertools import islice
from statistics import stdev
from typing import NamedTuple

from slotscout.domain.evaluation import Evaluation, SpanScore
from slotscout.domain.evaluation_report import EvaluationReport

_MAX_LISTED_NAMES = 5


class Metric(NamedTuple):
    """A headline score from 0 to 1."""

    name: str
    value: float
    description: str
    fold_deviation: float | None = None
    """The standard deviation among the folds of a cross-validation."""


def format_title(report: EvaluationReport) -> str:
    examples = format_count(report.evaluation.example_count, "example")
    if report.model_version is None:
        return f"{len(report.fold_evaluations)}-fold cross-validation on {examples}"
    return f"Model version {report.model_version} on {examples}"


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def format_intent(name: str) -> str:
    """Return `name`, or a placeholder for the empty intent of a text without words."""
    return name or "(none)"


def list_metrics(report: EvaluationReport) -> list[Metric]:
    """Return the headline scores that the examples can measure."""
    fold_metrics = [metric for fold in report.fold_evaluations for metric in _iter_metrics(fold)]
    metrics = []
    for metric in _iter_metrics(report.evaluation):
        fold_values = [fold_metric.value for fold_metric in fold_metrics if fold_metric.name == metric.name]
        metrics.append(metric._replace(fold_deviation=stdev(fold_values) if len(fold_values) > 1 else None))
    return metrics


def iter_notes(report: EvaluationReport) -> Iterator[str]:
    """Yield what a reader must know in order not to overrate the scores."""
    if report.training_sentence_count:
        yield _describe_training_sentences(report)
    if names := report.analysis.unknown_intents:
        yield f"The model lacks these intents, so their examples are scored as out of scope: {_join_counts(names)}."
    if names := report.analysis.unknown_slot_types:
        yield f"The model lacks these slot types, so slot F1 does not cover them: {_join_counts(names)}."


def sort_by_f1(scores: Mapping[str, SpanScore]) -> list[tuple[str, SpanScore]]:
    """Return the scores of the labels, the lowest F1 first. Labels without gold examples come last."""
    return sorted(scores.items(), key=lambda item: (not item[1].gold_count, item[1].f1, item[0]))


def _iter_metrics(evaluation: Evaluation) -> Iterator[Metric]:
    novel_f1 = evaluation.novel_score.f1 if evaluation.novel_score.gold_count else None
    for name, value, description in (
        ("Intent accuracy", evaluation.intent_accuracy, "of the examples get the right intent or rejection"),
        ("Slot F1", evaluation.slot_f1, "over the slot types that the model has"),
        (
            "Ranking accuracy",
            evaluation.ranking_accuracy,
            "of the in-scope examples have their intent ranked first",
        ),
        ("Out-of-scope recall", evaluation.out_of_scope_recall, "of the out-of-scope examples are rejected"),
        ("False rejection rate", evaluation.false_rejection_rate, "of the in-scope examples are rejected"),
        ("Novel-span F1", novel_f1, "over the slot types that the model lacks"),
        ("False-alarm rate", evaluation.false_alarm_rate, "of the examples without a novel slot get one"),
    ):
        if value is not None:
            yield Metric(name, value, description)


def _describe_training_sentences(report: EvaluationReport) -> str:
    count = report.training_sentence_count
    if report.are_training_sentences_skipped:
        return f"Skipped {format_count(count, 'example')} that the model was trained on."
    unseen = report.unseen_evaluation
    if unseen is None:
        return (
            "Every example is a training sentence, so these scores say nothing about new texts. "
            "Use other examples, or --cross-validate."
        )
    named_scores = (("intent accuracy", unseen.intent_accuracy), ("slot F1", unseen.slot_f1))
    scores = ", ".join(f"{name} {score:.1%}" for name, score in named_scores if score is not None)
    return (
        f"The model was trained on {count:,} of the examples, which inflates the scores. "
        f"On the other {unseen.example_count:,}: {scores or 'no labels'}. --unseen-only scores only those."
    )


def _join_counts(counts: Mapping[str, int]) -> str:
    parts = [f"{name} ({count:,})" for name, count in islice(counts.items(), _MAX_LISTED_NAMES)]
    if len(counts) > len(parts):
        parts.append(f"and {len(counts) - len(parts):,} more")
    return ", ".join(parts)
