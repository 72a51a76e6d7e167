"""German. `english.py` explains the symbols."""

from decimal import Decimal

from slotscout.values.calendar import FUTURE, PAST, DayOfYear, Easter, Weekday
from slotscout.values.date_expressions import RelativeUnit
from slotscout.values.languages.language import (
    CENTS,
    CROWNS,
    DOLLARS,
    FRANCS,
    PESOS,
    POUNDS,
    RUPEES,
    Language,
    enumerate_phrases,
    map_months,
    map_weekdays,
)
from slotscout.values.quantities import (
    AFTERNOON,
    EVENING,
    MIDDAY,
    MORNING,
    NIGHT,
    TONIGHT,
    ClockTime,
    Duration,
)

_ONES = enumerate_phrases("ein zwei drei vier fünf sechs sieben acht neun", 1)
_TEENS = enumerate_phrases(
    "zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn", 10
)
_TENS = enumerate_phrases("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig", 2)
_FROM_TWENTY = {word: 10 * tens for word, tens in _TENS.items()} | {
    f"{one}und{ten}": 10 * tens + value for ten, tens in _TENS.items() for one, value in _ONES.items()
}
_ORDINAL_STEMS = (
    enumerate_phrases("erst zweit dritt viert fünft sechst siebt acht neunt", 1)
    | {f"{word}t": value for word, value in _TEENS.items()}
    | {f"{word}st": value for word, value in _FROM_TWENTY.items() if value <= 31}
)
_DENOMINATORS = enumerate_phrases("drittel viertel fünftel sechstel siebtel achtel neuntel zehntel", 3)
_WEEKDAYS = ["montag", "dienstag", "mittwoch", "donnerstag", "freitag", "samstag", "sonntag"]
_PERIODS = {"vormittag": MORNING, "nachmittag": AFTERNOON, "abend": EVENING, "nacht": NIGHT}


def _inflect_stems(*stems: str) -> str:
    """Return the forms of adjectives as a list of phrases."""
    return ",".join(stem + ending for stem in stems for ending in ("e", "er", "en", "es", "em"))


