"""Runs the span tagger."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from slotscout.domain.examples import Example
from slotscout.errors import InvalidInputError
from slotscout.settings import Settings
from slotscout.system.iteration import iter_chunks
from slotscout.text.spans import Span
from slotscout.text.tokenizer import Tokenizer, Window
from slotscout_training.model.collation import collate_inputs
from slotscout_training.model.devices import prepare_training_device
from slotscout_training.model.encoders import load_pretrained_tokenizer
from slotscout_training.model.tokenizer_definition import create_tokenizer_definition
from slotscout_training.tagger.decoding import compute_marginals
from slotscout_training.tagger.weights import PACKAGED_FILES, load_network

_WINDOW_TOKENS = 64
# Makes the tokenizer split after each character of the scripts that have no spaces.
_UNSPACED_EXAMPLE = Example("日本")
_CPU_BATCH_SIZE = 32
_GPU_BATCH_SIZE = 256
_MIN_SPAN_PROBABILITY = 0.02

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class TaggedText:
    word_offsets: list[tuple[int, int]]
    word_states: NDArray[np.float32]  # [word, hidden]
    value_probabilities: list[float]
    """For each word, the probability that it is part of a value."""
    span_probabilities: dict[Span, float]
    """The probability that a span is exactly one value. The spans may overlap."""


class SpanTagger:
    """The tagger in the file `path`. Raises `InvalidInputError` if it or its encoder cannot be loaded."""

    def __init__(self, path: Path, device: torch.device) -> None:
        self._device = device
        self._network = load_network(path).to(device)
        self._tokenizer = create_tagger_tokenizer(self._network.encoder_name)
        self.checksum = hashlib.sha256(path.read_bytes()).hexdigest()
        self.type_names = self._network.type_names

    def tag_texts(self, texts: Sequence[str]) -> Iterator[TaggedText]:
        """Yield the result for each of `texts`, all of which are held in memory."""
        windows_by_text = [self._tokenizer.encode_windows(text) for text in texts]
        outputs = iter(self._run_windows([window for windows in windows_by_text for window in windows]))
        for windows in windows_by_text:
            yield _decode_windows(windows, list(islice(outputs, len(windows))))

    @torch.inference_mode()
    def predict_types(self, span_states: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return the probabilities [span, type] of `type_names`, from the spans' mean word states.

        The states may be padded to the size of a wider encoder.
        """
        states = torch.from_numpy(span_states[:, : self._network.tag_head.in_features])
        embeddings = self._network.embed_types(states.to(self._device))
        return self._network.classify_types(embeddings).softmax(-1).cpu().numpy()

    @torch.inference_mode()
    def _run_windows(self, windows: Sequence[Window]) -> list[tuple[NDArray[np.float32], list[list[float]]]]:
        """Return the word states and the tag probabilities of each window."""
        outputs = {}
        sorted_indices = sorted(range(len(windows)), key=lambda index: len(windows[index].token_ids))
        batch_size = _CPU_BATCH_SIZE if self._device.type == "cpu" else _GPU_BATCH_SIZE
        for indices in iter_chunks(sorted_indices, batch_size):
            states = self._network(collate_inputs([windows[index] for index in indices], self._device))
            probabilities = self._network.tag_head(states).softmax(-1).cpu().numpy()
            word_states = states.cpu().numpy()
            for row, index in enumerate(indices):
                word_ids = slice(1, len(windows[index].word_offsets) + 1)
                outputs[index] = (word_states[row, word_ids], probabilities[row, word_ids].tolist())
        return [outputs[index] for index in range(len(windows))]


def load_tagger(encoder_name: str, settings: Settings) -> SpanTagger | None:
    """Return the tagger of `settings`, or else the packaged one for a model with this encoder, if there is one.

    A packaged tagger is optional, so that a worker that has only a bundle and no network access can still run.
    """
    device = prepare_training_device(settings.device)
    if settings.tagger:
        return SpanTagger(settings.tagger, device)
    if encoder_name not in PACKAGED_FILES:
        return None
    try:
        return SpanTagger(PACKAGED_FILES[encoder_name], device)
    except InvalidInputError as error:
        logger.warning("Continuing without the span tagger. %s", str(error).splitlines()[0])
        return None


def create_tagger_tokenizer(encoder_name: str) -> Tokenizer:
    pretrained = load_pretrained_tokenizer(encoder_name).backend_tokenizer
    return Tokenizer(create_tokenizer_definition(pretrained, [_UNSPACED_EXAMPLE]), _WINDOW_TOKENS)


def _decode_windows(
    windows: Sequence[Window], outputs: Sequence[tuple[NDArray[np.float32], list[list[float]]]]
) -> TaggedText:
    """Merge the windows of one text. A word or a span comes from the window that owns its start offset."""
    word_offsets, word_states, value_probabilities, span_probabilities = [], [], [], {}
    for window, (states, tag_probabilities) in zip(windows, outputs, strict=True):
        offsets = window.word_offsets
        marginals = compute_marginals(tag_probabilities)
        owned_indices = [index for index, (start, _) in enumerate(offsets) if start in window.owned_range]
        word_offsets += [offsets[index] for index in owned_indices]
        word_states.append(states[owned_indices])
        value_probabilities += [marginals.value_probabilities[index] for index in owned_indices]
        for indices, probability in marginals.span_probabilities.items():
            if probability >= _MIN_SPAN_PROBABILITY and offsets[indices[0]][0] in window.owned_range:
                span_probabilities[Span(offsets[indices[0]][0], offsets[indices[-1]][1])] = probability
    return TaggedText(word_offsets, np.concatenate(word_states), value_probabilities, span_probabilities)
