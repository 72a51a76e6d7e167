"""English. The comments explain each symbol whose name and words do not."""

from decimal import Decimal

from slotscout.values.calendar import FUTURE, PAST, DayOfYear, Easter, Month, Part, PartOfMonth, Weekday
from slotscout.values.date_expressions import AnyOf, RelativeUnit
from slotscout.values.languages.language import (
    CENTS,
    CROWNS,
    DOLLARS,
    FRANCS,
    PESOS,
    POUNDS,
    RUPEES,
    Language,
    Regional,
    Words,
    enumerate_phrases,
    map_months,
    map_weekdays,
)
from slotscout.values.quantities import (
    AFTERNOON,
    AM,
    EVENING,
    MORNING,
    NIGHT,
    PM,
    TONIGHT,
    ClockTime,
    Duration,
)

_ONES = enumerate_phrases("one two three four five six seven eight nine", 1)
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = enumerate_phrases("twenty thirty forty fifty sixty seventy eighty ninety", 2)
_FIRST_ORDINALS = enumerate_phrases("first second third fourth fifth sixth seventh eighth ninth", 1)
_TEEN_ORDINALS = """
tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth
"""
_DENOMINATORS = enumerate_phrases("third fourth fifth sixth seventh eighth ninth tenth", 3) | {
    "quarter": 4,
    "hundredth": 100,
    "thousandth": 10**3,
    "millionth": 10**6,
}


def _combine_with_tens(ones: dict[str, int]) -> dict[str, int]:
    return {f"{ten}-{one}": 10 * tens + value for ten, tens in _TENS.items() for one, value in ones.items()}


def _locate_weekday(month: int, weekday: int, index: int, offset: int = 0) -> PartOfMonth:
    return PartOfMonth(Part(Weekday(weekday), index), Month(month), offset)


_NUMBER_WORDS: Words = {
    "cardinal": {
        "zero, nought": 0,
        **_ONES,
        **enumerate_phrases(_TEENS, 10),
        **{word: 10 * tens for word, tens in _TENS.items()},
        **_combine_with_tens(_ONES),
    },
    "ordinal_word": {
        **_FIRST_ORDINALS,
        **enumerate_phrases(_TEEN_ORDINALS, 10),
        **{f"{word[:-1]}ieth": 10 * tens for word, tens in _TENS.items()},
        **_combine_with_tens(_FIRST_ORDINALS),
    },
    "ORDINAL_SUFFIX": "st, nd, rd, th",
    "zero_letter": {"oh, o": 0},
    "scale": {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12},
    # These are scales only after a number, and those of `money_scale` only in an amount of money.
    "bound_scale": {
        "grand": 10**3,
        "lakh, lakhs, lac, lacs": 10**5,
        "millions, mil, mln": 10**6,
        "crore, crores": 10**7,
        "billions, bn, bln": 10**9,
        "tln": 10**12,
    },
    "money_scale": {"m, mm, mn": 10**6, "b": 10**9},
    "DOZEN": "dozen, dozens",
    "fraction_noun": {"half": Decimal("0.5"), "quarter": Decimal("0.25")},
    "fraction": {"one-half": Decimal("0.5")},
    "denominator": _DENOMINATORS,
    "plural_denominator": {f"{word}s": value for word, value in _DENOMINATORS.items()},
    "POINT": "point",
    "MINUS": "minus, negative",
    "FEW": "few, a few, couple, a couple, several, some",
    "PERCENT": "percent, per cent, degrees",
    # After a determiner, a `PRONOUN` is no number: "the red one".
    "PRONOUN": "one",
    "DETERMINER": """the, a, an, this, that, which, what, no, any, each, every, another, some, my, your, his, her,
        our, their, other, new, either, neither, next, last""",
}

_MONEY_WORDS: Words = {
    "currency_name": {
        "dollar, dollars, buck, bucks": DOLLARS,
        "u.s. dollar, u.s. dollars, american dollars": ("USD",),
        "pound, pounds, quid, sterling": POUNDS,
        "peso, pesos": PESOS,
        "franc, francs": FRANCS,
        "rupee, rupees": RUPEES,
        "krona, kronor, krone, kroner": CROWNS,
        "ruble, rubles, rouble, roubles": ("RUB",),
        "lira, liras": ("TRY",),
        "rand": ("ZAR",),
        "zloty, zlotys": ("PLN",),
        "shekel, shekels": ("ILS",),
        "naira": ("NGN",),
        "baht": ("THB",),
        "reais": ("BRL",),
        "dirham, dirhams": (None, "AED", "MAD"),
    },
    "subunit": {"cent, cents": CENTS, "penny, pence": ("GBP",)},
    # A number after these is an amount, which masking keeps.
    "PAYMENT": """transfer, transferred, send, sent, pay, paid, spend, spent, charge, charged, deposit, withdraw, owe,
        cost, costs, than, amount, amount of, amount is, amount was, balance of, balance is, balance was, limit of,
        limit is, payment of, payment is, payment was, transfer of, charge of, charge is, charge was, loan of,
        borrow, sum of, total, add, budget of, budget is, price of, price is""",
}

