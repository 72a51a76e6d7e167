"""The contexts in which an ambiguous match is a value in running text."""

from collections.abc import Callable, Set
from typing import Any, NamedTuple

from slotscout.values.sentence import RANGE_LINKS, Sentence

_NUMBER_TOKENS = frozenset(("numeral", "cardinal"))
_SCALES = frozenset(("scale", "bound_scale", "DOZEN"))
_COUNTED_WORDS = _SCALES | {"unit", "currency_name", "subunit", "PERCENT"}
_DATES = frozenset(("date", "holiday"))
_TIMES = frozenset(("time", "marked_hour"))
TIME_CUES = frozenset(("AT", "CLOCK_AT", "BEFORE", "AFTER", "period"))
DATE_CUES = frozenset(("DATE_LABEL", "ON", "FOR", "BY", "UNTIL", "SINCE", "FROM", "BEFORE", "AFTER"))
RANGE_CUES = frozenset(("IN", "DURING", "OF", "FOR", "UNTIL", "SINCE", "FROM", "BEFORE", "AFTER"))

# "The tenth" is a date, but "the second" needs a preposition.
_MIN_LIKELY_DAY_WORD = 10
# As a whole text, "2nd" is rather a choice from a list.
_MIN_LIKELY_DAY_ANSWER = 4
# These count tokens.
_MAX_DATE_DISTANCE = 8
_MAX_PHONE_CUE_DISTANCE = 5


class Mention(NamedTuple):
    """The tokens `[start, end)` of a sentence, which the rules have matched."""

    sentence: Sentence
    start: int
    end: int

    @property
    def first_token(self) -> str:
        return self.sentence.tokens[self.start]

    def follows(self, symbols: Set[str]) -> bool:
        return self.sentence.has_symbol_before(self.start, symbols)

    def precedes(self, symbols: Set[str]) -> bool:
        return self.sentence.has_symbol_at(self.end, symbols)

    def starts_with(self, symbols: Set[str]) -> bool:
        return self.sentence.has_symbol_at(self.start, symbols)

    def contains(self, symbols: Set[str]) -> bool:
        return any(self.sentence.has_symbol_at(index, symbols) for index in range(self.start, self.end))

    def is_also(self, symbols: Set[str]) -> bool:
        """Return whether the same tokens are one of `symbols`."""
        return self.sentence.has_edge(self.start, self.end, symbols)

    def get_value(self, symbol: str) -> Any:
        """Return the value of the longest `symbol` that starts the mention, or None."""
        values = [
            value
            for name, end, value in self.sentence.chart[self.start]
            if name == symbol and end <= self.end
        ]
        return values[-1] if values else None

    def ends_at_boundary(self) -> bool:
        """Return whether the next token cannot be a noun that the mention's last number counts."""
        return self.sentence.is_boundary(self.end)

    def is_whole_text(self) -> bool:
        """Return whether the text has nothing else, apart from a final punctuation mark or function word."""
        return self.start == 0 and self.end >= len(self.sentence.tokens) - 1 and self.ends_at_boundary()


Condition = Callable[[Mention], bool]


def is_complete(mention: Mention, is_number: bool) -> bool:
    """Return whether `mention` cuts no word, and no number off its unit, as "May 3" does in "May 3 days"."""
    sentence, start, end = mention
    if sentence.splits_word(start) or sentence.splits_word(end):
        return False
    if not mention.precedes(_SCALES if is_number else _COUNTED_WORDS):
        return True
    return mention.precedes({"period"}) or not sentence.has_symbol_before(end, _NUMBER_TOKENS)


def reject_mention(mention: Mention) -> bool:
    """Reject a form that only a declared slot may have."""
    return False


def require_cue(cues: Set[str], allow_whole_text: bool = True) -> Condition:
    """Return the condition that a mention follows one of `cues` and ends at a boundary."""

    def has_cue(mention: Mention) -> bool:
        is_cued = mention.follows(cues) and mention.ends_at_boundary()
        return is_cued or (allow_whole_text and mention.is_whole_text())

    return has_cue


