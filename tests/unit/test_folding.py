"""Letter case and typography change no word, token, match or resolved value."""

import string
import unicodedata
from itertools import pairwise

import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

from slotscout.domain.parses import DialogueContext
from slotscout.domain.rules import Rules
from slotscout.inference.lexicon import hash_word
from slotscout.pipeline.rule_matcher import RuleMatcher
from slotscout.text.folding import fold_case_and_typography, fold_typography
from slotscout.text.phrase_matcher import PhraseMatcher
from slotscout.text.tokenizer import Tokenizer
from slotscout.text.words import find_word_offsets, normalize_text
from slotscout.values.resolver import Resolver
from slotscout_training.model.tokenizer_definition import create_tokenizer_definition
from tests.support.factories import parse_example

WINDOW_TOKENS = 256
CASED_LETTERS = string.ascii_letters + "ßẞäÄéσςΣİ\u0131ǅ"
CASED_TEXTS = st.text(CASED_LETTERS + "  12'-", max_size=30)
PLAIN_TEXTS = st.text(string.ascii_letters + "éäガパ한  12'\"-$", max_size=30)
ANY_TEXTS = st.text(st.characters(codec="utf-8") | st.sampled_from(" aBß…℃\u0301\u00adﬁｶﾞ"), max_size=30)
CASE_CHANGES = [str.lower, str.upper, str.title, str.swapcase, str.casefold]
TYPOGRAPHIC_CHANGES = [
    lambda text: text.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}),
    lambda text: text.translate(str.maketrans("'\"- ", "\u2019\u201c\u2212\u00a0")),
    lambda text: text.replace("ガ", "ｶﾞ").replace("パ", "ﾊﾟ").replace("fi", "ﬁ"),
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: text.replace("ab", "a\u00adb"),
]
QUICK = settings(max_examples=60)


def create_cased_backend():
    """Return a SentencePiece-like tokenizer that, like the multilingual encoder's, distinguishes case."""
    pieces = ["<unk>", "<s>", "</s>", "▁", "▁gate", "▁Mc", "ss", *CASED_LETTERS, *"12'\"-$ガパ한"]
    backend = tokenizers.Tokenizer(tokenizers.models.Unigram([(piece, -1.0) for piece in pieces], unk_id=0))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Sequence(
        [tokenizers.pre_tokenizers.WhitespaceSplit(), tokenizers.pre_tokenizers.Metaspace()]
    )
    backend.post_processor = tokenizers.processors.BertProcessing(("</s>", 2), ("<s>", 1))
    return backend


def create_tokenizer(*markups):
    examples = [parse_example(markup) for markup in markups]
    return Tokenizer(create_tokenizer_definition(create_cased_backend(), examples), WINDOW_TOKENS)


TOKENIZER = create_tokenizer("gate[B12](gate) please", "the [iPhone](product)Pro")
STORED_TOKENIZER = Tokenizer(create_cased_backend().to_str(), WINDOW_TOKENS)


def get_words(tokenizer, text):
    [window] = tokenizer.encode_windows(text)
    return [text[start:end] for start, end in window.word_offsets]


def summarize_encoding(tokenizer, text):
    """Return all that the network and the lexicon see of `text`."""
    [window] = tokenizer.encode_windows(text)
    return window.token_ids, window.word_ids, [hash_word(word) for word in get_words(tokenizer, text)]


@QUICK
@given(CASED_TEXTS)
def test_encode_windows_in_any_case_gives_same_tokens_and_words(text):
    for change_case in CASE_CHANGES:
        assert summarize_encoding(TOKENIZER, change_case(text)) == summarize_encoding(TOKENIZER, text)
        assert normalize_text(change_case(text)) == normalize_text(text)


@pytest.mark.parametrize("tokenizer", [TOKENIZER, STORED_TOKENIZER], ids=["new", "stored"])
@QUICK
@given(PLAIN_TEXTS)
def test_encode_windows_in_any_typography_gives_same_tokens_and_words(tokenizer, text):
    for change_typography in TYPOGRAPHIC_CHANGES:
        assert summarize_encoding(tokenizer, change_typography(text)) == summarize_encoding(tokenizer, text)
        assert normalize_text(change_typography(text)) == normalize_text(text)


