"""The report for a terminal: the scores, the weakest intents and the worst confusions."""

from collections.abc import Iterator, Sequence

from slotscout.domain.error_analysis import ErrorAnalysis
from slotscout.domain.evaluation import Evaluation, SpanScore
from slotscout.domain.evaluation_report import EvaluationReport
from slotscout.reports.summary import format_intent, format_title, iter_notes, list_metrics, sort_by_f1

_MAX_INTENT_ROWS = 20
_MAX_CONFUSION_ROWS = 10
_MAX_TEXT_LENGTH = 70


def format_text_report(report: EvaluationReport) -> str:
    sections = [
        _iter_metric_lines(report),
        iter_notes(report),
        _iter_intent_lines(report.analysis),
        _iter_slot_lines(report.evaluation),
        _iter_confusion_lines(report.analysis),
    ]
    return "\n\n".join(filter(None, map("\n".join, sections)))


def _iter_metric_lines(report: EvaluationReport) -> Iterator[str]:
    yield format_title(report)
    for metric in list_metrics(report):
        deviation = (
            ""
            if metric.fold_deviation is None
            else f" (standard deviation {metric.fold_deviation * 100:.1f})"
        )
        yield f"{metric.name}: {metric.value:.1%}{deviation}"


def _iter_intent_lines(analysis: ErrorAnalysis) -> Iterator[str]:
    rows = [(format_intent(name), score) for name, score in sort_by_f1(analysis.scores_by_intent)]
    if rows:
        yield from _iter_table_lines("intent", "examples", rows[:_MAX_INTENT_ROWS])
    if len(rows) > _MAX_INTENT_ROWS:
        yield f"These are the {_MAX_INTENT_ROWS} weakest of {len(rows):,} intents. --report has all of them."


def _iter_slot_lines(evaluation: Evaluation) -> Iterator[str]:
    rows = []
    if evaluation.slot_f1 is not None:
        rows = [*sort_by_f1(evaluation.scores_by_type), ("all known types", evaluation.known_score)]
    if evaluation.novel_score.gold_count:
        rows.append(("novel spans", evaluation.novel_score))
    if rows:
        yield from _iter_table_lines("slot type", "spans", rows)


def _iter_table_lines(
    name_header: str, count_header: str, rows: Sequence[tuple[str, SpanScore]]
) -> Iterator[str]:
    name_width = max(len(name_header), *(len(name) for name, _ in rows))
    yield f"{name_header:{name_width}}  precision  recall     F1  {count_header}"
    for name, score in rows:
        percentages = f"{score.precision * 100:9.1f}  {score.recall * 100:6.1f}  {score.f1 * 100:5.1f}"
        yield f"{name:{name_width}}  {percentages}  {score.gold_count:{len(count_header)}}"


def _iter_confusion_lines(analysis: ErrorAnalysis) -> Iterator[str]:
    """Yield the most frequent confusions, each with its most confident example."""
    texts_by_pair = {
        (error.outcome.expected, error.outcome.predicted): error.example.text
        for error in reversed(analysis.errors)
        if error.outcome
    }
    confusions = analysis.confusions[:_MAX_CONFUSION_ROWS]
    if confusions:
        yield "Worst confusions (expected -> predicted)"
    for expected, predicted, count in confusions:
        text = texts_by_pair[expected, predicted]
        if len(text) > _MAX_TEXT_LENGTH:
            text = f"{text[:_MAX_TEXT_LENGTH]}..."
        # `repr` escapes the control characters that a terminal would interpret.
        yield f"{count:5}  {expected} -> {format_intent(predicted)}: {text!r}"
