"""Review of slot proposals: approve, reject, merge and split.

An example id here is the id of a `ProposalSpan`. Every operation raises `NotFoundError` for an unknown proposal
and `ConflictError` if the proposal's status does not allow it, or if it has changed since `revision`.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

from sqlalchemy import Connection

from slotscout.domain.decisions import (
    ReviewStatus,
    SpanReview,
    review_rejected_spans,
    select_validation_span_ids,
)
from slotscout.domain.history import ActionResult, HistoryEntry
from slotscout.domain.proposals import ProposalSpan, select_spans_to_show, split_spans
from slotscout.errors import InvalidInputError
from slotscout.services.decisions import (
    check_approved_count,
    check_example_ids,
    check_undecided,
    get_state,
    record_decision,
    store_decision,
)
from slotscout.services.jobs import schedule_automatic_retrain
from slotscout.services.project import Project
from slotscout.settings import Settings
from slotscout.storage import audit, decisions, history, proposal_queries, proposal_states, proposals
from slotscout.text.spans import Span


def approve_proposal(
    project: Project,
    proposal_id: int,
    slot_type: str,
    confirmed_spans: Mapping[int, Span] | None = None,
    excluded_ids: Collection[int] = (),
    revision: int | None = None,
    *,
    excluded_values: Collection[str] = (),
) -> ActionResult:
    """Approve a proposal as a new or an existing slot type, and schedule a retrain.

    `confirmed_spans` maps the ids of the approved examples to their boundaries. If it is None, every shown
    example that is not excluded is approved as it is. `excluded_values` excludes all spans with those values.
    """
    with project.database.write_transaction() as connection:
        check_undecided(connection, "slot", proposal_id, revision)
        span_ids = [*(confirmed_spans or ()), *excluded_ids]
        spans = proposal_queries.load_spans_to_review(connection, proposal_id, span_ids, excluded_values)
        check_example_ids(proposal_id, spans, span_ids)
        excluded_ids = {*excluded_ids, *_select_ids_by_value(proposal_id, spans, excluded_values)}
        reviews = _review_approved_spans(spans, confirmed_spans, excluded_ids)
        decisions.save_span_reviews(connection, proposal_id, reviews)
        return record_decision(connection, project.settings, "slot", proposal_id, slot_type)


def approve_with_corrections(
    project: Project,
    proposal_id: int,
    slot_type: str,
    corrected_spans: Mapping[int, Span],
    excluded_ids: Collection[int] = (),
    revision: int | None = None,
) -> ActionResult:
    """Approve every shown example that is not excluded, with new boundaries for those in `corrected_spans`.

    An admin who corrects one example has checked them all, so any correction marks them all as confirmed.
    """
    if not corrected_spans:
        return approve_proposal(project, proposal_id, slot_type, None, excluded_ids, revision)
    with project.database.read_transaction() as connection:
        revision = revision or get_state(connection, "slot", proposal_id).revision
        spans = proposal_queries.load_spans_to_review(connection, proposal_id)
    confirmed_spans = {
        **{span.id: span for span in _select_shown_spans(spans, excluded_ids)},
        **corrected_spans,
    }
    return approve_proposal(project, proposal_id, slot_type, confirmed_spans, excluded_ids, revision)


def auto_approve_proposal(
    connection: Connection, proposal_id: int, slot_type: str, settings: Settings
) -> None:
    """Approve a proposal in unattended mode, unless it has no shown example.

    No example is held out for the quality gate, because no admin has checked the labels.
    """
    check_undecided(connection, "slot", proposal_id)
    shown_spans = proposal_queries.load_spans_to_review(connection, proposal_id).values()
    if not shown_spans:
        return
    reviews = [SpanReview.from_span(span, "promoted") for span in shown_spans]
    decisions.save_span_reviews(connection, proposal_id, reviews)
    decision_id = store_decision(connection, "slot", proposal_id, slot_type)
    history.insert_entry(
        connection, "auto_approve", decision_id=decision_id, proposal_id=proposal_id, name=slot_type
    )
    schedule_automatic_retrain(connection, settings)


def reject_proposal(project: Project, proposal_id: int, revision: int | None = None) -> ActionResult:
    """Reject a proposal, and schedule the retrain after which its values are no longer detected."""
    with project.database.write_transaction() as connection:
        check_undecided(connection, "slot", proposal_id, revision)
        spans = proposal_queries.load_spans_by_value(connection, proposal_id)
        decisions.save_span_reviews(connection, proposal_id, review_rejected_spans(spans.values()))
        return record_decision(connection, project.settings, "slot", proposal_id, None)


def merge_proposals(
    project: Project,
    source_id: int,
    target_id: int,
    revision: int | None = None,
    target_revision: int | None = None,
) -> HistoryEntry:
    """Move all spans of the proposal `source_id` to the proposal `target_id`."""
    if source_id == target_id:
        raise InvalidInputError("same_proposal", "A proposal cannot be merged into itself.")
    with project.database.write_transaction() as connection:
        check_undecided(connection, "slot", source_id, revision)
        check_undecided(connection, "slot", target_id, target_revision)
        proposals.merge_spans(connection, source_id, target_id)
        proposal_states.mark_merged(connection, source_id, target_id)
        proposal_states.mark_edited(connection, target_id)
        audit.insert_entry(connection, "merge", f"proposal {source_id} into {target_id}")
        return history.insert_entry(connection, "merge", proposal_id=source_id, target_id=target_id)


def split_proposal(
    project: Project,
    proposal_id: int,
    example_ids: Collection[int],
    revision: int | None = None,
    *,
    values: Collection[str] = (),
) -> HistoryEntry:
    """Move spans to a new proposal, which is the entry's `target_id`.

    They are `example_ids`, the hidden spans with the same values, and all spans that have one of `values`.
    """
    with project.database.write_transaction() as connection:
        check_undecided(connection, "slot", proposal_id, revision)
        spans = proposal_queries.load_spans(connection, proposal_id)
        check_example_ids(proposal_id, spans, example_ids)
        selected_ids = {*example_ids, *_select_ids_by_value(proposal_id, spans, values)}
        remaining_spans, moved_spans = split_spans(spans.values(), selected_ids)
        if not remaining_spans:
            raise InvalidInputError(
                "nothing_left", "A split must leave at least one example in the proposal."
            )

        source_name = get_state(connection, "slot", proposal_id).suggested_name
        new_id = proposals.copy_proposal(connection, proposal_id, f"{source_name}_part")
        proposals.move_spans(connection, moved_spans, new_id)
        proposal_states.mark_edited(connection, proposal_id)
        shown_spans = [*select_spans_to_show(remaining_spans), *select_spans_to_show(moved_spans)]
        newly_shown_ids = [span.id for span in shown_spans if not span.is_shown]
        proposals.set_spans_shown(connection, newly_shown_ids)
        audit.insert_entry(connection, "split", f"proposal {new_id} from {proposal_id}")
        return history.insert_entry(
            connection,
            "split",
            proposal_id=proposal_id,
            target_id=new_id,
            example_count=len(moved_spans),
            shown_span_ids=newly_shown_ids,
        )


def _review_approved_spans(
    spans: Mapping[int, ProposalSpan],
    confirmed_spans: Mapping[int, Span] | None,
    excluded_ids: Collection[int],
) -> list[SpanReview]:
    for span_id in confirmed_spans or ():
        if span_id in excluded_ids:
            raise InvalidInputError(
                "contradictory_example", f"Example {span_id} is both confirmed and excluded."
            )

    status: ReviewStatus
    if confirmed_spans is not None:
        status = "confirmed"
        approved_spans = [
            _replace_boundaries(spans[span_id], boundaries) for span_id, boundaries in confirmed_spans.items()
        ]
    else:
        status = "accepted"
        approved_spans = _select_shown_spans(spans, excluded_ids)
    check_approved_count(len(approved_spans))

    validation_ids = select_validation_span_ids(approved_spans)
    return [
        *(
            SpanReview.from_span(span, status, is_validation=span.id in validation_ids)
            for span in approved_spans
        ),
        *(SpanReview.from_span(spans[span_id], "excluded") for span_id in excluded_ids),
    ]


def _select_ids_by_value(
    proposal_id: int, spans: Mapping[int, ProposalSpan], values: Collection[str]
) -> list[int]:
    """Return the ids of the spans that have one of `values`, each of which must occur."""
    if unknown_values := set(values) - {span.normalized_text for span in spans.values()}:
        raise InvalidInputError(
            "unknown_value", f"Proposal {proposal_id} has no value {min(unknown_values)!r}."
        )
    return [span.id for span in spans.values() if span.normalized_text in values]


def _select_shown_spans(
    spans: Mapping[int, ProposalSpan], excluded_ids: Collection[int] = ()
) -> list[ProposalSpan]:
    return [span for span in spans.values() if span.is_shown and span.id not in excluded_ids]


def _replace_boundaries(span: ProposalSpan, boundaries: Span) -> ProposalSpan:
    corrected_span = replace(span, start=boundaries.start, end=boundaries.end).strip_whitespace(span.text)
    if corrected_span is None:
        raise InvalidInputError(
            "invalid_span",
            f"[{boundaries.start}, {boundaries.end}) is not a valid span of example {span.id}, which has "
            f"{len(span.text)} characters. Offsets count code points, and the end is exclusive.",
        )
    return span if corrected_span == span else replace(corrected_span, is_corrected=True)
