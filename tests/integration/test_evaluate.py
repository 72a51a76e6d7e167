"""The `evaluate` and `discover` commands."""

import json

import pytest

from slotscout_training.demo.restaurant import generate_training_examples
from tests.support.factories import log_utterances, parse_example, write_examples
from tests.support.model_versions import register_stub_version

TRAINING_SENTENCES = generate_training_examples()[:3]
# The tiny model cannot find a slot that covers half of a word.
UNSEEN_EXAMPLE = parse_example("a table for [um](party_size)pteen", "book_table")


@pytest.fixture
def test_file(tmp_path):
    return write_examples(tmp_path / "tests.jsonl", [*TRAINING_SENTENCES, UNSEEN_EXAMPLE])


def test_evaluate_with_training_sentences_counts_them_and_scores_rest(tiny_home, run_cli, test_file):
    report = json.loads(run_cli("evaluate", test_file, "--json").stdout)
    assert (report["examples"], report["training_sentences"], report["unseen"]["examples"]) == (4, 3, 1)
    assert report["slots"]["f1"] > report["unseen"]["slots"]["f1"] == 0

    assert "was trained on 3 of the examples" in run_cli("evaluate", test_file, "--min-slot-f1", 0.1).stdout
    result = run_cli("evaluate", test_file, "--unseen-only", "--min-slot-f1", 0.1, expected_exit_code=1)
    assert "Slot F1 is 0, which is below the minimum of 0.1." in result.stderr


def test_evaluate_with_inactive_version_or_its_archive_gives_same_report(
    tiny_home, open_project, run_cli, test_file, tmp_path
):
    expected_output = run_cli("evaluate", test_file, "--json").stdout
    register_stub_version(open_project())
    run_cli("models", "export", tmp_path / "bot.slotscout", "--version", 1)
    for model in (1, tmp_path / "bot.slotscout"):
        assert run_cli("evaluate", test_file, "--json", "--model", model).stdout == expected_output


@pytest.mark.parametrize(
    ("options", "expected_exit_code", "expected_message"),
    [
        (["--model", 7], 1, "no model version 7"),
        (["--model", "latest"], 2, "neither a version number nor a file"),
        (["--min-slot-f1", 85], 2, "0<=x<=1"),
        (["--min-slot-f1", "nan"], 2, "from 0 to 1"),
        (["--cross-validate", 2, "--model", 1], 2, "cannot be used with --model"),
        (["--cross-validate", 5], 1, "distinct texts"),
        (["--seed", 0], 2, "only with --cross-validate"),
    ],
)
def test_evaluate_with_invalid_option_names_cause(
    run_cli, test_file, options, expected_exit_code, expected_message
):
    assert (
        expected_message
        in run_cli("evaluate", test_file, *options, expected_exit_code=expected_exit_code).stderr
    )


def test_cross_validate_without_train_extra_names_it(run_cli, test_file, monkeypatch):
    monkeypatch.setattr("slotscout.cli.options.can_train", lambda: False)
    result = run_cli("evaluate", test_file, "--cross-validate", 2, expected_exit_code=1)
    assert "--cross-validate requires slotscout's `train` extra" in result.stderr


def test_cross_validate_scores_every_example_and_stores_nothing(
    run_cli, home, tmp_path, tiny_encoder, monkeypatch
):
    monkeypatch.setattr(
        "slotscout_training.continual.from_pretrained.compute_step_count", lambda *_, **__: 80
    )
    examples = [
        parse_example(f"{words} {name}", intent)
        for words, intent in (("good morning dear", "greet"), ("book a table for", "book"))
        for name in ("Ann", "Bob", "Cy", "Dee", "Eve", "Flo")
    ]
    path = write_examples(tmp_path / "examples.jsonl", examples)
    report = json.loads(
        run_cli("evaluate", path, "--cross-validate", 2, "--encoder", tiny_encoder, "--json").stdout
    )
    assert [fold["examples"] for fold in report["folds"]] == [6, 6]
    assert report["ranking_accuracy"] > 0.5
    assert not home.exists()


def test_discover_with_traffic_runs_job_without_worker(tiny_home, open_project, run_cli):
    log_utterances(open_project(), "a table by the window", "a booth for two")
    assert "in 2 utterances" in run_cli("discover").stdout


def test_discover_without_model_names_train_command(run_cli):
    assert "slotscout train" in run_cli("discover", expected_exit_code=1).stderr
