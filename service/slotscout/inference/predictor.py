"""Batches utterances through a graph, and decodes its outputs into one `Prediction` per utterance."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slotscout.domain.examples import UtteranceLike
from slotscout.domain.labels import Labels
from slotscout.domain.parses import Entity
from slotscout.inference.decoding import decode_spans
from slotscout.inference.graph import Graph, GraphOutputs
from slotscout.text.spans import remove_overlaps
from slotscout.text.tokenizer import Tokenizer, Window

_NO_HIDDEN_STATES = np.empty((0, 0), np.float32)

# A long list of texts is predicted in chunks, each large enough to fill its batches with short texts.
_MIN_CHUNK_SIZE = 256
_SHORT_TEXT_TOKEN_COUNT = 8
_MAX_PENDING_CHUNKS_PER_THREAD = 2


@dataclass(frozen=True, slots=True)
class Prediction:
    """The network's output for one utterance, before rules and novelty detection are applied."""

    text: str
    word_offsets: list[tuple[int, int]]
    intent_probabilities: NDArray[np.float32]  # [intent]
    entities: list[Entity]
    novelty_features: NDArray[np.float32]  # [word, feature], in the order of `GraphFeatures`
    # [intent]: calibrated, and summing to the probability that the text is in scope.
    intent_confidences: NDArray[np.float32] = field(default_factory=lambda: np.ones(1, np.float32))
    # Both have shape [word, hidden size], or are empty unless `Predictor.with_hidden_states` is set.
    last_hidden_states: NDArray[np.float32] = field(default_factory=lambda: _NO_HIDDEN_STATES)
    frozen_hidden_states: NDArray[np.float32] = field(default_factory=lambda: _NO_HIDDEN_STATES)
    # [word, role], or empty in a prediction that was read from a cache.
    role_logits: NDArray[np.float32] = field(default_factory=lambda: _NO_HIDDEN_STATES)


