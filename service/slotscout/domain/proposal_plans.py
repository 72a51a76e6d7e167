"""The difference between the stored slot proposals and the drafts of a discovery.

It is computed before the job's final transaction, so that the write lock is held only to write what changed.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from slotscout.domain.proposals import DraftMatch, Mention, ProposalDraft


@dataclass(frozen=True)
class ProposalUpdate:
    """The spans to write for one draft. Every span that the proposal keeps also keeps its id."""

    draft: ProposalDraft
    inherited_id: int | None
    added_shown_mentions: Sequence[Mention]
    added_hidden_mentions: Sequence[Mention]
    newly_shown_ids: Sequence[int]
    removed_ids: Sequence[int]

    @classmethod
    def from_match(cls, draft: ProposalDraft, match: DraftMatch, hidden_ids: Mapping[Mention, int]) -> Self:
        """Compare `match` with `hidden_ids`, the stored spans that the continued proposal does not show."""
        remaining_ids = dict(hidden_ids)
        added_hidden_mentions = [
            mention for mention in match.hidden_mentions if remaining_ids.pop(mention, None) is None
        ]
        newly_shown_ids = [
            remaining_ids.pop(mention) for mention in match.shown_mentions if mention in remaining_ids
        ]
        return cls(
            draft=draft,
            inherited_id=match.inherited_id,
            added_shown_mentions=[mention for mention in match.shown_mentions if mention not in hidden_ids],
            added_hidden_mentions=added_hidden_mentions,
            newly_shown_ids=newly_shown_ids,
            removed_ids=list(remaining_ids.values()),
        )

    @property
    def has_changes(self) -> bool:
        return any(
            (self.added_shown_mentions, self.added_hidden_mentions, self.newly_shown_ids, self.removed_ids)
        )


@dataclass(frozen=True)
class ProposalPlan:
    """All changes that one discovery makes to the slot proposals."""

    review_state: Hashable
    """Identifies the decisions and the proposals from which the plan was computed."""
    updates: Sequence[ProposalUpdate]
    withdrawn_mentions: Mapping[Mention, int]
    """The shown spans whose values have been decided elsewhere, with their proposal ids."""
