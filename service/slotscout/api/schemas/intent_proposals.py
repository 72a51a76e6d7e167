"""Schemas of `/admin/intent-proposals` and of `slotscout proposals --kind intent --json`."""

from typing import Self

from pydantic import BaseModel, Field

from slotscout.api.schemas.proposals import DecisionRequest, Revision
from slotscout.domain.intent_proposals import IntentExample, IntentProposal
from slotscout.domain.proposals import ProposalStatus
from slotscout.domain.validation import LabelName


class ApproveIntentProposalRequest(DecisionRequest):
    """The intent that a proposal becomes."""

    name: LabelName = Field(
        description="A new intent, or an existing one that these utterances belong to.",
        examples=["block_card"],
    )
    exclude: list[int] | None = Field(
        None, description="The ids of the examples that are not this intent.", examples=[[44]]
    )


class IntentExampleResponse(BaseModel):
    """An utterance of an intent proposal."""

    id: int = Field(description="The utterance's id, as in `/admin/utterances`.")
    text: str
    count: int = Field(description="How often the text was said.")

    @classmethod
    def from_example(cls, example: IntentExample) -> Self:
        return cls(id=example.utterance_id, text=example.text, count=example.occurrence_count)


class IntentProposalResponse(BaseModel):
    """A cluster of utterances from the traffic that may be a new intent."""

    id: int
    revision: Revision
    status: ProposalStatus
    suggested_name: str
    existing_intent: str | None = Field(
        description="The intent that the utterances appear to express in new words. "
        "Approving under that name extends it."
    )
    approved_intent: str | None = Field(description="The name under which the proposal was approved.")
    size: int = Field(description="The number of distinct utterances.")
    volume: int = Field(description="How often those utterances were said in total.")
    examples: list[IntentExampleResponse] = Field(description="Up to ten varied utterances.")

    @classmethod
    def from_proposal(cls, proposal: IntentProposal) -> Self:
        return cls(
            id=proposal.id,
            revision=proposal.revision,
            status=proposal.status,
            suggested_name=proposal.suggested_name,
            existing_intent=proposal.existing_intent,
            approved_intent=proposal.approved_intent,
            size=proposal.utterance_count,
            volume=proposal.occurrence_count,
            examples=[IntentExampleResponse.from_example(example) for example in proposal.examples],
        )
