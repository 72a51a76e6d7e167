"""The builder that collects examples, rules and diagnostics from training files of any format."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, TypeAlias

import regex

from slotscout.domain.examples import Example
from slotscout.domain.rules import Rules
from slotscout.domain.validation import validate_name
from slotscout.errors import InvalidInputError
from slotscout.text.spans import Slot, Span, remove_overlaps

_MAX_REPORTED_ERRORS = 10
_MAX_LISTED_NAMES = 20

# Any object whose `str()` tells the user where a record is, such as a path or a `Line`.
Location: TypeAlias = object
Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Diagnostic:
    """A problem in the training data. An error means that some input could not be read."""

    severity: Severity
    message: str


@dataclass(frozen=True, slots=True)
class Annotation:
    """A slot as a file declares it, before validation."""

    start: int
    end: int
    type: str
    role: str | None = None
    group: str | None = None
    value: str | None = None
    """The canonical value, if the annotated text is a synonym."""


def create_data_error(location: Location, message: str) -> InvalidInputError:
    """Return the error for invalid input at `location`."""
    return InvalidInputError("invalid_data", f"{location}: {message}")


def format_names(names: Iterable[str]) -> str:
    """Return the distinct `names` as a list for a message, cut off after the first few."""
    quoted_names = [repr(name) for name in dict.fromkeys(names)]
    omitted_count = len(quoted_names) - _MAX_LISTED_NAMES
    return ", ".join(quoted_names[:_MAX_LISTED_NAMES]) + (
        f" and {omitted_count:,} more" if omitted_count > 0 else ""
    )


def _create_range_error(location: Location, text: str, span_kind: str, span: Span) -> InvalidInputError:
    return create_data_error(
        location,
        f"the {span_kind} [{span.start}, {span.end}) is empty or outside the text, "
        f"which has {len(text)} characters",
    )


@dataclass
class Dataset:
    """Validates and accumulates what the format readers parse."""

    examples: list[Example] = field(default_factory=list)
    locations: list[Location] = field(default_factory=list)
    """The location of every example, in the order of `examples`."""
    rules: Rules = field(default_factory=Rules)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    file_paths: set[Path] = field(default_factory=set)
    """The real paths of the files that were read."""

    # These counts describe the files, so they include examples and slots that were dropped with a warning.
    example_count: int = 0
    intent_counts: Counter[str] = field(default_factory=Counter)
    slot_type_counts: Counter[str] = field(default_factory=Counter)

    _reported_messages: set[str] = field(default_factory=set)

    def add_example(
        self,
        location: Location,
        text: str,
        intent: str | None,
        annotations: Sequence[Annotation],
        requested_slots: Iterable[str] = (),
        ignored_spans: Sequence[Span] = (),
    ) -> None:
        """Add an example, and the synonyms that its annotations declare.

        Raise `InvalidInputError` if the text is empty, or if a name, an annotation or a span is invalid.
        """
        if not text.strip():
            raise create_data_error(location, "the text is empty")
        intent = self._clean_name(location, intent)
        slots = self._create_slots(location, text, annotations)
        for span in ignored_spans:
            if not 0 <= span.start < span.end <= len(text):
                raise _create_range_error(location, text, "ignored span", span)
        for annotation in annotations:
            annotated_text = text[annotation.start : annotation.end].strip()
            if annotation.value and annotation.value != annotated_text:
                self.add_synonyms(annotation.value, [annotated_text], annotation.type.strip())
        self.count_example(intent, annotations)
        self.examples.append(
            Example(text, intent, tuple(slots), tuple(ignored_spans), tuple(requested_slots))
        )
        self.locations.append(location)

    def count_example(self, intent: str | None, annotations: Sequence[Annotation]) -> None:
        """Include an example in the counts without adding it to `examples`."""
        self.example_count += 1
        if intent:
            self.intent_counts[intent] += 1
        self.slot_type_counts.update(annotation.type.strip() for annotation in annotations)

    def add_synonyms(
        self, canonical_value: str, synonyms: Iterable[str], slot_type: str | None = None
    ) -> None:
        """Add synonyms that apply to `slot_type`, or to all slot types if it is None."""
        rules = self.rules
        synonym_table = (
            rules.synonyms if slot_type is None else rules.synonyms_by_type.setdefault(slot_type, {})
        )
        synonym_table.setdefault(canonical_value, []).extend(synonyms)

    def add_lookup(self, name: str, values: Iterable[str]) -> None:
        self.rules.lookups.setdefault(name, []).extend(values)

    def add_regex(self, location: Location, name: str, pattern: str) -> None:
        """Add a regex rule. Raise `InvalidInputError` if `pattern` does not compile."""
        try:
            regex.compile(pattern)
        except regex.error as error:
            raise create_data_error(location, f"the regex {pattern!r} is not valid: {error}") from None
        self.rules.regexes.setdefault(name, []).append(pattern)

    def add_warning(self, location: Location | None, message: str) -> None:
        """Record a warning about `location`, or about the whole dataset if `location` is None."""
        prefix = "" if location is None else f"{location}: "
        self.diagnostics.append(Diagnostic("warning", prefix + message))

    def add_warning_once(self, location: Location, message: str) -> None:
        """Record a warning, unless this method has recorded `message` for any location."""
        if message not in self._reported_messages:
            self._reported_messages.add(message)
            self.add_warning(location, message)

    def report_ignored_key(self, location: Location, key: str) -> None:
        """Record a warning that a JSON key is not used for training, once per key."""
        self.add_warning_once(location, f"the key {key!r} is ignored")

    @contextmanager
    def collect_errors(self) -> Iterator[None]:
        """Record an `InvalidInputError` instead of propagating it, so that one run reports all errors."""
        try:
            yield
        except InvalidInputError as error:
            self.diagnostics.append(Diagnostic("error", str(error)))

    def get_messages(self, severity: Severity) -> list[str]:
        return [diagnostic.message for diagnostic in self.diagnostics if diagnostic.severity == severity]

    def raise_for_errors(self) -> None:
        """Raise `InvalidInputError` if an error was recorded or if there are no examples."""
        errors = self.get_messages("error")
        if errors:
            messages = errors[:_MAX_REPORTED_ERRORS]
            if len(errors) > _MAX_REPORTED_ERRORS:
                messages.append(f"{len(errors)} errors in total; `slotscout data check` lists them.")
            raise InvalidInputError("invalid_data", "\n".join(messages))
        if not self.examples:
            messages = [*self.get_messages("warning"), "No examples were found."]
            raise InvalidInputError("invalid_data", "\n".join(messages))

    def _create_slots(self, location: Location, text: str, annotations: Sequence[Annotation]) -> list[Slot]:
        """Return the validated slots in text order. Of overlapping slots, the shortest is selected."""
        slots = [self._create_slot(location, text, annotation) for annotation in annotations]
        selected_slots = remove_overlaps(sorted(slots, key=lambda slot: slot.end - slot.start))
        for slot in set(slots) - set(selected_slots):
            message = f"slots cannot overlap, so the {slot.type} slot {slot.get_text(text)!r} is ignored"
            self.add_warning(location, message)
        return selected_slots

    def _create_slot(self, location: Location, text: str, annotation: Annotation) -> Slot:
        slot_type = self._clean_name(location, annotation.type)
        if slot_type is None:
            raise create_data_error(location, "a slot has no type")
        declared_slot = Slot(annotation.start, annotation.end, slot_type)
        slot = declared_slot.strip_whitespace(text)
        if slot is None:
            raise _create_range_error(location, text, f"{slot_type} slot", declared_slot)
        if slot != declared_slot:
            message = f"the {slot_type} slot {slot.get_text(text)!r} was stripped of surrounding whitespace"
            self.add_warning(location, message)
        role = self._clean_name(location, annotation.role)
        group = self._clean_name(location, annotation.group)
        return replace(slot, role=role, group=group)

    def _clean_name(self, location: Location, raw_name: str | None) -> str | None:
        """Strip and validate a label name. Return None for a missing or blank name."""
        if raw_name is None:
            return None
        name = raw_name.strip()
        error_message = validate_name(name) if name else None
        if error_message:
            raise create_data_error(location, error_message)
        if name != raw_name:
            self.add_warning(location, f"the name {raw_name!r} was stripped of surrounding whitespace")
        return name or None
