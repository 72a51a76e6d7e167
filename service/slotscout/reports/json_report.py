"""The report as JSON. Its keys are public."""

import orjson

from slotscout.domain.error_analysis import ExampleError
from slotscout.domain.evaluation import Evaluation, SpanScore
from slotscout.domain.evaluation_report import EvaluationReport
from slotscout.text.spans import Slot

_JsonObject = dict[str, object]


def format_json_report(report: EvaluationReport, *, indent: bool = False) -> str:
    """Return the whole report, on one line unless `indent`."""
    evaluation, analysis = report.evaluation, report.analysis
    document = {
        "model_version": report.model_version,
        **_serialize_evaluation(evaluation),
        "training_sentences": report.training_sentence_count,
        "unseen": report.unseen_evaluation and _serialize_evaluation(report.unseen_evaluation),
        "folds": [_serialize_evaluation(fold) for fold in report.fold_evaluations],
        "intents": {name: _serialize_score(score) for name, score in analysis.scores_by_intent.items()},
        "slot_types": {name: _serialize_score(score) for name, score in evaluation.scores_by_type.items()},
        "unknown_intents": analysis.unknown_intents,
        "unknown_slot_types": analysis.unknown_slot_types,
        "confusion_matrix": [
            {"expected": cell.expected, "predicted": cell.predicted, "count": cell.example_count}
            for cell in analysis.confusion_matrix
        ],
        "confidence_histogram": [
            {"from": lower_bound, "to": upper_bound, "right": correct_count, "wrong": incorrect_count}
            for lower_bound, upper_bound, correct_count, incorrect_count in analysis.confidence_histogram
        ],
        "errors": [_serialize_error(error) for error in analysis.errors],
    }
    return orjson.dumps(document, option=orjson.OPT_INDENT_2 if indent else None).decode()


def _serialize_evaluation(evaluation: Evaluation) -> _JsonObject:
    return {
        "examples": evaluation.example_count,
        "intent_accuracy": evaluation.intent_accuracy,
        "ranking_accuracy": evaluation.ranking_accuracy,
        "out_of_scope_recall": evaluation.out_of_scope_recall,
        "false_rejection_rate": evaluation.false_rejection_rate,
        "false_alarm_rate": evaluation.false_alarm_rate,
        "slots": _serialize_score(evaluation.known_score),
        "novel_slots": _serialize_score(evaluation.novel_score),
    }


def _serialize_score(score: SpanScore) -> _JsonObject:
    return {
        "precision": score.precision,
        "recall": score.recall,
        "f1": score.f1,
        "right": score.true_positives,
        "predicted": score.predicted_count,
        "gold": score.gold_count,
    }


def _serialize_error(error: ExampleError) -> _JsonObject:
    text = error.example.text
    return {
        "text": text,
        "intent": error.example.intent,
        "predicted_intent": error.outcome.predicted if error.outcome else None,
        "confidence": error.parse.intent.confidence,
        "intent_is_wrong": error.has_intent_error,
        "missed_slots": [_serialize_slot(slot, text) for slot in error.missed_slots],
        "spurious_slots": [_serialize_slot(slot, text) for slot in error.spurious_slots],
    }


def _serialize_slot(slot: Slot, text: str) -> _JsonObject:
    return {"start": slot.start, "end": slot.end, "type": slot.type, "value": slot.get_text(text)}
