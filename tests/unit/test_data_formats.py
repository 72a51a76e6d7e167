"""Loading, linting and exporting of training files."""

import gzip
import json
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotscout.data.formats.jsonl import format_jsonl
from slotscout.data.formats.rasa import format_rasa_yaml
from slotscout.data.formats.rasa.markup import parse_markup
from slotscout.data.lint import lint_dataset
from slotscout.data.loader import load_dataset
from slotscout.domain.examples import Example
from slotscout.domain.rules import Rules
from slotscout.errors import InvalidInputError
from slotscout.text.spans import Slot
from tests.support.factories import parse_example

TEXT = "🚆 to New York now"
MARKUP = "🚆 to [New York](city) now"
EXAMPLE = parse_example(MARKUP, "go")
TAGGED_TOKENS = [("🚆", "O"), ("to", "O"), ("New", "B-city"), ("York", "I-city"), ("now", "O")]
SNIPS_CHUNKS = [{"text": "🚆 to "}, {"text": "New York", "entity": "city"}, {"text": " now"}]
RASA_RECORD = {"text": TEXT, "intent": "go", "entities": [{"start": 5, "end": 13, "entity": "city"}]}
NATIVE_LINE = f'{{"text": "{TEXT}", "intent": "go", "slots": [{{"start": 5, "end": 13, "type": "city"}}]}}'

UNICODE_TEXTS = st.text(st.characters(codec="utf-8"))
SYNTAX_TEXTS = st.text(st.sampled_from("ab :#'\"-()[]{}\\é🚆"), max_size=6)
MARKUP_FRAGMENTS = st.sampled_from([*"[](){}:,\"' a", '"entity"', '{"entity": "c"}', "(c)"])
CORRUPTIONS = st.sampled_from(["", "\n", "null", "[", "{}", "- ", "\t", "7", '"', "\0", "*a"])


def format_document(value):
    """Serialize `value` as JSON on many lines, unlike a JSON Lines record."""
    return json.dumps(value, indent=1)


def format_luis(text, start, inclusive_end):
    label = {"entity": "city", "startPos": start, "endPos": inclusive_end}
    return format_document({"utterances": [{"text": text, "intent": "go", "entities": [label]}]})


def format_yaml(*markups):
    """Return Rasa YAML whose examples start on line 4. A plain YAML loader would read its intent as False."""
    return "nlu:\n- intent: no\n  examples: |\n" + "".join(f"    - {markup}\n" for markup in markups)


def format_numbered_conll():
    rows = [f"{index}\t{token}\t{tag}\n" for index, (token, tag) in enumerate(TAGGED_TOKENS, start=1)]
    return "# intent: go\n" + "".join(rows)


def convert_to_tuples(examples):
    """Return `examples` in a form whose equality, unlike that of `Slot`, includes roles and groups."""
    return [astuple(example) for example in examples]


# `EXAMPLE` in every format.
CONTENT_BY_FORMAT = {
    "Rasa YAML": f"version: '3.1'\nnlu:\n- intent: go\n  examples: |\n    - {MARKUP}\n",
    "Rasa YAML with metadata": f"nlu:\n- intent: go\n  examples:\n  - text: {MARKUP}\n    metadata: {{a: b}}\n",
    "Rasa YAML with escapes": "nlu:\n- intent: go\n  examples: |\n    - \\ud83d\\ude86 to [New York](city) now\n",
    "Rasa Markdown": f"<!-- a\nnote -->\n## intent:go\n\n* {MARKUP}\n",
    "Rasa JSON": format_document({"rasa_nlu_data": {"common_examples": [RASA_RECORD]}}),
    "Snips": format_document({"entities": {}, "intents": {"go": {"utterances": [{"data": SNIPS_CHUNKS}]}}}),
    "LUIS": format_luis(TEXT, 5, 12),
    "CoNLL": "-DOCSTART- O\n\n# intent = go\n"
    + "".join(f"{token} NN {tag}\n" for token, tag in TAGGED_TOKENS),
    "numbered CoNLL": format_numbered_conll(),
    "doccano": json.dumps({"id": 1, "text": TEXT, "label": [[5, 13, "city"]], "cats": ["go"]}),
    "doccano with relations": json.dumps(
        {
            "text": TEXT,
            "cats": ["go"],
            "entities": [{"id": 1, "label": "city", "start_offset": 5, "end_offset": 13}],
            "relations": [],
        }
    ),
    "spaCy": format_document([[TEXT, {"entities": [[5, 13, "city"]], "cats": {"go": 1, "stay": 0}}]]),
}


@pytest.fixture(scope="module")
def load_content(tmp_path_factory):
    """A function that writes a string to a file and loads it. By default, the file name has no suffix."""
    directory = tmp_path_factory.mktemp("formats")

    def load_content(content, file_name="data"):
        path = directory / file_name
        path.write_bytes(content.encode())
        return load_dataset([path])

    return load_content


