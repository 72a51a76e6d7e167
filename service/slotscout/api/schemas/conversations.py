"""Schemas of `/admin/conversations`."""

from pydantic import BaseModel, Field


class ErasureResponse(BaseModel):
    """The result of erasing a conversation or an utterance."""

    erased_utterances: int = Field(
        description="The number of stored utterances that were deleted. "
        "A text stays if it has also been said in another conversation or without a conversation id."
    )
