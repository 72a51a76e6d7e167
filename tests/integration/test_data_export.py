"""`data export` writes a person's labels only."""

import json

import pytest
from sqlalchemy import update

from slotscout.data.loader import load_dataset
from slotscout.domain.examples import Example
from slotscout.services.examples import add_admin_examples
from slotscout.services.intent_review import approve_intent_proposal
from slotscout.services.review import approve_proposal, auto_approve_proposal
from slotscout.storage import tables
from slotscout.text.spans import Slot, Span
from tests.support.factories import create_proposals, parse_example
from tests.support.intent_proposals import create_intent_proposals, generate_texts

ADMIN_EXAMPLES = [parse_example("a [stool](seat)", "book_table"), parse_example("one [bench](seat)")]


@pytest.fixture(autouse=True)
def reviewed_home(tiny_home, open_project):
    """Add an admin's and an unattended approval of utterances with guessed labels, and two admin examples."""
    project = open_project()
    seats, diets = create_proposals(project, ["two on a [high\rchair](seat)"], ["a [vegan](diet) meal"])
    approve_proposal(project, seats.id, "seat")
    add_admin_examples(project, ADMIN_EXAMPLES)
    with project.database.write_transaction() as connection:
        auto_approve_proposal(connection, diets.id, "diet", project.settings)
        guessed_slots = [[0, 3, "guessed_type", None, None]]
        connection.execute(
            update(tables.traffic.utterances).values(intent="guessed_intent", slots=guessed_slots)
        )


def read_export(path, result):
    path.write_text(result.stdout, encoding="utf-8")
    dataset = load_dataset([path])
    dataset.raise_for_errors()
    return dataset


def test_export_as_jsonl_round_trips_approved_slot_without_intent_or_other_labels(run_cli, tmp_path):
    result = run_cli("data", "export", "--approved-only")

    approved_example = Example(
        "two on a high\rchair", None, (Slot(9, 19, "seat"),), ignored_spans=(Span(0, 8),)
    )
    assert read_export(tmp_path / "export.jsonl", result).examples == [approved_example, *ADMIN_EXAMPLES]
    assert "Partially labeled utterances: 1." in result.stderr
    assert "only unattended mode approved them: 1." in result.stderr


def test_export_as_rasa_writes_values_of_incomplete_examples_as_lookup(run_cli, tmp_path):
    result = run_cli("data", "export", "--format", "rasa", "--approved-only")

    dataset = read_export(tmp_path / "export.yml", result)
    assert (dataset.examples, dataset.rules.lookups) == (
        ADMIN_EXAMPLES[:1],
        {"seat": ["high chair", "bench"]},
    )
    assert "brackets that are markup: 2." in result.stderr


def test_export_without_option_adds_training_files_and_no_guess(run_cli):
    output = run_cli("data", "export").stdout

    assert len([json.loads(line) for line in output.splitlines()]) == 101 + 3
    assert "guessed" not in output
    assert "vegan" not in output


@pytest.fixture
def approved_intent(open_project):
    """Approve ten shown utterances, of which the last is excluded, and two hidden ones as the intent `faq/seats`."""
    project = open_project()
    texts = ["two on a high\rchair", "one bench", "a [big](one)", *generate_texts("seat", 9)]
    [proposal] = create_intent_proposals(project, {"seats": texts})
    approve_intent_proposal(project, proposal.id, "faq/seats", [proposal.examples[-1].utterance_id])


def test_export_as_jsonl_merges_approved_intent_with_slots_and_ignores_other_words(
    approved_intent, run_cli, tmp_path
):
    result = run_cli("data", "export", "--approved-only")

    assert read_export(tmp_path / "export.jsonl", result).examples == [
        Example("two on a high\rchair", "faq/seats", (Slot(9, 19, "seat"),), ignored_spans=(Span(0, 8),)),
        *(
            Example(text, "faq/seats", ignored_spans=(Span(0, len(text)),))
            for text in ("a [big](one)", *generate_texts("seat", 6))
        ),
        ADMIN_EXAMPLES[0],
        parse_example("one [bench](seat)", "faq/seats"),
    ]
    assert "no admin saw them: 2." in result.stderr


def test_export_as_rasa_writes_approved_intent_and_counts_unchecked_slots(approved_intent, run_cli, tmp_path):
    result = run_cli("data", "export", "--format", "rasa", "--approved-only")

    examples = read_export(tmp_path / "export.yml", result).examples
    assert {example.text: example.slots for example in examples if example.intent == "faq/seats"} == {
        "two on a high chair": (Slot(9, 19, "seat"),),
        "one bench": (Slot(4, 9, "seat"),),
        **dict.fromkeys(generate_texts("seat", 6), ()),
    }
    assert "whose slots nobody has checked: 7." in result.stderr
    assert "brackets that are markup: 1." in result.stderr


def test_export_as_rasa_round_trips_unchecked_words_as_ignored_spans(approved_intent, run_cli, tmp_path):
    result = run_cli("data", "export", "--format", "rasa", "--approved-only")

    examples = {example.text: example for example in read_export(tmp_path / "export.yml", result).examples}
    assert examples["two on a high chair"].ignored_spans == (Span(0, 8),)
    assert examples["seat a"] == Example("seat a", "faq/seats", ignored_spans=(Span(0, 6),))
    assert examples["one bench"].ignored_spans == ()