@pytest.mark.parametrize("format_name", CONTENT_BY_FORMAT)
@pytest.mark.parametrize("has_bom_and_crlf", [False, True])
def test_load_dataset_without_suffix_detects_format_from_content(load_content, format_name, has_bom_and_crlf):
    content = CONTENT_BY_FORMAT[format_name]
    if has_bom_and_crlf:
        content = "\ufeff\r\n" + content.replace("\n", "\r\n") + "\r\n\r\n"
    dataset = load_content(content)
    assert dataset.examples == [EXAMPLE]
    assert dataset.diagnostics == []


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("plain.jsonl", f"{NATIVE_LINE}\n{NATIVE_LINE}".encode()),
        ("windows.jsonl", f"\ufeff{NATIVE_LINE}\r\n\r\n{NATIVE_LINE}\r\n".encode()),
        ("compressed.jsonl.gz", gzip.compress(f"{NATIVE_LINE}\n{NATIVE_LINE}\n".encode())),
    ],
    ids=["plain", "windows", "compressed"],
)
def test_load_dataset_with_any_line_ending_or_compression_reads_same_examples(tmp_path, file_name, content):
    path = tmp_path / file_name
    path.write_bytes(content)
    dataset = load_dataset([path])
    assert dataset.examples == [EXAMPLE, EXAMPLE]
    assert dataset.diagnostics == []


def test_load_dataset_with_spacy_corpus_decodes_tags(load_content):
    tokens = [{"orth": token, "ner": tag} for token, tag in TAGGED_TOKENS]
    dataset = load_content(format_document([{"paragraphs": [{"sentences": [{"tokens": tokens}]}]}]))
    assert dataset.examples == [parse_example(MARKUP)]


def test_load_dataset_with_luis_utf16_offsets_converts_them(load_content):
    assert load_content(format_luis(TEXT, 6, 13)).examples == [EXAMPLE]


def test_load_dataset_with_ambiguous_luis_offsets_reports_error(load_content):
    [error] = load_content(format_luis("🚆🚆🚆 to NY now", 7, 8)).get_messages("error")
    assert "once or twice" in error


def test_load_dataset_with_all_rasa_annotation_forms_reads_them(load_content):
    dataset = load_content(
        format_yaml(
            "at [half six](time:06:30) [sharp]",
            'from [nyc]{"entity": "city", "role": "from", "group": 1, "value": "New York"}',
            'to [Bern][{"entity": "city"}, {"entity": "station"}]',
        )
    )
    expected_examples = [
        Example("at half six [sharp]", "no", (Slot(3, 11, "time"),)),
        Example("from nyc", "no", (Slot(5, 8, "city", role="from", group="1"),)),
        Example("to Bern", "no", (Slot(3, 7, "city"),)),
    ]
    assert convert_to_tuples(dataset.examples) == convert_to_tuples(expected_examples)
    assert dataset.rules.synonyms_by_type == {"time": {"06:30": ["half six"]}, "city": {"New York": ["nyc"]}}
    [warning] = dataset.get_messages("warning")
    assert "station" in warning


@pytest.mark.parametrize(
    "markup",
    [
        'to [Oslo]("city")',
        'to [Oslo]{"entity": "city")',
        "to [Oslo]{entity: city}",
        "to [Oslo] (city)",
        "to [Oslo(city)",
        "to Oslo](city)",
        "to [Oslo]()",
    ],
)
def test_load_dataset_with_malformed_annotation_skips_example_with_warning(load_content, markup):
    dataset = load_content(format_yaml("hello", markup))
    assert [example.text for example in dataset.examples] == ["hello"]
    assert dataset.example_count == 2
    assert dataset.slot_type_counts == {}
    [diagnostic] = dataset.diagnostics
    assert diagnostic.severity == "warning"
    assert "data, line 5: malformed annotation" in diagnostic.message


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("nlu:\n- intent: go\n examples: [", "line 3: invalid YAML"),
        ("nlu:\n- intent: go\n  regex: zip\n  examples: |\n    - hi", "line 2: an item can have only one"),
        ("nlu:\n- regex: zip\n  examples: |\n    - [0-9", "line 4: the regex"),
        ("to O\nOslo B-city\nnow\n", "line 3: expected a token"),
        (
            format_document([["hi", {}], ["to Oslo", {"entities": [[3, 9, "city"]]}]]),
            "line 7 ('to Oslo'): the city slot",
        ),
        ("name,price\ntea,3\n", "the format is not recognized; expected JSON Lines"),
        ("[1, 2]", "the format is not recognized"),
        ('[{"name": "tea"}]', "the format is not recognized"),
        ('{"text": "hi"}\n7\n', "line 2: Input should be an object with keys"),
        (
            '{"text": "hi", "label": [7]}',
            "label.0: Input should be a valid string; label.0: Input should be an",
        ),
    ],
)
def test_load_dataset_with_invalid_content_reports_location_and_cause(
    load_content, content, expected_message
):
    [error] = load_content(content).get_messages("error")
    assert expected_message in error


