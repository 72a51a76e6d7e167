"""The Unigram model in Python, against that of the tokenizers library."""

import json

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import normalizers, pre_tokenizers, processors

from slotscout.text.tokenizer import Tokenizer
from slotscout.text.unigram import UnigramModel

SPECIAL_TOKENS = ["<s>", "</s>", "<unk>"]
# "aaa" has two segmentations of equal score, and "c" occurs only within a longer piece.
SCORE_BY_PIECE = {
    "▁": -2,
    "a": -3,
    "b": -3,
    "f": -4,
    "i": -4,
    "aa": -4,
    "▁ab": -5,
    "bc": -5,
    "ia": -6,
    "中": -9,
}


def create_library_tokenizer(byte_fallback=False):
    vocabulary = [*((token, 0) for token in SPECIAL_TOKENS), *SCORE_BY_PIECE.items()]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram(vocabulary, 2, byte_fallback))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Lowercase(), normalizers.NFKC()])
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", None, [("<s>", 0), ("</s>", 1)])
    tokenizer.add_special_tokens(SPECIAL_TOKENS)
    tokenizer.encode_special_tokens = True
    return tokenizer


@given(st.lists(st.sampled_from([*"aaAbc ﬁ中😀é\uffff", *SPECIAL_TOKENS]), max_size=20).map("".join))
def test_encode_text_equals_library_encoding(text):
    library_tokenizer = create_library_tokenizer()
    expected = library_tokenizer.encode(text, add_special_tokens=False)

    actual = UnigramModel(json.loads(library_tokenizer.to_str())).encode_text(text)

    assert actual == (expected.ids, expected.offsets, expected.word_ids)


def test_tokenizer_with_unigram_model_has_ids_of_its_definition():
    library_tokenizer = create_library_tokenizer()
    definition = library_tokenizer.to_str()
    tokenizer = Tokenizer(definition, window_tokens=16)

    [window] = tokenizer.encode_windows("ab 中", requested_slots=["b"])

    assert UnigramModel.is_supported(json.loads(definition))
    assert " ".join(map(library_tokenizer.id_to_token, window.token_ids)) == "<s> ▁ b </s> ▁ab ▁ 中 </s>"
    assert dict(tokenizer.iter_readable_tokens()) == {
        library_tokenizer.token_to_id(piece): piece for piece in SCORE_BY_PIECE if piece != "▁"
    }
    assert tokenizer.definition == definition


@pytest.mark.parametrize(("byte_fallback", "added_tokens"), [(True, []), (False, ["ab"])])
def test_definition_with_feature_that_changes_tokens_is_not_supported(byte_fallback, added_tokens):
    library_tokenizer = create_library_tokenizer(byte_fallback)
    library_tokenizer.add_tokens(added_tokens)

    assert not UnigramModel.is_supported(json.loads(library_tokenizer.to_str()))
