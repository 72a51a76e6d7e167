"""Slot proposals, which are clusters of spans that may be a new slot type, and the state of any proposal."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from slotscout.text.spans import Span

# Both kinds share one sequence of ids.
ProposalKind = Literal["slot", "intent"]
ProposalStatus = Literal["open", "superseded", "approved", "rejected", "merged"]

# The statuses from which a proposal can be approved, rejected, merged or split. A superseded proposal is no
# longer listed, but an admin may still be reviewing it.
UNDECIDED_STATUSES: tuple[ProposalStatus, ...] = ("open", "superseded")

# The number of a proposal's spans that are shown to the admin as its examples.
MAX_SHOWN_SPANS = 10

_MemberT = TypeVar("_MemberT", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Mention(Span):
    """A span of a stored utterance. Mentions are equal if their utterance and offsets are."""

    utterance_id: int
    normalized_text: str = field(default="", compare=False)
    previous_word: str = field(default="", compare=False)


@dataclass(frozen=True)
class ProposalDraft:
    """A proposal that discovery has produced and that is not stored yet."""

    suggested_name: str
    nearest_type: str | None
    priority: float
    """Proposals are listed in descending order of priority."""
    mentions: Sequence[Mention]
    """In order of preference for being shown as an example."""
    known_type: str | None = None
    """The existing slot type of which the mentions appear to be new values."""


@dataclass(frozen=True)
class DraftMatch:
    """How a draft is stored: the proposal that it updates, if any, and the mentions to add."""

    inherited_id: int | None
    shown_mentions: Sequence[Mention]
    hidden_mentions: Sequence[Mention]


@dataclass(frozen=True)
class ProposalState:
    """The name and the review state of a stored proposal."""

    kind: ProposalKind
    suggested_name: str
    status: ProposalStatus
    merged_into_id: int | None
    revision: int
    """Increases when the members change or the proposal is reopened, but not when it is decided."""


@dataclass(frozen=True, slots=True)
class ProposalSpan(Span):
    """A stored span of a proposal."""

    id: int
    text: str
    """The text of the whole utterance."""
    normalized_text: str
    """The normalized text of the span."""
    is_shown: bool
    is_corrected: bool = False
    """Whether an admin has changed the boundaries that discovery proposed."""


@dataclass(frozen=True, slots=True)
class TermCount:
    """A value or a context word, and the number of a proposal's spans that have it."""

    text: str
    count: int


@dataclass(frozen=True)
class Proposal:
    """A slot proposal with the statistics that an admin reviews."""

    id: int
    revision: int
    status: ProposalStatus
    suggested_name: str
    span_count: int
    nearest_type: str | None
    known_type: str | None
    """The existing slot type of which the spans appear to be new values. Approving under that name extends it."""
    top_values: list[TermCount]
    top_previous_words: list[TermCount]
    daily_span_counts: list[int]
    """The number of spans first seen on each recent day, ending with today."""
    examples: list[ProposalSpan]
    """The shown spans."""


@dataclass(frozen=True)
class ExampleFilter:
    """A page of a proposal's examples. An empty `query` or `example_ids` is no condition."""

    before_id: int
    limit: int
    query: str = ""
    """A part of the utterance, in any letter case."""
    example_ids: Sequence[int] = ()


@dataclass(frozen=True)
class MapPoint:
    """A 2D projection of one span of a known type or of a proposal. Coordinates are in [0, 1]."""

    x: float
    y: float
    slot_type: str | None = None
    proposal_id: int | None = None
    utterance_id: int | None = None
    """The utterance from which a proposal's point is derived."""


def match_drafts(
    drafts: Iterable[ProposalDraft], proposal_ids_by_shown_mention: Mapping[Mention, int]
) -> list[DraftMatch]:
    """Match each draft to the open proposal that it continues, if there is one.

    A draft that contains more than half of a proposal's shown spans inherits that proposal's id and keeps
    those spans, so a discovery does not change the examples that an admin is reviewing. The draft's other
    mentions are shown, in order, until the proposal has `MAX_SHOWN_SPANS`.
    """
    shown_counts = Counter(proposal_ids_by_shown_mention.values())
    return [_match_draft(draft, proposal_ids_by_shown_mention, shown_counts) for draft in drafts]


def find_continued_proposal(
    members: Iterable[_MemberT], proposal_ids_by_example: Mapping[_MemberT, int], example_counts: Counter[int]
) -> int | None:
    """Return the id of a proposal that has more than half of its shown examples among `members`, or None."""
    overlap_counts = Counter(
        proposal_ids_by_example[member] for member in members if member in proposal_ids_by_example
    )
    for proposal_id, overlap_count in overlap_counts.most_common():
        if 2 * overlap_count > example_counts[proposal_id]:
            return proposal_id
    return None


def _match_draft(
    draft: ProposalDraft, proposal_ids_by_shown_mention: Mapping[Mention, int], shown_counts: Counter[int]
) -> DraftMatch:
    proposal_id = find_continued_proposal(draft.mentions, proposal_ids_by_shown_mention, shown_counts)
    if proposal_id is None:
        return DraftMatch(None, draft.mentions[:MAX_SHOWN_SPANS], draft.mentions[MAX_SHOWN_SPANS:])
    new_mentions = [
        mention for mention in draft.mentions if proposal_ids_by_shown_mention.get(mention) != proposal_id
    ]
    show_count = max(MAX_SHOWN_SPANS - shown_counts[proposal_id], 0)
    return DraftMatch(proposal_id, new_mentions[:show_count], new_mentions[show_count:])


def split_spans(
    spans: Collection[ProposalSpan], selected_ids: Collection[int]
) -> tuple[list[ProposalSpan], list[ProposalSpan]]:
    """Partition a proposal's spans into those that remain and those that move to a new proposal.

    The selected spans move, along with every hidden span that has the normalized text of one of them.
    """
    selected_texts = {span.normalized_text for span in spans if span.id in selected_ids}
    remaining_spans, moved_spans = [], []
    for span in spans:
        if span.id in selected_ids or (not span.is_shown and span.normalized_text in selected_texts):
            moved_spans.append(span)
        else:
            remaining_spans.append(span)
    return remaining_spans, moved_spans


def select_spans_to_show(spans: Iterable[ProposalSpan]) -> list[ProposalSpan]:
    """Return up to `MAX_SHOWN_SPANS` spans: those that are already shown, then the lowest ids."""
    return sorted(spans, key=lambda span: (not span.is_shown, span.id))[:MAX_SHOWN_SPANS]
