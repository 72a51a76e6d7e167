"""Search of the open proposals."""

from typing import get_args

from slotscout.domain.proposals import ProposalKind
from slotscout.domain.review_queue import QueueItem, QueueOrder, sort_items
from slotscout.services.project import Project
from slotscout.storage import review_queue


def count_open_proposals(project: Project) -> dict[ProposalKind, int]:
    with project.database.read_transaction() as connection:
        return {kind: review_queue.count_items(connection, kind) for kind in get_args(ProposalKind)}


def search_queue(
    project: Project, kind: ProposalKind, query: str, is_new: bool | None, order: QueueOrder
) -> list[QueueItem]:
    """Return the open proposals of `kind` that match `query`. `is_new` filters by whether they extend a label."""
    with project.database.read_transaction() as connection:
        items = review_queue.load_items(connection, kind)
        if query:
            matching_ids = review_queue.search_ids(connection, kind, query)
            items = [item for item in items if item.id in matching_ids]
    return sort_items((item for item in items if is_new in (None, item.existing_name is None)), order)
