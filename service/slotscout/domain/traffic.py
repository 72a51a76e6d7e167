"""Traffic: the utterances that the service has parsed or ingested."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from slotscout.domain.parses import Parse
from slotscout.text.hashing import hash_text

_MAX_REQUESTED_SLOTS_BYTES = 256


@dataclass(frozen=True, slots=True)
class LogEntry:
    """One logged occurrence of an utterance."""

    text: str
    seen_at: datetime
    """When the request arrived or the ingestion started, by this process's clock."""
    conversation_id: str | None = None
    parse: Parse | None = None
    requested_slots: tuple[str, ...] = ()

    @property
    def conversation_hash(self) -> str | None:
        return None if self.conversation_id is None else hash_text(self.conversation_id)


@dataclass(frozen=True, slots=True)
class Erasure:
    """A request to erase what a conversation has said up to a time, by the database's clock."""

    conversation_hash: str
    """For the undo of an ingestion, that ingestion's `erasure_key`. For one utterance, see `get_erasure_key`."""
    erased_at: datetime


@dataclass(frozen=True, slots=True)
class Ingestion:
    """One run of `slotscout ingest`."""

    id: int
    erasure_key: str
    """Random, and shaped like a conversation's hash. Unlike `id`, it is not reused after a restore."""
    created_at: datetime
    is_undone: bool


@dataclass(frozen=True, slots=True)
class Utterance:
    """A distinct text in the stored traffic."""

    id: int
    text: str
    model_version: int | None
    """The version that produced the stored parse, or None if no model has parsed the text."""
    requested_slots: tuple[str, ...]
    occurrence_count: int = field(default=1, kw_only=True)


class SpanKey(NamedTuple):
    """Identifies a span of a stored utterance."""

    utterance_id: int
    start: int
    end: int


@dataclass(frozen=True)
class Activity:
    """Request totals over a time interval."""

    request_count: int = 0
    utterance_count: int = 0
    novel_utterance_count: int = 0
    """The number of utterances in which a novel slot was detected."""
    total_latency_s: float = 0
    out_of_scope_count: int = 0


def get_erasure_key(utterance_id: int, first_seen: datetime) -> str:
    """Return what identifies an erased utterance in a backup. Unlike a hash of its text, it reveals nothing."""
    return hash_text(f"utterance {utterance_id} {first_seen.astimezone(UTC).isoformat()}")


def get_epoch_minute(timestamp: datetime) -> int:
    """Return the number of whole minutes between the Unix epoch and `timestamp`."""
    return int(timestamp.timestamp()) // 60


def truncate_requested_slots(requested_slots: Iterable[str]) -> tuple[str, ...]:
    """Return the first distinct names that fit in `_MAX_REQUESTED_SLOTS_BYTES` of JSON.

    A batch sends the list once, but it is stored with every text.
    """
    names = []
    byte_count = 0
    for name in dict.fromkeys(requested_slots):
        byte_count += len(json.dumps(name))
        if byte_count > _MAX_REQUESTED_SLOTS_BYTES:
            break
        names.append(name)
    return tuple(names)


def remove_erased_entries(
    entries: Iterable[LogEntry], erasure_times: Mapping[str, datetime]
) -> list[LogEntry]:
    """Drop the entries that arrived before their conversation was erased.

    Such an entry was still being parsed or queued, possibly on another replica, during the erasure.
    `erasure_times` maps the hash of a conversation id to the time of its latest erasure.
    """

    def is_erased(entry: LogEntry) -> bool:
        erased_at = erasure_times.get(entry.conversation_hash or "")
        return erased_at is not None and entry.seen_at <= erased_at

    return [entry for entry in entries if not is_erased(entry)]
