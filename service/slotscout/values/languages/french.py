"""French. `english.py` explains the symbols."""

from decimal import Decimal

from slotscout.values.calendar import FUTURE, PAST, DayOfYear, Easter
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
from slotscout.values.quantities import AFTERNOON, EVENING, MORNING, NIGHT, ClockTime

_NUMBERS = """
un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize dix-sept dix-huit dix-neuf
"""
_BELOW_TWENTY = enumerate_phrases(_NUMBERS, 1) | {"une": 1}
_TENS = enumerate_phrases("vingt trente quarante cinquante soixante septante huitante nonante", 2) | {
    "quatre-vingt": 8
}
# These are followed by numbers up to nineteen: "soixante-douze" is 72.
_VIGESIMAL_TENS = ("soixante", "quatre-vingt")
_ORDINALS = "deuxième troisième quatrième cinquième sixième septième huitième neuvième dixième"
_DENOMINATORS = enumerate_phrases("tiers quart cinquième sixième septième huitième neuvième dixième", 3) | {
    "centième": 100
}


def _combine_with_tens() -> dict[str, int]:
    return {
        f"{ten}-{link}{one}": 10 * tens + value
        for ten, tens in _TENS.items()
        for one, value in _BELOW_TWENTY.items()
        if value < 10 or ten in _VIGESIMAL_TENS
        for link in (("", "et-") if value in (1, 11) else ("",))
    }


