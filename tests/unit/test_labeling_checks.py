"""The checks for missing labels and for nearly identical examples."""

import pytest

from slotscout.data.dataset import Annotation, Dataset
from slotscout.data.formats.rasa.markup import add_annotated_example
from slotscout.data.lint import lint_dataset
from slotscout.text.spans import Span
from slotscout_training.demo.restaurant import generate_training_examples

MISSING_LABEL = "possibly missing label"
NEAR_DUPLICATE = "nearly identical"


def lint_examples(kind, *lines):
    """Return the warnings of one kind for examples that are written as `intent: markup`."""
    dataset = Dataset()
    for line_number, line in enumerate(lines, start=1):
        intent, _, markup = line.partition(": ")
        add_annotated_example(dataset, f"line {line_number}", markup, intent)
    lint_dataset(dataset)
    return [warning for warning in dataset.get_messages("warning") if kind in warning]


@pytest.mark.parametrize(
    "lines",
    [
        ["go: fly to [oslo](city)", "go: a ticket to oslo today"],
        ["go: fly to [Oslo](city)", "go: is Oslo far"],
        ["go: fly to [Oslo](city)", "go: from [Bern](city) to Oslo"],
        ["go: fly to [Oslo](city)", "weather: is it warm on the way to Oslo"],
        ["go: fly to [oslo](city)", "inform: oslo, please", "inform: [bern](city)"],
        ["go: seats for [2](count) people", "go: a table for 2 people"],
        ["go: 我想去[上海](city)玩", "go: 明天去上海"],
    ],
)
def test_lint_dataset_with_unlabeled_value_names_both_examples(lines):
    [warning] = lint_examples(MISSING_LABEL, *lines)
    assert warning.startswith("line 2: ")
    assert warning.endswith("in line 1")


@pytest.mark.parametrize(
    "lines",
    [
        ["go: leave in [May](month)", "go: May I leave", "go: May we go"],
        ["pay: pay [bill](name)", "pay: settle my bill"],
        ["go: seats for [2](count)", "go: wait for 2 minutes"],
        ["go: fly to [York](city)", "go: fly to [New York](city)"],
        ["mail: write [hello](message)", "greet: hello"],
        ["weather: rain [today](day)?", "chat: how are you today"],
    ],
)
def test_lint_dataset_with_value_in_another_meaning_is_quiet(lines):
    assert lint_examples(MISSING_LABEL, *lines) == []


def test_lint_dataset_with_repeated_omission_warns_once():
    [warning] = lint_examples(
        MISSING_LABEL, "go: to [Oslo](city)", *(f"go: bus {n} to Oslo" for n in range(6))
    )
    assert warning.endswith("also has none in line 3; line 4; line 5 and 2 more")


def test_lint_dataset_with_value_in_ignored_span_is_quiet():
    dataset = Dataset()
    dataset.add_example("line 1", "to Oslo", "go", [Annotation(3, 7, "city")])
    dataset.add_example("line 2", "off to Oslo", "go", [], ignored_spans=[Span(7, 11)])
    lint_dataset(dataset)
    assert not any(MISSING_LABEL in warning for warning in dataset.get_messages("warning"))


@pytest.mark.parametrize(
    "text", ["what is the balance?", "Please, what is balance", "what's the balance", "what is the balnace"]
)
def test_lint_dataset_with_near_duplicate_of_another_intent_names_both(text):
    lines = ["ask: what is the balance", f"pay: {text}", "ask: my balance", "ask: balance now"]
    [warning] = lint_examples(NEAR_DUPLICATE, *lines)
    assert warning.startswith("line 2: ")
    assert warning.endswith("'ask' in line 1")


@pytest.mark.parametrize(
    ("text", "other_text"),
    [
        ("turn the light on", "turn the light off"),
        ("lock my card", "unlock my card"),
        ("I want it", "I do not want it"),
        ("Licht an", "Licht"),
        ("👍", "👎"),
        ("?", "!"),
        ("same text", "Same text"),
    ],
)
def test_lint_dataset_with_meaningful_difference_is_quiet(text, other_text):
    assert lint_examples(NEAR_DUPLICATE, f"a: {text}", f"b: {other_text}") == []


def test_lint_dataset_with_demo_examples_finds_no_labeling_mistake():
    examples = list(generate_training_examples())
    dataset = Dataset(examples=examples, locations=list(range(len(examples))))
    lint_dataset(dataset)
    assert dataset.diagnostics == []
