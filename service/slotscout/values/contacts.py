"""Finds email addresses, URLs and phone numbers, which have the same form in every language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MIN_PHONE_DIGITS = 7
_MAX_PHONE_DIGITS = 15

# Without a scheme or "www.", a name counts as a domain only if it ends in one of these. Others, such as "it",
# "in" and "me", are mostly words after a missing space.
_COMMON_TOP_LEVEL_DOMAINS = "com|org|net|edu|gov|io|ai|app|dev|info|biz|eu|uk|de|fr|ch|nl|ca|au|mx|br|jp|cn"
# These rule out most texts many times faster than the full patterns.
_ADDRESS_HINT_PATTERN = re.compile(r"[@:.](?:[a-z/]|(?<=@))")
_PHONE_HINT_PATTERN = re.compile(r"\d(?:[-. ()/]{0,2}\d){6}")
_ADDRESS_PATTERN = re.compile(
    rf"""(?<![\w.+%'@-]) (?:
        (?P<email> \w[\w.+%'-]{{0,63}}+ @ [\w-]++ (?:\.[\w-]++)++ )
      | (?P<url>
          (?: (?:https?|ftp):// [\w\[][\w.:@\[\]-]* (?<![.:]) | www (?:\.[\w-]++){{2,}}+ (?::\d++)?
            | (?:[a-z0-9][a-z0-9-]*+\.){{1,8}} (?:{_COMMON_TOP_LEVEL_DOMAINS}) (?![\w@-]|\.\w) (?::\d++)? )
          (?: [/?\#] [^\s<>"|]* (?<![.,;:!?')\]]) )?
      )
    )""",
    re.VERBOSE,
)
_DIGIT_GROUPS_PATTERN = re.compile(
    r"(?<![\w+.,/-]) \+? (?:\(\d{1,4}\)|\d++) (?: [-./\ ]? \(\d{1,4}\) | [-./\ ]?\d++ )*+ (?!\w|[,:]\d)",
    re.VERBOSE,
)
_CERTAIN_PHONE_PATTERN = re.compile(
    r"""
      \+ [1-9] .*                                                # international
    | (?:1[-.\ ]?)? (?: \(\d{3}\)\ ? | [2-9]\d\d[-.\ ] ) \d{3} [-.\ ] \d{4}   # North American
    | (?!\d\d[-./\ ]\d\d?[-./\ ](?:19|20)\d\d) \(?0[1-9]\d{0,3}\)? (?:[-./\ ]\d{2,8}){1,4} (?<=.{11})  # national
    """,
    re.VERBOSE,
)
_NON_DIGITS = re.compile(r"\D")


class Contact(NamedTuple):
    """A match in a folded text. A `possible_phone` is a phone number only after a word such as "call"."""

    symbol: str
    start: int
    end: int


def find_contacts(text: str) -> Iterator[Contact]:
    """Yield the contact details in the folded `text`. A phone number may overlap an address."""
    if _ADDRESS_HINT_PATTERN.search(text):
        for match in _ADDRESS_PATTERN.finditer(text):
            yield Contact(match.lastgroup or "", *match.span())
    if not _PHONE_HINT_PATTERN.search(text):
        return
    for match in _DIGIT_GROUPS_PATTERN.finditer(text):
        if _MIN_PHONE_DIGITS <= len(_NON_DIGITS.sub("", match[0])) <= _MAX_PHONE_DIGITS:
            yield Contact(
                "phone" if _CERTAIN_PHONE_PATTERN.fullmatch(match[0]) else "possible_phone", *match.span()
            )


def normalize_phone(text: str) -> str:
    """Return the digits of a phone number, after its `+` if it has one. "+44 (0)20" is dialed without the 0."""
    is_international = text.startswith("+")
    digits = _NON_DIGITS.sub("", text.replace("(0)", "") if is_international else text)
    return "+" * is_international + "".join(str(int(digit)) for digit in digits)
