"""Finds the values that are a slot in some examples, and were probably left unlabeled by mistake in others.

Most words that are sometimes a slot are also ordinary words, like "may" or "one". An occurrence is therefore
reported only if something beyond its text suggests that it is the slot.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from slotscout.data.dataset import Dataset, Location
from slotscout.data.near_duplicates import ARTICLES
from slotscout.domain.examples import Example
from slotscout.text.phrase_matcher import PhraseMatcher
from slotscout.text.spans import Span, remove_overlaps
from slotscout.text.stop_words import FILLER_WORDS, FUNCTION_WORDS
from slotscout.text.words import normalize_text

# An intent that labels a value this many times more often than not has a convention.
_MIN_CONVENTION_RATIO = 10
# A shorter value, like a number, needs the same word on both sides.
_MIN_DISTINCTIVE_CHARACTERS = 3
_CONTEXT_CHARACTERS = 30
_MAX_QUOTED_CHARACTERS = 100
_MAX_LISTED_LOCATIONS = 3


@dataclass(frozen=True, slots=True)
class _Occurrence:
    example: Example
    location: Location
    span: Span

    @property
    def text(self) -> str:
        return self.span.get_text(self.example.text)

    def get_context(self) -> tuple[list[str], list[str]]:
        """Return the nearest normalized words before and after the span."""
        text, start, end = self.example.text, self.span.start, self.span.end
        before, after = (
            text[max(start - _CONTEXT_CHARACTERS, 0) : start],
            text[end : end + _CONTEXT_CHARACTERS],
        )
        return normalize_text(before).split(), normalize_text(after).split()

    def get_neighbors(self) -> tuple[str, str]:
        """Return the previous and the next word. Punctuation and the ends of the text are an empty string."""
        before, after = self.get_context()
        previous_word, next_word = "".join(before[-1:]), "".join(after[:1])
        return previous_word if previous_word.isalnum() else "", next_word if next_word.isalnum() else ""


@dataclass
class _ValueUsage:
    """The occurrences of one normalized value."""

    labeled_by_type: dict[str, list[_Occurrence]] = field(default_factory=lambda: defaultdict(list))
    unlabeled: list[_Occurrence] = field(default_factory=list)


def check_unlabeled_values(dataset: Dataset) -> None:
    """Add a warning for every value that some examples seem to have left unlabeled."""
    intent_types = {(example.intent, slot.type) for example in dataset.examples for slot in example.slots}
    for value, usage in _collect_usages(dataset).items():
        if not usage.unlabeled:
            continue
        slot_type, labeled = max(usage.labeled_by_type.items(), key=lambda item: len(item[1]))
        omissions = _select_omissions(value, slot_type, labeled, usage.unlabeled, intent_types)
        if omissions:
            dataset.add_warning(omissions[0].location, _format_warning(slot_type, labeled, omissions))


def _collect_usages(dataset: Dataset) -> dict[str, _ValueUsage]:
    located_examples = list(zip(dataset.examples, dataset.locations, strict=True))
    usages: dict[str, _ValueUsage] = defaultdict(_ValueUsage)
    for example, location in located_examples:
        for slot in example.slots:
            value = normalize_text(slot.get_text(example.text))
            if value not in FUNCTION_WORDS and value not in FILLER_WORDS and any(map(str.isalnum, value)):
                usages[value].labeled_by_type[slot.type].append(_Occurrence(example, location, slot))

    matcher = PhraseMatcher((value, value) for value in usages)
    for example, location in located_examples:
        values_by_span = dict(matcher.find_matches(example.text))
        if values_by_span:
            for span in remove_overlaps([*example.slots, *example.ignored_spans, *values_by_span]):
                if span in values_by_span and span not in example.ignored_spans:
                    usages[values_by_span[span][0]].unlabeled.append(_Occurrence(example, location, span))
    return usages


def _select_omissions(
    value: str,
    slot_type: str,
    labeled: Sequence[_Occurrence],
    unlabeled: Sequence[_Occurrence],
    intent_types: set[tuple[str | None, str]],
) -> list[_Occurrence]:
    """Return the `unlabeled` occurrences of `value` that resemble its `labeled` ones.

    `intent_types` has every pair of an intent and a slot type that its examples use.
    """
    labeled_counts = Counter(occurrence.example.intent for occurrence in labeled)
    unlabeled_counts = Counter(occurrence.example.intent for occurrence in unlabeled)
    neighbor_pairs = {occurrence.get_neighbors() for occurrence in labeled}
    previous_words = {previous_word for previous_word, _ in neighbor_pairs if previous_word}
    is_mostly_labeled = len(labeled) >= len(unlabeled)
    is_name = all(occurrence.text[0].isupper() for occurrence in labeled)

    def is_omission(occurrence: _Occurrence) -> bool:
        intent = occurrence.example.intent
        previous_word, next_word = neighbors = occurrence.get_neighbors()
        is_capitalized_name = is_name and occurrence.text[0].isupper()
        if (intent, slot_type) not in intent_types:
            return is_mostly_labeled and is_capitalized_name and previous_word in previous_words
        if _is_whole_answer(occurrence) or (previous_word and next_word and neighbors in neighbor_pairs):
            return True
        if value.isdigit() or len(value) < _MIN_DISTINCTIVE_CHARACTERS:
            return False
        lacks_type = all(slot.type != slot_type for slot in occurrence.example.slots)
        # Any word is capitalized at the start of a sentence.
        if is_capitalized_name and lacks_type and (previous_word or is_mostly_labeled):
            return True
        if not is_mostly_labeled or 0 < labeled_counts[intent] < unlabeled_counts[intent]:
            return False
        if previous_word in previous_words and (previous_word not in ARTICLES or neighbors in neighbor_pairs):
            return True
        return lacks_type and labeled_counts[intent] >= _MIN_CONVENTION_RATIO * unlabeled_counts[intent]

    return list(filter(is_omission, unlabeled))


def _is_whole_answer(occurrence: _Occurrence) -> bool:
    """Return whether only punctuation and words such as "please" surround the occurrence."""
    before, after = occurrence.get_context()
    return all(word in FILLER_WORDS or not word.isalnum() for word in (*before, *after))


def _format_warning(slot_type: str, labeled: Sequence[_Occurrence], omissions: Sequence[_Occurrence]) -> str:
    first, *others = omissions
    message = (
        f"possibly missing label: {first.text!r} has none in {first.example.text[:_MAX_QUOTED_CHARACTERS]!r}, but is "
        f"{slot_type!r} in {labeled[0].location}"
    )
    if len(labeled) > 1:
        message += f" and {len(labeled) - 1:,} more"
    if others:
        locations = "; ".join(str(occurrence.location) for occurrence in others[:_MAX_LISTED_LOCATIONS])
        omitted_count = len(others) - _MAX_LISTED_LOCATIONS
        message += f". It also has none in {locations}" + (
            f" and {omitted_count:,} more" if omitted_count > 0 else ""
        )
    return message
