"""Choice and loading of the pretrained encoder that a new network starts from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel

from slotscout.domain.examples import Example
from slotscout.domain.labels import Labels
from slotscout.errors import InvalidInputError
from slotscout.text.folding import fold_case_and_typography
from slotscout.text.spans import Span
from slotscout.text.tokenizer import Tokenizer
from slotscout.text.words import find_word_offsets
from slotscout_training.model.network import SlotNetwork
from slotscout_training.model.tokenizer_definition import create_tokenizer_definition
from slotscout_training.model.word_embeddings import round_word_embeddings

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# Keyword arguments for `AutoModel`. Only eager attention exports to an ONNX graph in which it can be fused.
ENCODER_LOAD_OPTIONS: dict[str, Any] = {
    "attn_implementation": "eager",
    "dtype": torch.float32,
    "trust_remote_code": False,
}

_MIN_ENGLISH_WORD_RATIO = 0.75
# Shorter ASCII words say nothing about the language: those of any language are English tokens too.
_MIN_INFORMATIVE_WORD_LENGTH = 4
_MAX_UNKNOWN_TOKEN_RATIO = 0.1
_MIN_WINDOW_TOKENS = 48
_MAX_WINDOW_TOKENS = 128
# RoBERTa reserves two of its position embeddings.
_RESERVED_POSITION_COUNT = 2
# [CLS] and [SEP].
_SPECIAL_TOKEN_COUNT = 2


def select_default_encoder(examples: Sequence[Example]) -> str:
    """Return the English encoder if its vocabulary has most words of `examples`, else the multilingual one."""
    vocabulary = load_pretrained_tokenizer(ENGLISH_ENCODER).get_vocab()
    words = [word for example in examples for word in _iter_informative_words(example)]
    english_count = sum(word.isascii() and word in vocabulary for word in words)
    return ENGLISH_ENCODER if english_count >= _MIN_ENGLISH_WORD_RATIO * len(words) else MULTILINGUAL_ENCODER


def _iter_informative_words(example: Example) -> Iterator[str]:
    """Yield the case-folded words that indicate the language. Slot values do not: many of them are names."""
    for start, end in find_word_offsets(example.text):
        if not example.text[start].isalpha() or Span(start, end).overlaps_any(example.slots):
            continue
        word = fold_case_and_typography(example.text[start:end])
        if len(word) >= _MIN_INFORMATIVE_WORD_LENGTH or not word.isascii():
            yield word


def create_network(
    encoder_name: str, examples: Sequence[Example], labels: Labels
) -> tuple[SlotNetwork, Tokenizer]:
    """Return a network with a pretrained encoder and untrained heads, and a tokenizer that suits `examples`.

    `encoder_name` is a Hugging Face model name or a directory.

    Raises:
        InvalidInputError: The encoder cannot be loaded, is not BERT-like, or lacks the script of `examples`.
    """
    pretrained_tokenizer = load_pretrained_tokenizer(encoder_name)
    with _translate_load_errors(encoder_name):
        config = AutoConfig.from_pretrained(encoder_name, trust_remote_code=False)
        special_tokens = (pretrained_tokenizer.cls_token, pretrained_tokenizer.sep_token)
        if config.is_encoder_decoder or None in special_tokens:
            raise ValueError("it is not a BERT-like encoder")

    max_window_tokens = min(_MAX_WINDOW_TOKENS, config.max_position_embeddings - _RESERVED_POSITION_COUNT)
    tokenizer = _create_tokenizer(encoder_name, pretrained_tokenizer, examples, max_window_tokens)
    encoder = load_pretrained_encoder(encoder_name)
    round_word_embeddings(encoder)
    return SlotNetwork(encoder, labels), tokenizer


def load_pretrained_encoder(encoder_name: str) -> PreTrainedModel:
    """Load an encoder by its Hugging Face name or directory. Raises `InvalidInputError` if that fails."""
    with _translate_load_errors(encoder_name):
        encoder: PreTrainedModel = AutoModel.from_pretrained(encoder_name, **ENCODER_LOAD_OPTIONS)
    return encoder


def _create_tokenizer(
    encoder_name: str, pretrained_tokenizer: Any, examples: Sequence[Example], max_window_tokens: int
) -> Tokenizer:
    """Return a tokenizer whose window is about as long as the longest example.

    Positions beyond that would never be trained, so longer texts are split into windows instead.
    """
    definition = create_tokenizer_definition(pretrained_tokenizer.backend_tokenizer, examples)
    longest_window_tokenizer = Tokenizer(definition, max_window_tokens)
    windows = [
        window
        for example in examples
        for window in longest_window_tokenizer.encode_windows(example.text, example.requested_slots)
    ]
    token_count = sum(len(window.token_ids) - _SPECIAL_TOKEN_COUNT for window in windows)
    unknown_token_count = sum(window.token_ids.count(pretrained_tokenizer.unk_token_id) for window in windows)
    if unknown_token_count > _MAX_UNKNOWN_TOKEN_RATIO * token_count:
        raise InvalidInputError(
            "unusable_encoder",
            f"The encoder {encoder_name!r} does not support the script of these examples: "
            f"{unknown_token_count} of their {token_count} tokens are not in its vocabulary. "
            f"Try `--encoder {MULTILINGUAL_ENCODER}`.",
        )
    longest_example_tokens = max(len(window.token_ids) for window in windows)
    return Tokenizer(definition, min(max(longest_example_tokens, _MIN_WINDOW_TOKENS), max_window_tokens))


def load_pretrained_tokenizer(encoder_name: str) -> Any:
    with _translate_load_errors(encoder_name):
        return AutoTokenizer.from_pretrained(encoder_name, trust_remote_code=False)


@contextmanager
def _translate_load_errors(encoder_name: str) -> Iterator[None]:
    """Raise the loading errors of transformers as `InvalidInputError`, and silence its other output."""
    transformers.logging.set_verbosity_error()  # It warns about every unused pretraining head.
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise InvalidInputError(
            "unusable_encoder",
            f"The encoder {encoder_name!r} cannot be loaded: {reason}\n"
            "Pass the Hugging Face name or the directory of a BERT-like model.",
        ) from None
