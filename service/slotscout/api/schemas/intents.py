"""Schemas of `/admin/intents`."""

from typing import Self

from pydantic import BaseModel, Field

from slotscout.api.rasa.domain import format_intent_domain_yaml
from slotscout.services.intents import KnownIntent


class KnownIntentResponse(BaseModel):
    """An intent that the active model predicts or that an admin has approved."""

    name: str
    approved: bool = Field(
        description="True if an admin created the intent; false if it is in the training data."
    )
    live: bool = Field(description="Whether the active model predicts this intent.")
    withdrawn: bool = Field(description="True if it is live only until the next retrain, after an undo.")
    domain_lines: str = Field(
        description="The YAML that a Rasa bot's domain.yml needs in order to use the intent."
    )

    @classmethod
    def from_intent(cls, intent: KnownIntent) -> Self:
        return cls(
            name=intent.name,
            approved=intent.is_approved,
            live=intent.is_active,
            withdrawn=intent.is_withdrawn,
            domain_lines=format_intent_domain_yaml(intent.name),
        )
