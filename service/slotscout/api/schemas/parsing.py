"""Schemas of `/parse` and `/parse/batch`."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field

from slotscout.api.schemas.base import LenientModel, UnicodeText
from slotscout.domain.parses import DateDirection, DialogueContext, Parse
from slotscout.errors import InvalidInputError

MIN_REFERENCE_YEAR = 1900
MAX_REFERENCE_YEAR = 9000

# Shown in the OpenAPI documentation.
EXAMPLE_TEXT = "a table for two with a high chair"
EXAMPLE_PARSE: dict[str, Any] = {
    "text": EXAMPLE_TEXT,
    "model_version": 3,
    "intent": {"name": "book_table", "confidence": 0.98},
    "intent_ranking": [{"name": "book_table", "confidence": 0.98}, {"name": "greet", "confidence": 0.01}],
    "entities": [{"entity": "party_size", "start": 12, "end": 15, "value": "two", "confidence": 0.99}],
    "builtin_entities": [{"entity": "number", "start": 12, "end": 15, "value": "two", "resolved": 2}],
    "novel_slots": [
        {"start": 23, "end": 33, "value": "high chair", "confidence": 0.83, "conflicts_with": None}
    ],
}


class ParseOptions(LenientModel):
    """The fields that single and batch requests share."""

    log: bool = Field(True, description="If false, nothing from this request is stored.")
    conversation_id: UnicodeText | None = Field(
        None,
        max_length=1_000,
        description="Identifies the conversation, so that it can be erased later.",
        examples=["c-17"],
    )
    requested_slots: list[Annotated[str, Field(max_length=200)]] | None = Field(
        None, max_length=50, description="The slot types that the bot has just asked for."
    )
    reference_time: datetime | None = Field(
        None, description="The time against which relative dates and times are resolved. Default: now."
    )
    timezone: ZoneInfo | None = Field(
        None, description="The user's time zone. Default: that of `reference_time`, or UTC."
    )

    date_direction: DateDirection | None = Field(
        None,
        description='Whether an incomplete date such as "Friday" is the last or the next one. Default: by the wording.',
    )

    def build_context(self) -> DialogueContext:
        """Return the dialogue context. Raises `InvalidInputError` if `reference_time` is out of range."""
        return DialogueContext(
            tuple(self.requested_slots or ()), self._localize_reference_time(), self.date_direction
        )

    def _localize_reference_time(self) -> datetime | None:
        """Return the reference time in the user's time zone, or None if the request sets neither."""
        if self.reference_time is None:
            return datetime.now(self.timezone) if self.timezone else None
        if not MIN_REFERENCE_YEAR <= self.reference_time.year <= MAX_REFERENCE_YEAR:
            raise InvalidInputError(
                "invalid_request",
                f"reference_time: the year must be from {MIN_REFERENCE_YEAR} to {MAX_REFERENCE_YEAR}.",
            )
        if self.reference_time.tzinfo is None:
            return self.reference_time.replace(tzinfo=self.timezone or UTC)
        return self.reference_time.astimezone(self.timezone) if self.timezone else self.reference_time


class ParseRequest(ParseOptions):
    """One text to parse."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"text": EXAMPLE_TEXT, "conversation_id": "c-17"}]}
    )

    text: UnicodeText


class BatchParseRequest(ParseOptions):
    """Several texts to parse with the same options."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"texts": ["hello", EXAMPLE_TEXT]}]})

    texts: list[UnicodeText] = Field(fail_fast=True)


@dataclass(frozen=True, slots=True)
class ParseResponse(Parse):
    """A parse. It has `warnings` only if a part of the request had no effect."""

    warnings: list[str] = field(default_factory=list)


class BatchParseResponse(BaseModel):
    """One parse per text, in the order of the request."""

    results: list[Parse]
    warnings: list[str] = Field([], description="It is present only if a part of the request had no effect.")
