"""A conversation with a real Rasa 3.6 server that uses slotscout as its NLU.

Rasa needs its own Python environment. Set RASA_COMMAND to the path of its `rasa` executable to run this test.
"""

import os
from pathlib import Path

import pytest
import yaml

from slotscout.data.formats.rasa import format_rasa_yaml
from slotscout.domain.rules import Rules
from slotscout_training.demo.restaurant import generate_traffic, generate_training_examples
from slotscout_training.demo.walkthrough import DEMO_UTTERANCE
from slotscout_training.local.server import find_free_port, run_local_service
from slotscout_training.local.simulated_admin import SimulatedAdmin
from tests.support.rasa import RasaBot

RULES = {"rules": [{"rule": "confirm", "steps": [{"intent": "book_table"}, {"action": "utter_booked"}]}]}
CONFIG = {
    "recipe": "default.v1",
    "assistant_id": "restaurant",
    "pipeline": [],
    "policies": [{"name": "RulePolicy"}],
}


@pytest.fixture
def rasa_bot(tmp_path):
    """A Rasa project with the restaurant examples, no NLU pipeline, and a rule that confirms a booking."""
    executable = os.environ.get("RASA_COMMAND")
    if not executable:
        pytest.skip("RASA_COMMAND is not set to the `rasa` executable of a Rasa 3.6 environment")
    bot = RasaBot(str(Path(executable).resolve()), tmp_path / "bot")
    bot.write_file("config.yml", yaml.dump(CONFIG))
    bot.write_file("data/rules.yml", yaml.dump(RULES))
    bot.write_file("data/nlu.yml", format_rasa_yaml(generate_training_examples(), Rules()))
    return bot


def build_domain(client, response_template):
    """Return a Rasa domain whose entities and slots come from the `domain_lines` of every slot type."""
    domain = {
        "intents": sorted({example.intent for example in generate_training_examples()}),
        "entities": [],
        "slots": {},
        "responses": {"utter_booked": [{"text": response_template}]},
    }
    for slot_type in client.request_json("GET", "/admin/types")["items"]:
        fragment = yaml.safe_load(slot_type["domain_lines"])
        domain["entities"] += fragment["entities"]
        domain["slots"] |= fragment["slots"]
    return domain


def request_booking(bot, client, response_template):
    """Train Rasa's dialogue model on the current slot types, and return its response to the demo utterance."""
    bot.write_file("domain.yml", yaml.dump(build_domain(client, response_template)))
    bot.run_command("train", "core")
    with bot.run_server() as server:
        body = {"sender": "guest", "message": DEMO_UTTERANCE}
        [message] = server.http.post("/webhooks/rest/webhook", json=body).json()
    return message["text"]


def learn_novel_types(client):
    traffic = generate_traffic()
    client.parse_texts([example.text for example in traffic])
    client.run_job("discover")
    admin = SimulatedAdmin(client, traffic)
    for proposal in client.list_proposals():
        admin.review_proposal(proposal)
    client.run_job("retrain")


def test_rasa_server_before_and_after_retrain_fills_known_and_learned_slots(rasa_bot, run_cli, home):
    run_cli("train", rasa_bot.directory)
    with run_local_service(home, find_free_port()) as client:
        rasa_bot.write_file("endpoints.yml", yaml.dump({"nlu": {"url": str(client.http.base_url)}}))
        assert request_booking(rasa_bot, client, "Booked: {party_size}") == "Booked: two"

        learn_novel_types(client)

        assert (
            request_booking(rasa_bot, client, "Booked: {party_size}, {seating}") == "Booked: two, high chair"
        )
