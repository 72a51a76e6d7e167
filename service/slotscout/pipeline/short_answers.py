"""Fills a slot that the bot has asked for from a short answer, if the answer is plausible for the slot's type."""

from collections.abc import Sequence

import regex

from slotscout.domain.labels import NO_SLOT_CLASS, Labels
from slotscout.domain.parses import BUILTIN_KINDS, BuiltinKind, DialogueContext, Entity
from slotscout.inference.lexicon import Lexicon
from slotscout.novelty.frequency_table import FrequencyTable
from slotscout.pipeline.answer_terms import Term, split_answer, strip_terms
from slotscout.pipeline.value_shapes import TypeProfile, occurs_with_intent
from slotscout.text.answer_words import CARRIER_WORDS, CONVERSATION_WORDS, NAME_HOMOGRAPHS, REFUSAL_WORDS
from slotscout.text.stop_words import FUNCTION_WORDS
from slotscout.values.resolver import Resolver

_MAX_NAME_TERM_COUNT = 4
ANSWER_CONFIDENCE = 0.75

_COMMON_WORDS = FUNCTION_WORDS | CARRIER_WORDS | CONVERSATION_WORDS
_BARE_NUMBER_PATTERN = regex.compile(r"[-+]?\d+(?:[.,]\d+)*|[\p{L}-]+")
_CODE_PATTERN = regex.compile(r"\p{L}+-?\d")
_DIGITS_PATTERN = regex.compile(r"\d+")


