"""The open proposals of both kinds, as a list to search, filter and sort."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from slotscout.domain.proposals import ProposalKind

QueueOrder = Literal["priority", "size", "newest", "name"]


@dataclass(frozen=True)
class QueueItem:
    """What identifies an open proposal at a glance."""

    id: int
    kind: ProposalKind
    revision: int
    suggested_name: str
    existing_name: str | None
    """The slot type or intent that the proposal appears to extend."""
    size: int
    """The number of spans or of distinct utterances."""
    occurrence_count: int | None
    """How often the utterances of an intent proposal were said."""
    samples: Sequence[str]
    """A few of the values or utterances."""


_SORT_KEYS: dict[QueueOrder, Callable[[QueueItem], int | str]] = {
    "priority": lambda _item: 0,
    "size": lambda item: -(item.occurrence_count or item.size),
    "newest": lambda item: -item.id,
    "name": lambda item: (item.existing_name or item.suggested_name).casefold(),
}


def sort_items(items: Iterable[QueueItem], order: QueueOrder) -> list[QueueItem]:
    """Sort `items`, which are in order of priority."""
    return sorted(items, key=_SORT_KEYS[order])
