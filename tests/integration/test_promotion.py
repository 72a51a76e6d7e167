"""Export and import of model archives, and the loop in the importing project."""

import json
import shutil
from dataclasses import replace
from hashlib import sha256
from zipfile import ZipFile

import pytest

import slotscout
from slotscout.bundle import archive as archive_module
from slotscout.bundle.archive import INDEX_FILE, TRAINING_DATA_FILE, Archive
from slotscout.errors import ConflictError
from slotscout.services import review
from slotscout.services.backup import restore_backup
from slotscout.services.examples import add_admin_examples
from slotscout.services.intent_review import approve_intent_proposal
from slotscout.services.jobs import list_recent_jobs
from slotscout.services.model_registry import list_model_versions
from slotscout.services.promotion import MissingApprovalsError, export_model, import_model
from slotscout.storage.examples import load_training_data
from slotscout_training.jobs.commit import commit_result
from slotscout_training.jobs.retrain import run_retrain_job
from slotscout_training.progress import ignore_progress
from tests.integration.test_compatibility import BACKUP_ARCHIVES
from tests.support.factories import create_proposals, log_utterances, parse_example
from tests.support.intent_proposals import create_intent_proposals, generate_texts

MANIFEST_MEMBER = "bundle/manifest.json"
SEAT_UTTERANCES = [f"a [{value}](seat) please" for value in ("booth", "sofa")]


@pytest.fixture
def archive_path(tmp_path):
    return tmp_path / "bot.slotscout"


@pytest.fixture
def staging(tiny_home_template, tmp_path, open_project):
    """A project with the tiny model, outside `home`."""
    return open_project(home=shutil.copytree(tiny_home_template, tmp_path / "staging"))


@pytest.fixture
def reviewed_staging(tmp_path, open_project):
    """A project whose active version has learned the slot type `seat` from an approval."""
    return restore_fixture(BACKUP_ARCHIVES[-1], tmp_path, open_project)


def restore_fixture(backup_archive, tmp_path, open_project):
    shutil.unpack_archive(backup_archive, tmp_path / "backup", filter="data")
    project = open_project(home=tmp_path / "staging")
    restore_backup(project, tmp_path / "backup")
    return project


def read_members(path):
    with ZipFile(path) as zip_file:
        return {name: zip_file.read(name) for name in zip_file.namelist()}


def edit_members(path, edit):
    members = read_members(path)
    edit(members)
    with ZipFile(path, "w") as zip_file:
        for name, content in members.items():
            zip_file.writestr(name, content)


def edit_index(members, **fields):
    members[INDEX_FILE] = json.dumps(json.loads(members[INDEX_FILE]) | fields)


def set_bundle_file(members, file_name, content):
    """Add or replace a file of the bundle, with valid checksums."""
    manifest = json.loads(members[MANIFEST_MEMBER])
    manifest["checksums"][file_name] = sha256(content).hexdigest()
    members.update({f"bundle/{file_name}": content, MANIFEST_MEMBER: json.dumps(manifest).encode()})
    edit_index(members, checksums={MANIFEST_MEMBER: sha256(members[MANIFEST_MEMBER]).hexdigest()})


def load_active_training_data(project):
    with project.database.read_transaction() as connection:
        return load_training_data(connection)


def test_import_model_restores_scores_training_data_and_parses(staging, project, archive_path):
    export_model(staging, archive_path)
    import_model(project, archive_path)
    model = import_model(project, archive_path).model

    assert (model.version, model.parent_version, model.is_active) == (2, 1, True)
    assert model.scores == staging.get_active_model().scores
    assert load_active_training_data(project) == load_active_training_data(staging)
    [parse] = project.load_active_parser().parse_texts(["a table for nine"])
    assert [replace(parse, model_version=1)] == staging.load_active_parser().parse_texts(["a table for nine"])
    assert list_recent_jobs(project) == []


def test_export_model_has_admin_examples_and_traffic_only_if_approved_and_requested(staging, archive_path):
    log_utterances(staging, "unreviewed zanzibar")
    [proposal] = create_proposals(staging, ["reviewed [quokka](party_size)"])
    review.approve_proposal(staging, proposal.id, "party_size")
    [intent_proposal] = create_intent_proposals(staging, {"eat": generate_texts("wombat", 5)})
    approve_intent_proposal(staging, intent_proposal.id, "order_food")
    admin_example = parse_example("typed by the admin", "book_table")
    add_admin_examples(staging, [admin_example, parse_example("not learned yet", "new_intent")])

    for with_approvals, expected_words in ((False, set()), (True, {b"quokka", b"wombat"})):
        export_model(staging, archive_path, with_approvals=with_approvals)
        content = b"".join(read_members(archive_path).values())
        words = (b"unreviewed zanzibar", b"quokka", b"wombat", b"new_intent")
        assert {word for word in words if word in content} == expected_words
        assert admin_example in Archive.open(archive_path).read_training_data().train


def test_export_model_writes_stored_names(staging, archive_path):
    export_model(staging, archive_path)
    members = read_members(archive_path)
    index, training_data = json.loads(members[INDEX_FILE]), json.loads(members[TRAINING_DATA_FILE])
    example = next(example for example in training_data["train"] if example["slots"])
    assert set(index) == {"archive_format", "bundle_format", "model_version", "scores", "checksums"}
    assert set(index["scores"]) >= {
        *("example_count", "intent_accuracy", "slot_f1", "false_alarm_rate", "f1_by_type"),
        *("recall_by_approved_type", "recall_counts_by_type"),
    }
    assert set(index["scores"]["recall_counts_by_type"]["party_size"]) == {"found_count", "held_out_count"}
    assert set(training_data) == {"train", "validation", "rules"}
    assert set(example) >= {"text", "intent", "slots", "ignored_spans", "requested_slots"}
    assert set(example["slots"][0]) == {"start", "end", "type", "role", "group"}


