"""Identifiers are replaced with surrogates of the same shape. Dates, times and amounts are not."""

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotscout.settings import Settings
from slotscout.text.masking import mask_text
from slotscout.text.spans import Span
from slotscout.values.kept_spans import create_masking_policy
from tests.support.factories import parse_example

mask_utterance = create_masking_policy(Settings()).mask_utterance


def get_shape(text):
    return [unicodedata.category(character) if character.isalnum() else character for character in text]


@pytest.mark.parametrize(
    "markup",
    [
        "write to [ann.lee+bank@mail.example](id).com today",
        "call +[1 (415) 555-2671](id) after 5",
        "mon numéro est le [06.12.34.56.78](id)",
        "my social is [123-45-6789](id)",
        "ssn [123,456,789](id)",
        "NI number QQ [12 34 56](id) C",
        "tax code [RSSMRA85T10A562S](id)",
        "to [GB29 NWBK 6016 1331 9268 19](id) from savings",
        "[de89370400440532013000](id)",
        "send 2500 to [12345678](id), sort code [20-10-11](id)",
        "pay $50 with [4111 1111 1111 2019](id) exp 12/27 cvc: [737](id)",
        "[4111/1111/1111/1111](id)",
        "[4111, 1111, 1111, 1111](id)",
        "[4111\u200b1111\x001111 1111](id)",
        "[\uff14\uff11\uff11\uff11 \uff11\uff11\uff11\uff11](id)",
        "card [4.11E+15](id)",
        "the card ending in [2019](id)",
        "my PIN is [1999](id)",
        "my pin is [1 2 3 4](id)",
        "[2000](id)",
        "ok it is [1987](id) thanks",
        "mine is [4500](id)",
        "try [2019](id) or [1200](id)",
        "change my PIN from [1999](id) to [2024](id)",
        "since May 3rd [1234](id) does not work",
        "pay $[4111111111111111](id)",
        "in [2019 - 2020 - 2021 - 2022](id)",
        "[867](id)",
        "it is [four one one seven two](id)",
        "my password is [Tr0ub4dor&3](id) and it fails",
        "password: [correct horse battery](id)",
        "change my password to [swordfish](id)",
        "my pw is [hunter2](id)",
        "it is [john dot doe](id) at mail dot com",
        "mein Passwort lautet [geheim](id)",
    ],
)
def test_mask_utterance_replaces_only_identifier_and_keeps_shape(markup):
    example = parse_example(markup)
    masked_text = mask_utterance(example.text)
    assert get_shape(masked_text) == get_shape(example.text)
    changed_offsets = {
        offset for offset, character in enumerate(masked_text) if character != example.text[offset]
    }
    for slot in example.slots:
        assert slot.get_text(masked_text) != slot.get_text(example.text)
        changed_offsets -= set(range(slot.start, slot.end))
    assert not changed_offsets


@pytest.mark.parametrize(
    "text",
    [
        "2027-01-06 - 2027-01-09",
        "from 9:00-17:00 on 06.01.2027 or 1/6/27",
        "2027-01-06T10:00:00Z",
        "on May 3, 2027 at 14:30, 15:45 or 10 05 pm",
        "what did I spend in 2026 at 1830",
        "$1,234.56, 12000 euros, 1.500,00 € and 100-200 dollars",
        "transfer 4950 to savings, not 56.79",
        "is my account above 2500 dollars",
        "a table for 2 at 7, or 12 on the 3rd",
        "250",
        "on 06252018 or 20180625",
        "my password is not working",
        "my password is wrong again",
        "I forgot my password to get into the app",
    ],
)
def test_mask_utterance_keeps_dates_times_amounts_and_plain_words(text):
    assert mask_utterance(text) == text


def test_mask_utterance_in_german_locale_keeps_german_dates_and_amounts():
    text = "überweise 4950 am 3. März 2031 oder 12 500 €"
    assert create_masking_policy(Settings(locale="de_DE")).mask_utterance(text) == text


@given(
    digits=st.text("0123456789", min_size=12, max_size=19),
    separator=st.sampled_from(["", " ", "-", "/", ".", ", ", " - ", "\u200b", "\x00", "\u00a0", "\n"]),
    prefix=st.sampled_from(["", "it is ", "pay with ", "at 7 pm, use ", "\N{CREDIT CARD}"]),
)
def test_mask_utterance_with_any_grouping_replaces_both_halves_of_card_number(digits, separator, prefix):
    number = separator.join(digits[start : start + 4] for start in range(0, len(digits), 4))
    masked_digits = re.sub(r"\D", "", mask_utterance(prefix + number)[len(prefix) :])
    assert len(masked_digits) == len(digits)
    assert masked_digits[:6] != digits[:6]
    assert masked_digits[-6:] != digits[-6:]


@given(st.text())
def test_mask_text_with_sensitive_span_keeps_length(text):
    assert len(mask_text(text, sensitive_spans=[Span(0, len(text))])) == len(text)


def test_mask_text_with_sensitive_span_keeps_script_and_case():
    text = "to Анна Lee now"
    masked_text = mask_text(text, sensitive_spans=[Span(3, 11)])
    assert re.fullmatch(r"to [\u0400-\u047f]{4} [A-Z][a-z]{2} now", masked_text)
    assert get_shape(masked_text) == get_shape(text)
    assert "Анна" not in masked_text


def test_mask_text_with_repeated_utterance_gives_one_surrogate():
    assert mask_text("account 12345678") == mask_text("account 12345678") != mask_text("account 12345679")


def test_mask_text_with_pattern_overwrites_matches_with_asterisks():
    assert mask_text("mail a@b.org", [re.compile(r"\S+@\S+")]) == "mail *******"
