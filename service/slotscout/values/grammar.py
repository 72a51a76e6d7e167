"""The grammar of one locale, which turns a text into a `Sentence`."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_decimal_symbol, get_group_symbol, get_territory_currencies
from text_to_num import alpha2digit

from slotscout.errors import InvalidInputError
from slotscout.values.chart import Chart, ChartParser
from slotscout.values.contacts import find_contacts
from slotscout.values.date_expressions import AnyOf
from slotscout.values.languages.cldr import derive_language, load_currency_words
from slotscout.values.languages.english import ENGLISH
from slotscout.values.languages.french import FRENCH
from slotscout.values.languages.german import GERMAN
from slotscout.values.languages.language import COMMON_WORDS, Regional
from slotscout.values.languages.spanish import SPANISH
from slotscout.values.numerals import NumeralReader
from slotscout.values.rules import RULES
from slotscout.values.sentence import Sentence
from slotscout.values.tokens import compile_token_pattern, fold_text
from slotscout.values.vocabulary import Vocabulary, iter_entries

LANGUAGES = {"en": ENGLISH, "de": GERMAN, "es": SPANISH, "fr": FRENCH}

_HINT_PATTERN = re.compile(r"[\d@]|[.:][a-z/]")
_MAX_COMPOUND_CHARACTERS = 100
_MAX_CACHED_NUMERAL_CHARACTERS = 5


class Grammar:
    """Parses texts in one locale. Safe to share among threads."""

    def __init__(self, locale: Locale) -> None:
        self.language_code = locale.language
        self._territory = locale.territory or _get_likely_territory(locale)
        self.local_currency = next(iter(get_territory_currencies(self._territory or "")), None)
        self._language = LANGUAGES.get(locale.language) or derive_language(locale)
        date_pattern = locale.date_formats["short"].pattern
        decimal_symbol = "," if get_decimal_symbol(locale) == "," else "."
        self._numeral_reader = NumeralReader(
            decimal_symbol,
            is_month_first=date_pattern.find("M") < date_pattern.find("d"),
            has_fixed_date_order=self._language.has_fixed_date_order,
            has_24_hour_clock=self._language.has_24_hour_clock,
        )
        self._token_pattern = compile_token_pattern(
            decimal_symbol == "," or get_group_symbol(locale).isspace()
        )
        self._parser = _create_chart_parser()
        self._vocabulary = Vocabulary(self._iter_entries(locale), self._token_pattern, self._parser)
        self._read_short_numeral = lru_cache(maxsize=4_096)(self._read_numeral)

    def _iter_entries(self, locale: Locale) -> Iterator[tuple[str, str, Any]]:
        for words in (self._language.words, COMMON_WORDS, load_currency_words(locale)):
            for symbol, phrase, value in iter_entries(words):
                if isinstance(value, Regional):
                    value = value.dates_by_territory.get(self._territory or "", AnyOf())
                yield symbol, phrase, value

    def parse_sentence(self, text: str) -> Sentence:
        """Return the tokens of `text` and every match of the rules. A text that cannot have a value has no tokens."""
        folded = fold_text(text)
        tokens = self._token_pattern.findall(folded.text)
        has_compounds = any(map(folded.text.__contains__, self._language.compound_number_parts))
        has_hint = _HINT_PATTERN.search(folded.text)
        if not (has_hint or has_compounds) and self._vocabulary.trigger_words.isdisjoint(tokens):
            return Sentence(folded, [], [], [[]])

        offsets = _locate_tokens(folded.text, tokens)
        chart, blocked_indices = self._vocabulary.match_phrases(tokens)
        sentence = Sentence(folded, tokens, offsets, chart)
        contact_edges = _match_contacts(sentence, blocked_indices) if has_hint else []
        if has_compounds:
            self._add_compound_numbers(tokens, chart)
        for index in blocked_indices:
            chart[index] = []
        for index in range(len(tokens) - 1, -1, -1):
            if has_hint and index not in blocked_indices:
                token = tokens[index]
                if token[0].isdecimal() or token[-1].isdecimal():
                    is_short = len(token) <= _MAX_CACHED_NUMERAL_CHARACTERS
                    symbols = self._read_short_numeral(token) if is_short else self._read_numeral(token)
                    chart[index] += [(symbol, index + 1, value) for symbol, value in symbols]
                elif token in "+-" and _is_sign(sentence, index):
                    chart[index].append(("MINUS_SIGN" if token == "-" else "PLUS_SIGN", index + 1, True))
            if chart[index]:
                self._parser.complete_edges(chart, index)
        for start, edge in contact_edges:
            chart[start].append(edge)
        return sentence

    def _read_numeral(self, token: str) -> list[tuple[str, Any]]:
        return self._parser.derive_symbols(self._numeral_reader.iter_symbols(token))

    def _add_compound_numbers(self, tokens: list[str], chart: Chart) -> None:
        for index, token in enumerate(tokens):
            if token.isalpha() and len(token) <= _MAX_COMPOUND_CHARACTERS and not chart[index]:
                digits = self.convert_number_words(
                    token.replace("ss", "ß").replace("ue", "ü").replace("oe", "ö")
                )
                if digits.isdecimal():
                    symbols = self._parser.derive_symbols([("compound_number", int(digits))])
                    chart[index] += [(symbol, index + 1, value) for symbol, value in symbols]

    def convert_number_words(self, text: str) -> str:
        """Replace the number words of `text` with digits, if text2num supports the language."""
        try:
            return str(alpha2digit(text, self.language_code, threshold=0))
        except ValueError:
            return text


@cache
def load_grammar(locale_name: str) -> Grammar:
    """Return the grammar of a locale such as `en_GB`. Raises `InvalidInputError` if there is no such locale."""
    try:
        return Grammar(Locale.parse(locale_name.replace("-", "_")))
    except (ValueError, UnknownLocaleError) as error:
        message = f"SLOTSCOUT_LOCALE: {error}. Use a locale name such as en_GB."
        raise InvalidInputError("invalid_setting", message) from None


@cache
def _create_chart_parser() -> ChartParser:
    return ChartParser(RULES)


def _get_likely_territory(locale: Locale) -> str | None:
    likely_name: str = get_global("likely_subtags").get(locale.language, "")
    return likely_name.rpartition("_")[2] or None


def _locate_tokens(text: str, tokens: list[str]) -> list[tuple[int, int]]:
    offsets, end = [], 0
    for token in tokens:
        start = text.index(token, end)
        end = start + len(token)
        offsets.append((start, end))
    return offsets


def _is_sign(sentence: Sentence, index: int) -> bool:
    """Return whether the `+` or `-` at `index` is a sign, as in "to -5" and "$-5", but not in "3-5" or "3 - 5"."""
    if not sentence.is_attached(index + 1):
        return False
    return not sentence.is_attached(index) or sentence.tokens[index - 1] in "($€£:=,"


def _match_contacts(sentence: Sentence, blocked_indices: set[int]) -> list[tuple[int, tuple[str, int, Any]]]:
    """Return the start and the edge of each contact. The tokens of a certain one join `blocked_indices`."""
    edges, contact_indices = [], set[int]()
    for symbol, start_offset, end_offset in find_contacts(sentence.folded.text):
        start = bisect_left(sentence.offsets, (start_offset, 0))
        end = bisect_left(sentence.offsets, (end_offset, 0))
        if start < end and contact_indices.isdisjoint(range(start, end)):
            edges.append((start, (symbol, end, sentence.folded.text[start_offset:end_offset])))
            if symbol != "possible_phone":
                contact_indices.update(range(start, end))
    blocked_indices |= contact_indices
    return edges
