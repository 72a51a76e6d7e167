"""Proposals as the client returns them. The field names are those of the API, whose other fields are ignored."""

from dataclasses import dataclass

from slotscout.text.spans import Span


@dataclass(frozen=True, slots=True)
class ProposalExample(Span):
    """An utterance, and the offsets of a proposal's span in it."""

    id: int
    text: str


@dataclass(frozen=True, slots=True)
class Proposal:
    """A cluster of spans from the traffic that may be a new slot type."""

    id: int
    suggested_name: str
    size: int
    examples: list[ProposalExample]
    revision: int
    """Sent with a decision, which the service refuses if the proposal has changed since it was listed."""
    known_type: str | None = None
    """The existing slot type of which the spans appear to be new values."""


@dataclass(frozen=True, slots=True)
class IntentProposalExample:
    """An utterance of an intent proposal."""

    id: int
    text: str


@dataclass(frozen=True, slots=True)
class IntentProposal:
    """A cluster of utterances from the traffic that may be a new intent."""

    id: int
    suggested_name: str
    size: int
    examples: list[IntentProposalExample]
    revision: int
    """As in `Proposal`."""
    existing_intent: str | None = None
    """The intent that the utterances appear to express in new words."""
