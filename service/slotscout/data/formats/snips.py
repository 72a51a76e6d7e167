"""The JSON dataset format of Snips NLU."""

from collections.abc import Sequence

from pydantic import BaseModel

from slotscout.data.dataset import Annotation, Dataset
from slotscout.data.formats.rule_records import SynonymRecord, add_value_list
from slotscout.data.lines import DocumentLines, SourceLocation
from slotscout.data.records import validate_record
from slotscout.domain.rules import ValueKind

_VALUE_KIND_BY_BUILTIN_ENTITY: dict[str, ValueKind] = {
    "snips/number": "number",
    "snips/amountOfMoney": "money",
    "snips/date": "date",
    "snips/time": "time",
    "snips/duration": "duration",
}


class _Chunk(BaseModel):
    text: str
    entity: str | None = None
    slot_name: str | None = None


class _Utterance(BaseModel):
    data: list[_Chunk]


class _Intent(BaseModel):
    utterances: list[_Utterance]


class _Entity(BaseModel):
    data: list[SynonymRecord] = []
    use_synonyms: bool = True


class _SnipsDataset(BaseModel):
    intents: dict[str, _Intent]
    entities: dict[str, _Entity]


def read_snips(document: object, lines: DocumentLines, dataset: Dataset) -> None:
    """Add the examples and entities of `document`, which was parsed from `lines`, to `dataset`."""
    snips_dataset = validate_record(_SnipsDataset, document, lines[0].source)
    for intent_name, intent in snips_dataset.intents.items():
        for utterance in intent.utterances:
            text, annotations = _join_chunks(utterance.data)
            # The whole text is not in the file, and the longest chunk is the most likely to be unique.
            search_text = max((chunk.text for chunk in utterance.data), key=len, default=intent_name)
            with dataset.collect_errors():
                dataset.add_example(SourceLocation(lines, search_text), text, intent_name, annotations)
    for entity_name, entity in snips_dataset.entities.items():
        add_value_list(dataset, entity_name, entity.data, use_synonyms=entity.use_synonyms)
        if entity_name in _VALUE_KIND_BY_BUILTIN_ENTITY:
            dataset.rules.value_kinds[entity_name] = _VALUE_KIND_BY_BUILTIN_ENTITY[entity_name]


def _join_chunks(chunks: Sequence[_Chunk]) -> tuple[str, list[Annotation]]:
    """Return an utterance's text and annotations. `entity` is the slot type, and `slot_name` is the role."""
    text = ""
    annotations = []
    for chunk in chunks:
        start = len(text)
        text += chunk.text
        if chunk.entity:
            annotations.append(Annotation(start, len(text), type=chunk.entity, role=chunk.slot_name))
        elif chunk.slot_name:
            annotations.append(Annotation(start, len(text), type=chunk.slot_name))
    return text, annotations
