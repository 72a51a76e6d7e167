"""Rasa's inline annotations.

There are four forms: `[Oslo](city)`, `[nyc](city:New York)`, `[nyc]{...}` and `[Bern][{...}, {...}]`.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from slotscout.data.dataset import Annotation, Dataset, Location
from slotscout.domain.examples import Example
from slotscout.domain.validation import validate_name
from slotscout.errors import format_validation_errors
from slotscout.text.spans import Slot

_ANNOTATION_PATTERN = re.compile(
    r"""
    \[ (?P<text>[^\[\]]+) \]
    (?:
        \( (?P<type>[^():]+) (?: : (?P<value>[^)]*) )? \)   # (city) or (city:New York)
      | (?P<json_object> \{ [^{}]* \} )                     # {"entity": "city"}
      | (?P<json_array> \[ \s* \{ [^\[\]]* \} \s* \] )      # [{"entity": "city"}, {"entity": "station"}]
    )
    """,
    re.VERBOSE,
)
# The remains of a malformed annotation, which Rasa would train on as text. A plain `[note]` is valid text.
_MALFORMED_ANNOTATION_PATTERN = re.compile(
    r"""
      \] \s* [({]                                 # a detached or invalid label
    | \[ [^\[\]]* \] [^\[(]* \( [^\s()]+ \)       # text between the brackets and the label
    | ["']entity["'] \s* :                        # part of a JSON label
    | \[ [^\[\]]* $                               # an unmatched opening bracket
    | ^ [^\[]* \]                                 # an unmatched closing bracket
    """,
    re.VERBOSE,
)
# Characters that a slot type cannot contain in the form `(type)`.
_RESERVED_CHARACTER_PATTERN = re.compile(r"[:()]")
_MAX_EXCERPT_CHARACTERS = 60


class _Label(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="forbid")

    entity: str
    role: str | None = None
    group: str | None = None
    value: str | None = None


_LABEL_LIST_ADAPTER = TypeAdapter(list[_Label])


@dataclass(frozen=True)
class ParsedMarkup:
    """The plain text of an annotated utterance, its valid annotations, and messages for the invalid ones."""

    text: str
    annotations: list[Annotation]
    errors: list[str]


def parse_markup(markup: str) -> ParsedMarkup:
    """Separate the inline annotations of `markup` from its text."""
    text = ""
    annotations = []
    errors = []
    previous_match_end = 0
    for match in _ANNOTATION_PATTERN.finditer(markup):
        text += markup[previous_match_end : match.start()]
        previous_match_end = match.end()
        start = len(text)
        text += match["text"]
        try:
            labels = _parse_labels(match)
        except ValidationError as error:
            errors.append(format_validation_errors(error.errors()))
            continue
        for label in labels:
            name_error = validate_name(label.entity.strip())
            if name_error:
                errors.append(name_error)
            else:
                annotations.append(
                    Annotation(start, len(text), label.entity, label.role, label.group, label.value)
                )
    text += markup[previous_match_end:]

    malformed_match = _MALFORMED_ANNOTATION_PATTERN.search(text)
    if malformed_match:
        errors.append(f"{malformed_match.group()[:_MAX_EXCERPT_CHARACTERS]!r} is not a complete annotation")
    return ParsedMarkup(text, annotations, errors)


def add_annotated_example(dataset: Dataset, location: Location, markup: str, intent: str | None) -> None:
    """Add the example that `markup` annotates, or a diagnostic if it is invalid."""
    parsed = parse_markup(markup)
    if parsed.errors:
        # A warning, not an error: one typo should cost one example, not stop the training of a project.
        details = "; ".join(parsed.errors)
        dataset.add_warning(location, f"malformed annotation, so the example is skipped: {details}")
        dataset.count_example(intent, parsed.annotations)
    else:
        with dataset.collect_errors():
            dataset.add_example(location, parsed.text, intent, parsed.annotations)


def _parse_labels(match: re.Match[str]) -> list[_Label]:
    if match["json_array"]:
        return _LABEL_LIST_ADAPTER.validate_json(match["json_array"])
    if match["json_object"]:
        return [_Label.model_validate_json(match["json_object"])]
    return [_Label(entity=match["type"], value=match["value"])]


def format_markup(example: Example, canonical_values: Mapping[Slot, str | None]) -> str:
    """Return the text of `example` with its slots, and their `canonical_values`, as inline annotations."""
    markup = example.text
    for slot in reversed(example.slots):  # From the end, so that the offsets of earlier slots stay valid.
        annotation = f"[{slot.get_text(markup)}]{_format_label(slot, canonical_values.get(slot))}"
        markup = markup[: slot.start] + annotation + markup[slot.end :]
    return markup


def _format_label(slot: Slot, value: str | None) -> str:
    if slot.role or slot.group or value or _RESERVED_CHARACTER_PATTERN.search(slot.type):
        label = _Label(entity=slot.type, role=slot.role, group=slot.group, value=value)
        return json.dumps(label.model_dump(exclude_none=True), ensure_ascii=False)
    return f"({slot.type})"
