"""Schemas of `/admin/review-queue` and of `/admin/proposals/map`."""

from typing import Self

from pydantic import BaseModel, Field

from slotscout.api.schemas.base import ListResponse
from slotscout.api.schemas.proposals import Revision
from slotscout.domain.proposals import MapPoint, ProposalKind
from slotscout.domain.review_queue import QueueItem


class QueueItemResponse(BaseModel):
    """What identifies an open proposal at a glance."""

    id: int
    kind: ProposalKind
    revision: Revision
    suggested_name: str
    existing_name: str | None = Field(description="The slot type or intent that it appears to extend.")
    size: int = Field(description="The number of spans or of distinct utterances.")
    volume: int | None = Field(description="How often the utterances of an intent proposal were said.")
    samples: list[str] = Field(description="A few of the values or utterances.")

    @classmethod
    def from_item(cls, item: QueueItem) -> Self:
        return cls(
            id=item.id,
            kind=item.kind,
            revision=item.revision,
            suggested_name=item.suggested_name,
            existing_name=item.existing_name,
            size=item.size,
            volume=item.occurrence_count,
            samples=list(item.samples),
        )


class QueueResponse(ListResponse[QueueItemResponse]):
    """One page of the open proposals."""

    total: int = Field(description="The number of matching proposals on all pages.")


class MapPointResponse(BaseModel):
    """A span of a known slot type or of an open proposal. Similar spans are close together."""

    x: float = Field(description="From 0 to 1, as is `y`.")
    y: float
    slot_type: str | None
    proposal_id: int | None

    @classmethod
    def from_point(cls, point: MapPoint) -> Self:
        return cls(x=point.x, y=point.y, slot_type=point.slot_type, proposal_id=point.proposal_id)
