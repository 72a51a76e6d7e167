"""The export of a Dialogflow ES agent.

`intents/NAME.json` and `entities/NAME.json` have a companion per language: `NAME_usersays_LANGUAGE.json` with the
training phrases, and `NAME_entries_LANGUAGE.json` with the entries. Older exports have both inline.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple, TypeVar

from pydantic import AliasChoices, Field

from slotscout.data.archives import FileTree
from slotscout.data.dataset import Annotation, Dataset, Location, create_data_error, format_names
from slotscout.data.formats.builtin_types import get_value_kind
from slotscout.data.formats.rule_records import add_list_entry
from slotscout.data.formats.templates import Placeholder, Template, add_templates
from slotscout.data.lines import DocumentLines, SourceLocation
from slotscout.data.records import ExportRecord, validate_record

_AGENT_FILE = "agent.json"
_COMPANION_PATTERN = re.compile(r"(?P<stem>.+)_(?:usersays|entries)_(?P<language>[a-z]{2,3}(?:-\w+)?)")
# A reference to an entity in a template or in a composite entity, such as `@sys.date:day`.
_REFERENCE_PATTERN = re.compile(r"(?<!\S)(@(?:sys\.)?[\w-]+)(?::([\w-]+))?")
_UNANNOTATED_TYPES = {"", "@sys.ignore"}


class _Agent(ExportRecord):
    language: str = "en"
    cx_language: str | None = Field(None, validation_alias="defaultLanguageCode")


class _Resource(ExportRecord):
    name: str = Field(min_length=1)
    inline_items: tuple[Any, ...] = Field((), validation_alias=AliasChoices("userSays", "entries"))


class _Intent(_Resource):
    priority: int = 0
    """Negative if the intent is disabled."""
    contexts: tuple[str, ...] = ()


class _Entity(_Resource):
    is_regex: bool = Field(False, validation_alias="isRegexp")
    is_list: bool = Field(False, validation_alias="isEnum")


class _Chunk(ExportRecord):
    text: str = ""
    type: str = Field("", validation_alias="meta")
    parameter: str | None = Field(None, validation_alias="alias")


class _Phrase(ExportRecord):
    chunks: tuple[_Chunk, ...] = Field(validation_alias="data")
    is_template: bool = Field(False, validation_alias="isTemplate")


class _Entry(ExportRecord, coerce_numbers_to_str=True):
    value: str
    synonyms: tuple[str, ...] = ()


class _Item(NamedTuple):
    """A training phrase or an entry, before validation."""

    raw_record: Any
    lines: DocumentLines
    language: str


_ResourceT = TypeVar("_ResourceT", bound=_Resource)


def find_agent_roots(paths: Sequence[PurePosixPath]) -> list[PurePosixPath]:
    """Return the directories of the agents that `paths` belong to."""
    parents = {parent for path in paths for parent in path.parents[:2]}
    return [path.parent for path in paths if path.name == _AGENT_FILE and path.parent / "intents" in parents]


def read_agent(tree: FileTree, dataset: Dataset) -> None:
    """Add the phrases and entities of all languages of the agent in `tree` to `dataset`."""
    agent, _ = tree.read_record(PurePosixPath(_AGENT_FILE), _Agent)
    if agent.cx_language:
        raise create_data_error(
            tree.source, "this is a Dialogflow CX agent; only Dialogflow ES agents are read"
        )

    values_by_language: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for entity, items in _iter_resources(tree, "entities", _Entity, agent.language, dataset):
        for item in items:
            with dataset.collect_errors():
                values_by_language[item.language][f"@{entity.name}"] += _add_entry(entity, item, dataset)

    templates_by_language: dict[str, list[Template]] = defaultdict(list)
    disabled_intents = []
    contextual_intents = []
    for intent, items in _iter_resources(tree, "intents", _Intent, agent.language, dataset):
        if items and intent.priority < 0:
            disabled_intents.append(intent.name)
            continue
        if items and intent.contexts:
            contextual_intents.append(intent.name)
        for item in items:
            with dataset.collect_errors():
                if template := _add_phrase(intent.name, item, dataset):
                    templates_by_language[item.language].append(template)
    for language, templates in templates_by_language.items():
        add_templates(templates, values_by_language[language], language, tree.source, dataset)

    if disabled_intents:
        message = (
            f"the intents {format_names(disabled_intents)} are skipped, because their priority is Ignore"
        )
        dataset.add_warning(tree.source, message)
    if contextual_intents:
        message = (
            f"the input contexts of {format_names(contextual_intents)} are not carried over, so these intents can "
            "be returned at any turn; select from `intent_ranking` by your dialogue's state"
        )
        dataset.add_warning(tree.source, message)


def _iter_resources(
    tree: FileTree, directory: str, model: type[_ResourceT], default_language: str, dataset: Dataset
) -> Iterator[tuple[_ResourceT, list[_Item]]]:
    """Yield every intent or entity in `directory`, with its items in all languages."""
    paths = [path for path in tree.paths if path.parent.as_posix() == directory]
    companions_by_stem = defaultdict(list)
    resource_paths = []
    for path in paths:
        if match := _COMPANION_PATTERN.fullmatch(path.stem):
            companions_by_stem[match["stem"]].append((path, match["language"]))
        else:
            resource_paths.append(path)

    for path in resource_paths:
        companions = companions_by_stem.pop(path.stem, [])
        resource = None
        with dataset.collect_errors():
            record, lines = tree.read_record(path, model)
            items = [_Item(raw_record, lines, default_language) for raw_record in record.inline_items]
            items += _read_companions(tree, companions)
            resource = (record, items)
        if resource:
            yield resource
    for stem, [(path, _), *_] in companions_by_stem.items():
        with dataset.collect_errors():
            raise create_data_error(
                f"{tree.source}/{path}", f"the file {stem}.json, which has the name, is missing"
            )


def _read_companions(tree: FileTree, companions: Iterable[tuple[PurePosixPath, str]]) -> Iterator[_Item]:
    for path, language in companions:
        raw_records, lines = tree.read_json(path)
        if not isinstance(raw_records, list):
            raise create_data_error(lines[0].source, "expected a JSON array")
        yield from (_Item(raw_record, lines, language) for raw_record in raw_records)


def _add_entry(entity: _Entity, item: _Item, dataset: Dataset) -> list[str]:
    """Add the rules of an entry, and return the texts that it matches."""
    slot_type = f"@{entity.name}"
    entry = validate_record(_Entry, item.raw_record, item.lines[0].source)
    if entity.is_regex:
        dataset.add_regex(SourceLocation(item.lines, entry.value), slot_type, entry.value)
        return []
    if entity.is_list and _REFERENCE_PATTERN.search(entry.value):
        message = f"the composite entity {slot_type!r} is learned from its annotations, as text without parts"
        dataset.add_warning_once(item.lines[0].source, message)
        return []
    # The reference value of a map entity is matched only if it is among the synonyms.
    texts = list(entry.synonyms or [entry.value])
    add_list_entry(dataset, slot_type, entry.value, texts)
    return texts


def _add_phrase(intent: str, item: _Item, dataset: Dataset) -> Template | None:
    """Add a training phrase, or return it if it is a template. A slot's role is the name of its parameter."""
    phrase = validate_record(_Phrase, item.raw_record, item.lines[0].source)
    # The whole text is not in the file, and the longest chunk is the most likely to be unique.
    location = SourceLocation(item.lines, max((chunk.text for chunk in phrase.chunks), key=len, default=""))
    text = ""
    annotations = []
    for chunk in phrase.chunks:
        start = len(text)
        text += chunk.text
        if chunk.type not in _UNANNOTATED_TYPES and chunk.text.strip():
            annotations.append(Annotation(start, len(text), chunk.type, chunk.parameter))
            if value_kind := get_value_kind(chunk.type):
                dataset.rules.value_kinds[chunk.type] = value_kind
    if phrase.is_template:
        return _parse_template(location, intent, text)
    dataset.add_example(location, text, intent, annotations)
    return None


def _parse_template(location: Location, intent: str, text: str) -> Template:
    prefix, *groups = _REFERENCE_PATTERN.split(text)
    parts: list[str | Placeholder] = [prefix]
    for slot_type, parameter, suffix in zip(groups[::3], groups[1::3], groups[2::3], strict=True):
        parts += [Placeholder(slot_type, parameter), suffix]
    return Template(location, intent, tuple(parts))
