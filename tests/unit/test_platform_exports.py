"""Reading of the exports of Dialogflow, CLU, Label Studio, Lex and Alexa."""

import csv
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotscout.data.formats.builtin_types import get_sample_values
from slotscout.data.loader import load_dataset
from tests.support.factories import parse_example

TEXT = "🚆 to Oslo now"
EXAMPLE = parse_example("🚆 to [Oslo](city) now", "go")
PREFIXES = st.text("a é🚆\u0301\u200d👩", max_size=6)

DIALOGFLOW_FILES = {
    "agent.json": {"language": "en", "supportedLanguages": ["pt-br"]},
    "package.json": {"version": "1.0.0"},
    "intents/test_trip.json": {"name": "trip: book", "contexts": []},
    "intents/test_trip_usersays_en.json": [
        {
            "data": [
                {"text": "🚆 "},
                {"text": "to", "meta": "@sys.ignore"},
                {"text": " "},
                {"text": "nyc", "meta": "@city", "alias": "destination"},
                {"text": " for "},
                {"text": "2", "meta": "@sys.number", "alias": "seats"},
            ]
        }
    ],
    "intents/test_trip_usersays_pt-br.json": [{"data": [{"text": "viajar"}]}],
    "entities/city.json": {"name": "city"},
    "entities/city_entries_en.json": [{"value": "NEW_YORK", "synonyms": ["nyc", "new york"]}],
    "entities/code.json": {"name": "code", "isRegexp": True},
    "entities/code_entries_en.json": [{"value": r"[A-Z]\d", "synonyms": [r"[A-Z]\d"]}],
}
LEX_LOCALE_FILES = {
    "BotLocale.json": {"identifier": "de_DE"},
    "Intents/Go/Intent.json": {"name": "Go", "sampleUtterances": [{"utterance": "nach {to} am {day}"}]},
    "Intents/Go/Slots/to/Slot.json": {"name": "to", "slotTypeName": "City"},
    "Intents/Go/Slots/day/Slot.json": {"name": "day", "slotTypeName": "AMAZON.Date"},
    "Intents/FallbackIntent/Intent.json": {
        "name": "FallbackIntent",
        "parentIntentSignature": "AMAZON.FallbackIntent",
        "sampleUtterances": None,
    },
    "SlotTypes/City/SlotType.json": {
        "name": "City",
        "slotTypeValues": [
            {"sampleValue": {"value": "Köln"}, "synonyms": [{"value": "Cologne"}]},
            {"sampleValue": {"value": "Ulm"}, "synonyms": None},
        ],
        "valueSelectionSetting": {"resolutionStrategy": "TOP_RESOLUTION", "regexFilter": None},
    },
}
LEX_FILES = {
    "Manifest.json": {"metaData": {"fileFormat": "LexJson"}},
    "Trips/Bot.json": {"name": "Trips"},
    **{f"Trips/BotLocales/de_DE/{name}": document for name, document in LEX_LOCALE_FILES.items()},
}


def write_directory(directory, documents):
    for name, document in documents.items():
        path = directory / "export" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(document, indent=1))
    return directory / "export"


def write_parent_directory(directory, documents):
    return write_directory(directory, documents).parent


