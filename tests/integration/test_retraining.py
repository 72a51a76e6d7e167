"""Training on review decisions, and activation through the quality gate."""

import json
from dataclasses import replace

import torch

from slotscout.services.jobs import claim_job
from slotscout.services.model_registry import list_model_versions
from slotscout_training.continual.result import TrainingResult
from slotscout_training.demo.restaurant import generate_training_examples
from slotscout_training.export.bundle_builder import build_bundle
from slotscout_training.jobs.commit import commit_result
from slotscout_training.jobs.publish import Baseline, publish_model
from slotscout_training.jobs.snapshots import load_snapshot
from slotscout_training.model.checkpoint import load_checkpoint
from slotscout_training.worker.runner import run_job
from tests.support.admin_api import get_json, send_action
from tests.support.factories import create_proposals, parse_example, write_examples

SOFA_EXAMPLE = {
    "text": "book a sofa",
    "intent": "book_table",
    "slots": [{"start": 7, "end": 11, "type": "seat"}],
}


def publish_network(project, network, intent_examples=None):
    """Export `network`, submit it to the quality gate against the active model, and return the job summary."""
    active_parser = project.load_active_parser()
    with project.database.read_transaction() as connection:
        snapshot = load_snapshot(connection)
    candidate_parser = build_bundle(
        network,
        active_parser.predictor.tokenizer,
        active_parser.manifest.lineage,
        snapshot.training_data,
        project.settings,
        intent_examples=intent_examples,
    )
    # The tiny model has too few validation examples for a significant difference, so its training set is scored.
    result = TrainingResult(
        candidate_parser, pseudo_labeled_examples={}, validation_examples=snapshot.training_data.train
    )
    baseline = Baseline(project.get_active_model(), active_parser)
    return commit_result(project.database, publish_model(project, result, snapshot, baseline))


def test_publish_model_with_equally_good_weights_activates_it(tiny_home, open_project):
    project = open_project()
    network = load_checkpoint(project.load_active_parser().bundle)

    summary = publish_network(project, network)

    assert summary.startswith("Model version 2 is active.")
    assert project.get_active_model().version == 2


def test_publish_model_with_damaged_weights_keeps_active_version(tiny_home, open_project):
    project = open_project()
    network = load_checkpoint(project.load_active_parser().bundle)
    with torch.no_grad():
        for head in (network.intent_head, network.query_head, network.word_head):
            head.weight.copy_(head.weight.roll(1, dims=0))  # Each output now predicts another label.
    # The intent scorer is fitted at export, and would make up for the damaged intent head.
    mislabeled_examples = [
        replace(example, intent="order_food") for example in generate_training_examples()[:100]
    ]

    summary = publish_network(project, network, mislabeled_examples)

    assert summary.startswith("Model version 2 was stored but not activated.")
    assert project.get_active_model().version == 1
    candidate, _ = list_model_versions(project)
    assert (candidate.version, candidate.is_active, candidate.is_gated) == (2, False, True)
    rejection_reasons = " ".join(candidate.rejection_reasons)
    assert "Intent accuracy fell" in rejection_reasons
    assert "F1 on the existing types fell" in rejection_reasons


def test_train_with_new_data_replaces_old_data_and_keeps_approved_types(
    run_cli, open_project, create_admin_client, tiny_encoder, tmp_path
):
    def train_on_example(example):
        path = write_examples(tmp_path / "train.jsonl", [example, parse_example("hello", "greet")])
        run_cli("train", path, "--encoder", tiny_encoder)

    project = open_project()
    train_on_example(parse_example("to [Oslo](city)", "go"))
    [proposal] = create_proposals(project, [f"a [{value}](seat) please" for value in ("booth", "sofa")])
    create_admin_client(project).post(f"/admin/proposals/{proposal.id}/approve", json={"name": "seat"})

    train_on_example(parse_example("on [monday](day)", "go"))

    assert project.get_active_model().slot_types == ["day", "seat"]
    assert json.loads(run_cli("parse", "a sofa please").stdout)["entities"][0]["entity"] == "seat"
    assert "Oslo" not in run_cli("data", "export").stdout


def test_retrain_learns_type_of_admin_example_and_drops_it_after_deletion(
    tiny_home, open_project, create_admin_client, run_cli
):
    project = open_project()
    client = create_admin_client(project)
    client.post("/admin/examples", json={"examples": [SOFA_EXAMPLE]})
    assert "is active. New type seat: not measured" in run_cli("retrain").stdout
    [parse] = project.load_active_parser().parse_texts(["book a sofa"])
    assert parse.slots == parse_example("book a [sofa](seat)").slots

    [stored_example] = client.get("/admin/examples").json()["items"]
    client.delete(f"/admin/examples/{stored_example['id']}")
    assert "is active" in run_cli("retrain").stdout
    assert "seat" not in project.get_active_model().slot_types
    assert "Nothing to do" in run_cli("retrain").stdout


def test_retrain_with_unlearnable_type_still_activates_other_decisions(
    tiny_home, open_project, create_admin_client, run_cli
):
    project = open_project()
    client = create_admin_client(project)
    [proposal] = create_proposals(
        project, ["[zebra](noise) crossing", "[kettle](noise) drum", "what are your [hours](noise)"]
    )
    client.post(f"/admin/proposals/{proposal.id}/approve", json={"name": "noise"})
    client.post("/admin/examples", json={"examples": [SOFA_EXAMPLE]})

    assert "examples of noise. Without noise: Model version 3 is active" in run_cli("retrain").stdout

    second_attempt, first_attempt, _ = client.get("/admin/models").json()["items"]
    assert (second_attempt["active"], second_attempt["added_types"]) == (True, ["seat"])
    assert first_attempt["refusals"]
    assert "zebra" in run_cli("data", "export").stdout


def test_worker_after_rename_and_retirement_rebuilds_model_without_old_types(
    tiny_home, open_project, create_admin_client
):
    project = open_project(retrain_delay_s=0)
    client = create_admin_client(project)
    vegan_example = {"text": "order vegan", "slots": [{"start": 6, "end": 11, "type": "diet"}]}
    send_action(client, "examples", {"examples": [SOFA_EXAMPLE, vegan_example]})

    def run_queued_job():
        with project.database.write_transaction() as connection:
            lease = claim_job(connection, lease_s=1_000)
        run_job(project, lease)
        return set(project.get_active_model().slot_types)

    assert {"seat", "diet"} <= run_queued_job()
    send_action(client, "types/seat/rename", {"name": "seating"})
    send_action(client, "types/diet/retire")

    assert run_queued_job() & {"seat", "seating", "diet"} == {"seating"}
    changes = get_json(client, "models/3/changes")
    assert (changes["renamed_types"], changes["removed_types"]) == ({"seat": "seating"}, ["diet"])
