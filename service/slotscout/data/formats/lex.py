"""The export of an Amazon Lex V2 bot or bot locale, which has one JSON file per intent, slot and slot type."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from pydantic import AliasChoices, AliasPath, Field

from slotscout.data.archives import FileTree
from slotscout.data.dataset import Dataset, Location
from slotscout.data.formats.rule_records import add_list_entry
from slotscout.data.formats.templates import (
    Template,
    add_templates,
    parse_braced_template,
    report_empty_intents,
)
from slotscout.data.lines import SourceLocation
from slotscout.data.records import ExportRecord

_LOCALE_FILE = "BotLocale.json"
_FALLBACK_SIGNATURE = "AMAZON.FallbackIntent"
# The type of a slot, or of a part of a composite slot, whose values the export does not have.
_UNKNOWN_TYPE = "unknown"


class _Locale(ExportRecord):
    identifier: str


class _Sample(ExportRecord):
    utterance: str


class _Intent(ExportRecord):
    name: str = Field(min_length=1)
    samples: tuple[_Sample, ...] = Field((), validation_alias="sampleUtterances")
    parent_signature: str = Field("", validation_alias="parentIntentSignature")


class _Slot(ExportRecord):
    name: str
    type: str = Field(_UNKNOWN_TYPE, validation_alias="slotTypeName")


class _Text(ExportRecord):
    value: str


class _Value(ExportRecord):
    canonical: _Text = Field(validation_alias="sampleValue")
    synonyms: tuple[_Text, ...] = ()


class _SubSlot(ExportRecord):
    name: str
    type: str = Field(_UNKNOWN_TYPE, validation_alias=AliasChoices("slotTypeName", "slotTypeId"))


class _SlotType(ExportRecord):
    name: str
    values: tuple[_Value, ...] = Field((), validation_alias="slotTypeValues")
    pattern: str | None = Field(
        None, validation_alias=AliasPath("valueSelectionSetting", "regexFilter", "pattern")
    )
    sub_slots: tuple[_SubSlot, ...] | None = Field(
        None, validation_alias=AliasPath("compositeSlotTypeSetting", "subSlots")
    )


def find_bot_roots(paths: Iterable[PurePosixPath]) -> list[PurePosixPath]:
    """Return the directories of the bots, and of the locales outside a bot, that `paths` belong to."""
    locale_directories = (path.parent for path in paths if path.name == _LOCALE_FILE)
    return list(
        dict.fromkeys(
            path.parents[1] if path.parent.name == "BotLocales" else path for path in locale_directories
        )
    )


def read_bot(tree: FileTree, dataset: Dataset) -> None:
    """Add every locale in `tree`, whose root is a result of `find_bot_roots`, to `dataset`."""
    for path in tree.paths:
        if path.name == _LOCALE_FILE:
            with dataset.collect_errors():
                _read_locale(tree.select_subtree(path.parent), dataset)


def _read_locale(tree: FileTree, dataset: Dataset) -> None:
    locale, _ = tree.read_record(PurePosixPath(_LOCALE_FILE), _Locale)
    slot_types = {}
    slots_by_intent_directory = defaultdict(list)
    for path in tree.paths:
        if path.name == "SlotType.json":
            slot_type, lines = tree.read_record(path, _SlotType)
            slot_types[slot_type.name] = slot_type
            _add_slot_type(slot_type, SourceLocation(lines, slot_type.pattern), dataset)
        elif path.match("Slots/*/Slot.json"):
            slots_by_intent_directory[path.parents[2]].append(tree.read_record(path, _Slot)[0])

    templates: list[Template] = []
    intent_names = []
    for path in tree.paths:
        if path.name == "Intent.json":
            intent, lines = tree.read_record(path, _Intent)
            if intent.parent_signature != _FALLBACK_SIGNATURE:
                intent_names.append(intent.name)
            types_by_slot = _get_types_by_slot(slots_by_intent_directory[path.parent], slot_types)
            for sample in intent.samples:
                location = SourceLocation(lines, sample.utterance)
                with dataset.collect_errors():
                    templates.append(
                        parse_braced_template(location, intent.name, sample.utterance, types_by_slot)
                    )

    values_by_type = {
        name: [text for value in slot_type.values for text in _get_texts(value)]
        for name, slot_type in slot_types.items()
    }
    add_templates(templates, values_by_type, locale.identifier, tree.source, dataset)
    report_empty_intents(intent_names, tree.source, dataset)


def _add_slot_type(slot_type: _SlotType, pattern_location: Location, dataset: Dataset) -> None:
    for value in slot_type.values:
        add_list_entry(dataset, slot_type.name, value.canonical.value, _get_texts(value))
    if slot_type.pattern:
        dataset.add_regex(pattern_location, slot_type.name, slot_type.pattern)
        dataset.rules.matched_types.append(slot_type.name)


def _get_texts(value: _Value) -> list[str]:
    return [text.value for text in (value.canonical, *value.synonyms)]


def _get_types_by_slot(slots: Iterable[_Slot], slot_types: Mapping[str, _SlotType]) -> dict[str, str]:
    """Return the type of every name that a sample can use. A part of a composite slot is `slot.part`."""
    types_by_slot = {}
    for slot in slots:
        types_by_slot[slot.name] = slot.type
        sub_slots = slot_types[slot.type].sub_slots if slot.type in slot_types else None
        types_by_slot |= {f"{slot.name}.{sub_slot.name}": sub_slot.type for sub_slot in sub_slots or ()}
    return types_by_slot
