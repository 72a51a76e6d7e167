"""The Rasa-compatible routes, with a model trained from a Rasa project."""

import json

import pytest
import yaml
from click.testing import CliRunner
from fastapi.testclient import TestClient

from slotscout.api.app import create_app
from slotscout.api.rasa.domain import format_domain_yaml
from slotscout.cli.main import main
from slotscout.services.project import Project
from slotscout.settings import Settings
from tests.support.factories import ADMIN_HEADERS, ADMIN_TOKEN

NLU_YAML = r"""
nlu:
- intent: travel
  examples: |
    - from [Oslo]{"entity": "city", "role": "from"} to [nyc]{"entity": "city", "role": "to", "value": "New York"}
    - to [Oslo]{"entity": "city", "role": "to"} from [Bern]{"entity": "city", "role": "from"}
    - I love [Bern](city)
    - my code is [AB1234](code) for [2](count)
- intent: faq/hours
  examples: |
    - when do you open at 9
- intent: faq/prices
  examples: |
    - what does it cost
- regex: code
  examples: |
    - [A-Z]{2}\d{4}
- regex: count
  examples: |
    - \d+
- lookup: city
  examples: |
    - Stoke-on-Trent
"""
CONFIG_YAML = """
language: en
pipeline:
- name: DucklingEntityExtractor
  dimensions: [amount-of-money]
  locale: en_CA
- name: FallbackClassifier
  threshold: 0.25
"""


@pytest.fixture(scope="module")
def rasa_home(tmp_path_factory, tiny_encoder):
    """A home directory with a model trained on `NLU_YAML`."""
    project_directory = tmp_path_factory.mktemp("rasa")
    (project_directory / "nlu.yml").write_text(NLU_YAML)
    (project_directory / "config.yml").write_text(CONFIG_YAML)
    home = project_directory / ".home"
    arguments = ["train", str(project_directory), "--encoder", tiny_encoder]
    result = CliRunner().invoke(main, arguments, env={"SLOTSCOUT_HOME": str(home)})
    assert result.exit_code == 0, result.output
    return home


@pytest.fixture(scope="module")
def client(rasa_home):
    project = Project.open(Settings(home=rasa_home, admin_token=ADMIN_TOKEN))
    with TestClient(create_app(project)) as client:
        yield client
    project.database.close()


def parse_message(client, text, **fields):
    """Post a message without a content type, which the route must read as JSON anyway."""
    response = client.post("/model/parse", content=json.dumps({"token": None, "text": text, **fields}))
    assert (response.status_code, response.headers["content-type"]) == (200, "application/json")
    return response.json()


def list_entity_values(parse):
    return [(entity["entity"], entity["value"]) for entity in parse["entities"]]


def test_rasa_parse_returns_roles_synonyms_and_offsets_into_stripped_text(client):
    parse = parse_message(client, "  from Oslo to nyc ")
    assert (parse["text"], parse["intent"]["name"]) == ("from Oslo to nyc", "travel")
    assert [(entity["role"], entity["value"], entity["start"]) for entity in parse["entities"]] == [
        ("from", "Oslo", 5),
        ("to", "New York", 13),
    ]


def test_rasa_parse_with_plain_entity_omits_role_and_group(client):
    [entity] = parse_message(client, "I love Bern")["entities"]
    assert {"role", "group"}.isdisjoint(entity)
    assert entity["confidence_entity"] == entity["confidence"]


def test_rasa_parse_applies_regexes_and_lookups_unless_examples_contradict_them(client):
    assert ("code", "xy9876") in list_entity_values(parse_message(client, "my code is xy9876"))
    assert ("city", "stoke-on-trent") in list_entity_values(parse_message(client, "I love stoke-on-trent"))
    assert parse_message(client, "when do you open at 9")["entities"] == []


def test_rasa_parse_with_retrieval_intent_selects_response(client):
    parse = parse_message(client, "what does it cost")
    assert parse["intent"]["name"] == "faq"
    assert parse["response_selector"]["faq"]["response"]["utter_action"] == "utter_faq/prices"


