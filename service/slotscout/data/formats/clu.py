"""The project and utterance files of Azure's conversational language understanding (CLU)."""

from collections.abc import Sequence
from typing import Any

from pydantic import AliasPath, Field

from slotscout.data.dataset import Annotation, Dataset, create_data_error, format_names
from slotscout.data.formats.builtin_types import get_value_kind
from slotscout.data.formats.rule_records import add_list_entry
from slotscout.data.lines import DocumentLines, SourceLocation, locate_record
from slotscout.data.offsets import OffsetUnit, convert_offsets
from slotscout.data.records import ExportRecord, validate_record

_OFFSET_UNITS: dict[str, OffsetUnit] = {
    "utf16codeunit": "utf16",
    "unicodecodepoint": "code_point",
    "textelement_v8": "grapheme",
    "textelements_v8": "grapheme",
}


class _Label(ExportRecord):
    category: str
    offset: int
    length: int


class _Utterance(ExportRecord):
    text: str
    intent: str | None = None
    entities: tuple[_Label, ...] = ()
    dataset: str = "Train"


class _Synonyms(ExportRecord):
    values: tuple[str, ...] = ()


class _Sublist(ExportRecord):
    key: str = Field(validation_alias="listKey")
    synonyms: tuple[_Synonyms, ...] = ()
    """One item per language."""


class _Expression(ExportRecord):
    pattern: str = Field(validation_alias="regexPattern")


class _Prebuilt(ExportRecord):
    category: str


class _Entity(ExportRecord):
    category: str
    sublists: tuple[_Sublist, ...] = Field((), validation_alias=AliasPath("list", "sublists"))
    expressions: tuple[_Expression, ...] = Field((), validation_alias=AliasPath("regex", "expressions"))
    prebuilts: tuple[_Prebuilt, ...] = ()
    required_components: tuple[str, ...] = Field((), validation_alias="requiredComponents")


class _Project(ExportRecord):
    offset_unit: str = Field("Utf16CodeUnit", validation_alias="stringIndexType")
    entities: tuple[_Entity, ...] = Field((), validation_alias=AliasPath("assets", "entities"))
    # Utterances are validated one by one, so that every invalid one is reported with its location.
    utterances: tuple[Any, ...] = Field(validation_alias=AliasPath("assets", "utterances"))


def is_utterance_file(document: object) -> bool:
    """Return whether `document` is a list of utterances, one of which has a key that only CLU writes."""
    return isinstance(document, list) and any(map(_has_clu_keys, document))


def _has_clu_keys(raw_record: object) -> bool:
    match raw_record:
        case {"text": _, "entities": [{"category": _, "offset": _}, *_]}:
            return True
        case {"text": _, "intent": _, "language": _, "dataset": "Train" | "Test", "entities": []}:
            return True
    return False


def read_utterance_file(document: object, lines: DocumentLines, dataset: Dataset) -> None:
    """Add the utterances of `document`, which was parsed from `lines`, to `dataset`."""
    read_project({"assets": {"utterances": document}}, lines, dataset)


def read_project(document: object, lines: DocumentLines, dataset: Dataset) -> None:
    """Add the utterances and entities of `document`, which was parsed from `lines`, to `dataset`."""
    source = lines[0].source
    project = validate_record(_Project, document, source)
    offset_unit = _OFFSET_UNITS.get(project.offset_unit.lower())
    if offset_unit is None:
        raise create_data_error(
            source, f"stringIndexType is {project.offset_unit!r}; expected 'Utf16CodeUnit'"
        )

    test_count = 0
    for raw_utterance in project.utterances:
        location = locate_record(raw_utterance, lines)
        with dataset.collect_errors():
            utterance = validate_record(_Utterance, raw_utterance, location)
            labels = [
                Annotation(item.offset, item.offset + item.length, item.category)
                for item in utterance.entities
            ]
            annotations = convert_offsets(location, utterance.text, labels, offset_unit)
            dataset.add_example(location, utterance.text, utterance.intent, annotations)
            test_count += utterance.dataset.lower() == "test"
    if 0 < test_count < len(project.utterances):
        message = (
            f"the {test_count:,} utterances of the Test set are read with the others; to evaluate on them, move "
            "them to a file of their own"
        )
        dataset.add_warning(source, message)

    for entity in project.entities:
        with dataset.collect_errors():
            _add_components(entity, lines, dataset)
    _add_prebuilts(project.entities, source, dataset)


def _add_components(entity: _Entity, lines: DocumentLines, dataset: Dataset) -> None:
    """Add the list and the regexes of `entity`. They find slots, unless its learned component is required."""
    finds_slots = "learned" not in entity.required_components
    for sublist in entity.sublists:
        texts = [value for synonyms in sublist.synonyms for value in synonyms.values]
        if finds_slots:
            add_list_entry(dataset, entity.category, sublist.key, texts)
        else:
            dataset.add_synonyms(sublist.key, texts, entity.category)
    if finds_slots and (entity.sublists or entity.expressions):
        dataset.rules.matched_types.append(entity.category)
        for expression in entity.expressions:
            dataset.add_regex(SourceLocation(lines, expression.pattern), entity.category, expression.pattern)


def _add_prebuilts(entities: Sequence[_Entity], source: str, dataset: Dataset) -> None:
    unlabeled_names = []
    for entity in entities:
        value_kinds = {get_value_kind(prebuilt.category) for prebuilt in entity.prebuilts}
        if entity.prebuilts and not dataset.slot_type_counts[entity.category]:
            unlabeled_names.append(entity.category)
        elif len(value_kinds) == 1 and (value_kind := value_kinds.pop()):
            dataset.rules.value_kinds[entity.category] = value_kind
    if unlabeled_names:
        message = (
            f"the prebuilt components of {format_names(unlabeled_names)} find no slots, because no utterance "
            "labels those entities; label them, or read the parse's `builtin_entities`"
        )
        dataset.add_warning(source, message)
