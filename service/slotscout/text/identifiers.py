"""Finds personal identifiers and secrets in an utterance.

No checksum is verified, because a mistyped card number is still sensitive. A number of four or more digits
counts as an identifier unless the grammar of values finds that it is a date, a time or an amount.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from slotscout.text.spans import Span
from slotscout.text.stop_words import FUNCTION_WORDS

DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")

_MIN_UNGROUPED_DIGITS = 4
_MIN_GROUPED_DIGITS = 5
_MIN_CODE_DIGITS = 3
_MIN_CODE_LENGTH = 6


def _compile_pattern(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.IGNORECASE | regex.VERBOSE)


# Groups of digits, joined by spaces, punctuation or invisible characters.
_SEPARATOR = r"[\s\p{Pd}\p{Cf}\x00.,/\\_()*|·]{1,4}"
_DIGIT_SEQUENCE = rf"\d++(?:{_SEPARATOR}\d++)*+"
_NUMBER_PATTERN = _compile_pattern(_DIGIT_SEQUENCE)
_DIGIT_GROUP_PATTERN = _compile_pattern(r"\d+")
_CODE_PATTERN = _compile_pattern(r"(?<![a-z0-9])(?=[0-9]*+[a-z])(?=[a-z]*+[0-9])[a-z0-9]++")

# A value that is only likely must not be a few groups of a longer number.
_ADJACENT_DIGITS_PATTERN = _compile_pattern(rf"(?<=\d{_SEPARATOR})\d|(?<=\d){_SEPARATOR}\d")
_SECRET_WORDS = "pin|cv[vc]2?|csc|otp|passcode"
_SECRET_WORD_PATTERN = _compile_pattern(rf"\b(?:{_SECRET_WORDS})s?\b")

_CUE_FILLER = (
    r"(?:\W{1,3}(?:number|no|nr|code|digits?|is|was|are|ist|lautet|es|est|to|in|with)\b){0,4}\W{0,3}"
)
# Identifiers that a pattern defines in full, whatever else they look like. Each is the group `identifier`.
_EXPLICIT_PATTERNS = (
    _compile_pattern(
        r"(?<![\w.+'%-])(?P<identifier>[\w.+'%-]++[@\uff20][\w-]++(?:\.[\w-]++(?=\.\w))*+)"
    ),  # email
    _compile_pattern(r"\bsort\ code\D{1,6}(?P<identifier>\d\d\W\d\d\W\d\d)"),  # it has the format of a date
    _compile_pattern(  # a long number as a spreadsheet exports it, such as 4.11E+15
        r"\b(?P<identifier>\d[\d.,]{2,20}+\ ?e[+\ ]?[12]\d)\b"
    ),
    _compile_pattern(  # an email address as it is dictated
        r"\b(?P<identifier>\w++(?:\ dot\ \w++){0,3})\ at\ \w++\ dot\ (?:com|net|org|edu|co|de)\b"
    ),
    _compile_pattern(  # IBAN
        r"\b(?P<identifier>[a-z]{2}\d\d\ [a-z\d]{4}(?:\ (?=[a-z]{0,3}\d)[a-z\d]{1,4}\b){2,7})"
    ),
    _compile_pattern(  # a number that is spelled digit by digit, as speech recognition does
        rf"\b(?P<identifier>(?:{'|'.join(DIGIT_WORDS)})(?:[\s,-]{{1,2}}(?:oh\ )?(?:{'|'.join(DIGIT_WORDS)})\b){{3,}})"
    ),
)
# Numbers after a cue word. The group `identifier` is replaced unless it is certainly a value.
_CUED_NUMBER_PATTERN = _compile_pattern(
    rf"""\b(?:{_SECRET_WORDS}|code|ssn){_CUE_FILLER}(?P<identifier>(?=(?:\d\W?){{3}}){_DIGIT_SEQUENCE})
      | \b(?:social|account|acct|ac|a/c|card|id|phone|mobile|number|ending|ends|digits|konto)
        {_CUE_FILLER}(?P<identifier>(?=(?:\d\W?){{4}}){_DIGIT_SEQUENCE})"""
)
# A whole message that is one short number is usually the answer to a question such as "What is the CVV?".
_SHORT_ANSWER_PATTERN = _compile_pattern(r"\W{0,3}(?P<identifier>\d\d[1-9])\W{0,3}")

# A password runs to the end of its clause, because it may have several words.
_PASSWORD_PATTERN = _compile_pattern(
    r"""\b(?:pass\ ?(?:word|phrase|code)|passwd|pwd?|passwort|kennwort|contraseña|mot\ de\ passe)(?:
        (?:(?:\ for(?:\ \S{1,30}){1,3}?)?\ (?:is|was|ist|lautet|es|est)\b:?|['\u2019]s|\ ?[:=]
          |(?<=\b(?:changed?|set|reset|updated?)\ \w{1,4}\ \w{1,10})\ to\b)\s{0,3}
        (?P<identifier>\S++(?:\ (?!(?:and|but|so|or|und|aber|y|pero|et|mais)\b)(?<![,.;?]\ )\S++){0,5})
      | \s(?P<identifier>(?=\p{L}*+[\d@\#$%&*_])\S++)
    )"""
)
_PASSWORD_PREDICATE_WORDS = """
again being blocked broken changed correct denied expired expiring forgotten gone incorrect invalid locked lost missing
needed rejected required reset still strong stolen too very weak working wrong falsch nicht abgelaufen
"""
# After "my password is", these words start a statement about the password.
_PASSWORD_PREDICATES = FUNCTION_WORDS | frozenset(_PASSWORD_PREDICATE_WORDS.split())


class ValueSpans(NamedTuple):
    """The dates, times and amounts of a text, whose digits are no identifiers."""

    certain: Sequence[Span] = ()
    likely: Sequence[Span] = ()
    """These have only digits and a weak context, like "in 2019". A word such as "PIN" overrides that."""


NO_VALUES = ValueSpans()


def find_identifiers(text: str, value_spans: ValueSpans = NO_VALUES) -> list[Span]:
    """Return the spans of `text` that may identify a person or give access to an account. They may overlap."""
    spans = [
        Span(*match.span("identifier")) for pattern in _EXPLICIT_PATTERNS for match in pattern.finditer(text)
    ]
    spans.extend(_find_passwords(text))
    if _DIGIT_GROUP_PATTERN.search(text):
        spans.extend(_find_numbers(text, value_spans))
    return spans


def _find_passwords(text: str) -> Iterator[Span]:
    for match in _PASSWORD_PATTERN.finditer(text):
        first_words = [word.rstrip(".,!?").casefold() for word in match["identifier"].split()[:2]]
        is_statement = first_words[0] in FUNCTION_WORDS or _PASSWORD_PREDICATES.issuperset(first_words)
        if not is_statement:
            yield Span(*match.span("identifier"))


def _find_numbers(text: str, value_spans: ValueSpans) -> Iterator[Span]:
    """Yield the numbers and alphanumeric codes that are not dates, times or amounts."""
    text = _blank_spans(text, value_spans.certain)
    yield from (Span(*match.span("identifier")) for match in _CUED_NUMBER_PATTERN.finditer(text))
    if short_answer := _SHORT_ANSWER_PATTERN.fullmatch(text):
        yield Span(*short_answer.span("identifier"))
    if not _SECRET_WORD_PATTERN.search(text):
        text = _blank_spans(text, [span for span in value_spans.likely if _is_whole_number(text, span)])
    for match in _CODE_PATTERN.finditer(text):
        if len(match[0]) >= _MIN_CODE_LENGTH and sum(map(str.isdigit, match[0])) >= _MIN_CODE_DIGITS:
            yield Span(*match.span())
    for match in _NUMBER_PATTERN.finditer(text):
        groups = _DIGIT_GROUP_PATTERN.findall(match[0])
        min_digit_count = _MIN_UNGROUPED_DIGITS if len(groups) == 1 else _MIN_GROUPED_DIGITS
        if sum(map(len, groups)) >= min_digit_count:
            yield Span(*match.span())


def _is_whole_number(text: str, span: Span) -> bool:
    return not any(_ADJACENT_DIGITS_PATTERN.match(text, offset) for offset in (span.start, span.end))


def _blank_spans(text: str, spans: Iterable[Span]) -> str:
    """Overwrite `spans` with a letter that no pattern looks for, so that offsets do not change."""
    characters = list(text)
    for span in spans:
        characters[span.start : span.end] = "\N{GREEK SMALL LETTER OMEGA}" * (span.end - span.start)
    return "".join(characters)