FRENCH = Language(
    {
        "cardinal": {
            "zéro": 0,
            "quatre-vingts": 80,
            **_BELOW_TWENTY,
            **{word: 10 * tens for word, tens in _TENS.items()},
            **_combine_with_tens(),
        },
        "ordinal_word": {"premier, première": 1, "second": 2, **enumerate_phrases(_ORDINALS, 2)},
        "ORDINAL_SUFFIX": "er, re, ère, e, ème",
        "scale": {"cent": 100, "mille": 10**3, "million": 10**6, "milliard": 10**9},
        "bound_scale": {"cents": 100, "millions": 10**6, "milliards": 10**9, "billion, billions": 10**12},
        "money_scale": {"m": 10**6, "md, mds": 10**9},
        "DOZEN": "douzaine, douzaines",
        "fraction_noun": {"demi, demie": Decimal("0.5"), "quart": Decimal("0.25")},
        "denominator": _DENOMINATORS,
        "plural_denominator": {word.removesuffix("s") + "s": value for word, value in _DENOMINATORS.items()},
        "POINT": "virgule",
        "MINUS": "moins",
        "FEW": "quelques, plusieurs",
        "currency_name": {
            "dollar, dollars": DOLLARS,
            "livres sterling": POUNDS,
            "peso, pesos": PESOS,
            "franc, francs": FRANCS,
            "roupies": RUPEES,
            "couronnes": CROWNS,
            "yens": ("JPY",),
            "yuans": ("CNY",),
        },
        "subunit": {"centime, centimes": ("EUR", "CHF", *CENTS)},
        "PAYMENT": "vire, virer, virement de, envoie, envoyer, payer, payé, coûte, montant de",
        "unit": {
            "seconde, secondes, sec": "second",
            "minute, minutes, mn": "minute",
            "heure, heures": "hour",
            "nuit, nuits": "night",
            "jour, jours, journée, journées": "day",
            "semaine, semaines": "week",
            "mois": "month",
            "an, ans, année, années": "year",
        },
        "DURATION_CUE": "pendant, durant, en, dure, durée de",
        "AGO_PREFIX": "il y a, il ya",
        "NOW": "maintenant, tout de suite",
        "named_time": {"midi": ClockTime((12,)), "minuit": ClockTime((24,))},
        "period_noun": {"matin": MORNING, "après-midi": AFTERNOON, "soir": EVENING, "nuit": NIGHT},
        "period_adverb": {
            "du matin, le matin, dans la matinée": MORNING,
            "de l'après-midi, l'après-midi, dans l'après-midi": AFTERNOON,
            "du soir, le soir, dans la soirée": EVENING,
            "de la nuit, dans la nuit": NIGHT,
        },
        "THIS_PERIOD": "ce, cet, cette",
        "HOUR_MARK": "h, heure, heures",
        "minute_fraction": {"demi, demie": 30, "quart": 15},
        "CLOCK_AND": "et",
        "CLOCK_MINUS": "moins",
        "relative_day": {
            "aujourd'hui, aujourdhui": RelativeUnit("day", 0),
            "demain": RelativeUnit("day", 1),
            "après-demain": RelativeUnit("day", 2),
            "hier": RelativeUnit("day", -1),
            "avant-hier": RelativeUnit("day", -2),
        },
        "weekday": map_weekdays("lundi mardi mercredi jeudi vendredi samedi dimanche"),
        "weak_weekday": map_weekdays("lun mar mer jeu ven sam dim"),
        "PLURAL_WEEKDAY": "lundis, mardis, mercredis, jeudis, vendredis, samedis, dimanches",
        "month": map_months(
            "janvier février - avril mai juin juillet août septembre octobre novembre décembre"
        ),
        "weak_month": map_months("janv|jan févr|fév mars avr - - juil - sept|sep oct nov déc"),
        "calendar_unit": {
            "jour": "day",
            "semaine": "week",
            "week-end, weekend": "weekend",
            "mois": "month",
            "trimestre": "quarter",
            "an, année": "year",
        },
        "MONTH_WORD": "mois",
        "SEASON": "printemps, été, automne, hiver",
        "offset_prefix": {
            "ce, cet, cette": 0,
            "prochain, prochaine, prochains, prochaines": 1,
            "derniers, dernières": -1,
        },
        "offset_suffix": {"prochain, prochaine": 1, "dernier, dernière, passé, passée": -1},
        "final_position": {"dernier, dernière": -1},
        "END_OF": "fin du, fin de",
        "REST_OF": "reste du, reste de",
        "VAGUE_PART": "début, mi, fin",
        "EVERY": "chaque",
        "holiday": {
            "jour de l'an, nouvel an": DayOfYear(1, 1),
            "saint-valentin": DayOfYear(2, 14),
            "fête du travail": DayOfYear(5, 1),
            "assomption": DayOfYear(8, 15),
            "toussaint": DayOfYear(11, 1),
            "réveillon de noël, veille de noël": DayOfYear(12, 24),
            "noël": DayOfYear(12, 25),
            "saint-sylvestre": DayOfYear(12, 31),
            "pâques": Easter(),
            "pentecôte": Easter(49),
        },
        "annual_day": {
            "mardi gras": Easter(-47),
            "vendredi saint": Easter(-2),
            "dimanche de pâques": Easter(),
            "lundi de pâques": Easter(1),
            "jeudi de l'ascension": Easter(39),
            "lundi de pentecôte": Easter(50),
        },
        "ARTICLE": "un, une",
        "THE": "le, la, les, l'",
        "AND": "et",
        "OR": "ou",
        "OF": "de, du, d'",
        "IN": "dans, d'ici",
        "ON": "le",
        "CLOCK_AT": "à, vers, il est, c'est, dès, jusqu'à, à partir de",
        "FOR": "pour",
        "FROM": "de, du, à partir de, à partir du",
        "TO": "à, au",
        "UNTIL": "jusqu'à, jusqu'au",
        "BETWEEN": "entre",
        "SINCE": "depuis",
        "DURING": "en, pendant",
        "BEFORE": "avant",
        "AFTER": "après",
        "ABOUT": "environ, à peu près",
        "DAY_CUE": "le",
        "DAY_NUMBER_CUE": "le",
        "PHONE_CUE": "téléphone, tél, portable, mobile, fax",
        "FOLLOWER": "à, au, en, pour, avec, et, ou, mais, dans, est, merci, si, s', svp, je, chez",
        "tense": {
            "était, étais, avait, ai dépensé, ai payé, ai acheté, ai reçu, ai fait, né, née": PAST,
            "veux, voudrais, vais, sera, serai, réserve, réserver, peux, rappelle": FUTURE,
        },
        "RECORD": "transactions, opérations, dépenses, relevé, historique",
        "CLAUSE_BREAK": "et, mais, parce que",
        "CHANGE": "change, changer, déplace, déplacer, reporter, décaler",
        "IDIOM": "pour cent, au moins, bonne nuit, bonne journée, un instant, un moment, tout neuf, de neuf",
    },
    has_24_hour_clock=True,
)
