"""Out-of-scope detection and the learning of intents, with trained models."""

import json
from dataclasses import replace

from slotscout.domain.examples import Example
from slotscout.services.intent_review import approve_intent_proposal, reject_intent_proposal
from slotscout_training.continual.result import TrainingResult
from slotscout_training.export.bundle_builder import build_bundle
from slotscout_training.jobs.commit import commit_result
from slotscout_training.jobs.publish import Baseline, publish_model
from slotscout_training.jobs.snapshots import load_snapshot
from slotscout_training.model.checkpoint import load_checkpoint
from slotscout_training.scope.random_texts import generate_random_examples
from tests.support.factories import parse_example, write_examples
from tests.support.intent_proposals import create_intent_proposals

OUT_OF_SCOPE_TEXTS = (
    "someone has stolen my credit card",
    "who won the world cup in 1998",
    "how do i reset my password",
    "asdf qwer zxcv",
    "สวัสดีครับ",
    "?",
    "👎",
)
IN_SCOPE_INTENTS = {
    "a table for two with a high chair": "book_table",
    "a table for four under the name Zofia Kowalczyk": "book_table",
    "can I get a vegan lasagne": "order_food",
    "please cancel our booking": "cancel_booking",
}
LOCATIONS = ("garage", "street", "yard", "square", "station", "market", "harbor", "bridge", "corner", "gate")


def parse_text(client, text, route="/parse", **options):
    return client.post(route, json={"text": text, **options}).json()


def test_parse_rejects_only_texts_that_fit_no_intent(trained_home, open_project, create_client):
    client = create_client(open_project())

    for text in OUT_OF_SCOPE_TEXTS:
        parse = parse_text(client, text)
        assert (parse["out_of_scope"], parse["intent"]) == (True, {"name": "", "confidence": 0}), text
        assert len(parse["intent_ranking"]) == 4
        assert parse_text(client, text, "/model/parse")["intent"]["name"] == "nlu_fallback"
    for text, intent in IN_SCOPE_INTENTS.items():
        parse = parse_text(client, text)
        assert (parse["out_of_scope"], parse["intent"]["name"]) == (False, intent), text
        assert parse_text(client, text, "/model/parse")["intent"]["name"] == intent


def test_parse_of_short_answer_is_in_scope_only_if_requested(trained_home, open_project, create_client):
    client = create_client(open_project())
    assert parse_text(client, "Wimbledon")["out_of_scope"]
    assert not parse_text(client, "Wimbledon", requested_slots=["branch"])["out_of_scope"]


def test_out_of_scope_threshold_moves_decision_without_retraining(trained_home, open_project):
    texts = ["who won the world cup in 1998", "please cancel our booking"]
    for threshold, expected in ((0, [False, False]), (0.5, [True, False]), (0.9999, [True, True])):
        parser = open_project(out_of_scope_threshold=threshold).load_active_parser()
        assert [parse.out_of_scope for parse in parser.parse_texts(texts)] == expected


def test_parse_of_symbols_has_only_the_meaning_that_examples_give_them(
    run_cli, open_project, tiny_encoder, tmp_path
):
    examples = [
        Example("👍👍", "affirm"),
        Example("yes " * 20, "affirm"),
        Example("👎", "deny"),
        Example("?", "help"),
    ]
    run_cli("train", write_examples(tmp_path / "train.jsonl", examples), "--encoder", tiny_encoder)
    expected_intents = {
        "👍": "affirm",
        "👍🏽!": "affirm",
        "👎👎": "deny",
        "???": "help",
        "🍕": "",
        "👍👎": "",
        "!": "",
    }

    parses = open_project().load_active_parser().parse_texts(list(expected_intents))

    assert {parse.text: parse.intent.name for parse in parses} == expected_intents


def test_intent_decisions_are_learned_and_survive_new_training_data(
    tiny_home, open_project, run_cli, tiny_encoder, tmp_path
):
    def get_intents():
        texts = ["where can I park near the church", "what time do you open the church"]
        return [json.loads(run_cli("parse", text).stdout)["intent"]["name"] for text in texts]

    project = open_project()
    parking, opening = create_intent_proposals(
        project,
        {
            "parking": [f"where can I park near the {location}" for location in LOCATIONS],
            "opening": [f"what time do you open the {location}" for location in LOCATIONS],
        },
    )
    assert get_intents()[1] == "ask_hours"
    approve_intent_proposal(project, parking.id, "ask_parking")
    reject_intent_proposal(project, opening.id)

    assert "is active. New intent ask_parking: recognized 2 of 2" in run_cli("retrain").stdout
    assert get_intents() == ["ask_parking", ""]
    assert "Nothing to do" in run_cli("retrain").stdout

    path = write_examples(tmp_path / "train.jsonl", [parse_example("to [Oslo](city)", "go")])
    run_cli("train", path, "--encoder", tiny_encoder)
    assert get_intents() == ["ask_parking", ""]


def test_publish_model_that_accepts_any_text_keeps_active_version(tiny_home, open_project):
    project = open_project()
    parser = project.load_active_parser()
    with project.database.read_transaction() as connection:
        snapshot = load_snapshot(connection)
    examples, tokenizer = snapshot.training_data.train, parser.predictor.tokenizer
    mislabeled_examples = [
        replace(example, intent="order_food")
        for example in generate_random_examples(tokenizer, examples, 600, 2)
    ]
    candidate = build_bundle(
        load_checkpoint(parser.bundle),
        tokenizer,
        parser.manifest.lineage,
        snapshot.training_data,
        project.settings,
        intent_examples=[*examples, *mislabeled_examples],
    )
    result = TrainingResult(candidate, pseudo_labeled_examples={}, validation_examples=())
    baseline = Baseline(project.get_active_model(), parser)

    summary = commit_result(project.database, publish_model(project, result, snapshot, baseline))

    assert "not activated. Out-of-scope recall fell" in summary
    assert project.get_active_model().version == 1
