"""Data stored by an earlier release must remain usable.

`tests/fixtures/backups/` has one backup from each released format. Never regenerate one: add another when the
format changes.
"""

import json
import shutil
from itertools import islice, product
from pathlib import Path

import pytest

import slotscout
from slotscout.bundle.manifest import FORMAT_VERSION
from slotscout.domain.examples import Example, TrainingData
from slotscout.domain.model_versions import ParseDiff, Scores
from slotscout.domain.rules import Rules
from slotscout.services.backup import restore_backup
from slotscout.services.history import list_history, undo_entry
from slotscout.services.intent_proposals import list_intent_proposals
from slotscout.services.proposals import list_proposals
from slotscout.storage import decisions, examples, model_versions
from slotscout.storage.erasure_log import ErasureLog
from slotscout.text.hashing import hash_text
from slotscout.text.spans import Span
from slotscout_training.jobs.commit import commit_result
from slotscout_training.jobs.discover import run_discover_job
from slotscout_training.novelty.adaptation import MIN_TRAFFIC_SIZE
from slotscout_training.progress import ignore_progress
from tests.support.factories import log_utterances, parse_example

BACKUP_ARCHIVES = sorted((Path(__file__).parents[1] / "fixtures" / "backups").iterdir())
# Every word of the training data in the backups.
TRAINING_WORDS = ("to", "Oslo", "nyc", "please", "hello")


@pytest.fixture(params=BACKUP_ARCHIVES, ids=lambda path: path.name)
def backup_directory(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "backup", filter="data")
    return tmp_path / "backup"


def parse_slots(client, text):
    entities = client.post("/model/parse", json={"text": text, "log": False}).json()["entities"]
    return [(entity["entity"], entity["value"]) for entity in entities]


def generate_traffic(novel_word, count):
    """Return `count` distinct utterances of training words, all ending with `novel_word`."""
    prefixes = (words for length in (2, 3, 4) for words in product(TRAINING_WORDS, repeat=length))
    return [" ".join([*words, novel_word]) for words in islice(prefixes, count)]


def test_restore_backup_of_released_format_serves_models_proposals_and_traffic(
    backup_directory, project, create_admin_client
):
    stored_database = (backup_directory / "slotscout.db").read_bytes()
    restore_backup(project, backup_directory)
    client = create_admin_client(project)

    assert (backup_directory / "slotscout.db").read_bytes() == stored_database
    assert parse_slots(client, "to nyc with a sofa") == [("city", "New York"), ("seat", "sofa")]
    client.post("/admin/models/1/activate").raise_for_status()
    assert parse_slots(client, "to Rome") == [("city", "Rome")]
    [proposal] = client.get("/admin/proposals").json()["items"]
    assert [example["text"] for example in proposal["examples"]] == ["from Bern"]
    assert client.delete("/admin/conversations/c-1").json() == {"erased_utterances": 1}


def test_restore_backup_of_released_format_decodes_json_columns(backup_directory, project):
    restore_backup(project, backup_directory)

    with project.database.read_transaction() as connection:
        training_data = examples.load_training_data(connection)
        pseudo_labeled_examples = examples.load_pseudo_labeled_examples(connection)
        reviewed_spans = decisions.load_reviewed_spans(connection)
        parse_diffs = model_versions.load_parse_diffs(connection, version=2)
        scores = model_versions.find_version(connection, 2).scores

    assert training_data == TrainingData(
        train=[
            parse_example("to [Oslo](city)", "go"),
            parse_example("to [nyc](city) please", "go"),
            Example("hello", "greet"),
        ],
        validation=[parse_example("to [Oslo](city) please", "go")],
        rules=Rules(synonyms={"New York": ["nyc"]}, lookups={"city": ["Rome"]}),
    )
    assert Example("erm hello", "greet", ignored_spans=(Span(4, 9),)) in pseudo_labeled_examples.values()
    assert [span.status for span in reviewed_spans] == ["rejected", "accepted", "accepted"]
    assert ParseDiff(Example("from Bern", "go"), parse_example("from [Bern](city)", "go")) in parse_diffs
    assert scores == Scores(
        example_count=1,
        intent_accuracy=1,
        slot_f1=1,
        false_alarm_rate=0,
        f1_by_type={"city": 1},
        recall_by_approved_type={},
    )