def test_raise_for_errors_with_many_errors_lists_first_ten_and_total(load_content):
    dataset = load_content('{"text": " "}\n' * 12)
    with pytest.raises(InvalidInputError, match=r"line 10: the text is empty\n12 errors"):
        dataset.raise_for_errors()


def test_load_dataset_with_rasa_project_reads_only_training_data(tmp_path):
    content_by_path = {
        "config.yml": "language: en\npipeline:\n",
        "README.md": "# A bot\n",
        "data/nlu/a.yml": format_yaml("hello"),
        "data/stories.yml": "stories:\n- story: greet\n  steps:\n  - intent: greet\n",
        "data/test_nlu.yml": format_yaml("held out"),
        "train_test_split/all.yml": format_yaml("again"),
    }
    for relative_path, content in content_by_path.items():
        path = tmp_path / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    dataset = load_dataset([tmp_path])
    dataset.raise_for_errors()
    assert [example.text for example in dataset.examples] == ["hello"]
    test_data_warning, split_warning = dataset.get_messages("warning")
    assert "test_nlu.yml" in test_data_warning
    assert "all.yml" in split_warning


@given(st.sampled_from(list(CONTENT_BY_FORMAT.values())), CORRUPTIONS, st.data())
def test_load_dataset_with_corrupted_file_never_raises(load_content, content, corruption, data):
    start = data.draw(st.integers(0, len(content)))
    end = start + data.draw(st.integers(0, 12))
    dataset = load_content(content[:start] + corruption + content[end:])
    for example in dataset.examples:
        assert all(slot.get_text(example.text).strip() for slot in example.slots)


def test_lint_dataset_warns_of_conflicts_whitespace_and_rare_types(load_content):
    dataset = load_content(format_yaml("to [Oslo](city)", "To Oslo", "to[ Bern](city)"))
    lint_dataset(dataset)
    warnings = "\n".join(dataset.get_messages("warning"))
    assert "line 5: conflicting labels" in warnings
    assert "line 6: the city slot" in warnings
    assert "'city' has too few examples" in warnings


@pytest.mark.parametrize(
    ("name", "other_name", "expected_warning_count"),
    [("city", "City", 1), ("caf\xe9", "cafe\u0301", 1), ("city", "cities", 0)],
)
def test_lint_dataset_with_near_duplicate_names_warns(load_content, name, other_name, expected_warning_count):
    dataset = load_content(format_yaml(f"to [Oslo]({name})", f"to [Bern]({other_name})"))
    lint_dataset(dataset)
    warnings = [warning for warning in dataset.get_messages("warning") if "separate labels" in warning]
    assert len(warnings) == expected_warning_count


@given(UNICODE_TEXTS, UNICODE_TEXTS)
def test_format_jsonl_with_any_text_round_trips(load_content, prefix, suffix):
    example = Example(f"{prefix}Oslo{suffix}", "go", (Slot(len(prefix), len(prefix) + len("Oslo"), "city"),))
    dataset = load_content(format_jsonl([example]), "data.jsonl")
    dataset.raise_for_errors()
    assert dataset.examples == [example]


@given(SYNTAX_TEXTS, SYNTAX_TEXTS, st.sampled_from([None, "to"]))
def test_export_with_syntax_characters_round_trips_or_raises(load_content, prefix, suffix, role):
    text = f"x{prefix} Oslo {suffix}x"
    start = text.index("Oslo")
    examples = [Example(text, "no", (Slot(start, start + len("Oslo"), "a:b", role),))]
    rules = Rules(synonyms={"OSL": ["Oslo"]}, regexes={"zip": [r"\d{4}"]}, lookups={"a:b": ["Bern"]})

    jsonl_dataset = load_content(format_jsonl(examples, rules))
    assert convert_to_tuples(jsonl_dataset.examples) == convert_to_tuples(examples)
    try:
        rasa_yaml = format_rasa_yaml(examples, rules)
    except InvalidInputError:
        assert "[" in text or "]" in text
    else:
        rasa_dataset = load_content(rasa_yaml)
        assert convert_to_tuples(rasa_dataset.examples) == convert_to_tuples(examples)
        assert rasa_dataset.rules == rules


@given(st.lists(MARKUP_FRAGMENTS, max_size=14).map("".join))
def test_parse_markup_for_any_input_returns_spans_inside_text(markup):
    parsed = parse_markup(markup)
    assert all(
        0 <= annotation.start < annotation.end <= len(parsed.text) for annotation in parsed.annotations
    )
    assert parsed.errors or "](" not in parsed.text
