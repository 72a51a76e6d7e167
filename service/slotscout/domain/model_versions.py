"""Model versions, their validation scores and the retention rule for their bundles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from slotscout.domain.examples import Example
from slotscout.domain.parses import Parse
from slotscout.text.spans import Span

# The number of versions rejected by the quality gate that keep their bundles.
MAX_REJECTED_BUNDLES = 2


@dataclass(frozen=True)
class RecallCounts:
    """How many of a slot type's held-out examples a model found. People labeled all of them."""

    found_count: int
    held_out_count: int


@dataclass(frozen=True)
class Scores:
    """A model version's metrics on held-out examples, each in [0, 1] or None if it cannot be measured."""

    example_count: int
    intent_accuracy: float | None
    """That of the first intent of the ranking, so it does not depend on the out-of-scope threshold."""
    slot_f1: float | None
    """Covers only the types of the training data, because the validation set has no approved type."""
    false_alarm_rate: float | None
    f1_by_type: dict[str, float]
    recall_by_approved_type: dict[str, float]
    recall_counts_by_type: dict[str, RecallCounts] = field(default_factory=dict)
    """Has every slot type of the model. Empty for a version from a release that did not store the counts."""

    @property
    def summary(self) -> str:
        """The main metrics on one line."""
        metrics = []
        if self.intent_accuracy is not None:
            metrics.append(f"intent accuracy {self.intent_accuracy:.1%}")
        if self.slot_f1 is not None:
            metrics.append(f"slot F1 {self.slot_f1:.1%} on the training data's types")
        return ", ".join(metrics)

    def describe_type(self, slot_type: str) -> str:
        """Return what was measured for `slot_type`, such as "found 3 of 4 held-out examples"."""
        counts = self.recall_counts_by_type.get(slot_type)
        if counts and counts.held_out_count:
            noun = "example" if counts.held_out_count == 1 else "examples"
            return f"found {counts.found_count:,} of {counts.held_out_count:,} held-out {noun}"
        if slot_type in self.recall_by_approved_type:
            return f"found {self.recall_by_approved_type[slot_type]:.0%} of the held-out examples"
        if slot_type in self.f1_by_type:
            return f"F1 {self.f1_by_type[slot_type]:.1%} on the held-out examples"
        return "not measured, because it has no held-out example"


@dataclass(frozen=True)
class ModelVersion:
    """A trained model in the registry."""

    version: int
    is_active: bool
    parent_version: int | None
    created_at: datetime
    bundle_name: str | None
    """None once the bundle has been deleted."""
    slot_types: list[str]
    added_types: list[str]
    """The slot types that the parent version lacks."""
    scores: Scores
    is_gated: bool
    """False if the quality gate was skipped: new training data need not have the previous version's labels."""
    rejection_reasons: list[str]
    """Why the quality gate rejected this version. Empty if it did not."""
    training_set_id: int | None = None
    """Identifies the examples and rules from the training files. None if they are no longer stored."""
    activation_id: int | None = None
    """Changes with every activation of this version."""
    is_pinned: bool = False
    """Whether the admin rolled back to this version, and has made no decision and started no retrain since."""

    @property
    def new_types(self) -> list[str]:
        """The slot types that this version added to an existing model."""
        return [] if self.parent_version is None else self.added_types


@dataclass(frozen=True)
class ParseDiff:
    """The parses of one utterance by a model version's parent and by the version itself."""

    before: Example
    after: Example
    novel_spans_before: tuple[Span, ...] = ()
    novel_spans_after: tuple[Span, ...] = ()

    @classmethod
    def from_parses(cls, before: Parse, after: Parse) -> Self:
        examples = [Example(parse.text, parse.intent.name, parse.slots) for parse in (before, after)]
        spans = [tuple(Span(span.start, span.end) for span in parse.novel_slots) for parse in (before, after)]
        return cls(examples[0], examples[1], spans[0], spans[1])

    @property
    def is_changed(self) -> bool:
        return (self.before, self.novel_spans_before) != (self.after, self.novel_spans_after)


@dataclass(frozen=True)
class VersionChanges:
    """How a model version differs from its parent."""

    renamed_types: Mapping[str, str]
    """The new name of each of the parent's types that was renamed or merged."""
    removed_types: Sequence[str]
    """The parent's other types that the version lacks."""
    compared_parse_count: int | None
    """The number of recent utterances that both parsed. None if it was not stored."""
    changed_parse_count: int | None
    parse_diffs: Sequence[ParseDiff]
    """Some of the changed parses."""


def select_expired_versions(
    model_versions: Iterable[ModelVersion], max_inactive_count: int
) -> list[ModelVersion]:
    """Return the versions whose bundles should be deleted.

    The active version keeps its bundle. So do the newest `max_inactive_count` other versions that the quality
    gate did not reject, and the newest `MAX_REJECTED_BUNDLES` that it did.
    """
    inactive_models = [model for model in model_versions if model.bundle_name and not model.is_active]
    inactive_models.sort(key=lambda model: model.version, reverse=True)
    accepted_models = [model for model in inactive_models if not model.rejection_reasons]
    rejected_models = [model for model in inactive_models if model.rejection_reasons]
    return accepted_models[max_inactive_count:] + rejected_models[MAX_REJECTED_BUNDLES:]