_TIME_WORDS: Words = {
    "unit": {
        "second, seconds, sec, secs": "second",
        "minute, minutes, mins": "minute",
        "hour, hours, hr, hrs": "hour",
        "night, nights": "night",
        "day, days": "day",
        "week, weeks, wk, wks": "week",
        "month, months": "month",
        "year, years, yr, yrs": "year",
    },
    "unit_letter": {"w": "week"},
    "length": {
        "fortnight, fortnights": Duration.from_count(2, "week"),
        "decade, decades": Duration.from_count(10, "year"),
    },
    "MORE": "more, extra, additional, full, whole",
    # "A day" is no duration after these.
    "RATE": "once, twice, times, what, such, have, quite",
    "DURATION_CUE": "for, lasts, takes, within",
    "AGO": "ago",
    "TIME_SUFFIX": "time, ' time, 's time",
    "NOW": "now, right now",
    "named_time": {"noon, midday, mid-day, noontime": ClockTime((12,)), "midnight": ClockTime((24,))},
    "meridiem": {"am, a m": AM, "p m": PM},
    "meridiem_letter": {"p": PM},
    "period_noun": {"morning": MORNING, "afternoon": AFTERNOON, "evening": EVENING, "night": NIGHT},
    "period_adverb": {
        "in the morning, in morning": MORNING,
        "in the afternoon, in afternoon": AFTERNOON,
        "in the evening, in evening": EVENING,
        "at night, in the night": NIGHT,
    },
    "THIS_PERIOD": "this",
    "OCLOCK": "o'clock, oclock, o clock, o\"clock, ish",
    "CLOCK_SUFFIX": "hrs",
    "minute_fraction": {"half, a half": 30, "quarter, a quarter": 15},
    "clock_prefix": {"half": 30},  # the British "half nine"
    "CLOCK_PAST": "past",
    "CLOCK_TO": "to, till, til",
}

_DATE_WORDS: Words = {
    "relative_day": {
        "today, later today": RelativeUnit("day", 0),
        "tonight, tonite": RelativeUnit("day", 0, TONIGHT),
        "tomorrow, tomorrows, tommorow, tommorrow, tomorow, tmrw, tmr, tomoz": RelativeUnit("day", 1),
        "day after tomorrow": RelativeUnit("day", 2),
        "yesterday": RelativeUnit("day", -1),
        "last night": RelativeUnit("day", -1, NIGHT),
        "day before yesterday": RelativeUnit("day", -2),
    },
    # A weak name is also another word, so it needs a context.
    "weekday": map_weekdays(
        "monday tuesday|tues|tue wednesday|weds thursday|thurs|thur|thu friday|fri saturday sunday"
    ),
    "weak_weekday": map_weekdays("mon - wed - - sat sun"),
    "PLURAL_WEEKDAY": "mondays, tuesdays, wednesdays, thursdays, fridays, saturdays, sundays",
    "month": map_months("january february - - - - july - september october november december"),
    "weak_month": map_months("jan feb march|mar april|apr may june|jun jul august|aug sept|sep oct nov dec"),
    "calendar_unit": {
        "day": "day",
        "week": "week",
        "weekend, week-end": "weekend",
        "month": "month",
        "quarter": "quarter",
        "year": "year",
    },
    "DAY_WORD": "day",
    "MONTH_WORD": "month",
    "YEAR_WORD": "year, the year",
    "SEASON": "spring, summer, autumn, fall, winter",
    # How many weeks, months or years away. Before a weekday, a `week_offset` selects its week, and `nearest`
    # its nearest occurrence. A `rolling` range ends or starts today.
    "offset_prefix": {"this, current": 0, "last, previous": -1},
    "week_offset": {"next, following": 1},
    "offset_suffix": {"after next": 2, "before last": -2},
    "nearest": {"coming, upcoming, this coming, this upcoming": 1, "this past": -1},
    "rolling": {"past, the past, the last": -1, "the next": 1},
    "final_position": {"last, final": -1},
    "END_OF": "end of",
    "REST_OF": "rest of, remainder of",
    "VAGUE_PART": "beginning of, start of, middle of, mid, early, late",
    "EVERY": "every, each, every other",
    "holiday": {
        "new year's day, new years day, new year's, new years": DayOfYear(1, 1),
        "valentine's day, valentines day, valentine's, valentines": DayOfYear(2, 14),
        "st patrick's day, st. patrick's day, st patricks day, saint patrick's day": DayOfYear(3, 17),
        "earth day": DayOfYear(4, 22),
        "international workers' day, may day": DayOfYear(5, 1),
        "juneteenth": DayOfYear(6, 19),
        "halloween": DayOfYear(10, 31),
        "christmas eve, xmas eve": DayOfYear(12, 24),
        "christmas, christmas day, xmas": DayOfYear(12, 25),
        "boxing day": DayOfYear(12, 26),
        "new year's eve, new years eve": DayOfYear(12, 31),
        "easter": Easter(),
        "independence day": Regional({"US": DayOfYear(7, 4), "IN": DayOfYear(8, 15)}),
        "veterans day, veteran's day": Regional({"US": DayOfYear(11, 11)}),
        "memorial day": Regional({"US": _locate_weekday(5, 0, -1)}),
        "labor day, labour day": Regional(dict.fromkeys(("US", "CA"), _locate_weekday(9, 0, 0))),
        "thanksgiving, thanksgiving day": Regional(
            {"US": _locate_weekday(11, 3, 3), "CA": _locate_weekday(10, 0, 1)}
        ),
        "mother's day, mothers day": Regional(
            dict.fromkeys(("US", "CA", "AU", "NZ", "IN"), _locate_weekday(5, 6, 1)) | {"GB": Easter(-21)}
        ),
        "father's day, fathers day": Regional(
            dict.fromkeys(("US", "CA", "GB", "IN"), _locate_weekday(6, 6, 2))
        ),
    },
    "annual_day": {  # These contain a weekday, which must not be read alone.
        "ash wednesday": Easter(-46),
        "shrove tuesday, fat tuesday": Easter(-47),
        "palm sunday": Easter(-7),
        "maundy thursday": Easter(-3),
        "good friday": Easter(-2),
        "easter sunday": Easter(),
        "easter monday": Easter(1),
        "black friday": _locate_weekday(11, 3, 3, offset=1),
        "cyber monday": _locate_weekday(11, 3, 3, offset=4),
        "super bowl sunday, bank holiday monday": AnyOf(),
    },
}

