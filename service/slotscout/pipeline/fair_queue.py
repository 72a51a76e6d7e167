"""A queue that divides the workers' time equally among parse requests, whatever their sizes."""

import asyncio
import heapq
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from slotscout.domain.parses import DialogueContext, Parse
from slotscout.pipeline.parser import Parser

# The amount of text in one batch, by device.
MAX_BATCH_CHARACTERS = {"cpu": 1_000, "cuda": 20_000}
# A large request has larger chunks of its short texts, so that more of them have equal lengths and share a run
# of the graph. Such a chunk has at most a fraction of the remaining work, so that the workers finish together.
_MAX_SHORT_TEXT_CHARACTERS = 200
_LARGE_CHUNK_FACTOR = 4
_MAX_CHUNK_FRACTION = 1 / 8
# The fixed cost of a text, as a number of characters: even an empty text takes time.
_TEXT_OVERHEAD_CHARACTERS = 10


def estimate_cost(texts: Sequence[str]) -> int:
    """Return the work of parsing `texts`, in characters."""
    return sum(map(len, texts)) + _TEXT_OVERHEAD_CHARACTERS * len(texts)


@dataclass(slots=True)
class QueuedRequest:
    """A request whose `future` is resolved once every text has a parse."""

    parser: Parser
    texts: Sequence[str]
    context: DialogueContext
    future: asyncio.Future[list[Parse]]
    parse_by_index: dict[int, Parse] = field(default_factory=dict)


class Chunk(NamedTuple):
    """The texts of one request that are parsed together."""

    request: QueuedRequest
    text_indices: list[int]
    cost: int


class _Entry(NamedTuple):
    """The chunks of one request that no worker has taken yet."""

    finish_time: float  # the virtual time at which the first chunk is due
    sequence_number: int  # breaks ties in order of arrival
    enqueued_at: float
    chunks: deque[Chunk]


class FairQueue:
    """Weighted fair queuing of chunks: a small request overtakes large ones, and none starves. Not thread-safe.

    Virtual time is the number of characters that each waiting request would have had parsed by now, if the
    workers served all of them at once. Chunks are taken in the order in which they would then finish.
    """

    def __init__(self) -> None:
        self._heap: list[_Entry] = []
        self._sequence_numbers = count()
        self._virtual_time = 0.0

    def __len__(self) -> int:
        return len(self._heap)

    def add_chunks(self, chunks: deque[Chunk]) -> None:
        """Queue the chunks of a new request."""
        self._push_entry(self._virtual_time, chunks)

    def take_batch(self, max_chunk_count: int) -> tuple[list[Chunk], float]:
        """Remove the next chunks that fit in one batch. Return them, and the time since which they have waited.

        A batch is for one parser only, so each request sees one model version during a hot reload. The chunks of
        cancelled and failed requests are discarded, so the batch is empty if there are no others.
        """
        batch: list[Chunk] = []
        batch_cost = 0
        enqueued_at = time.perf_counter()
        while self._heap and len(batch) < max_chunk_count:
            entry = self._heap[0]
            request, _, cost = entry.chunks[0]
            if request.future.done():
                heapq.heappop(self._heap)
                continue
            batch_cost += cost
            is_full = batch_cost > MAX_BATCH_CHARACTERS[request.parser.device]
            if batch and (is_full or request.parser is not batch[0].request.parser):
                break
            enqueued_at = min(enqueued_at, entry.enqueued_at)
            batch.append(self._pop_chunk())
        return batch, enqueued_at

    def _pop_chunk(self) -> Chunk:
        request_count = len(self._heap)
        entry = heapq.heappop(self._heap)
        chunk = entry.chunks.popleft()
        self._virtual_time += chunk.cost / request_count
        if entry.chunks:
            self._push_entry(entry.finish_time, entry.chunks)
        return chunk

    def _push_entry(self, start_time: float, chunks: deque[Chunk]) -> None:
        entry = _Entry(start_time + chunks[0].cost, next(self._sequence_numbers), time.perf_counter(), chunks)
        heapq.heappush(self._heap, entry)


def split_request(request: QueuedRequest) -> deque[Chunk]:
    """Split a request into chunks, each of which fills at least one batch unless it is the last."""
    texts = request.texts
    chunks: deque[Chunk] = deque()
    text_indices: list[int] = []
    cost, remaining_cost = 0, estimate_cost(texts)
    batch_cost = MAX_BATCH_CHARACTERS[request.parser.device]
    # Texts of similar length make fuller batches.
    for index in sorted(range(len(texts)), key=lambda index: len(texts[index])):
        text_indices.append(index)
        cost += len(texts[index]) + _TEXT_OVERHEAD_CHARACTERS
        large_chunk_cost = min(_LARGE_CHUNK_FACTOR * batch_cost, _MAX_CHUNK_FRACTION * remaining_cost)
        if cost >= batch_cost and (
            cost >= large_chunk_cost or len(texts[index]) > _MAX_SHORT_TEXT_CHARACTERS
        ):
            chunks.append(Chunk(request, text_indices, cost))
            text_indices, cost, remaining_cost = [], 0, remaining_cost - cost
    if text_indices:
        chunks.append(Chunk(request, text_indices, cost))
    return chunks
