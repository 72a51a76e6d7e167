"""Entries of the audit log, which records every change made by an admin or a worker."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

AuditAction = Literal[
    "approve",  # a proposal
    "reject",  # a proposal
    "merge",  # two proposals
    "split",  # a proposal
    "undo",  # an entry of the history, or an ingestion
    "teach",  # add an admin-created example
    "forget",  # delete an admin-created example, or erased utterances that a model has learned
    "rename",  # a slot type
    "retire",  # a slot type
    "start",  # a job
    "activate",  # a model version
    "erase",  # a conversation or an utterance
    "ingest",  # files of past conversations
]


@dataclass(frozen=True)
class AuditEntry:
    """One recorded change."""

    id: int
    created_at: datetime
    action: AuditAction
    subject: str
    """What was changed. Contains names and ids, never an utterance."""
    request_id: str | None
    """None for a change made by the command line or a worker."""
