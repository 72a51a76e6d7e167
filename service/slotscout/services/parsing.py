"""The parse use case. Every HTTP route that parses text goes through it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from slotscout.domain.parses import BUILTIN_KINDS, DialogueContext, Parse
from slotscout.domain.validation import check_text_length
from slotscout.errors import TooLargeError
from slotscout.pipeline.batching import DynamicBatcher
from slotscout.services.active_model import ActiveModel
from slotscout.services.traffic_log import TrafficLog
from slotscout.settings import Settings


@dataclass(frozen=True)
class ParseService:
    """Checks a request's limits, parses its texts with the active model, and records metrics and traffic."""

    settings: Settings
    active_model: ActiveModel
    batcher: DynamicBatcher
    traffic_log: TrafficLog
    record_request: Callable[[Sequence[Parse], float], None]
    """Called with the parses and the latency in seconds of each successful request."""

    async def parse_texts(
        self,
        texts: Sequence[str],
        context: DialogueContext,
        *,
        conversation_id: str | None = None,
        should_log: bool,
    ) -> list[Parse]:
        """Return one parse per text, all from one model version. With `should_log`, store them as traffic.

        Raises `TooLargeError` if a text is too long, `OverloadedError` if too many requests are waiting, and
        `NoModelError` if no model is active.
        """
        received_at = datetime.now(UTC)
        for text_number, text in enumerate(texts, start=1):
            check_text_length(text, self.settings.max_text_characters, f"Text {text_number}")
        start_time = time.perf_counter()
        parses = await self.batcher.parse_texts(self.active_model.parser, texts, context)
        latency_s = time.perf_counter() - start_time
        self.record_request(parses, latency_s)
        if should_log:
            self.traffic_log.add_parses(
                parses, conversation_id, context.requested_slots, latency_s, received_at
            )
        return parses

    def list_requestable_slots(self) -> list[str]:
        """Return the names that the active model can fill as requested slots."""
        parser = self.active_model.parser
        return [*parser.labels.slot_types, *parser.matched_types, *BUILTIN_KINDS]

    def check_batch_size(self, texts: Sequence[str]) -> None:
        """Raise `TooLargeError` if there are more `texts` than one request may have."""
        max_text_count = self.settings.max_batch_texts
        if len(texts) > max_text_count:
            raise TooLargeError(
                "batch_too_large",
                f"The batch has {len(texts):,} texts; the limit is {max_text_count:,}. "
                "Split it, or raise SLOTSCOUT_MAX_BATCH_TEXTS.",
            )
