"""Spanish. `english.py` explains the symbols."""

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
from slotscout.values.quantities import AFTERNOON, AM, MIDDAY, MORNING, NIGHT, ClockTime, DayPeriod, Duration
from slotscout.values.rules.numbers import Multiple

_BELOW_THIRTY = """
cero uno|un|una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciséis diecisiete
dieciocho diecinueve veinte veintiuno|veintiún|veintiuna veintidós veintitrés veinticuatro veinticinco veintiséis
veintisiete veintiocho veintinueve
"""
_ONES = enumerate_phrases("uno dos tres cuatro cinco seis siete ocho nueve", 1) | {"un": 1, "una": 1}
_TENS = enumerate_phrases("treinta cuarenta cincuenta sesenta setenta ochenta noventa", 3)
_HUNDREDS = enumerate_phrases(
    "doscient trescient cuatrocient quinient seiscient setecient ochocient novecient", 2
)
_ORDINAL_STEMS = enumerate_phrases("primer segund tercer cuart quint sext séptim octav noven décim", 1)
_DENOMINATORS = enumerate_phrases("medio tercio cuarto quinto sexto séptimo octavo noveno décimo", 2)
_EARLY_MORNING = DayPeriod(0, 7, typical_hours=(0, 6))

SPANISH = Language(
    {
        "cardinal": {
            **enumerate_phrases(_BELOW_THIRTY, 0),
            **{word: 10 * tens for word, tens in _TENS.items()},
            **{
                f"{ten} y {one}": 10 * tens + value
                for ten, tens in _TENS.items()
                for one, value in _ONES.items()
            },
        },
        "multiple": {f"{stem}os, {stem}as": Multiple(100 * value, 100) for stem, value in _HUNDREDS.items()},
        "ordinal_word": {"primer": 1, "tercer": 3}
        | {f"{stem}o, {stem}a": value for stem, value in _ORDINAL_STEMS.items()},
        "ORDINAL_SUFFIX": "º, .º, ª, .ª, .°, er, ro, do, to, mo, vo",
        "scale": {"cien, ciento": 100, "mil": 10**3, "millón": 10**6, "billón": 10**12},
        "bound_scale": {"millones": 10**6, "billones": 10**12},
        "DOZEN": "docena, docenas",
        "fraction_noun": {"medio, media": Decimal("0.5"), "cuarto": Decimal("0.25")},
        "denominator": _DENOMINATORS,
        "plural_denominator": {f"{word}s": value for word, value in _DENOMINATORS.items()},
        "POINT": "coma, punto",
        "MINUS": "menos",
        "WITH": "con",
        "FEW": "unos, unas, algunos, algunas, varios, varias, pocos, pocas, un par",
        "currency_name": {
            "dólar, dólares": DOLLARS,
            "libra, libras": POUNDS,
            "peso, pesos": PESOS,
            "franco, francos": FRANCS,
            "rupias": RUPEES,
            "coronas": CROWNS,
            "yenes": ("JPY",),
            "yuanes": ("CNY",),
            "soles": ("PEN",),
            "pesetas": ("ESP",),
        },
        "subunit": {"centavo, centavos": CENTS, "céntimo, céntimos": ("EUR", "PEN")},
        "PAYMENT": "transfiere, transferir, envía, enviar, paga, pagar, pagué, cuesta, importe de",
        "unit": {
            "segundo, segundos, seg": "second",
            "minuto, minutos": "minute",
            "hora, horas, hr, hrs": "hour",
            "noche, noches": "night",
            "día, días": "day",
            "semana, semanas": "week",
            "mes, meses": "month",
            "año, años": "year",
        },
        "length": {"década, décadas": Duration.from_count(10, "year")},
        "DURATION_CUE": "durante, por, dura",
        "AGO_PREFIX": "hace",
        "NOW": "ahora, ahora mismo",
        "named_time": {"mediodía": ClockTime((12,)), "medianoche": ClockTime((24,))},
        "meridiem": {"am": AM},
        "period_noun": {"tarde": AFTERNOON, "noche": NIGHT, "madrugada": _EARLY_MORNING},
        "period_adverb": {
            "de la mañana, por la mañana, en la mañana": MORNING,
            "del mediodía": MIDDAY,
            "de la tarde, por la tarde, en la tarde": AFTERNOON,
            "de la noche, por la noche, en la noche": NIGHT,
            "de la madrugada": _EARLY_MORNING,
        },
        "THIS_PERIOD": "esta",
        "HOUR_MARK": "h, hs, hrs, horas",
        "OCLOCK": "en punto",
        "minute_fraction": {"media": 30, "cuarto": 15},
        "CLOCK_AND": "y, con",
        "CLOCK_MINUS": "menos",
        "CLOCK_TO": "para las, para la",
        "relative_day": {
            "hoy": RelativeUnit("day", 0),
            "esta mañana": RelativeUnit("day", 0, MORNING),
            "mañana": RelativeUnit("day", 1),
            "pasado mañana": RelativeUnit("day", 2),
            "ayer": RelativeUnit("day", -1),
            "anoche": RelativeUnit("day", -1, NIGHT),
            "anteayer, antier, antes de ayer": RelativeUnit("day", -2),
        },
        "weekday": map_weekdays("lunes martes miércoles jueves viernes sábado domingo"),
        "weak_weekday": map_weekdays("lun - mié jue vie sáb dom"),
        "PLURAL_WEEKDAY": "los lunes, los martes, los miércoles, los jueves, los viernes, sábados, domingos",
        "month": map_months(
            "enero febrero marzo - mayo junio - agosto septiembre|setiembre octubre noviembre diciembre"
        ),
        "weak_month": map_months("ene feb mar abril|abr may jun julio|jul ago sept|sep oct nov dic"),
        "calendar_unit": {
            "día": "day",
            "semana": "week",
            "fin de semana, finde": "weekend",
            "mes": "month",
            "trimestre": "quarter",
            "año": "year",
        },
        "DAY_WORD": "día",
        "MONTH_WORD": "mes",
        "YEAR_WORD": "año",
        "SEASON": "primavera, verano, otoño, invierno",
        "offset_prefix": {
            "este, esta": 0,
            "próximo, próxima, próximos, próximas, siguiente": 1,
            "pasado, pasada": -1,
        },
        "offset_suffix": {"próximo, próxima, que viene, siguiente": 1, "pasado, pasada, anterior": -1},
        "nearest": {"este próximo": 1},
        "rolling": {"último, última, últimos, últimas": -1},
        "final_position": {"último, última": -1},
        "END_OF": "fin de, final de, final del",
        "REST_OF": "resto de, resto del",
        "VAGUE_PART": "principios, mediados, finales",
        "EVERY": "cada, todos los",
        "holiday": {
            "año nuevo": DayOfYear(1, 1),
            "día de reyes": DayOfYear(1, 6),
            "san valentín": DayOfYear(2, 14),
            "día del trabajador, día del trabajo": DayOfYear(5, 1),
            "todos los santos": DayOfYear(11, 1),
            "nochebuena": DayOfYear(12, 24),
            "navidad": DayOfYear(12, 25),
            "nochevieja": DayOfYear(12, 31),
            "pascua": Easter(),
        },
        "annual_day": {
            "domingo de ramos": Easter(-7),
            "jueves santo": Easter(-3),
            "viernes santo": Easter(-2),
            "domingo de pascua, domingo de resurrección": Easter(),
            "lunes de pascua": Easter(1),
        },
        "ARTICLE": "un, una",
        "THE": "el, la, los, las",
        "AND": "y",
        "OR": "o",
        "OF": "de, del",
        "IN": "en, dentro de",
        "ON": "el",
        "AT": "las, a la, es la",
        "CLOCK_AT": "a la, a las, son las, sobre las, hasta las, desde las",
        "FOR": "para, por",
        "FROM": "desde, de, del, a partir de",
        "TO": "a, al",
        "UNTIL": "hasta",
        "BETWEEN": "entre, entre las",
        "DURING": "durante",
        "BEFORE": "antes de, antes del",
        "AFTER": "después de, después del",
        "ABOUT": "aproximadamente, unos, unas",
        "DAY_CUE": "el",
        "DAY_NUMBER_CUE": "el",
        "PHONE_CUE": "teléfono, tel, móvil, celular, fax, llámame al",
        "FOLLOWER": "a, al, en, para, por, con, y, o, pero, hasta, es, está, gracias, si, el",
        "tense": {
            "fue, era, estaba, estuve, hubo, gasté, pagué, compré, hice, recibí, pasó, nació, volvió, hecha": PAST,
            "quiero, quisiera, voy a, será, reserva, reservar, necesito, puedo, puedes": FUTURE,
        },
        "RECORD": "movimientos, transacciones, gastos, extracto, historial",
        "CLAUSE_BREAK": "y, pero, porque",
        "CHANGE": "cambia, cambiar, mueve, mover, aplazar",
        "IDIOM": """buenos días, buenas tardes, buenas noches, por ciento, cada mañana, al menos, un momento,
            años de edad""",
    }
)