@pytest.mark.parametrize(
    ("text", "intent_name", "confidence", "entity_values"),
    [
        ("/restart", "restart", 1, []),
        ('/inform@0.8{"size": [2, 3], "ok": true}', "inform", 0.8, [("size", 2), ("size", 3), ("ok", True)]),
        ("/inform@7{broken", "inform", 1, []),
        (None, "", 0, []),
    ],
)
def test_rasa_parse_with_shorthand_or_null_text_bypasses_model(
    client, text, intent_name, confidence, entity_values
):
    parse = parse_message(client, text)
    assert parse["intent"] == {"name": intent_name, "confidence": confidence}
    assert list_entity_values(parse) == entity_values


def test_rasa_parse_below_confidence_threshold_returns_fallback_intent(
    rasa_home, open_project, create_client
):
    client = create_client(open_project(home=rasa_home, fallback_threshold=1))
    parse = parse_message(client, "hmm cost Bern")
    first_intent, second_intent, *_ = parse["intent_ranking"]
    assert parse["intent"] == first_intent == {"name": "nlu_fallback", "confidence": 1}
    assert second_intent["name"] in ("travel", "faq")


def test_rasa_parse_without_threshold_setting_uses_that_of_bot(rasa_home, open_project, create_client):
    client = create_client(open_project(home=rasa_home, fallback_margin=1))
    assert parse_message(client, "hmm cost Bern")["intent"] == {"name": "nlu_fallback", "confidence": 0.25}


@pytest.mark.parametrize("padding", ["", " please" * 40], ids=["short", "long"])
def test_rasa_parse_with_duckling_in_config_returns_its_dimensions_in_its_locale(client, padding):
    parse = parse_message(client, f"send $250 tomorrow{padding}")
    [amount] = [entity for entity in parse["entities"] if entity["extractor"] == "DucklingEntityExtractor"]
    assert (amount["entity"], amount["value"], amount["additional_info"]["unit"]) == (
        "amount-of-money",
        250,
        "$",
    )
    money, day = parse["builtin_entities"]
    assert (money["resolved"]["currency"], day["entity"]) == ("CAD", "date")


def test_rasa_parse_with_unknown_field_warns_unless_rasa_sends_it(client):
    assert "warnings" not in parse_message(client, "hi", sender="guest", metadata={})
    assert "'model' is not a field" in parse_message(client, "hi", model="v2")["warnings"][0]


def test_rasa_routes_with_token_configured_accept_it_in_body_query_or_header(
    rasa_home, open_project, create_client
):
    client = create_client(open_project(home=rasa_home, parse_token="sesame"))
    assert parse_message(client, "hi", token="sesame")
    assert client.post("/model/parse?&token=sesame", json={"text": "hi"}).is_success
    assert client.get("/status", headers={"Authorization": "Bearer sesame"}).json()["model_id"] == "1"
    assert client.get("/version").json()["minimum_compatible_version"].startswith("3.")

    error = client.post("/model/parse", json={"text": "hi", "token": "wrong"}).json()
    assert (error["status"], error["code"]) == ("failure", 401)


def test_rasa_parse_without_body_returns_400(client):
    assert client.post("/model/parse").status_code == 400


def test_rasa_parse_without_model_returns_409(open_project, create_client):
    assert create_client(open_project()).post("/model/parse", json={"text": "hi"}).status_code == 409


def test_rasa_parse_with_message_id_stores_erasable_conversation(client):
    parse_message(client, "remember me", message_id="conv-17")
    response = client.delete("/admin/conversations/conv-17", headers=ADMIN_HEADERS)
    assert response.json() == {"erased_utterances": 1}


def test_list_slot_types_includes_rasa_domain_yaml(client):
    city_type, *_ = client.get("/admin/types", headers=ADMIN_HEADERS).json()["items"]
    domain = yaml.safe_load(city_type["domain_lines"])
    assert domain["entities"] == ["city"]
    assert domain["slots"]["city"]["mappings"] == [{"type": "from_entity", "entity": "city"}]


def test_format_domain_yaml_with_numeric_name_quotes_it_and_indents_lists():
    assert format_domain_yaml("1e3").splitlines() == [
        "entities:",
        '  - "1e3"',
        "slots:",
        '  "1e3":',
        "    type: text",
        "    influence_conversation: false",
        "    mappings:",
        "      - type: from_entity",
        '        entity: "1e3"',
    ]
