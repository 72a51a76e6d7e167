"""Generation of examples from templates such as "fly to {city}", as Lex, Alexa and Dialogflow have them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from math import ceil
from random import Random

from slotscout.data.dataset import Annotation, Dataset, Location, create_data_error, format_names
from slotscout.data.formats.builtin_types import get_sample_values, get_value_kind
from slotscout.text.spans import Span

# A template is filled several times, so that a type with few templates is still seen with many of its values.
_TARGET_MENTIONS_PER_TYPE = 30
_MAX_EXAMPLES_PER_TEMPLATE = 10
_BRACED_SLOT_PATTERN = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Placeholder:
    """The position of a slot in a template."""

    type: str
    role: str | None
    literal: str | None = None
    """The value, if the template gives one."""


@dataclass(frozen=True)
class Template:
    location: Location
    intent: str
    parts: tuple[str | Placeholder, ...]

    @property
    def slot_types(self) -> list[str]:
        """The type of every placeholder that needs a value."""
        return [part.type for part in self.parts if isinstance(part, Placeholder) and part.literal is None]


def parse_braced_template(
    location: Location, intent: str, sample: str, types_by_slot: Mapping[str, str]
) -> Template:
    """Parse a sample with the placeholders `{slot}` and `{value|slot}`.

    Raise `InvalidInputError` if a slot is not in `types_by_slot`, or if a brace is unmatched.
    """
    parts: list[str | Placeholder] = []
    for index, part in enumerate(_BRACED_SLOT_PATTERN.split(sample.strip())):
        if index % 2 == 0:
            if "{" in part or "}" in part:
                raise create_data_error(location, "the sample has an unmatched brace")
            parts.append(part)
            continue
        literal, _, name = map(str.strip, part.rpartition("|"))
        if name not in types_by_slot:
            raise create_data_error(location, f"the intent {intent!r} has no slot {name!r}")
        parts.append(Placeholder(types_by_slot[name], name, literal or None))
    return Template(location, intent, tuple(parts))


def add_templates(
    templates: Sequence[Template],
    values_by_type: Mapping[str, Sequence[str]],
    locale: str,
    source: Location,
    dataset: Dataset,
) -> None:
    """Add examples in which the placeholders of `templates` are filled. The result is deterministic.

    A built-in type takes sample values in the language of `locale`, in addition to any in `values_by_type`.
    """
    mention_counts = Counter(slot_type for template in templates for slot_type in template.slot_types)
    values = {
        slot_type: _shuffle_values(
            [*values_by_type.get(slot_type, ()), *get_sample_values(slot_type, locale)]
        )
        for slot_type in mention_counts
    }
    value_iterators = {slot_type: cycle(texts) for slot_type, texts in values.items() if texts}
    for template in templates:
        example_count = max(
            (
                ceil(min(len(values[slot_type]), _TARGET_MENTIONS_PER_TYPE) / mention_counts[slot_type])
                for slot_type in template.slot_types
            ),
            default=1,
        )
        with dataset.collect_errors():
            for _ in range(min(max(example_count, 1), _MAX_EXAMPLES_PER_TEMPLATE)):
                _add_filled_template(template, value_iterators, dataset)

    for slot_type in value_iterators:
        if value_kind := get_value_kind(slot_type):
            dataset.rules.value_kinds[slot_type] = value_kind
    empty_types = [name for name, texts in values.items() if not texts and name not in dataset.rules.regexes]
    if empty_types:
        message = (
            f"the slot types {format_names(empty_types)} have no values to fill the samples with, so they are not "
            "learned; list values for them, or annotate examples in another file"
        )
        dataset.add_warning(source, message)


def report_empty_intents(intents: Iterable[str], source: Location, dataset: Dataset) -> None:
    """Warn about the `intents` that have no examples, such as the built-in ones of a platform."""
    if empty_intents := [intent for intent in intents if not dataset.intent_counts[intent]]:
        message = (
            f"the intents {format_names(empty_intents)} have no examples; add some to each that users say"
        )
        dataset.add_warning(source, message)


def _shuffle_values(texts: Iterable[str]) -> list[str]:
    """Return the distinct `texts` in a fixed random order, since files often list them alphabetically."""
    values = list(dict.fromkeys(filter(None, map(str.strip, texts))))
    Random(0).shuffle(values)
    return values


def _add_filled_template(
    template: Template, value_iterators: Mapping[str, Iterator[str]], dataset: Dataset
) -> None:
    """Add one example. A slot whose type has no values is written as its name, with an unknown label."""
    text = ""
    annotations = []
    ignored_spans = []
    for part in template.parts:
        start = len(text)
        if isinstance(part, str):
            text += part
        elif part.literal or part.type in value_iterators:
            text += part.literal or next(value_iterators[part.type])
            annotations.append(Annotation(start, len(text), part.type, part.role))
        else:
            text += part.role or part.type
            ignored_spans.append(Span(start, len(text)))
    dataset.add_example(template.location, text, template.intent, annotations, ignored_spans=ignored_spans)
