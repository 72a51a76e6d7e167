"""Rules for amounts of money."""

from decimal import Decimal

from slotscout.values.chart import RuleSet
from slotscout.values.quantities import UNRESOLVED, Currencies, Money, Number, Unresolved
from slotscout.values.rules.numbers import Multiple

rules = RuleSet()

rules.alias("money", "prefixed_money|suffixed_money")


@rules.add("prefixed_money", "currency=currency_symbol amount=number")
@rules.add(
    "suffixed_money",
    "amount=number DASH? currency=currency_name",
    "amount=number currency=currency_symbol",
    "amount=numeral COMMA|DOT DASH currency=currency_name|currency_symbol",
    "amount=any_fraction OF? ARTICLE currency=currency_name",
    "ARTICLE currency=currency_name",
)
@rules.add("weak_money", "amount=number currency=currency_code?", "currency=currency_code amount=number")
def create_money(amount: Number = 1, currency: Currencies = (None,)) -> Money:
    return Money(amount, currency)


@rules.add("money", "multiple OF currency=currency_name|currency_symbol")
def create_round_money(multiple: Multiple, currency: Currencies) -> Money:
    """Read "dos millones de euros"."""
    return Money(multiple.value, currency)


@rules.add("money", "MINUS_SIGN|MINUS money=prefixed_money")
def negate_money(money: Money) -> Money:
    return Money(-money.amount, money.currencies)


@rules.add("money", "money=suffixed_money scale|bound_scale")
@rules.add("prefixed_money", "money=prefixed_money scale=money_scale")
def scale_money(money: Money, scale: int) -> Money | None:
    """Read "75 USD million" or "$5m"."""
    return Money(money.amount * scale, money.currencies) if scale > max(money.amount, 100) else None


@rules.add("money", "amount=numeral scale=money_scale currency=currency_name|currency_symbol")
def create_scaled_money(amount: Number, scale: int, currency: Currencies) -> Money:
    return Money(amount * scale, currency)


@rules.add("money", "money=prefixed_money currency=currency_name|currency_symbol")
@rules.add("money", "money=suffixed_money currency=currency_symbol")
def narrow_currency(money: Money, currency: Currencies) -> Money | Unresolved:
    """Read "$20 CAD". "$5 euros" contradicts itself."""
    currencies = tuple(code for code in money.currencies if code in currency)
    return Money(money.amount, currencies) if currencies else UNRESOLVED


@rules.add("money", "amount=number subunit", "ARTICLE subunit")
def create_cents(subunit: Currencies, amount: Number = 1) -> Money:
    return Money(Decimal(amount) / 100, subunit)


@rules.add("money", "money=prefixed_money|suffixed_money AND|WITH|COMMA? cents=unsigned subunit")
@rules.add(
    "money_with_bare_cents",
    "money=suffixed_money AND|WITH cents=cardinal|numeral",
    "money=suffixed_money cents=two_digit_number",
    "money=prefixed_money AND cents=cardinal",
)
def add_cents(money: Money, cents: Number) -> Money | None:
    """Read "7 dollars and 25 cents" or "seven dollars fifty"."""
    if money.amount != int(money.amount) or cents >= 100:
        return None
    return Money(money.amount + Decimal(-cents if money.amount < 0 else cents) / 100, money.currencies)


@rules.add("two_digit_number", "number=digits|cardinal")
def check_two_digits(number: int | str) -> int | None:
    return int(number) if len(str(number)) == 2 else None


@rules.add("money", "scaled_currency amount=number", "amount=number scaled_currency")
def multiply_currency(amount: Number, scaled_currency: Money) -> Money:
    """Read "30 MEUR"."""
    return Money(amount * scaled_currency.amount, scaled_currency.currencies)


@rules.add("money", "money=suffixed_money AND any_fraction")
def add_fraction(money: Money, any_fraction: Decimal) -> Money:
    return Money(money.amount + any_fraction, money.currencies)


@rules.add(
    "money",
    "currency_symbol INVALID_NUMERAL",
    "INVALID_NUMERAL currency_name|currency_symbol",
    "FEW scale|bound_scale? OF? currency_name",
    "currency_symbol digits DOT digits scale",
)
@rules.add("money_before_number", "suffixed_money two_digit_number")
def reject_unclear_amount() -> Unresolved:
    """Read "$1,5", "a few dollars" or "15 dollars 50 times", in which 50 may be cents."""
    return UNRESOLVED


@rules.add("money", "first=cardinal second=cardinal currency_name")
def reject_spoken_amount(first: int, second: int) -> Unresolved | None:
    """Read "two fifty dollars", which may be 250 or 2.50."""
    return UNRESOLVED if second >= 10 and first < 20 else None
