"""The tagger's training examples, from public datasets and from the catalog."""

import re
import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import yaml

from slotscout.domain.examples import Example
from slotscout.text.spans import Slot, Span
from slotscout.text.stop_words import FUNCTION_WORDS
from slotscout.text.words import normalize_text
from slotscout_training.model.augmentation import Augmenter

_CATALOG_DIRECTORY = Path(__file__).with_name("catalog")
_SLOT_TYPES_FILE = _CATALOG_DIRECTORY / "slot_types.yml"
_RANDOM_CHARACTERS = {"#": string.digits, "@@": string.ascii_lowercase}
_RANDOM_CHARACTER_PATTERN = re.compile("|".join(_RANDOM_CHARACTERS))
# The types that only let a template select values that suit it, and the type that such a value is labeled with.
_GENERAL_TYPES = {
    "future_period": "date_range",
    "past_period": "date_range",
    "long_duration": "duration",
    "large_amount_of_money": "amount_of_money",
    "numeric_size": "size",
    "portion_size": "size",
}
_ARTICLE_PATTERN = re.compile(r"\ban? $")
_LEADING_PREPOSITION_PATTERN = re.compile(r"(?i)(?:at|by|for|from|in|on|to|until) (?=\S)")


@dataclass(frozen=True)
class Source:
    """An endless stream of examples. Its `slot_types` compete only with each other in the type loss."""

    slot_types: Sequence[str]
    examples: Iterator[Example]


def create_dataset_source(examples: Sequence[Example], random: Random) -> Source:
    """Return augmented samples of `examples`, with the conventions on which datasets disagree removed."""
    examples = [unify_conventions(example) for example in examples]
    augmenter = Augmenter(examples, random)

    def iter_examples() -> Iterator[Example]:
        while True:
            yield augmenter.augment_example(random.choice(examples))

    return Source(sorted({slot.type for example in examples for slot in example.slots}), iter_examples())


def create_catalog_source(random: Random) -> Source:
    """Return the catalog's templates, filled with random values."""
    values_by_type = _read_catalog_file(_SLOT_TYPES_FILE)
    templates = [
        template
        for path in sorted(set(_CATALOG_DIRECTORY.glob("*.yml")) - {_SLOT_TYPES_FILE})
        for domain_templates in _read_catalog_file(path).values()
        for template in domain_templates
    ]
    examples = [_fill_template(template, values_by_type, random) for template in templates]
    augmenter = Augmenter(examples, random)

    def iter_examples() -> Iterator[Example]:
        while True:
            yield augmenter.augment_example(_fill_template(random.choice(templates), values_by_type, random))

    return Source(sorted(values_by_type.keys() - _GENERAL_TYPES), iter_examples())


def _read_catalog_file(path: Path) -> dict[str, list[str]]:
    lists_by_name: dict[str, list[str]] = yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader)
    return lists_by_name


def _fill_template(template: str, values_by_type: Mapping[str, Sequence[str]], random: Random) -> Example:
    text = ""
    slots = []
    for literal, slot_type, _, _ in string.Formatter().parse(template):
        text += literal
        if slot_type:
            value = _RANDOM_CHARACTER_PATTERN.sub(
                lambda match: random.choice(_RANDOM_CHARACTERS[match[0]]),
                random.choice(values_by_type[slot_type]),
            )
            text = _ARTICLE_PATTERN.sub("an " if value.lower().startswith(tuple("aeio")) else "a ", text)
            slots.append(Slot(len(text), len(text) + len(value), _GENERAL_TYPES.get(slot_type, slot_type)))
            text += value
    return Example(text, slots=tuple(slots))


def unify_conventions(example: Example) -> Example:
    """Ignore the slots that have only function words, strip leading prepositions, and join the parts of a name."""
    slots: list[Slot] = []
    ignored_spans = []
    for slot in example.slots:
        if FUNCTION_WORDS.issuperset(normalize_text(slot.get_text(example.text)).split()):
            ignored_spans.append(Span(slot.start, slot.end))
        elif preposition := _LEADING_PREPOSITION_PATTERN.match(example.text, slot.start, slot.end):
            slots.append(replace(slot, start=preposition.end()))
        elif slot.type == "last_name" and slots and example.text[slots[-1].end : slot.start].isspace():
            slots[-1] = replace(slots[-1], end=slot.end)
        else:
            slots.append(slot)
    return Example(example.text, example.intent, tuple(slots), tuple(ignored_spans))