def is_number(mention: Mention) -> bool:
    """Reject "ein", "the red one", the second operand of "ten minus five", and the digits of "AB-123"."""
    sentence, start, end = mention
    if mention.first_token[0].isdecimal():
        is_hyphenated = sentence.is_attached(start) and sentence.tokens[start - 1] == "-"
        return not (
            is_hyphenated and sentence.is_attached(start - 1) and sentence.tokens[start - 2].isalpha()
        )
    if mention.is_whole_text():
        return True
    if mention.starts_with({"MINUS"}):
        return not mention.follows(_NUMBER_TOKENS)
    if mention.starts_with({"ARTICLE"}):
        return end > start + 1 and not mention.is_also({"fraction"})
    if mention.is_also({"PRONOUN"}):
        follows_adjective = start > 0 and not sentence.is_boundary(start - 1)
        has_determiner = follows_adjective and sentence.has_symbol_before(start - 1, {"DETERMINER"})
        return not (has_determiner or mention.follows({"DETERMINER"}) or mention.precedes({"OF"}))
    return True


def is_money(mention: Mention) -> bool:
    """Reject a match that takes another number's currency symbol, as "2 $" does in "2 $50 tickets"."""
    sentence, start, end = mention
    for index in range(start, end):
        if sentence.has_symbol_at(index, {"currency_symbol"}):
            is_prefix = sentence.is_attached(index + 1) and sentence.tokens[index + 1][0].isdecimal()
            is_suffix = sentence.is_attached(index) and sentence.tokens[index - 1][-1].isdecimal()
            follows_own_number = index > start and sentence.has_symbol_before(index, _NUMBER_TOKENS)
            if (is_prefix and not is_suffix and follows_own_number) or (is_suffix and index == start):
                return False
    return True


def has_bare_remainder(mention: Mention) -> bool:
    """Accept "15 dollars 50" and "an hour twenty", unless the last number may count something else."""
    return mention.ends_at_boundary() and not mention.follows({"BETWEEN"}) and is_money(mention)


def is_single_unit(mention: Mention) -> bool:
    """Reject the rate in "$5 a day", and "a second" unless it follows "for"."""
    if mention.sentence.has_symbol_at(mention.end - 1, {"ordinal_word"}):
        return mention.follows({"DURATION_CUE"}) and mention.ends_at_boundary()
    return not mention.follows({"RATE", "number", "money", "duration"})


def is_time(mention: Mention) -> bool:
    """Reject the duration "pendant 1h30", and the two times of "from 5 to 7 pm" or "entre 8h et 10"."""
    if mention.contains({"AND"}):
        return not mention.follows({"BETWEEN"})
    if mention.sentence.has_symbol_at(mention.start + 1, {"TO"}):
        return not mention.follows({"FROM", "BETWEEN"})
    return not (
        mention.is_also({"duration", "duration_with_bare_minutes"}) and mention.follows({"DURATION_CUE"})
    )


def _is_end_of_time_range(mention: Mention) -> bool:
    """Accept the 5 of "from 5 to 7 pm", "5-7 pm" and "9 am to 5"."""
    sentence, start, end = mention
    link_ends = (link_end for symbol, link_end, _ in sentence.chart[end] if symbol in RANGE_LINKS)
    if any(sentence.has_symbol_at(link_end, _TIMES) for link_end in link_ends):
        is_hyphenated = sentence.is_attached(end) and sentence.is_attached(end + 1)
        return is_hyphenated or mention.follows({"FROM", "BETWEEN", "AT", "CLOCK_AT"})
    has_between = Mention(sentence, max(start - _MAX_DATE_DISTANCE, 0), start).contains({"BETWEEN"})
    follows_link = start > 1 and sentence.has_symbol_at(
        start - 1, RANGE_LINKS if has_between else RANGE_LINKS - {"AND"}
    )
    return follows_link and sentence.has_symbol_before(start - 1, _TIMES) and mention.ends_at_boundary()


