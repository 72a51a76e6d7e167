"""The interaction model of an Alexa skill."""

import re
from pathlib import PurePath

from pydantic import AliasPath, Field

from slotscout.data.dataset import Dataset
from slotscout.data.formats.rule_records import add_list_entry
from slotscout.data.formats.templates import (
    Template,
    add_templates,
    parse_braced_template,
    report_empty_intents,
)
from slotscout.data.lines import DocumentLines, SourceLocation
from slotscout.data.records import ExportRecord, validate_record

# The model does not state its locale, but the ASK CLI names the file after it.
_LOCALE_PATTERN = re.compile(r"(?<![A-Za-z])[a-z]{2}[-_][A-Z]{2}(?![A-Za-z])")
_DEFAULT_LOCALE = "en-US"
_FALLBACK_INTENT = "AMAZON.FallbackIntent"


class _Slot(ExportRecord):
    name: str
    type: str


class _Intent(ExportRecord):
    name: str = Field(min_length=1)
    slots: tuple[_Slot, ...] = ()
    samples: tuple[str, ...] = ()


class _Value(ExportRecord):
    value: str = Field(validation_alias=AliasPath("name", "value"), coerce_numbers_to_str=True)
    synonyms: tuple[str, ...] | None = Field(None, validation_alias=AliasPath("name", "synonyms"))


class _SlotType(ExportRecord):
    name: str
    values: tuple[_Value, ...] = ()


class _LanguageModel(ExportRecord):
    intents: tuple[_Intent, ...]
    types: tuple[_SlotType, ...] = ()


def read_alexa(raw_language_model: object, lines: DocumentLines, dataset: Dataset) -> None:
    """Add the value of the key `languageModel`, which was parsed from `lines`, to `dataset`."""
    source = lines[0].source
    model = validate_record(_LanguageModel, raw_language_model, source)
    values_by_type: dict[str, list[str]] = {}
    for slot_type in model.types:
        for entry in slot_type.values:
            texts = [entry.value, *(entry.synonyms or ())]
            add_list_entry(dataset, slot_type.name, entry.value, texts)
            values_by_type.setdefault(slot_type.name, []).extend(texts)

    templates: list[Template] = []
    for intent in model.intents:
        types_by_slot = {slot.name: slot.type for slot in intent.slots}
        for sample in intent.samples:
            with dataset.collect_errors():
                templates.append(
                    parse_braced_template(SourceLocation(lines, sample), intent.name, sample, types_by_slot)
                )
    locale_match = _LOCALE_PATTERN.search(PurePath(source).name)
    add_templates(
        templates, values_by_type, locale_match[0] if locale_match else _DEFAULT_LOCALE, source, dataset
    )
    report_empty_intents(
        (intent.name for intent in model.intents if intent.name != _FALLBACK_INTENT), source, dataset
    )