GERMAN = Language(
    {
        "cardinal": {
            "null": 0,
            f"eins, {_inflect_stems('ein')}": 1,
            "zwo": 2,
            **_ONES,
            **_TEENS,
            **_FROM_TWENTY,
        },
        "ordinal_word": {_inflect_stems(stem): value for stem, value in _ORDINAL_STEMS.items()},
        "month_ordinal": {
            _inflect_stems(stem): value for stem, value in _ORDINAL_STEMS.items() if value <= 12
        },
        "ORDINAL_SUFFIX": "te, ter, ten",
        "ORDINAL_DOT": ".",
        "scale": {"hundert": 100, "tausend": 10**3, "million": 10**6, "milliarde": 10**9},
        "bound_scale": {"tsd": 10**3, "millionen, mio, mio.": 10**6, "milliarden, mrd, mrd.": 10**9},
        "DOZEN": "dutzend",
        "fraction_noun": {_inflect_stems("halb"): Decimal("0.5"), "viertel": Decimal("0.25")},
        "fraction": {
            "anderthalb": Decimal("1.5"),
            "dreiviertel": Decimal("0.75"),
            **{f"{word}einhalb": value + Decimal("0.5") for word, value in (_ONES | _TEENS).items()},
        },
        "denominator": _DENOMINATORS,
        "plural_denominator": _DENOMINATORS,
        "POINT": "komma",
        "MINUS": "minus",
        "FEW": "paar, ein paar, einige, einigen, mehrere, mehreren, wenigen",
        "PERCENT": "prozent, grad",
        "currency_name": {
            "dollar, dollars": DOLLARS,
            "pfund": POUNDS,
            "franken": ("CHF", *FRANCS[2:]),
            "peso, pesos": PESOS,
            "rupien": RUPEES,
            "kronen": CROWNS,
            "kanadischen dollar": ("CAD",),
            "australischen dollar": ("AUD",),
            "rubel": ("RUB",),
        },
        "subunit": {"cent, cents, ct": CENTS, "rappen": ("CHF",)},
        "PAYMENT": "überweise, überweisen, zahle, bezahle, sende, kostet, betrag, betrag von",
        "unit": {
            "sekunde, sekunden, sek": "second",
            "minute, minuten": "minute",
            "stunde, stunden, std": "hour",
            "nacht, nächte, nächten": "night",
            "tag, tage, tagen": "day",
            "woche, wochen": "week",
            "monat, monate, monaten": "month",
            "jahr, jahre, jahren": "year",
        },
        "length": {
            "viertelstunde": Duration.from_count(15, "minute"),
            "dreiviertelstunde": Duration.from_count(45, "minute"),
        },
        "MORE": "weitere, ganze",
        "DURATION_CUE": "dauert, innerhalb von",
        "AGO": "her",
        "AGO_PREFIX": "vor",
        "NOW": "jetzt, sofort",
        "named_time": {"mittag, mittagszeit": ClockTime((12,)), "mitternacht": ClockTime((24,))},
        "period_noun": {**_PERIODS, "früh": MORNING},
        "period_adverb": {
            **{f"{word}s, am {word}": period for word, period in _PERIODS.items()},
            "morgens, früh, am morgen, in der früh": MORNING,
            "mittags": MIDDAY,
            "in der nacht": NIGHT,
        },
        "period_homograph": {"morgen": MORNING},
        "THIS_PERIOD": "diesen, diesem, diese",
        "HOUR_MARK": "uhr, h",
        "minute_fraction": {"viertel": 15},
        "clock_prefix": {"halb": -30, "dreiviertel, drei viertel": -15, "viertel": -45},
        "CLOCK_PAST": "nach",
        "CLOCK_TO": "vor",
        "CLOCK_AND": "und",
        "relative_day": {
            "heute": RelativeUnit("day", 0),
            "heute nacht": RelativeUnit("day", 0, TONIGHT),
            "diesen morgen": RelativeUnit("day", 0, MORNING),
            "morgen": RelativeUnit("day", 1),
            "übermorgen": RelativeUnit("day", 2),
            "gestern": RelativeUnit("day", -1),
            "vorgestern": RelativeUnit("day", -2),
        },
        "weekday": {
            "sonnabend": Weekday(5),
            **{
                weekday + word: Weekday(index, period)
                for index, weekday in enumerate(_WEEKDAYS)
                for word, period in {"": None, "morgen": MORNING, **_PERIODS}.items()
            },
        },
        "weak_weekday": map_weekdays("mo. di. mi. do. fr. sa. so."),
        "PLURAL_WEEKDAY": ",".join(f"{weekday}s" for weekday in _WEEKDAYS),
        "month": map_months(
            "januar|jänner februar märz april mai juni juli august september oktober november dezember"
        ),
        "weak_month": map_months("jan feb mär|mrz apr - jun jul aug sept|sep okt nov dez"),
        "calendar_unit": {
            "tag": "day",
            "woche": "week",
            "wochenende": "weekend",
            "monat, monats": "month",
            "quartal, quartals": "quarter",
            "jahr, jahres": "year",
        },
        "MONTH_WORD": "monat, monats",
        "YEAR_WORD": "jahr, jahre, jahres",
        "SEASON": "frühling, frühjahr, sommer, herbst, winter",
        "offset_prefix": {
            _inflect_stems("dies"): 0,
            _inflect_stems("nächst"): 1,
            _inflect_stems("übernächst"): 2,
            _inflect_stems("letzt", "vorig", "vergangen"): -1,
            _inflect_stems("vorletzt"): -2,
        },
        "nearest": {_inflect_stems("kommend"): 1},
        "final_position": {_inflect_stems("letzt"): -1},
        "END_OF": "ende",
        "REST_OF": "rest",
        "VAGUE_PART": "anfang, mitte",
        "EVERY": _inflect_stems("jed"),
        "holiday": {
            "neujahr": DayOfYear(1, 1),
            "heilige drei könige, dreikönigstag": DayOfYear(1, 6),
            "valentinstag": DayOfYear(2, 14),
            "tag der arbeit": DayOfYear(5, 1),
            "tag der deutschen einheit": DayOfYear(10, 3),
            "halloween, reformationstag": DayOfYear(10, 31),
            "allerheiligen": DayOfYear(11, 1),
            "nikolaustag": DayOfYear(12, 6),
            "heiligabend, heiligen abend": DayOfYear(12, 24),
            "ersten weihnachtstag, ersten weihnachtsfeiertag, erster weihnachtstag": DayOfYear(12, 25),
            "zweiten weihnachtstag, zweiten weihnachtsfeiertag, zweiter weihnachtstag": DayOfYear(12, 26),
            "silvester": DayOfYear(12, 31),
            "rosenmontag": Easter(-48),
            "aschermittwoch": Easter(-46),
            "gründonnerstag": Easter(-3),
            "karfreitag": Easter(-2),
            "ostern, ostersonntag": Easter(),
            "ostermontag": Easter(1),
            "christi himmelfahrt": Easter(39),
            "pfingsten, pfingstsonntag": Easter(49),
            "pfingstmontag": Easter(50),
            "fronleichnam": Easter(60),
        },
        "ARTICLE": f"ein, {_inflect_stems('ein')}",
        "THE": "der, die, das, den, dem",
        "AND": "und",
        "OR": "oder",
        "OF": "des, der",
        "IN": "in, im",
        "ON": "am, an",
        "AT": "um, gegen, ab",
        "FOR": "für",
        "FROM": "von, vom, ab",
        "TO": "bis, bis zum",
        "UNTIL": "bis, bis zum",
        "BETWEEN": "zwischen",
        "SINCE": "seit",
        "BEFORE": "vor",
        "AFTER": "nach",
        "ABOUT": "etwa, ungefähr, circa, ca, ca., genau",
        "DAY_CUE": "am, vom, zum, für den, ab dem, seit dem",
        "DAY_NUMBER_CUE": "am",
        "PHONE_CUE": "telefon, telefonnummer, tel, handy, handynummer, rufnummer, fax",
        "FOLLOWER": """um, am, im, in, für, bis, mit, und, oder, aber, bitte, danke, ist, wäre, passt, an, auf, ein, zu,
            nach, bei, ich, wir, habe, zurück""",
        "tense": {
            "war, waren, hatte, hatten, wurde, wurden, gab, bezahlt, ausgegeben, gekauft, überwiesen, geboren": PAST,
            "wird, werde, werden, möchte, will, kann, buche, buchen, reserviere, erinnere, hätte": FUTURE,
        },
        "RECORD": "umsätze, kontoauszug, transaktionen, ausgaben, verlauf",
        "CLAUSE_BREAK": "und, aber, weil, dass",
        "CHANGE": "verschiebe, verschieben, ändere, ändern, verlege",
        "IDIOM": """guten morgen, guten abend, gute nacht, jeden morgen, nächsten morgen, schönen tag, jahre alt,
            einen moment""",
    },
    has_24_hour_clock=True,
    compound_number_parts=("hundert", "tausend"),
)