def is_bare_clock(mention: Mention) -> bool:
    """Accept "at 7" and "seven thirty", but not "at 7 people". "At 21" is a time only near a date."""
    sentence, start, _ = mention
    if _is_end_of_time_range(mention):
        return True
    if not mention.ends_at_boundary():
        return False
    if mention.contains({"AND"}):  # "a las siete y diez", but not "entre las 5 y 10"
        return mention.follows({"CLOCK_AT"})
    is_also_number = mention.is_also({"number"})
    hour = mention.get_value("hour")
    is_large_hour = hour is not None and hour.hours[0] > 12
    if not is_also_number and not mention.follows({"FROM", "BETWEEN"}):
        is_spoken = (
            mention.first_token.isalpha() and not is_large_hour and not mention.is_also({"minutes_to_hour"})
        )
        if is_spoken or mention.follows(_DATES | {"BY"}) or mention.precedes(_DATES):
            return True
    if mention.follows({"CLOCK_AT"}):
        return mention.follows({"AT"})  # "a las 18", but not "à 18"
    if not mention.follows(TIME_CUES | {"UNTIL"}):
        return False
    window_end = min(start + _MAX_DATE_DISTANCE, len(sentence.tokens))
    window = Mention(sentence, max(start - _MAX_DATE_DISTANCE, 0), window_end)
    return not (is_also_number and is_large_hour) or window.contains(_DATES)


def is_marked_hour(mention: Mention) -> bool:
    """Accept "8 Uhr", "à 3 heures", "demain 8h" and "15h", but not "3 heures", which is a duration."""
    if not mention.is_also({"duration"}):
        return True
    if mention.follows({"DURATION_CUE"}):
        return False
    is_abbreviated = mention.sentence.is_attached(mention.end - 1)
    is_afternoon = is_abbreviated and (mention.get_value("numeral") or 0) > 12
    return is_afternoon or mention.follows(TIME_CUES | _DATES) or _is_end_of_time_range(mention)


def is_date(mention: Mention) -> bool:
    """Reject the French "dix sept", which is 17 and not 10 September."""
    return not mention.is_also({"cardinal"})


def is_shifted_date(mention: Mention) -> bool:
    """Reject "for 3 days from Monday", which is a duration and its start."""
    return not mention.follows({"FOR"})


def is_day_ordinal(mention: Mention) -> bool:
    """Accept "the 15th" and "on the second", but not "the 15th floor" or "the second"."""
    if not mention.ends_at_boundary() or mention.sentence.has_symbol_at(mention.end - 1, {"DAY_WORD"}):
        return False
    if mention.follows({"DAY_CUE"}):
        return True
    day = mention.get_value("ordinal")
    if day is None or (day < _MIN_LIKELY_DAY_WORD and mention.is_also({"ordinal_word"})):
        return False
    return mention.follows(DATE_CUES | {"THE"}) or (mention.is_whole_text() and day >= _MIN_LIKELY_DAY_ANSWER)


def is_holiday(mention: Mention) -> bool:
    """Reject "Christmas music"."""
    return mention.ends_at_boundary() or mention.follows({"ON"})


def is_interval(mention: Mention) -> bool:
    """Reject "move it from Friday to Thursday", which names an old and a new date."""
    return mention.start < mention.sentence.first_change_index


def is_open_ended_interval(mention: Mention) -> bool:
    """Reject a date and a time, as in "el 3 de mayo a las 5"."""
    if mention.sentence.has_symbol_before(mention.end - 1, {"CLOCK_AT"}):
        return False
    return mention.ends_at_boundary() and is_interval(mention)


def is_cued_phone(mention: Mention) -> bool:
    """Accept digits after a word such as "call", unless a date, a time or an amount starts among them."""
    preceding_words = Mention(
        mention.sentence, max(mention.start - _MAX_PHONE_CUE_DISTANCE, 0), mention.start
    )
    return preceding_words.contains({"PHONE_CUE"}) and not mention.contains(
        {"date", "time", "money", "compact_date"}
    )
