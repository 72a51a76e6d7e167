"""A model's way from training to a serving-only install and into Python programs."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import orjson

import slotscout
from slotscout.system.polling import wait_until
from slotscout_training.demo.restaurant import generate_training_examples
from slotscout_training.local.server import build_environment, find_free_port, run_local_service
from tests.support.background_load import run_background_load
from tests.support.factories import create_proposals, parse_example, write_examples
from tests.support.intent_proposals import create_intent_proposals, generate_texts

PYTHON_PAGE = Path(__file__).parents[2] / "docs" / "python.md"
TRAINING_LIBRARIES = ["torch", "transformers", "onnx", "sklearn", "scipy"]
TEXTS = ["a table for nine at 8 pm", "🚆 something else entirely", ""]
LOAD_MODEL_SCRIPT = """
import sys, orjson
sys.modules["sqlalchemy"] = None
import slotscout
print(orjson.dumps(slotscout.load_model(sys.argv[1]).parse_texts(sys.argv[2:])).decode())
"""


def hide_training_libraries(directory, monkeypatch):
    """Make the training libraries unimportable in subprocesses, as in an install without the `train` extra."""
    (directory / "sitecustomize.py").write_text(
        f"import sys; sys.modules.update(dict.fromkeys({TRAINING_LIBRARIES}))"
    )
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(directory), os.environ.get("PYTHONPATH", "")]))


def test_model_from_training_to_serving_only_install_and_python_gives_equal_parses(
    run_cli, home, tmp_path, tiny_encoder, tiny_home_template, monkeypatch
):
    monkeypatch.setattr(
        "slotscout_training.continual.from_pretrained.compute_step_count", lambda *_, **__: 60
    )
    examples = generate_training_examples()[100:140]
    run_cli("train", write_examples(tmp_path / "train.jsonl", examples), "--encoder", tiny_encoder)
    mislabeled_example = parse_example("a table for [nine](party_size) and a [half](party_size)", "weather")
    tests_path = write_examples(tmp_path / "tests.jsonl", [*examples, mislabeled_example])
    run_cli("evaluate", tests_path, "--min-intent-accuracy", 0.5, "--min-slot-f1", 0.5)
    run_cli("evaluate", tests_path, "--min-slot-f1", 1, "--report", tmp_path / "report", expected_exit_code=1)
    errors = json.loads((tmp_path / "report" / "report.json").read_text())["errors"]
    assert [error["text"] for error in errors] == [mislabeled_example.text]
    assert "half" in (tmp_path / "report" / "report.html").read_text()

    archive_path = tmp_path / "bot.slotscout"
    run_cli("models", "export", archive_path)
    expected_parses = slotscout.load_model(home).parse_texts(TEXTS)
    cli_output = run_cli("parse", input="\n".join(TEXTS) + "\n").stdout
    assert cli_output.splitlines() == [orjson.dumps(parse).decode() for parse in expected_parses]

    production_home = shutil.copytree(tiny_home_template, tmp_path / "production")
    hide_training_libraries(tmp_path, monkeypatch)

    def run_python(*arguments):
        return subprocess.check_output([sys.executable, *arguments], env=build_environment(production_home))

    with (
        run_local_service(production_home, find_free_port()) as client,
        run_background_load(client, TEXTS) as load_statistics,
    ):
        assert b"Model version 2 is active" in run_python("-m", "slotscout", "models", "import", archive_path)
        wait_until(lambda: load_statistics.model_versions == {1, 2}, timeout_s=20)
        assert [replace(parse, model_version=1) for parse in client.parse_texts(TEXTS)] == expected_parses
    assert load_statistics.failure_count == 0
    assert "the `train` extra is not installed" in (production_home / "service.log").read_text()
    assert run_python("-c", LOAD_MODEL_SCRIPT, archive_path, *TEXTS).strip() == orjson.dumps(expected_parses)


def test_python_page_examples_run(tiny_home, open_project, run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_cli("models", "export", "bot.slotscout")
    create_proposals(open_project(), ["a [booth](seat) please"])
    create_intent_proposals(open_project(), {"park": generate_texts("parking", 5)})
    source = "".join(re.findall(r"```python\n(.*?)```", PYTHON_PAGE.read_text(), re.DOTALL))
    with run_local_service(tiny_home, find_free_port(), "--no-worker") as client:
        monkeypatch.setenv("SLOTSCOUT_ADMIN_TOKEN", client.admin_token)
        monkeypatch.setenv("no_proxy", "*")
        exec(re.sub(r"http://[\w.:]+", str(client.http.base_url), source), {})
        assert "seating" in [item["name"] for item in client.request_json("GET", "/admin/types")["items"]]

        [proposal] = client.list_intent_proposals()
        client.approve_proposal(proposal, "ask_parking", exclude=[proposal.examples[0].id])
        assert client.list_intent_proposals() == []
        client.undo_decision(proposal)
        client.reject_proposal(*client.list_intent_proposals())