@dataclass(frozen=True)
class Predictor:
    """Tokenizes texts, runs `graph` on batches of their windows, and decodes the known slots."""

    graph: Graph
    tokenizer: Tokenizer
    labels: Labels
    max_batch_tokens: int = 0
    """The limit on a batch's token count, including padding. With 0, each window runs alone."""
    allows_padding: bool = True
    """Whether windows of different lengths may share a batch. Padding changes the rounding of their outputs."""
    thread_count: int = 1
    with_hidden_states: bool = False

    def predict_texts(
        self,
        texts: Sequence[str],
        requested_slots: Sequence[Sequence[str]] = (),
        check_cancelled: Callable[[], None] = lambda: None,
    ) -> Iterator[Prediction]:
        """Yield a prediction for each text, in order. `requested_slots` has one entry per text, or none.

        A long list is predicted in chunks on `thread_count` threads. Few chunks are pending at a time, so
        memory use does not grow with the number of texts. `check_cancelled` is called before each batch of
        windows, and may raise.
        """
        if not requested_slots or not self.labels.uses_requested_slots:
            requested_slots = [()] * len(texts)
        chunk_size = max(_MIN_CHUNK_SIZE, self.max_batch_tokens // _SHORT_TEXT_TOKEN_COUNT)
        if len(texts) <= chunk_size:
            yield from self._predict_chunk(texts, requested_slots, check_cancelled)
            return
        with ThreadPoolExecutor(self.thread_count) as executor:
            futures: deque[Future[list[Prediction]]] = deque()
            for start in range(0, len(texts), chunk_size):
                chunk = slice(start, start + chunk_size)
                futures.append(
                    executor.submit(
                        self._predict_chunk, texts[chunk], requested_slots[chunk], check_cancelled
                    )
                )
                if len(futures) > _MAX_PENDING_CHUNKS_PER_THREAD * self.thread_count:
                    yield from futures.popleft().result()
            for future in futures:
                yield from future.result()

    def predict_utterances(self, utterances: Sequence[UtteranceLike]) -> Iterator[Prediction]:
        """Yield a prediction for each example or stored utterance, in order."""
        texts = [utterance.text for utterance in utterances]
        return self.predict_texts(texts, [utterance.requested_slots for utterance in utterances])

    def iter_batches(self, token_counts: Sequence[int]) -> Iterator[list[int]]:
        """Group windows of similar length into batches, and yield the window indices of each batch."""
        batch: list[int] = []
        for index in sorted(range(len(token_counts)), key=token_counts.__getitem__):
            if batch and not self._fits_in_batch(token_counts[index], len(batch), token_counts[batch[0]]):
                yield batch
                batch = []
            batch.append(index)
        if batch:
            yield batch

    def _fits_in_batch(self, token_count: int, batch_size: int, shortest_token_count: int) -> bool:
        """Return whether a window may join a batch of `batch_size` windows, none of them longer."""
        if (batch_size + 1) * token_count > self.max_batch_tokens:
            return False
        return self.allows_padding or token_count == shortest_token_count

    def _predict_chunk(
        self,
        texts: Sequence[str],
        requested_slots: Sequence[Sequence[str]],
        check_cancelled: Callable[[], None],
    ) -> list[Prediction]:
        windows_by_text = list(map(self.tokenizer.encode_windows, texts, requested_slots))
        if len(texts) == 1 and len(windows_by_text[0]) == 1:  # the usual request, which needs no batching
            outputs = self.graph(windows_by_text[0], with_hidden_states=self.with_hidden_states)
            return [self._decode_window(texts[0], windows_by_text[0][0], outputs, row=0)]

        all_windows: list[Window] = []
        window_texts: list[str] = []
        for text, windows in zip(texts, windows_by_text, strict=True):
            all_windows += windows
            window_texts += [text] * len(windows)
        window_predictions = self._predict_windows(window_texts, all_windows, check_cancelled)
        return [
            _merge_windows(list(islice(window_predictions, len(windows))), windows)
            for windows in windows_by_text
        ]

    def _predict_windows(
        self, texts: Sequence[str], windows: Sequence[Window], check_cancelled: Callable[[], None]
    ) -> Iterator[Prediction]:
        """Return a prediction for each window, in order. `texts` has the full text of each window."""
        predictions = {}
        for batch in self.iter_batches([len(window.token_ids) for window in windows]):
            check_cancelled()
            outputs = self.graph(
                [windows[index] for index in batch], with_hidden_states=self.with_hidden_states
            )
            for row, index in enumerate(batch):
                predictions[index] = self._decode_window(texts[index], windows[index], outputs, row)
        return (predictions[index] for index in range(len(windows)))

    def _decode_window(
        self, text: str, window: Window, outputs: GraphOutputs[NDArray[Any]], row: int
    ) -> Prediction:
        """Return the prediction for `window`, whose outputs are in `row` of the batch."""
        word_count = len(window.word_offsets)
        entities = []
        for first, last in decode_spans(outputs.span_gains[row, :word_count, :word_count]):
            start, end = window.word_offsets[first][0], window.word_offsets[last][1]
            slot_type = self.labels.slot_types[outputs.span_types.item(row, first, last)]
            confidence = round(outputs.span_confidences.item(row, first, last), 4)
            role, group = select_role(self.labels, slot_type, outputs.role_logits[row, first : last + 1])
            entities.append(Entity(start, end, slot_type, text[start:end], confidence, role, group))
        return Prediction(
            text=text,
            word_offsets=window.word_offsets,
            intent_probabilities=outputs.intent_probabilities[row],
            intent_confidences=outputs.intent_confidences[row],
            entities=entities,
            novelty_features=outputs.novelty_features[row, :word_count],
            last_hidden_states=_slice_hidden_states(outputs.last_hidden_states, row, word_count),
            frozen_hidden_states=_slice_hidden_states(outputs.frozen_hidden_states, row, word_count),
            role_logits=outputs.role_logits[row, :word_count],
        )


def select_role(
    labels: Labels, slot_type: str, role_logits: NDArray[np.float32]
) -> tuple[str | None, str | None]:
    """Return the role and the group of a slot of `slot_type`, from the `role_logits` [word, role] of its words."""
    role_ids = labels.role_ids_by_slot_type.get(slot_type)
    if not role_ids or not len(role_logits):
        return None, None
    _, role, group = labels.roles[role_ids[role_logits.sum(0)[role_ids].argmax()]]
    return role, group


def _slice_hidden_states(states: NDArray[Any] | None, row: int, word_count: int) -> NDArray[np.float32]:
    return _NO_HIDDEN_STATES if states is None else states[row, :word_count]


def _merge_windows(predictions: Sequence[Prediction], windows: Sequence[Window]) -> Prediction:
    """Merge the predictions for one text's windows.

    Each word and each entity comes from the window that owns its start offset, and so has the most context
    around it. Intent probabilities and confidences are averaged.
    """
    if len(predictions) == 1:
        return predictions[0]
    word_offsets: list[tuple[int, int]] = []
    entities: list[Entity] = []
    owned_indices_by_window: list[list[int]] = []
    for prediction, window in zip(predictions, windows, strict=True):
        owned_indices = [
            index for index, (start, _) in enumerate(window.word_offsets) if start in window.owned_range
        ]
        owned_indices_by_window.append(owned_indices)
        word_offsets += [window.word_offsets[index] for index in owned_indices]
        entities += [entity for entity in prediction.entities if entity.start in window.owned_range]

    def concatenate_owned_rows(arrays: list[NDArray[np.float32]]) -> NDArray[np.float32]:
        if arrays[0] is _NO_HIDDEN_STATES:
            return _NO_HIDDEN_STATES
        return np.concatenate(
            [array[indices] for array, indices in zip(arrays, owned_indices_by_window, strict=True)]
        )

    return Prediction(
        text=predictions[0].text,
        word_offsets=word_offsets,
        intent_probabilities=np.mean([part.intent_probabilities for part in predictions], axis=0),
        intent_confidences=np.mean([part.intent_confidences for part in predictions], axis=0),
        entities=remove_overlaps(entities),
        novelty_features=concatenate_owned_rows([part.novelty_features for part in predictions]),
        last_hidden_states=concatenate_owned_rows([part.last_hidden_states for part in predictions]),
        frozen_hidden_states=concatenate_owned_rows([part.frozen_hidden_states for part in predictions]),
        role_logits=concatenate_owned_rows([part.role_logits for part in predictions]),
    )
