"""Schemas of `/admin/models/{version}/changes`."""

from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel, Field

from slotscout.api.schemas.examples import SlotResponse
from slotscout.domain.examples import Example
from slotscout.domain.model_versions import ParseDiff, VersionChanges
from slotscout.text.spans import Span


class ParseLabelsResponse(BaseModel):
    """What one version found in an utterance."""

    intent: str | None = Field(description="Null if the utterance is out of scope.")
    slots: list[SlotResponse]
    novel_slots: list[Span]

    @classmethod
    def from_example(cls, example: Example, novel_spans: Iterable[Span]) -> Self:
        slots = [SlotResponse.from_slot(slot) for slot in example.slots]
        return cls(intent=example.intent or None, slots=slots, novel_slots=list(novel_spans))


class ParseDiffResponse(BaseModel):
    """An utterance that a version parses differently than its parent does."""

    text: str
    before: ParseLabelsResponse
    after: ParseLabelsResponse

    @classmethod
    def from_diff(cls, diff: ParseDiff) -> Self:
        return cls(
            text=diff.before.text,
            before=ParseLabelsResponse.from_example(diff.before, diff.novel_spans_before),
            after=ParseLabelsResponse.from_example(diff.after, diff.novel_spans_after),
        )


class VersionChangesResponse(BaseModel):
    """How a model version differs from its parent. The counts are null if they were not stored."""

    renamed_types: dict[str, str] = Field(description="The new name of each renamed or merged type.")
    removed_types: list[str]
    compared_parses: int | None = Field(
        description="The number of recent utterances that both versions parsed."
    )
    changed_parses: int | None
    parse_diffs: list[ParseDiffResponse] = Field(description="Up to 50 of the changed parses.")

    @classmethod
    def from_changes(cls, changes: VersionChanges) -> Self:
        return cls(
            renamed_types=dict(changes.renamed_types),
            removed_types=list(changes.removed_types),
            compared_parses=changes.compared_parse_count,
            changed_parses=changes.changed_parse_count,
            parse_diffs=[ParseDiffResponse.from_diff(diff) for diff in changes.parse_diffs],
        )
