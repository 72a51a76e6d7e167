"""Admission and routing of parse requests, so that long requests do not delay short ones."""

import asyncio
import time
from collections.abc import Callable, Sequence

from slotscout.domain.parses import DialogueContext, Parse
from slotscout.errors import OverloadedError
from slotscout.inference.runtime import get_thread_count
from slotscout.pipeline.fair_queue import estimate_cost
from slotscout.pipeline.parser import Parser
from slotscout.pipeline.worker_pool import WorkerPool

# A request that costs at most this many characters is short.
_MAX_SHORT_REQUEST_COST = 1_000
# A shorter text is parsed on the event loop if it is the only short request, as waking a thread takes longer.
_INLINE_TEXT_LENGTH_LIMIT = 200
# The fraction of `max_request_count` that long requests cannot use.
_SHORT_REQUEST_RESERVE = 0.1


class DynamicBatcher:
    """Runs the parse requests of one event loop.

    Short and long requests have separate workers, because a long text occupies one for up to seconds. While a short
    request is pending, long requests continue on a single worker.
    """

    def __init__(
        self,
        max_request_count: int,
        max_character_count: int,
        record_duration: Callable[[str, float], None],
        worker_count: int | None = None,
        process_count: int = 1,
    ) -> None:
        """Create a batcher for `max_request_count` concurrent requests, with `max_character_count` in the long ones.

        `record_duration` is called for each batch with a stage, "queue" or "model", and its duration in
        seconds. `worker_count` defaults to one per usable core. Short requests divide the cores among
        `process_count` processes. A long request reaches only one of them, and may use all cores.
        """
        self._max_request_count = max_request_count
        self._max_long_request_count = max_request_count - int(max_request_count * _SHORT_REQUEST_RESERVE)
        self._max_character_count = max_character_count
        self._record_duration = record_duration
        self._short_pool = WorkerPool(self._run_parser, worker_count or get_thread_count(process_count))
        self._long_pool = WorkerPool(
            self._run_parser, worker_count or get_thread_count(), lambda: self._short_request_count > 0
        )
        # Only the event loop writes these.
        self._short_request_count = 0
        self._long_request_count = 0
        self._long_request_cost = 0

    @property
    def _request_count(self) -> int:
        return self._short_request_count + self._long_request_count

    async def parse_texts(
        self, parser: Parser, texts: Sequence[str], context: DialogueContext
    ) -> list[Parse]:
        """Return a parse for each text, in order. Raises `OverloadedError` if too much work is pending."""
        if self._request_count >= self._max_request_count:
            raise _create_overloaded_error(f"{self._request_count} requests")
        cost = estimate_cost(texts)
        if cost <= _MAX_SHORT_REQUEST_COST:
            return await self._parse_short_request(parser, texts, context)
        return await self._parse_long_request(parser, texts, context, cost)

    def close(self) -> None:
        """Wait for the workers to empty the queues, and stop them."""
        self._short_pool.close()
        self._long_pool.close()

    async def _parse_short_request(
        self, parser: Parser, texts: Sequence[str], context: DialogueContext
    ) -> list[Parse]:
        self._short_request_count += 1
        try:
            if (
                self._short_request_count == 1
                and len(texts) == 1
                and len(texts[0]) < _INLINE_TEXT_LENGTH_LIMIT
            ):
                enqueued_at = time.perf_counter()
                await asyncio.sleep(0)  # lets requests that arrived at the same time be counted
                if self._short_request_count == 1:
                    return self._run_parser(parser, texts, [context], enqueued_at)
            return await self._short_pool.parse_texts(parser, texts, context)
        finally:
            self._short_request_count -= 1

    async def _parse_long_request(
        self, parser: Parser, texts: Sequence[str], context: DialogueContext, cost: int
    ) -> list[Parse]:
        if self._long_request_count >= self._max_long_request_count:
            raise _create_overloaded_error(f"{self._long_request_count} long requests")
        # A request that exceeds the limit by itself is admitted alone, or no retry could ever succeed.
        if self._long_request_count and self._long_request_cost + cost > self._max_character_count:
            raise _create_overloaded_error(f"{self._long_request_cost:,} characters")
        self._long_request_count += 1
        self._long_request_cost += cost
        try:
            return await self._long_pool.parse_texts(parser, texts, context)
        finally:
            self._long_request_count -= 1
            self._long_request_cost -= cost

    def _run_parser(
        self,
        parser: Parser,
        texts: Sequence[str],
        contexts: Sequence[DialogueContext],
        enqueued_at: float,
        check_cancelled: Callable[[], None] = lambda: None,
    ) -> list[Parse]:
        """Parse `texts` on the calling thread, and record the durations of both stages."""
        started_at = time.perf_counter()
        busy_worker_count = self._short_pool.busy_worker_count + self._long_pool.busy_worker_count
        is_only_request = self._request_count == 1 and busy_worker_count <= 1
        parses = parser.parse_texts(texts, contexts, is_only_request, check_cancelled)
        self._record_duration("queue", started_at - enqueued_at)
        self._record_duration("model", time.perf_counter() - started_at)
        return parses


def _create_overloaded_error(waiting_work: str) -> OverloadedError:
    return OverloadedError("overloaded", f"{waiting_work} are waiting. Retry shortly, or add a replica.")