@QUICK
@given(ANY_TEXTS)
def test_word_offsets_for_any_text_are_ordered_and_within_source_text(text):
    [window] = TOKENIZER.encode_windows(text)
    for word_offsets in (find_word_offsets(text), window.word_offsets):
        assert all(0 <= start < end <= len(text) for start, end in word_offsets)
        assert all(end <= next_start for (_, end), (next_start, _) in pairwise(word_offsets))


@pytest.mark.parametrize(
    ("text", "expected_words"),
    [
        ("gateB12", ["gate", "B", "12"]),
        ("gateb12", ["gate", "b", "12"]),
        ("GATEB12", ["GATE", "B", "12"]),
        ("PIXELPRO", ["PIXEL", "PRO"]),
        ("Straße… McDonald", ["Straße", "…", "McDonald"]),
    ],
)
def test_encode_windows_after_annotation_within_word_splits_there_in_any_case(text, expected_words):
    assert get_words(TOKENIZER, text) == expected_words


def test_encode_windows_with_affix_of_mostly_unannotated_words_does_not_split():
    tokenizer = create_tokenizer("fly to[Oslo](city)", "today or tomorrow")
    assert get_words(tokenizer, "Toronto") == ["Toronto"]


def test_encode_windows_with_stored_definition_keeps_case_and_splits_at_its_changes():
    assert get_words(STORED_TOKENIZER, "gateB12") == ["gate", "B", "12"]
    assert summarize_encoding(STORED_TOKENIZER, "Oslo") != summarize_encoding(STORED_TOKENIZER, "oslo")


@pytest.mark.parametrize("text", ["10²", "1½", "Brand™", "น้ำ", "ㅋㅋ", "👨\u200d👩\u200d👧"])
def test_fold_typography_with_meaningful_compatibility_character_keeps_it(text):
    assert fold_typography(text) == text


def test_fold_case_and_typography_for_every_cased_character_ignores_case():
    for character in filter(str.isalpha, map(chr, range(0x2200))):
        assert len({fold_case_and_typography(change(character)) for change in CASE_CHANGES}) == 1


@pytest.mark.parametrize(
    ("phrase", "variant"),
    [
        ("McDonald's", "mcdonald\u2019s"),
        ("Luigi\u2019s", "LUIGI'S"),
        ("Große Straße", "GROSSE\u00a0STRAẞE"),
        ("İzmir", "izmir"),
        ("Café", "Cafe\u0301"),
        ("ガス", "ｶﾞｽ"),
        ("20 °C", "20℃"),
    ],
)
def test_find_matches_with_variant_of_phrase_returns_source_offsets(phrase, variant):
    text = f"ﬁne… {variant}!"
    [(span, _)] = PhraseMatcher([(phrase, "label")]).find_matches(text)
    assert span.get_text(text) == variant


@pytest.mark.parametrize(
    ("kind", "locale", "text", "expected_value"),
    [
        ("number", "en", "\uff14", 4),
        ("number", "en", "\u221218", -18),
        ("number", "en", "2 100", None),
        ("number", "fr", "1\u202f200", 1200),
        ("number", "fr", "1 200", 1200),
        ("number", "de_CH", "1\u2019200", 1200),
        ("money", "en", "\uff04\uff12\uff10", {"amount": 20, "currency": "USD"}),
        ("time", "en", "7 o\u2019clock in the\u00a0evening", "19:00"),
    ],
)
def test_resolve_text_with_typographic_variant_gives_plain_value(kind, locale, text, expected_value):
    assert Resolver({"slot": kind}, locale).resolve_text("slot", text, DialogueContext()) == expected_value


@pytest.mark.parametrize(
    ("pattern", "value"),
    [
        (r"[A-Z]{2}-[0-9]{2}", "\uff21\uff42\u2011\uff11\uff12"),
        (r"\w+straße", "HAUPTSTRASSE"),
        ("[\uff10-\uff19]+", "\uff11\uff12"),
    ],
)
def test_find_matches_with_regex_matches_plain_or_source_form(pattern, value):
    text = f"ﬁne… {value}!"
    [match] = RuleMatcher(Rules(regexes={"code": [pattern]})).find_matches(text)
    assert match.get_text(text) == value
