"""The labels that follow from decisions on intent proposals, and the gate's checks of them."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from slotscout.domain.evaluation import REJECTED_INTENT, Evaluation, SpanScore
from slotscout.domain.examples import Example, TrainingData
from slotscout.domain.intent_proposals import ReviewedUtterance
from slotscout.domain.parses import Intent
from slotscout.domain.traffic import Utterance
from slotscout_training.continual.intent_gate import IntentMetrics, find_unlearned_intents, run_intent_gate
from slotscout_training.continual.intent_labels import IntentLabels, create_intent_labels
from slotscout_training.continual.result import TrainingResult
from slotscout_training.continual.snapshot import Snapshot

TEXTS = (
    "park here",
    "park there",
    "park now",
    "pray here",
    "pray there",
    "eat here",
    "eat now",
    "park anywhere",
)


def embed_first_word(texts):
    return np.array(
        [[text.startswith(word) for word in ("park", "pray", "eat")] for text in texts], np.float32
    )


def create_snapshot(*reviews):
    """Each review is `(text, decision_id, intent, status)`. The last of `TEXTS` is held out."""
    reviewed_utterances = [
        ReviewedUtterance(TEXTS.index(text), decision_id, intent, status, is_validation=text == TEXTS[-1])
        for text, decision_id, intent, status in sorted(reviews, key=lambda review: -review[1])
    ]
    return Snapshot(
        TrainingData([Example("eat something", "order")], ()),
        utterances=[Utterance(index, text, None, ()) for index, text in enumerate(TEXTS)],
        reviewed_utterances=reviewed_utterances,
    )


def get_training_intents(snapshot, spread_candidates=()):
    labels = create_intent_labels(snapshot, spread_candidates, embed_first_word)
    return {example.text: example.intent for example in labels.training_examples.values()}


def test_create_intent_labels_spreads_approval_only_to_utterances_like_approved_examples():
    snapshot = create_snapshot(
        ("park here", 1, "parking", "accepted"),
        ("park anywhere", 1, "parking", "accepted"),
        ("pray here", 1, "parking", "excluded"),
        ("eat here", 1, "parking", "excluded"),
        ("park there", 1, "parking", None),
        ("pray there", 1, "parking", None),
        ("eat now", 1, "parking", None),
    )

    intents = get_training_intents(snapshot, spread_candidates=snapshot.utterances)
    labels = create_intent_labels(snapshot, (), embed_first_word)

    assert {text for text, intent in intents.items() if intent == "parking"} == {
        "park here",
        "park there",
        "park now",
    }
    assert "eat here" not in intents
    assert labels.verified_examples == [Example("park here", "parking")]
    assert list(labels.held_out_examples.values()) == [Example("park anywhere", "parking")]


@pytest.mark.parametrize(
    ("later_intent", "later_status", "expected"),
    [
        ("other", "accepted", "other"),
        (None, "rejected", REJECTED_INTENT),
        ("parking", "excluded", REJECTED_INTENT),
        ("other", "excluded", "parking"),
        ("other", None, "parking"),
    ],
)
def test_create_intent_labels_with_later_decision_follows_what_admin_saw(
    later_intent, later_status, expected
):
    snapshot = create_snapshot(
        ("park here", 1, "parking", "accepted"),
        ("park now", 1, "parking", "accepted"),
        ("park here", 2, later_intent, later_status),
    )
    assert get_training_intents(snapshot)["park here"] == expected


def test_create_intent_labels_leaves_out_text_of_admin_example():
    snapshot = create_snapshot(("park here", 1, None, "rejected"), ("pray here", 1, None, "rejected"))
    snapshot = replace(snapshot, admin_examples={2: Example("Park here", "parking")})
    assert get_training_intents(snapshot) == {"pray here": REJECTED_INTENT}


def create_metrics(out_of_scope_recall=0.95, false_rejection_rate=0.05, recalled_count=8, detects_scope=True):
    evaluation = Evaluation(
        400,
        None,
        {},
        SpanScore(),
        None,
        in_scope_count=200,
        out_of_scope_count=200,
        out_of_scope_recall=out_of_scope_recall,
        false_rejection_rate=false_rejection_rate,
    )
    return IntentMetrics(evaluation, {"parking": SpanScore(recalled_count, recalled_count, 8)}, detects_scope)


@pytest.mark.parametrize(
    ("candidate", "expected_reasons"),
    [
        (create_metrics(out_of_scope_recall=0.8), ["Out-of-scope recall fell from 95.0% to 80.0%."]),
        (create_metrics(false_rejection_rate=0.2), ["The false-rejection rate rose from 5.0% to 20.0%."]),
        (
            create_metrics(recalled_count=0),
            ["It found 0 held-out examples of parking; the active model finds 8."],
        ),
        (create_metrics(0.93, 0.07, 7), []),
    ],
)
def test_run_intent_gate_names_significant_regression(candidate, expected_reasons):
    assert run_intent_gate(create_metrics(), candidate) == expected_reasons


def test_run_intent_gate_with_baseline_that_rejects_nothing_accepts_false_rejections():
    baseline = create_metrics(out_of_scope_recall=0, false_rejection_rate=0, detects_scope=False)
    assert run_intent_gate(baseline, create_metrics(false_rejection_rate=0.2)) == []


@pytest.mark.parametrize(
    ("held_out_count", "recognized_text", "expected_reasons"),
    [
        (4, "seen", {"parking": "It recognized 0 of 4 held-out examples of parking."}),
        (2, "seen", {}),
        (2, "unseen", {"parking": "It recognized 0 of 1 training examples of parking."}),
    ],
)
def test_find_unlearned_intents_needs_enough_evidence(held_out_count, recognized_text, expected_reasons):
    parser = SimpleNamespace(
        parse_utterances=lambda examples: [
            SimpleNamespace(intent=Intent("parking" if example.text == recognized_text else "", 1))
            for example in examples
        ]
    )
    held_out_examples = dict.fromkeys(range(1, 1 + held_out_count), Example("unseen", "parking"))
    labels = IntentLabels({0: Example("seen", "parking")}, [0], held_out_examples)
    result = TrainingResult(parser, {}, validation_examples=(), intent_labels=labels)

    assert find_unlearned_intents(result, baseline_intents=["go"]) == expected_reasons
