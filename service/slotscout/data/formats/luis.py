"""The JSON application format of LUIS."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from slotscout.data.dataset import Annotation, Dataset
from slotscout.data.formats.rule_records import RegexRecord, SynonymRecord, add_value_list
from slotscout.data.lines import DocumentLines, SourceLocation
from slotscout.data.offsets import convert_luis_offsets
from slotscout.data.records import validate_record

_UNSUPPORTED_KEYS = (
    "patterns",
    "patternAnyEntities",
    "prebuiltEntities",
    "model_features",
    "phraselists",
    "regex_features",
)


class _Label(BaseModel):
    entity: str
    start: int = Field(validation_alias="startPos")
    inclusive_end: int = Field(validation_alias="endPos")
    role: str | None = None
    children: list["_Label"] | None = None


class _Utterance(BaseModel):
    text: str
    intent: str
    entities: list[_Label] = []


class _ListEntity(BaseModel):
    name: str
    entries: list[SynonymRecord] = Field(validation_alias="subLists")


class _Application(BaseModel, extra="allow"):
    utterances: list[_Utterance]
    list_entities: list[_ListEntity] = Field([], validation_alias="closedLists")
    regex_entities: list[RegexRecord] = []


def read_luis(document: object, lines: DocumentLines, dataset: Dataset) -> None:
    """Add the examples and entities of `document`, which was parsed from `lines`, to `dataset`."""
    application = validate_record(_Application, document, lines[0].source)
    for utterance in application.utterances:
        location = SourceLocation(lines, utterance.text)
        with dataset.collect_errors():
            annotations = convert_luis_offsets(location, utterance.text, _flatten_labels(utterance.entities))
            dataset.add_example(location, utterance.text, utterance.intent, annotations)

    # List and regex entities are never labeled in examples: every match is a slot.
    for list_entity in application.list_entities:
        add_value_list(dataset, list_entity.name, list_entity.entries)
        dataset.rules.matched_types.append(list_entity.name)
    for regex_entity in application.regex_entities:
        dataset.add_regex(
            SourceLocation(lines, regex_entity.pattern), regex_entity.name, regex_entity.pattern
        )
        dataset.rules.matched_types.append(regex_entity.name)

    extra_fields = application.model_extra or {}
    for key in _UNSUPPORTED_KEYS:
        if extra_fields.get(key):
            dataset.report_ignored_key(SourceLocation(lines, key), key)


def _flatten_labels(labels: Sequence[_Label]) -> list[Annotation]:
    """Convert nested labels to annotations, with children before their parent."""
    annotations = []
    for label in labels:
        annotations.extend(_flatten_labels(label.children or ()))
        annotations.append(Annotation(label.start, label.inclusive_end + 1, label.entity, label.role))
    return annotations