_CONTEXT_WORDS: Words = {
    "ARTICLE": "a, an",
    "THE": "the",
    "AND": "and",
    "OR": "or",
    "OF": "of",
    "IN": "in",
    "ON": "on",
    "AT": "at, around, at about, time, time is, time was",
    "FOR": "for",
    "BY": "by",
    "FROM": "from",
    "TO": "to",
    "UNTIL": "until, till, til, through, thru, up to",
    "BETWEEN": "between",
    "SINCE": "since",
    "DURING": "during",
    "BEFORE": "before",
    "AFTER": "after",
    "ABOUT": "about, around, roughly, approximately, approx, exactly, just",
    # An ordinal after a `DAY_CUE` is a day of the month, and so is a cardinal after a `DAY_NUMBER_CUE`.
    "DAY_NUMBER_CUE": "on the",
    "DAY_CUE": "on the, for the, by the, until the, till the, since the, before the, after the",
    "DATE_LABEL": "date, date is, date was, dated",
    "PHONE_CUE": "phone, telephone, tel, mobile, cell, fax, call, call me, text me, whatsapp",
    # Words that may follow a value, and cannot be a noun that its last number counts.
    "FOLLOWER": """at, on, in, for, to, until, till, from, with, and, or, but, so, if, then, please, pls, thanks, thank,
        is, was, will, would, works, sounds, be, i, we, it, that, this, next, every, each, as, because, instead, sharp,
        ok, okay, too, when, under, near, by, after, before, can, could, should, do, does, not, there, here, exactly,
        more, less, per""",
    # These decide whether an incomplete date is in the past. A `RECORD` does so even before "for March".
    "tense": {
        """was, were, did, didn't, wasn't, had, spent, paid, bought, made, sent, received, got, went, happened, took,
        came, charged, transferred, withdrew, deposited, earned, purchased, used, lost, arrived, born, missed,
        ago""": PAST,
        """will, 'll, won't, shall, would, 'd like, can, could, want, need, going to, gonna, book, reserve, schedule,
        remind, set, send, move, change, due, scheduled,
        upcoming, was hoping, was wondering, was thinking, was looking,
        was planning, were hoping, were thinking, were looking, were planning, 've got, have got""": FUTURE,
    },
    "RECORD": "transactions, statement, statements, history, spending, purchases, receipts, expenses",
    "CLAUSE_BREAK": "and, but, so, because, that, if",
    # After these, "from Friday to Thursday" names an old and a new date, and not a range.
    "CHANGE": "change, move, reschedule, switch, postpone, push, shift, changed, moved, rescheduled",
    # No word of an idiom is part of a value.
    "IDIOM": """good morning, good afternoon, good evening, good night, one moment, one another, one more time,
        one by one, one way, one-way, no one, on the one, at one point, thanks a million, one may, i may, you may,
        we may, may be, may not, may have, may help, may take, may seem, may sound, may or may, may need, will last,
        can last, should last, 't last, pounds of, pound of, years old, year old, months old, month old, 24/7, 24-7,
        first thing, first class, second class""",
}

ENGLISH = Language(
    _NUMBER_WORDS | _MONEY_WORDS | _TIME_WORDS | _DATE_WORDS | _CONTEXT_WORDS, has_fixed_date_order=False
)
