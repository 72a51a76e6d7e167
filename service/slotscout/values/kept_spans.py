"""Tells masking which digits of a text are dates, times and amounts."""

import re
from functools import partial

from slotscout.domain.masking import MaskingPolicy
from slotscout.settings import Settings
from slotscout.text.identifiers import ValueSpans
from slotscout.text.spans import Span
from slotscout.values.conditions import Mention
from slotscout.values.forms import FORMS
from slotscout.values.grammar import Grammar, load_grammar
from slotscout.values.rules.dates import UNKNOWN_DATE
from slotscout.values.selection import Match, select_matches
from slotscout.values.sentence import Sentence

# Fewer digits are no identifier, so masking needs no analysis.
_THREE_DIGITS_PATTERN = re.compile(r"\d\D{0,4}\d\D{0,4}\d")
# A longer number is an identifier even with a currency.
_LONG_NUMBER_PATTERN = re.compile(r"\d{9}|\d(?:\D\d{3}){4}")
_FORMATTED_AMOUNT_PATTERN = re.compile(r"\d{1,3}(?:,\d{3}){1,2}(?:\.\d\d)?|\d{1,6}[.,]\d\d?")
_MAX_BARE_AMOUNT_DIGITS = 6
# A round number is an amount within this many tokens of a word like "pay". Any other number must follow it directly.
_MAX_PAYMENT_DISTANCE = 5


def create_masking_policy(settings: Settings) -> MaskingPolicy:
    """Return the policy of `settings`, which keeps the values of its locale."""
    find_spans = partial(find_value_spans, load_grammar(settings.locale))
    return MaskingPolicy(find_spans, settings.mask_patterns, settings.sensitive_slot_types)


def find_value_spans(grammar: Grammar, text: str) -> ValueSpans:
    """Return the spans of the dates, times, durations and amounts of `text`."""
    if not _THREE_DIGITS_PATTERN.search(text):
        return ValueSpans()
    sentence = grammar.parse_sentence(text)
    certain_spans: list[Span] = []
    likely_spans: list[Span] = []
    for match in select_matches(sentence):
        span = sentence.get_span(match.start, match.end)
        if _is_value(sentence, match) and not _LONG_NUMBER_PATTERN.search(span.get_text(text)):
            (certain_spans if FORMS[match.symbol].is_certain else likely_spans).append(span)
    return ValueSpans(certain_spans, likely_spans)


def _is_value(sentence: Sentence, match: Match) -> bool:
    if match.kind in ("date", "date_range"):
        return UNKNOWN_DATE not in match.list_meanings(
            sentence
        )  # In "May 3 1234", the last number is no year.
    return match.kind in ("time", "duration", "money") or (
        match.kind == "number" and _is_amount(sentence, match)
    )


def _is_amount(sentence: Sentence, match: Match) -> bool:
    """Return whether a number has decimals or thousands separators, or is near a word such as "pay"."""
    token = sentence.tokens[match.end - 1]
    if _FORMATTED_AMOUNT_PATTERN.fullmatch(token):
        return True
    if len(token) > _MAX_BARE_AMOUNT_DIGITS:
        return False
    window_end = min(match.end + _MAX_PAYMENT_DISTANCE, len(sentence.tokens))
    window = Mention(sentence, max(match.start - _MAX_PAYMENT_DISTANCE, 0), window_end)
    is_round = token.endswith("00")
    return sentence.has_symbol_before(match.start, {"PAYMENT"}) or (is_round and window.contains({"PAYMENT"}))