def test_export_model_over_other_file_refuses_and_keeps_it(staging, archive_path):
    archive_path.write_text("my examples")
    with pytest.raises(ConflictError, match="not replaced"):
        export_model(staging, archive_path)
    assert archive_path.read_text() == "my examples"


@pytest.mark.parametrize("backup_archive", BACKUP_ARCHIVES, ids=lambda path: path.name)
def test_import_model_of_released_bundle_format_forgets_foreign_decision_id(
    backup_archive, tmp_path, open_project, archive_path
):
    staging, production = restore_fixture(backup_archive, tmp_path, open_project), open_project()
    export_model(staging, archive_path)
    import_model(production, archive_path)
    parser = production.load_active_parser()
    assert staging.load_active_parser().manifest.lineage.last_decision_id > 0
    assert parser.manifest.lineage.last_decision_id == 0
    assert [entity.entity for entity in parser.parse_texts(["to nyc with a sofa"])[0].entities] == [
        "city",
        "seat",
    ]


def test_import_model_into_project_with_approvals_queues_retrain(
    staging, tiny_home, open_project, archive_path
):
    production = open_project()
    [proposal] = create_proposals(production, SEAT_UTTERANCES)
    review.approve_proposal(production, proposal.id, "seat")
    export_model(staging, archive_path)
    assert import_model(production, archive_path).is_retrain_scheduled


def test_retrain_of_imported_model_without_approvals_is_refused(reviewed_staging, open_project, archive_path):
    production = open_project()
    assert export_model(reviewed_staging, archive_path).labels_without_examples == ["seat"]
    assert import_model(production, archive_path).labels_without_examples == ["seat"]
    add_admin_examples(production, [parse_example("to [Bern](city)")])
    for rebuild in (False, True):
        with pytest.raises(MissingApprovalsError, match="seat"):
            run_retrain_job(production, ignore_progress, rebuild)


def test_retrain_of_imported_model_with_approvals_learns_first_local_decision(
    reviewed_staging, open_project, archive_path
):
    production = open_project()
    export_model(reviewed_staging, archive_path, with_approvals=True)
    assert import_model(production, archive_path).labels_without_examples == []
    add_admin_examples(production, [parse_example("to [Oslo](city) on [monday](day)")])
    commit_result(production.database, run_retrain_job(production, ignore_progress))
    model = production.get_active_model()
    assert (model.version, set(model.slot_types)) == (2, {"city", "seat", "day"})
    assert "seat" in {
        slot.type for example in load_active_training_data(production).train for slot in example.slots
    }


def flip_middle_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def create_member_edit(edit):
    return lambda path: edit_members(path, edit)


@pytest.mark.parametrize(
    ("damage_archive", "expected_message"),
    [
        (lambda path: path.write_bytes(b""), "is not a model archive"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "is damaged"),
        (flip_middle_byte, "is damaged"),
        (create_member_edit(lambda members: members.pop(INDEX_FILE)), "is not a model archive"),
        (create_member_edit(lambda members: members.update({INDEX_FILE: b"[]"})), "is invalid"),
        (
            create_member_edit(lambda members: edit_index(members, archive_format=99, scores=0)),
            "newer slotscout",
        ),
        (create_member_edit(lambda members: edit_index(members, bundle_format=99)), "bundle format 99"),
        (
            create_member_edit(lambda members: members.pop("bundle/weights.safetensors")),
            "safetensors is missing",
        ),
        (create_member_edit(lambda members: members.update({"bundle/encoder.json": b"{}"})), "checksum"),
        (create_member_edit(lambda members: members.update({TRAINING_DATA_FILE: b"{}"})), "checksum"),
        (
            create_member_edit(lambda members: set_bundle_file(members, "../../outside", b"")),
            "invalid file name",
        ),
        (create_member_edit(lambda members: set_bundle_file(members, "tokenizer.json", b"{}")), "cannot run"),
    ],
)
def test_import_with_unusable_archive_names_it_and_stores_nothing(
    reviewed_staging, run_cli, home, open_project, archive_path, damage_archive, expected_message
):
    export_model(reviewed_staging, archive_path)
    damage_archive(archive_path)
    message = run_cli("models", "import", archive_path, expected_exit_code=1).stderr
    assert str(archive_path) in message
    assert expected_message in message
    assert list_model_versions(open_project()) == []
    assert list(home.glob("bundles/*")) == list(home.parent.rglob("outside")) == []


def test_load_model_with_archive_over_size_limit_refuses(staging, archive_path, monkeypatch):
    export_model(staging, archive_path)
    monkeypatch.setattr(archive_module, "MAX_ARCHIVE_BYTES", 1_000)
    with pytest.raises(slotscout.SlotscoutError, match="the limit is 1,000"):
        slotscout.load_model(archive_path)


@pytest.mark.parametrize("name", ["missing.slotscout", "."])
def test_load_model_without_model_names_path_and_creates_nothing(tmp_path, name):
    with pytest.raises(slotscout.SlotscoutError, match=tmp_path.name):
        slotscout.load_model(tmp_path / name)
    assert list(tmp_path.iterdir()) == []
