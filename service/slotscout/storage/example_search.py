"""The filter and the paging of the examples of a proposal of either kind."""

from typing import Any

from sqlalchemy import Connection, Select

from slotscout.domain.proposals import ExampleFilter, ProposalKind
from slotscout.storage.proposal_states import MEMBER_ID_COLUMNS, MEMBER_TABLES
from slotscout.storage.tables.traffic import utterances
from slotscout.storage.text_search import match_substring


def filter_examples(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    kind: ProposalKind,
    proposal_id: int,
    example_filter: ExampleFilter,
) -> Select[*tuple[Any, ...]]:
    """Limit `query`, which joins members with their utterances, to one page of a proposal, highest id first."""
    example_id = MEMBER_ID_COLUMNS[kind]
    query = query.where(
        MEMBER_TABLES[kind].c.proposal_id == proposal_id, example_id < example_filter.before_id
    )
    if example_filter.example_ids:
        query = query.where(example_id.in_(example_filter.example_ids))
    if example_filter.query:
        query = query.where(match_substring(connection, utterances.c.text, example_filter.query))
    return query.order_by(None).order_by(example_id.desc()).limit(example_filter.limit)
