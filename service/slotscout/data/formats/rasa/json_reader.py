"""Reading of Rasa's JSON training data."""

from typing import Any

from pydantic import BaseModel

from slotscout.data.dataset import Dataset
from slotscout.data.formats.jsonl import read_records
from slotscout.data.formats.rasa.lookup_files import read_lookup_file
from slotscout.data.formats.rule_records import RegexRecord, SynonymRecord
from slotscout.data.lines import DocumentLines, SourceLocation
from slotscout.data.records import validate_record


class _LookupTable(BaseModel):
    name: str
    elements: list[str] | str
    """The values, or the path of a file that lists them."""


class _NluData(BaseModel):
    # Examples are validated one by one, so that every invalid example is reported with its location.
    common_examples: list[Any] = []
    intent_examples: list[Any] = []
    entity_examples: list[Any] = []
    entity_synonyms: list[SynonymRecord] = []
    regex_features: list[RegexRecord] = []
    lookup_tables: list[_LookupTable] = []


def read_rasa_json(raw_nlu_data: object, lines: DocumentLines, dataset: Dataset) -> None:
    """Add the value of the key `rasa_nlu_data`, which was parsed from `lines`, to `dataset`."""
    source = lines[0].source
    nlu_data = validate_record(_NluData, raw_nlu_data, source)
    read_records(
        nlu_data.common_examples + nlu_data.intent_examples + nlu_data.entity_examples, lines, dataset
    )
    for record in nlu_data.entity_synonyms:
        dataset.add_synonyms(record.value, record.synonyms)
    for feature in nlu_data.regex_features:
        dataset.add_regex(SourceLocation(lines, feature.pattern), feature.name, feature.pattern)
    for table in nlu_data.lookup_tables:
        values = (
            read_lookup_file(source, table.elements, dataset)
            if isinstance(table.elements, str)
            else table.elements
        )
        dataset.add_lookup(table.name, values)
