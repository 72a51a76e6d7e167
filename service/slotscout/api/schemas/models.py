"""Schemas of `/admin/models` and of `slotscout models --json`."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from slotscout.domain.model_versions import ModelVersion, Scores


class ScoresResponse(BaseModel):
    """Metrics on the validation set, each from 0 to 1, or null if it could not be measured."""

    examples: int = Field(description="The number of validation examples.")
    intent_accuracy: float | None
    slot_f1: float | None = Field(
        description="Covers only the training data's types, which `f1_by_type` lists."
    )
    false_alarm_rate: float | None
    f1_by_type: dict[str, float]
    recall_by_approved_type: dict[str, float]
    held_out_by_type: dict[str, int] = Field(
        default={}, description="The number of examples behind each type's score, if it was stored."
    )
    summary: str = Field(description="The main metrics on one line.")

    @classmethod
    def from_scores(cls, scores: Scores) -> Self:
        return cls(
            examples=scores.example_count,
            intent_accuracy=scores.intent_accuracy,
            slot_f1=scores.slot_f1,
            false_alarm_rate=scores.false_alarm_rate,
            f1_by_type=scores.f1_by_type,
            recall_by_approved_type=scores.recall_by_approved_type,
            held_out_by_type={
                name: counts.held_out_count for name, counts in scores.recall_counts_by_type.items()
            },
            summary=scores.summary,
        )


class NewTypeResponse(BaseModel):
    """What was measured for a slot type that a version added. The counts are null if they were not stored."""

    name: str
    found: int | None = Field(description="The number of held-out examples that the model found.")
    held_out: int | None = Field(description="The number of held-out examples. If 0, nothing was measured.")
    summary: str

    @classmethod
    def from_scores(cls, scores: Scores, slot_type: str) -> Self:
        counts = scores.recall_counts_by_type.get(slot_type)
        return cls(
            name=slot_type,
            found=counts.found_count if counts else None,
            held_out=counts.held_out_count if counts else None,
            summary=scores.describe_type(slot_type),
        )


class ModelVersionResponse(BaseModel):
    """A trained model with its lineage and scores."""

    version: int
    active: bool
    pinned: bool = Field(description="Whether a rollback to this version is suspending automatic retrains.")
    parent: int | None = Field(description="The preceding version.")
    created_at: datetime
    bundle: str | None = Field(description="The name of the bundle. Null once the bundle has been deleted.")
    has_training_data: bool = Field(
        description="Whether its training data is stored. A retrain requires that."
    )
    slot_types: list[str]
    added_types: list[str] = Field(description="The slot types that the parent version lacks.")
    new_types: list[NewTypeResponse] = Field(
        description="The score of each added type. Empty without a parent."
    )
    scores: ScoresResponse
    gated: bool = Field(description="False if the quality gate was skipped, as it is for new training data.")
    refusals: list[str] = Field(
        description="Why the quality gate rejected this version. Empty if it did not."
    )

    @classmethod
    def from_model_version(cls, model_version: ModelVersion) -> Self:
        return cls(
            version=model_version.version,
            active=model_version.is_active,
            pinned=model_version.is_pinned,
            parent=model_version.parent_version,
            created_at=model_version.created_at,
            bundle=model_version.bundle_name,
            has_training_data=model_version.training_set_id is not None,
            slot_types=model_version.slot_types,
            added_types=model_version.added_types,
            new_types=[
                NewTypeResponse.from_scores(model_version.scores, name) for name in model_version.new_types
            ],
            scores=ScoresResponse.from_scores(model_version.scores),
            gated=model_version.is_gated,
            refusals=model_version.rejection_reasons,
        )
