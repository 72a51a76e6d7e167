"""Intent proposals: clusters of utterances from the traffic that may be a new intent, and the decisions on them."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from slotscout.domain.decisions import ADMIN_STATUSES, APPROVED_STATUSES, ReviewStatus
from slotscout.domain.examples import Provenance
from slotscout.domain.proposals import ProposalStatus, find_continued_proposal
from slotscout.text.words import normalize_text

_WORD_PATTERN = re.compile(r"[^\W_]+")
# What discovery adds to the members' words: "not" for a contraction, and a letter that makes a name unique.
_ADDED_WORD_PATTERN = re.compile(r"(?<![^_])not(?![^_])|_[a-z]$")


@dataclass(frozen=True)
class IntentProposalDraft:
    """An intent proposal that discovery has produced and that is not stored yet."""

    suggested_name: str
    existing_intent: str | None
    """The known intent that the utterances appear to express in new words."""
    utterance_ids: tuple[int, ...]
    """The members, from most to least typical."""
    example_ids: tuple[int, ...]
    """Up to ten varied members, which are shown to the admin."""


@dataclass(frozen=True, slots=True)
class IntentExample:
    """A member of an intent proposal."""

    utterance_id: int
    text: str
    occurrence_count: int


@dataclass(frozen=True)
class IntentProposal:
    """A stored intent proposal with the statistics that an admin reviews."""

    id: int
    revision: int
    status: ProposalStatus
    suggested_name: str
    existing_intent: str | None
    approved_intent: str | None
    utterance_count: int
    occurrence_count: int
    """The sum of the members' occurrence counts."""
    examples: list[IntentExample]
    """The shown members."""


@dataclass(frozen=True, slots=True)
class ReviewedUtterance:
    """A member of an approved or rejected intent proposal, or an utterance with an intent-only label."""

    utterance_id: int
    decision_id: int
    intent: str | None
    """The approved or labeled intent, or None if the utterance was rejected as out of scope."""
    status: ReviewStatus | None
    """None for a member that was not shown. "excluded" says only that the utterance is not `intent`."""
    is_validation: bool

    @property
    def provenance(self) -> Provenance:
        """Who judged the utterance. One that was never shown is a model's guess."""
        return "admin" if self.status in ADMIN_STATUSES else "model"

    def is_settled(self, last_decision_id: int) -> bool:
        """Return whether the utterance must not be proposed by a model that is trained up to `last_decision_id`.

        An approved proposal's unreviewed member can be proposed again once the model has learned that approval.
        """
        return self.intent is None or self.status is not None or self.decision_id > last_decision_id


def get_admin_intents(reviewed_utterances: Sequence[ReviewedUtterance]) -> dict[int, str]:
    """Return the intents that the admin approved, by utterance id. The input has the latest decision first.

    A later approval or rejection overrides an approval, and so does a later exclusion from the same intent.
    """
    intents: dict[int, str] = {}
    for review in reversed(reviewed_utterances):
        if review.provenance != "admin":
            continue
        if review.intent and review.status in APPROVED_STATUSES:
            intents[review.utterance_id] = review.intent
        elif review.intent in (None, intents.get(review.utterance_id)):
            intents.pop(review.utterance_id, None)
    return intents


def filter_draft(draft: IntentProposalDraft, available_ids: Container[int]) -> IntentProposalDraft | None:
    """Return `draft` with only the members in `available_ids`, or None if those are less than half of them.

    The most typical remaining members replace the examples that are dropped.
    """
    utterance_ids = tuple(member_id for member_id in draft.utterance_ids if member_id in available_ids)
    if not utterance_ids or 2 * len(utterance_ids) < len(draft.utterance_ids):
        return None
    example_ids = [example_id for example_id in draft.example_ids if example_id in available_ids]
    example_ids = list(dict.fromkeys((*example_ids, *utterance_ids)))[: len(draft.example_ids)]
    return replace(draft, utterance_ids=utterance_ids, example_ids=tuple(example_ids))


def match_intent_drafts(
    drafts: Sequence[IntentProposalDraft], proposal_ids_by_example_id: Mapping[int, int]
) -> list[tuple[int | None, IntentProposalDraft]]:
    """Return each draft as it is stored, with the id of the open proposal that it continues or None.

    A continued proposal keeps its examples, even those that discovery has put into another draft, so that it
    does not change while an admin reviews it. A draft that this leaves with under half of its members is dropped.
    """
    example_counts = Counter(proposal_ids_by_example_id.values())
    inherited_ids = [
        find_continued_proposal(draft.utterance_ids, proposal_ids_by_example_id, example_counts)
        for draft in drafts
    ]
    owner_ids = {
        example_id: proposal_id
        for example_id, proposal_id in proposal_ids_by_example_id.items()
        if proposal_id in inherited_ids
    }
    matches = []
    for proposal_id, draft in zip(inherited_ids, drafts, strict=True):
        kept_ids = [example_id for example_id, owner_id in owner_ids.items() if owner_id == proposal_id]
        available_ids = {*draft.utterance_ids}.difference(owner_ids).union(kept_ids)
        if filtered_draft := filter_draft(draft, available_ids):
            matches.append((proposal_id, _keep_examples(filtered_draft, kept_ids)))
    return matches


def is_name_in_texts(suggested_name: str, texts: Iterable[str]) -> bool:
    """Return whether every word of `suggested_name` is a word of one of `texts`, which are read only as needed."""
    missing_words = set(_find_words(_ADDED_WORD_PATTERN.sub("", suggested_name)))
    for text in texts:
        missing_words.difference_update(_find_words(text))
        if not missing_words:
            return True
    return False


def _keep_examples(draft: IntentProposalDraft, kept_ids: Sequence[int]) -> IntentProposalDraft:
    example_count = max(len(kept_ids), len(draft.example_ids))
    return replace(
        draft,
        utterance_ids=tuple(dict.fromkeys((*draft.utterance_ids, *kept_ids))),
        example_ids=tuple(dict.fromkeys((*kept_ids, *draft.example_ids)))[:example_count],
    )


def _find_words(text: str) -> list[str]:
    return _WORD_PATTERN.findall(normalize_text(text))