def write_archive(directory, documents, prefix=""):
    with zipfile.ZipFile(directory / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, document in documents.items():
            archive.writestr(prefix + name, json.dumps(document, indent=1))
    return directory / "export.zip"


def write_macos_archive(directory, documents):
    path = write_archive(directory, documents, prefix="bot/")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("__MACOSX/bot/intents/._agent.json", b"\xff")
    return path


parametrize_layouts = pytest.mark.parametrize(
    "write_export", [write_directory, write_parent_directory, write_archive, write_macos_archive]
)


@pytest.fixture(scope="module")
def load_document(tmp_path_factory):
    """A function that writes a JSON document to a file and loads it."""
    directory = tmp_path_factory.mktemp("exports")

    def load_document(document, file_name="export.json"):
        (directory / file_name).write_text(json.dumps(document, indent=1))
        return load_dataset([directory / file_name])

    return load_document


def get_slots(example):
    return [(slot.get_text(example.text), slot.type, slot.role) for slot in example.slots]


def count_utf16_units(text):
    return len(text.encode("utf-16-le")) // 2


@parametrize_layouts
def test_load_dataset_with_dialogflow_agent_reads_all_languages_and_entities(tmp_path, write_export):
    dataset = load_dataset([write_export(tmp_path, DIALOGFLOW_FILES)])
    assert dataset.diagnostics == []
    assert [example.text for example in dataset.examples] == ["🚆 to nyc for 2", "viajar"]
    assert dataset.intent_counts == {"trip: book": 2}
    assert get_slots(dataset.examples[0]) == [("nyc", "@city", "destination"), ("2", "@sys.number", "seats")]
    assert dataset.rules.lookups == {"@city": ["nyc", "new york"]}
    assert dataset.rules.synonyms_by_type == {"@city": {"NEW_YORK": ["nyc", "new york"]}}
    assert dataset.rules.regexes == {"@code": [r"[A-Z]\d"]}
    assert dataset.rules.value_kinds == {"@sys.number": "number"}


def test_load_dataset_with_inline_dialogflow_template_fills_it(tmp_path):
    phrase = {"data": [{"text": "mail a@b.example from @city:origin."}], "isTemplate": True}
    documents = {
        "agent.json": {},
        "intents/go.json": {"name": "go", "userSays": [phrase]},
        "entities/city.json": {"name": "city", "entries": [{"value": "Oslo", "synonyms": ["Oslo"]}]},
    }
    [example] = load_dataset([write_archive(tmp_path, documents)]).examples
    assert (example.text, get_slots(example)) == (
        "mail a@b.example from Oslo.",
        [("Oslo", "@city", "origin")],
    )


@pytest.mark.parametrize(
    ("changes", "severity", "expected_message"),
    [
        ({"intents/test_trip.json": {"name": "go", "priority": -1}}, "warning", "priority is Ignore"),
        ({"intents/test_trip.json": {"name": "go", "contexts": ["a"]}}, "warning", "input contexts of 'go'"),
        (
            {
                "entities/trip.json": {"name": "trip", "isEnum": True},
                "entities/trip_entries_en.json": [{"value": "to @city:city"}, {"value": "@city"}],
            },
            "warning",
            "composite entity '@trip'",
        ),
        ({"intents/lost_usersays_en.json": []}, "error", "lost.json, which has the name, is missing"),
        ({"intents/test_trip_usersays_en.json": {}}, "error", "usersays_en.json: expected a JSON array"),
        ({"agent.json": {"defaultLanguageCode": "en"}}, "error", "Dialogflow CX"),
    ],
)
def test_load_dataset_with_unsupported_dialogflow_content_names_it(
    tmp_path, changes, severity, expected_message
):
    [diagnostic] = load_dataset([write_archive(tmp_path, DIALOGFLOW_FILES | changes)]).diagnostics
    assert diagnostic.severity == severity
    assert expected_message in diagnostic.message


def test_load_dataset_with_own_file_beside_agent_reads_both(tmp_path):
    directory = write_directory(tmp_path, DIALOGFLOW_FILES | {"more.json": [{"text": "hi"}]})
    assert load_dataset([directory, directory]).example_count == 3


def test_load_dataset_with_oversized_archive_refuses_it(tmp_path):
    path = write_archive(tmp_path, DIALOGFLOW_FILES | {"intents/large.json": " " * 2**23})
    [error] = load_dataset([path]).get_messages("error")
    assert "over its limit of 4,194,304; extract it" in error


def test_load_dataset_with_other_archive_says_what_is_expected(tmp_path):
    [error] = load_dataset([write_archive(tmp_path, {"a.json": {}})]).get_messages("error")
    assert "no Dialogflow ES agent and no Lex V2 bot" in error


@given(st.data())
def test_load_dataset_with_damaged_archive_never_raises(tmp_path_factory, data):
    path = write_archive(tmp_path_factory.getbasetemp(), DIALOGFLOW_FILES)
    content = bytearray(path.read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    path.write_bytes(content)
    assert {example.text for example in load_dataset([path]).examples} <= {"🚆 to nyc for 2", "viajar"}


def create_clu_project(utterances, entities=(), offset_unit="Utf16CodeUnit"):
    return {"stringIndexType": offset_unit, "assets": {"entities": entities, "utterances": utterances}}


def create_clu_utterance(text=TEXT, offset=6):
    return {"text": text, "intent": "go", "entities": [{"category": "city", "offset": offset, "length": 4}]}


@given(PREFIXES, st.sampled_from([("Utf16CodeUnit", count_utf16_units), ("UnicodeCodePoint", len)]))
def test_load_dataset_with_clu_offsets_converts_declared_unit(load_document, prefix, unit):
    unit_name, count_units = unit
    utterance = create_clu_utterance(f"{prefix} Oslo", count_units(prefix) + 1)
    dataset = load_document(create_clu_project([utterance], offset_unit=unit_name))
    assert dataset.examples == [parse_example(f"{prefix} [Oslo](city)", "go")]


def test_load_dataset_with_clu_utterance_file_counts_utf16_units(load_document):
    dataset = load_document([{"text": "hi", "intent": "greet", "language": "en-us"}, create_clu_utterance()])
    assert (dataset.examples[1], dataset.diagnostics) == (EXAMPLE, [])


def test_load_dataset_with_clu_offset_within_character_reports_line(load_document):
    [error] = load_document(create_clu_project([create_clu_utterance(offset=1)])).get_messages("error")
    assert "line 7 ('🚆 to Oslo now'): a label's offset" in error


def test_load_dataset_with_clu_components_reads_rules(load_document):
    sublists = [{"listKey": "L", "synonyms": [{"values": ["large"]}, {"language": "de", "values": ["groß"]}]}]
    entities = [
        {"category": "size", "list": {"sublists": sublists}},
        {"category": "fit", "list": {"sublists": sublists}, "requiredComponents": ["learned"]},
        {"category": "code", "list": None, "regex": {"expressions": [{"regexPattern": r"X\d"}]}},
        {"category": "city", "prebuilts": [{"category": "Quantity.Number"}]},
        {"category": "when", "prebuilts": [{"category": "DateTime"}]},
    ]
    utterances = [create_clu_utterance(), {"text": "hi", "intent": "None", "dataset": "Test"}]
    dataset = load_document(create_clu_project(utterances, entities))
    rules = dataset.rules
    assert (rules.lookups, rules.regexes) == ({"size": ["large", "groß"]}, {"code": [r"X\d"]})
    assert rules.synonyms_by_type == {"size": {"L": ["large", "groß"]}, "fit": {"L": ["large", "groß"]}}
    assert (rules.matched_types, rules.value_kinds) == (["size", "code"], {"city": "number"})
    test_set_warning, prebuilt_warning = dataset.get_messages("warning")
    assert "Test set" in test_set_warning
    assert "components of 'when' find no slots" in prebuilt_warning


def create_span(start=5):
    return {"start": start, "end": start + 4, "text": "Oslo", "labels": ["city"]}


def create_annotation(start=5, choices=(("intent", "go"),), **fields):
    results = [{"from_name": name, "value": {"choices": [choice]}} for name, choice in choices]
    return {
        "result": [*results, {"from_name": "label", "to_name": "text", "value": create_span(start)}],
        **fields,
    }


@given(PREFIXES, st.sampled_from([count_utf16_units, len]))
def test_load_dataset_with_label_studio_offsets_finds_their_unit(load_document, prefix, count_units):
    task = {"data": {"text": f"{prefix} Oslo"}, "annotations": [create_annotation(count_units(prefix) + 1)]}
    assert load_document([task]).examples == [parse_example(f"{prefix} [Oslo](city)", "go")]


@pytest.mark.parametrize(
    "task",
    [
        {"data": {"source": "chat", "body": TEXT}, "completions": [create_annotation()]},
        {
            "data": {"$undefined$": TEXT},
            "annotations": [
                create_annotation(ground_truth=True),
                create_annotation(choices=[("intent", "stay")], updated_at="2031"),
            ],
        },
        {"data": {"text": TEXT}, "annotations": [create_annotation(), {"result": [], "was_cancelled": True}]},
    ],
)
def test_load_dataset_with_label_studio_task_selects_text_and_annotation(load_document, task):
    dataset = load_document(task)
    assert (dataset.examples, dataset.diagnostics) == ([EXAMPLE], [])


def test_load_dataset_with_label_studio_predictions_reads_none(load_document):
    dataset = load_document(
        [{"data": {"text": TEXT}, "annotations": [], "predictions": [create_annotation()]}]
    )
    assert dataset.examples == []
    assert "without a submitted annotation are skipped: 1" in dataset.get_messages("warning")[0]


@pytest.mark.parametrize(
    ("annotation", "expected_error"),
    [
        (create_annotation(start=2), "do not cover the `text`"),
        ({"result": [{"value": {"labels": ["city"]}}]}, "has no `start` and `end`"),
        (
            create_annotation(choices=[("topic", "go"), ("mood", "calm")]),
            "any of the choices 'topic', 'mood'",
        ),
    ],
)
def test_load_dataset_with_ambiguous_label_studio_task_reports_error(
    load_document, annotation, expected_error
):
    [error] = load_document([{"data": {"text": TEXT}, "annotations": [annotation]}]).get_messages("error")
    assert expected_error in error


def test_load_dataset_with_flat_label_studio_records_uses_newest_annotation(load_document, tmp_path):
    record = {"text": TEXT, "id": 1, "label": [create_span()], "annotator": 1, "lead_time": 2.5}
    records = [
        record | {"intent": "go", "annotation_id": 2, "updated_at": "2031-02-01"},
        record | {"intent": "stay", "annotation_id": 1, "updated_at": "2031-01-01"},
    ]
    with (tmp_path / "export.csv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, records[0])
        writer.writeheader()
        writer.writerows(row | {"label": json.dumps(row["label"])} for row in records)
    for dataset in (load_document(records), load_dataset([tmp_path / "export.csv"])):
        assert dataset.examples == [EXAMPLE]
        [warning] = dataset.get_messages("warning")
        assert "annotations differ" in warning


@parametrize_layouts
@pytest.mark.parametrize("documents", [LEX_FILES, LEX_LOCALE_FILES], ids=["bot", "locale"])
def test_load_dataset_with_lex_export_fills_samples(tmp_path, write_export, documents):
    dataset = load_dataset([write_export(tmp_path, documents)])
    assert dataset.diagnostics == []
    cities, days = zip(*map(get_slots, dataset.examples), strict=True)
    assert set(cities) == {(name, "City", "to") for name in ("Köln", "Cologne", "Ulm")}
    assert len({text for text, _, _ in days}.intersection(get_sample_values("AMAZON.Date", "de"))) == 10
    assert dataset.rules.synonyms_by_type == {"City": {"Köln": ["Köln", "Cologne"]}}
    assert dataset.rules.value_kinds == {"AMAZON.Date": "date"}


def test_load_dataset_with_lex_regex_type_matches_it(tmp_path):
    slot_type = {"name": "City", "valueSelectionSetting": {"regexFilter": {"pattern": "[A-Z]{3}"}}}
    dataset = load_dataset(
        [write_archive(tmp_path, LEX_LOCALE_FILES | {"SlotTypes/City/SlotType.json": slot_type})]
    )
    assert (dataset.rules.regexes, dataset.rules.matched_types) == ({"City": ["[A-Z]{3}"]}, ["City"])
    assert dataset.diagnostics == []


def create_alexa_model(*samples, slot_type="City", values=("Oslo",), other_intents=()):
    intent = {"name": "Go", "slots": [{"name": "to", "type": slot_type}], "samples": samples}
    types = [{"name": "City", "values": [{"name": {"value": value}} for value in values]}]
    return {"interactionModel": {"languageModel": {"intents": [intent, *other_intents], "types": types}}}


def test_load_dataset_with_alexa_model_fills_samples(load_document):
    dataset = load_document(create_alexa_model("leave", "🚆 to {to}", "visit {Bern | to}"))
    assert dataset.examples == [
        parse_example(markup, "Go") for markup in ("leave", "🚆 to [Oslo](City)", "visit [Bern](City)")
    ]
    assert dataset.diagnostics == []


def test_load_dataset_with_many_alexa_values_fills_boundedly_and_deterministically(load_document):
    model = create_alexa_model("to {to}", "via {to}", values=[f"town {number}" for number in range(1000)])
    examples = load_document(model).examples
    assert len({get_slots(example)[0] for example in examples}) == len(examples) == 20
    assert load_document(model).examples == examples


def test_load_dataset_with_alexa_locale_in_file_name_uses_its_language(load_document):
    dataset = load_document(create_alexa_model("{to}", slot_type="AMAZON.DURATION"), "fr-CA.json")
    assert "cinq minutes" in [example.text for example in dataset.examples]
    assert dataset.rules.value_kinds == {"AMAZON.DURATION": "duration"}


def test_load_dataset_with_alexa_builtins_without_values_names_them(load_document):
    model = create_alexa_model(
        "play {to}", slot_type="AMAZON.Musician", other_intents=[{"name": "AMAZON.StopIntent"}]
    )
    dataset = load_document(model)
    [example] = dataset.examples
    assert (example.slots, [span.get_text(example.text) for span in example.ignored_spans]) == ((), ["to"])
    type_warning, intent_warning = dataset.get_messages("warning")
    assert "'AMAZON.Musician' have no values" in type_warning
    assert "'AMAZON.StopIntent' have no examples" in intent_warning


@pytest.mark.parametrize(("sample", "expected_error"), [("to {form}", "no slot 'form'"), ("to {to", "brace")])
def test_load_dataset_with_invalid_alexa_sample_reports_error(load_document, sample, expected_error):
    [error] = load_document(create_alexa_model(sample)).get_messages("error")
    assert expected_error in error
