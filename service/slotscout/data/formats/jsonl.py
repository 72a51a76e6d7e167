"""Examples as JSON records.

The native format and the records of Rasa, doccano, Prodigy and spaCy differ only in their keys, so one
schema with aliases reads them all.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import orjson
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

from slotscout.data.dataset import Annotation, Dataset, Location, create_data_error
from slotscout.data.formats.categories import Categories, select_intent
from slotscout.data.formats.conll import TaggedToken, add_tagged_example, create_spacy_tokens
from slotscout.data.lines import DocumentLines, Line, locate_record
from slotscout.data.offsets import convert_doccano_offsets
from slotscout.data.records import parse_json, validate_record
from slotscout.domain.examples import Example
from slotscout.domain.rules import Rules
from slotscout.pipeline.rule_matcher import RuleMatcher
from slotscout.text.spans import Slot, Span

# Keys that annotation tools add. They hold no labels, so they are ignored without a warning.
_METADATA_KEYS = {"id", "Comments", "comments", "meta", "metadata", "tokens", "sents", "answer", "links"}


class _SlotRecord(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    start: int = Field(validation_alias=AliasChoices("start", "start_offset"))
    end: int = Field(validation_alias=AliasChoices("end", "end_offset"))
    type: str = Field(validation_alias=AliasChoices("type", "entity", "label"))
    role: str | None = None
    group: str | None = None
    value: Any = None

    @model_validator(mode="before")
    @classmethod
    def _convert_triple(cls, raw_slot: Any) -> Any:
        """Accept the form `[start, end, type]`."""
        if isinstance(raw_slot, list):
            return dict(zip(("start", "end", "type"), raw_slot, strict=False))
        return raw_slot

    def to_annotation(self) -> Annotation:
        # A structured value, such as a date range, is valid for one reference time only and is not a synonym.
        value = str(self.value) if isinstance(self.value, str | int | float) else None
        return Annotation(self.start, self.end, self.type, self.role, self.group, value)


class _ExampleRecord(BaseModel):
    model_config = ConfigDict(extra="allow")

    text: str = Field(validation_alias=AliasChoices("text", "data"))
    intent: str | None = None
    slots: list[_SlotRecord] | None = Field(
        None, validation_alias=AliasChoices("slots", "entities", "spans", "ents")
    )
    labels: list[str | _SlotRecord] = Field([], validation_alias=AliasChoices("label", "labels"))
    """From doccano: intents in a classification project, and slots in a sequence labeling project."""
    cats: Categories = {}
    tags: list[str | None] = Field([], validation_alias="_entity_tags")
    """From spaCy: a tag for each of `words`, instead of slots."""
    words: list[str] = []
    requested_slots: list[str] | None = None
    ignored_spans: list[Span] | None = None

    @model_validator(mode="before")
    @classmethod
    def _convert_shorthand(cls, raw_record: Any) -> Any:
        """Accept spaCy's forms of a record, and a `label` that is a single string."""
        match raw_record:
            case [text, dict(annotations)]:
                raw_record = {"text": text, **annotations}
        match raw_record:
            case {"entities": [str() | None, *_] as tags, **other_fields}:
                return {"_entity_tags": tags, **other_fields}
            case {"spans": dict(span_groups), **other_fields}:  # `Doc.to_json` has the slots in `ents`.
                return {"span_groups": span_groups, **other_fields}
            case {"label": str(label), **other_fields}:
                return {"label": [label], **other_fields}
        return raw_record

    def get_intents(self) -> list[str]:
        """Return the intents from all keys that can hold one, in order of precedence."""
        class_labels = [label for label in self.labels if isinstance(label, str)]
        return [name for name in (self.intent, *self.cats, *class_labels) if name]

    def get_annotations(self) -> list[Annotation]:
        span_labels = [label for label in self.labels if isinstance(label, _SlotRecord)]
        return [slot.to_annotation() for slot in (self.slots or []) + span_labels]