class ShortAnswerMatcher:
    """Finds the value of a requested slot that neither the network nor a rule has found."""

    def __init__(self, labels: Labels, lexicon: Lexicon, resolver: Resolver) -> None:
        self._non_slot_hashes = lexicon.word_hashes_by_class[NO_SLOT_CLASS]
        self._resolver = resolver
        self._class_ids = labels.slot_type_to_id
        self._table = FrequencyTable(lexicon.frequency_table)
        self._profiles = {
            slot_type: TypeProfile.from_lexicon(lexicon, self._table, class_id)
            for slot_type, class_id in self._class_ids.items()
        }

    def match_answer(
        self, text: str, entities: Sequence[Entity], requested_slots: Sequence[str]
    ) -> Entity | None:
        """Return the value in `text` as one of `requested_slots`, unless `entities` has one of them already.

        A type that had the value's words in training is preferred. Otherwise the first plausible one is taken.
        """
        slot_types = [
            slot_type for slot_type in dict.fromkeys(requested_slots) if slot_type in self._profiles
        ]
        if not slot_types or any(entity.entity in requested_slots for entity in entities):
            return None
        terms = split_answer(text)
        match = self._match_value(terms, slot_types, entities) or self._match_name(terms, slot_types)
        if match is None:
            return None
        slot_type, value = match
        start, end = value[0].start, value[-1].end
        return Entity(start, end, slot_type, text[start:end], ANSWER_CONFIDENCE)

    def get_builtin_kind(self, slot_type: str) -> BuiltinKind | None:
        """Return the kind of built-in value that fills `slot_type`: its declared one, or that of its examples.

        A name that is no slot type may be the name of a kind.
        """
        if self._resolver.has_value_kind(slot_type):
            return self._resolver.value_kinds[slot_type]
        if slot_type in self._profiles:
            return self._profiles[slot_type].builtin_kind
        return next((kind for kind in BUILTIN_KINDS if kind == slot_type), None)

    def list_slot_types(self, intent_id: int) -> list[str]:
        """Return the slot types that the training examples of an intent had."""
        return [
            name
            for name, class_id in self._class_ids.items()
            if occurs_with_intent(self._table, class_id, intent_id)
        ]

    def _match_value(
        self, terms: list[Term], slot_types: Sequence[str], entities: Sequence[Entity]
    ) -> tuple[str, list[Term]] | None:
        """Match a value whose words a type had in training, or else one that has a shape of the type."""
        values = {name: self._strip_context(terms, self._profiles[name], entities) for name in slot_types}
        for slot_type, value in values.items():
            profile = self._profiles[slot_type]
            is_known = all(term.word_hashes <= profile.word_hashes for term in value)
            if value and is_known and not profile.is_address:  # A word of an address is no address.
                return slot_type, value
        for slot_type, value in values.items():
            if shaped_value := self._select_shaped_value(value, self._profiles[slot_type]):
                return slot_type, shaped_value
        return None

    def _strip_context(
        self, terms: list[Term], profile: TypeProfile, entities: Sequence[Entity]
    ) -> list[Term]:
        """Return `terms` without the leading and trailing non-slot words, or nothing if they are a refusal."""
        if any(term.words & REFUSAL_WORDS and not term.word_hashes <= profile.word_hashes for term in terms):
            return []

        def is_context(term: Term) -> bool:
            if term.shapes:  # "am" is context in "I am 15", but not in "7 am".
                return term.words <= _COMMON_WORDS and not any(
                    other.shapes for other in terms if other.start < term.start
                )
            if profile.is_modifier(term.folded_text):
                return False
            if term.word_hashes <= profile.typical_word_hashes and not _is_dangling(term, terms):
                return False
            if term.word_hashes <= profile.word_hashes and (len(terms) == 1 or term.overlaps_any(entities)):
                return False
            return term.words <= _COMMON_WORDS or term.word_hashes <= self._non_slot_hashes

        value = strip_terms(terms, is_context)
        # A single function word may be a value, such as the state "OR".
        non_value_words = REFUSAL_WORDS if len(terms) == 1 else _COMMON_WORDS - NAME_HOMOGRAPHS
        return [] if all(term.words <= non_value_words for term in value) else value

    def _select_shaped_value(self, value: list[Term], profile: TypeProfile) -> list[Term]:
        """Return the part of `value` that is a plausible number, date, time, amount or address, if any."""
        if not profile.accepts_shapes(frozenset().union(*(term.shapes for term in value))):
            return []
        if not _has_plausible_digits(value, profile):
            return []
        # The only unexplained word may be the last one, which is a unit if it follows a bare number.
        unexplained_terms = [term for term in value if not _is_explained(term, profile)]
        if unexplained_terms not in ([], value[-1:]) or self._has_unrelated_term(unexplained_terms, profile):
            return []
        if unexplained_terms and (profile.has_only_numbers or not _is_bare_number(value[-2])):
            value = strip_terms(value, lambda term: not term.shapes)
        return [] if profile.has_only_numbers and not all(map(_is_bare_number, value)) else value

    def _match_name(self, terms: list[Term], slot_types: Sequence[str]) -> tuple[str, list[Term]] | None:
        """Match words without a shape, of which training had at most some, such as a person's name."""
        value = strip_terms(terms, lambda term: term.words <= CARRIER_WORDS)
        if not 0 < len(value) <= _MAX_NAME_TERM_COUNT:
            return None
        if any(term.folded_text in ("a", "my") and term.end + 1 == value[0].start for term in terms):
            return None  # A noun follows these words, as in "my daughter".
        plausible_types = [slot_type for slot_type in slot_types if self._is_plausible_name(value, slot_type)]
        # Two words may be one value, or one value each for a first name and a last name.
        is_ambiguous = len(plausible_types) > 1 and len(value) > 1
        return (plausible_types[0], value) if plausible_types and not is_ambiguous else None

    def _is_plausible_name(self, value: list[Term], slot_type: str) -> bool:
        profile = self._profiles[slot_type]
        non_homographs = [term for term in value if term.folded_text not in NAME_HOMOGRAPHS]
        if any(term.shapes or term.words <= _COMMON_WORDS for term in non_homographs):
            return False
        unseen_terms = [term for term in non_homographs if not term.word_hashes <= profile.word_hashes]
        if any(term.word_hashes <= self._non_slot_hashes for term in unseen_terms):
            return False
        if self._has_unrelated_term(unseen_terms, profile):
            return False
        if self._resolver.has_value_kind(slot_type):
            text = " ".join(term.folded_text for term in value)
            return self._resolver.resolve_text(slot_type, text, DialogueContext()) is not None
        return profile.is_free_text

    def _has_unrelated_term(self, terms: Sequence[Term], profile: TypeProfile) -> bool:
        """Return whether one of `terms` occurred in training only in types with another kind of value."""
        for term in terms:
            profiles = [other for other in self._profiles.values() if term.word_hashes <= other.word_hashes]
            if profiles and not any(map(profile.is_similar, profiles)):
                return True
        return False


def _has_plausible_digits(value: Sequence[Term], profile: TypeProfile) -> bool:
    """Return whether the type may have a number of this length. A date, a time or an amount is never a code."""
    text = " ".join(term.folded_text for term in value)
    if _CODE_PATTERN.match(text) and (profile.is_temporal or "money" in profile.shapes):
        return False
    digit_count = max(map(len, _DIGITS_PATTERN.findall(text)), default=1)
    return profile.is_address or digit_count in profile.digit_counts


def _is_dangling(term: Term, terms: Sequence[Term]) -> bool:
    """Return whether only common words remain from `term` on, as from "of" in "12 of us"."""
    return all(other.words <= _COMMON_WORDS for other in terms if other.start >= term.start)


def _is_explained(term: Term, profile: TypeProfile) -> bool:
    """Return whether `term` has a shape, or is a word that values of the type may contain."""
    if term.shapes or term.word_hashes <= profile.word_hashes or profile.is_modifier(term.folded_text):
        return True
    return profile.is_temporal and term.words <= FUNCTION_WORDS


def _is_bare_number(term: Term) -> bool:
    return "number" in term.shapes and _BARE_NUMBER_PATTERN.fullmatch(term.folded_text) is not None
