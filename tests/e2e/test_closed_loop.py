"""Discovery, review, retraining and rollback over HTTP, with a real worker and a real model."""

import re
import shutil
from dataclasses import dataclass
from itertools import cycle
from random import Random

import pytest

from slotscout.errors import SlotscoutError
from slotscout_training.demo.restaurant import (
    NOVEL_INTENT,
    NOVEL_TYPES,
    generate_out_of_scope_traffic,
    generate_traffic,
)
from slotscout_training.demo.walkthrough import DEMO_UTTERANCE, NOVEL_INTENT_UTTERANCE
from slotscout_training.local.server import find_free_port, run_local_service
from slotscout_training.local.simulated_admin import SimulatedAdmin
from tests.support.background_load import run_background_load
from tests.support.factories import create_proposals, parse_example


@dataclass(frozen=True)
class ParseSummary:
    model_version: int
    slots: dict[str, str]
    novel_values: list[str]


RETRAINED_PARSE = ParseSummary(2, slots={"party_size": "two", "seating": "high chair"}, novel_values=[])

ACCOUNT_NUMBERS = [str(number) for number in Random(0).sample(range(10**7, 10**8), 40)]
ACCOUNT_TEMPLATES = (
    "charge the table to account {}",
    "my account number is {}",
    "cancel the booking on account {}",
    "put my order on account {} please",
)


def summarize_parse(client, text=DEMO_UTTERANCE):
    parse = client.parse_text(text, log=False)
    return ParseSummary(
        parse.model_version,
        slots={entity.entity: entity.value for entity in parse.entities},
        novel_values=[novel_slot.value for novel_slot in parse.novel_slots],
    )


def label_account_numbers(proposals):
    """Return the examples of `proposals` that have an account number, which is a surrogate, with their labels."""
    texts = {example.text for proposal in proposals for example in proposal.examples}
    examples = (parse_example(re.sub(r"\d{8}", r"[\g<0>](account)", text)) for text in texts)
    return [example for example in examples if example.slots]


def discover_and_review(client):
    """Send the demo's traffic and account numbers, review every proposal and return the approved slot types."""
    traffic = [*generate_traffic(), *generate_out_of_scope_traffic()]
    client.parse_texts([example.text for example in traffic])
    client.parse_texts(list(map(str.format, cycle(ACCOUNT_TEMPLATES), ACCOUNT_NUMBERS)))
    client.run_job("discover")
    proposals = client.list_proposals()
    admin = SimulatedAdmin(client, [*traffic, *label_account_numbers(proposals)])
    intent_reviews = [admin.review_intent_proposal(proposal) for proposal in client.list_intent_proposals()]
    assert NOVEL_INTENT in {review.name for review in intent_reviews}
    reviews = [admin.review_proposal(proposal) for proposal in proposals]
    return {review.name for review in reviews if review.action == "approved"}


def test_closed_loop_under_load_learns_novel_slot_and_intent_without_failed_requests(trained_home, tmp_path):
    with (
        run_local_service(trained_home, find_free_port()) as client,
        run_background_load(client, [DEMO_UTTERANCE]) as load_statistics,
    ):
        first_parse = summarize_parse(client)
        assert (first_parse.slots["party_size"], first_parse.novel_values) == ("two", ["high chair"])
        assert client.parse_text(NOVEL_INTENT_UTTERANCE, log=False).out_of_scope
        approved_types = discover_and_review(client)
        assert approved_types >= {*NOVEL_TYPES, "account"}

        assert "is active" in client.run_job("retrain")
        assert summarize_parse(client) == RETRAINED_PARSE
        assert client.parse_text(NOVEL_INTENT_UTTERANCE, log=False).intent.name == NOVEL_INTENT
        real_number = ACCOUNT_NUMBERS[0]
        assert summarize_parse(client, f"charge it to account {real_number}").slots == {
            "account": real_number
        }
        new_model, first_model = client.list_models()
        assert new_model.parent == 1
        assert set(new_model.added_types) == approved_types - set(first_model.slot_types)
        assert new_model.scores.slot_f1 > first_model.scores.slot_f1 - 0.03
        assert "Nothing to do" in client.run_job("retrain")

        client.activate_model(1)
        assert summarize_parse(client) == first_parse
        client.activate_model(2)
    assert load_statistics.failure_count == 0
    assert load_statistics.model_versions == {1, 2}
    stored_bytes = b"".join(path.read_bytes() for path in trained_home.glob("slotscout.db*"))
    assert not any(number.encode() in stored_bytes for number in ACCOUNT_NUMBERS)

    copied_home = shutil.copytree(trained_home, tmp_path / "copied-home")
    with run_local_service(copied_home, find_free_port()) as client:
        assert summarize_parse(client) == RETRAINED_PARSE


def test_retrain_job_with_missing_checkpoint_keeps_active_model_and_data(trained_home, open_project, run_cli):
    [proposal] = create_proposals(open_project(), ["a [booth](seat) please"])
    [checkpoint_path] = trained_home.glob("bundles/*/weights.safetensors")
    checkpoint_path.unlink()
    with run_local_service(trained_home, find_free_port()) as client:
        client.request_json("POST", f"/admin/proposals/{proposal.id}/approve", {"name": "seat"})
        export_before_job = run_cli("data", "export").stdout

        with pytest.raises(SlotscoutError, match=r"weights\.safetensors cannot be read"):
            client.run_job("retrain")

        models = client.list_models()
        assert [model.version for model in models] == [1]
        assert summarize_parse(client).model_version == 1
    assert run_cli("data", "export").stdout == export_before_job