def test_home_of_released_format_exports_examples_and_retrains(
    backup_directory, home, open_project, create_admin_client, run_cli
):
    shutil.copytree(backup_directory, home)
    records = [json.loads(line) for line in run_cli("data", "export").stdout.splitlines()]
    assert len(records) == 7

    client = create_admin_client(open_project())
    [proposal] = client.get("/admin/proposals").json()["items"]
    client.post(f"/admin/proposals/{proposal['id']}/approve", json={"name": "origin"}).raise_for_status()

    assert "is active. New type origin: not measured" in run_cli("retrain").stdout


def test_home_of_released_format_discovers_proposals_and_adapts_in_current_format(
    backup_directory, home, open_project, run_cli
):
    shutil.copytree(backup_directory, home)
    project = open_project()
    log_utterances(project, *generate_traffic("tomorrow", MIN_TRAFFIC_SIZE))

    commit_result(project.database, run_discover_job(project, ignore_progress))

    [top_proposal] = list_proposals(project, limit=1)
    assert all(value.text.endswith("tomorrow") for value in top_proposal.top_values)
    assert top_proposal.span_count > MIN_TRAFFIC_SIZE / 2

    assert "is active" in run_cli("retrain").stdout

    parser = project.load_active_parser()
    assert parser.manifest.format_version == FORMAT_VERSION
    assert parser.lexicon.traffic_size > 0
    [parse] = parser.parse_texts(["to nyc with a sofa"])
    assert [entity.value for entity in parse.entities] == ["nyc", "sofa"]


def test_restore_backup_of_format_3_keeps_memorized_examples_and_erasure_log(tmp_path, open_project):
    shutil.unpack_archive(BACKUP_ARCHIVES[2], tmp_path / "backup", filter="data")
    project = open_project()
    restore_backup(project, tmp_path / "backup")

    [parse] = project.load_active_parser().parse_texts(["hello"])
    assert (parse.intent.name, parse.intent.confidence) == ("greet", 1)
    [erasure] = ErasureLog.open(project.settings).load_erasures()
    assert erasure.conversation_hash == hash_text("c-erased")


def test_restore_backup_of_format_4_keeps_scope_detection_and_intent_proposals(tmp_path, open_project):
    shutil.unpack_archive(BACKUP_ARCHIVES[3], tmp_path / "backup", filter="data")
    project = open_project()
    restore_backup(project, tmp_path / "backup")

    parses = project.load_active_parser().parse_texts(["to Oslo", "?"])
    assert [parse.out_of_scope for parse in parses] == [False, True]
    assert [proposal.suggested_name for proposal in list_intent_proposals(project)] == ["joke"]
    assert [proposal.suggested_name for proposal in list_intent_proposals(project, "rejected")] == ["song"]


def test_restore_backup_of_format_5_keeps_distilled_scorer_and_history(tmp_path, open_project):
    shutil.unpack_archive(BACKUP_ARCHIVES[4], tmp_path / "backup", filter="data")
    project = open_project()
    restore_backup(project, tmp_path / "backup")

    parser = project.load_active_parser()
    assert parser.manifest.scorer_weights.state_weights
    assert [entity.value for entity in parser.parse_texts(["to Oslo please"])[0].entities] == ["Oslo"]
    [deletion] = list_history(project, before_id=100, limit=1)
    undo_entry(project, deletion.id)
    with project.database.read_transaction() as connection:
        assert Example("hello please", "greet") in examples.load_admin_examples(connection).values()


def test_load_model_from_archive_of_released_format_parses():
    model = slotscout.load_model(Path(__file__).parents[1] / "fixtures" / "archive-1.slotscout")
    assert [entity.value for entity in model.parse_text("to nyc with a sofa").entities] == ["nyc", "sofa"]