def is_jsonl(non_blank_texts: Sequence[str]) -> bool:
    """Return whether the lines are several JSON records, as opposed to one multi-line JSON document."""
    if len(non_blank_texts) < 2:
        return False
    first_text, second_text = non_blank_texts[0].strip(), non_blank_texts[1]
    if first_text.startswith("{"):
        # The second condition recognizes a file whose first record is truncated.
        return first_text.endswith("}") or second_text.startswith("{")
    return first_text.startswith("[") and first_text.endswith("]")


def read_jsonl(lines: Sequence[Line], dataset: Dataset) -> None:
    """Add the record on every non-blank line to `dataset`."""
    for line in lines:
        if not line.is_blank:
            with dataset.collect_errors():
                add_record(dataset, line, parse_json([line]))


def read_records(raw_records: Iterable[Any], lines: DocumentLines, dataset: Dataset) -> None:
    """Add records from within the JSON document that consists of `lines` to `dataset`."""
    for raw_record in raw_records:
        with dataset.collect_errors():
            add_record(dataset, locate_record(raw_record, lines), raw_record)


def add_record(dataset: Dataset, location: Location, raw_record: Any) -> None:
    """Add the example of one parsed JSON record to `dataset`. Raise `InvalidInputError` if it is invalid."""
    record = validate_record(_ExampleRecord, raw_record, location)
    extra_fields = record.model_extra or {}
    if extra_fields.get("answer", "accept") != "accept":  # Prodigy's review status
        dataset.add_warning(location, "the example is skipped, because its annotator did not accept it")
        return
    for key, value in extra_fields.items():
        if value and key not in _METADATA_KEYS and not key.startswith("_"):
            dataset.report_ignored_key(location, key)

    intent = select_intent(dataset, location, record.get_intents())
    if record.tags:
        add_tagged_example(dataset, location, _create_tokens(location, record), intent, record.text)
        return
    annotations = record.get_annotations()
    if _is_doccano_record(raw_record):
        annotations = convert_doccano_offsets(record.text, annotations)
    dataset.add_example(
        location, record.text, intent, annotations, record.requested_slots or (), record.ignored_spans or ()
    )


def _create_tokens(location: Location, record: _ExampleRecord) -> list[TaggedToken]:
    words = record.words or record.text.split()
    if len(words) != len(record.tags):
        message = (
            f"there are {len(record.tags)} entity tags for {len(words)} words; list the tokens in `words`"
        )
        raise create_data_error(location, message)
    return create_spacy_tokens(words, record.tags)


def _is_doccano_record(raw_record: Any) -> bool:
    """Return whether the record has keys that only doccano writes. The other tools count code points."""
    match raw_record:
        case {"slots": _} | {"spans": _} | {"ents": _}:
            return False
        case {"label": [list() | dict(), *_]} | {"labels": [list() | dict(), *_]}:
            return True
        case {"entities": [{"start_offset": _}, *_]}:
            return True
        case {"entities": [list(), *_], "cats": [] | [str(), *_]} | {"entities": [list(), *_], "Comments": _}:
            return True
    return False


def format_jsonl(examples: Sequence[Example], rules: Rules | None = None) -> str:
    """Serialize `examples` in the native format. Of `rules`, it holds only the synonyms that they use."""
    rule_matcher = RuleMatcher(rules or Rules())
    lines = []
    for example in examples:
        record: dict[str, object] = {
            "text": example.text,
            "intent": example.intent,
            "slots": [_serialize_slot(slot, example.text, rule_matcher) for slot in example.slots],
        }
        if example.ignored_spans:
            record["ignored_spans"] = [
                {"start": span.start, "end": span.end} for span in example.ignored_spans
            ]
        if example.requested_slots:
            record["requested_slots"] = example.requested_slots
        lines.append(orjson.dumps(record).decode() + "\n")
    return "".join(lines)


def _serialize_slot(slot: Slot, text: str, rule_matcher: RuleMatcher) -> dict[str, object]:
    fields = {
        "start": slot.start,
        "end": slot.end,
        "type": slot.type,
        "role": slot.role,
        "group": slot.group,
        "value": rule_matcher.get_canonical_value(slot.type, slot.get_text(text)),
    }
    return {key: value for key, value in fields.items() if value is not None}
