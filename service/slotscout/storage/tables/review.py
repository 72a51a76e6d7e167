"""Tables of proposals, of the decisions on them and of the audit log."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    Text,
    false,
)

from slotscout.storage.tables.base import (
    ID_TYPE,
    IndexedText,
    UtcDateTime,
    create_utterance_id_column,
    metadata,
)

# Slot proposals, whose members are in `proposal_spans`, and intent proposals.
proposals = Table(
    "proposals",
    metadata,
    Column("id", ID_TYPE, primary_key=True),
    Column("status", String(16), nullable=False, index=True),
    Column("suggested_name", Text, nullable=False),
    Column("nearest_type", Text),
    Column("usefulness", Float, key="priority", nullable=False),
    Column("updated_at", UtcDateTime, nullable=False),
    Column("shaped", Boolean, key="is_manually_edited", nullable=False),  # discovery leaves it unchanged
    Column("merged_into", ID_TYPE, key="merged_into_id"),
    Column("known_type", Text),
    Column("kind", String(16), nullable=False, server_default="slot"),
    Column("revision", Integer, nullable=False, server_default="1"),
    Column("existing_intent", Text),
    # An intent proposal's size when its members last had every word of `suggested_name`; NULL if that is unknown.
    Column("named_member_count", Integer),
    # An admin has undone or renamed a decision on it, so unattended mode leaves its values alone.
    Column("is_admin_handled", Boolean, nullable=False, server_default=false()),
    sqlite_autoincrement=True,
)

proposal_spans = Table(
    "proposal_spans",
    metadata,
    Column("id", ID_TYPE, primary_key=True),
    Column("proposal_id", ID_TYPE, ForeignKey("proposals.id", ondelete="CASCADE"), nullable=False),
    create_utterance_id_column(),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("shown", Boolean, key="is_shown", nullable=False),
    Column("verdict", String(16), key="review_status"),
    Column("held_back", Boolean, key="is_validation", nullable=False),
    Column("value", IndexedText, key="normalized_text", nullable=False),
    Column("cue", IndexedText, key="previous_word", nullable=False),
    Column("day", Integer, key="first_seen_day", nullable=False),  # `first_seen`, as an ordinal
    Column("merged_from", ID_TYPE, key="merged_from_id"),  # the span's proposal before any merge
    Column("is_corrected", Boolean, nullable=False, server_default=false()),
    Index("ix_proposal_spans_shown", "proposal_id", "is_shown"),
    Index("ix_proposal_spans_value", "proposal_id", "normalized_text"),
    Index("ix_proposal_spans_cue", "proposal_id", "previous_word"),
    Index("ix_proposal_spans_day", "proposal_id", "first_seen_day"),
    sqlite_autoincrement=True,
)

intent_members = Table(
    "intent_members",
    metadata,
    Column("proposal_id", ID_TYPE, ForeignKey("proposals.id", ondelete="CASCADE"), primary_key=True),
    create_utterance_id_column(primary_key=True),
    Column("position", Integer, nullable=False),  # the shown members first, then from most to least typical
    Column("is_shown", Boolean, nullable=False),
    Column("review_status", String(16)),
    Column("is_validation", Boolean, nullable=False, server_default=false()),
    Index("ix_intent_members_shown", "proposal_id", "is_shown"),
)

# Approvals and rejections. A decision has the id of its audit entry. A rejection has no slot type and no intent.
decisions = Table(
    "decisions",
    metadata,
    Column("id", ID_TYPE, ForeignKey("audit.id"), primary_key=True),
    Column("proposal_id", ID_TYPE, ForeignKey("proposals.id"), nullable=False, unique=True),
    Column("slot_type", Text),
    Column("intent", Text),
)

# The renames, merges and retirements that can be undone. A change has the id of its audit entry.
slot_type_changes = Table(
    "slot_type_changes",
    metadata,
    Column("id", ID_TYPE, ForeignKey("audit.id"), primary_key=True),
    Column("kind", String(16), nullable=False),
    Column("name", Text, nullable=False),
    Column("new_name", Text),  # NULL for a retirement
    Column("approvals", JSON, nullable=False),
    Column("example_slots", JSON, nullable=False),
)

# What admins have done, with what is needed to undo it. It has ids and approved names, and no text of the traffic.
history = Table(
    "history",
    metadata,
    Column("id", ID_TYPE, primary_key=True),
    Column("created_at", UtcDateTime, nullable=False),
    Column("action", String(16), nullable=False),
    Column("decision_id", ID_TYPE, index=True),  # the action's first audit entry; NULL for a merge or a split
    Column("job_id", ID_TYPE),  # the retrain that the action requested
    Column("proposal_id", ID_TYPE, index=True),
    Column("target_id", ID_TYPE, index=True),  # the proposal that received spans
    Column("name", Text),
    Column("new_name", Text),
    Column("example_count", Integer, nullable=False, server_default="0"),
    Column("shown_span_ids", JSON),  # the spans that a split began to show
    Column("is_undone", Boolean, nullable=False, server_default=false()),
    sqlite_autoincrement=True,
)

audit = Table(
    "audit",
    metadata,
    Column("id", ID_TYPE, primary_key=True),
    Column("at", UtcDateTime, key="created_at", nullable=False),
    Column("action", String(16), nullable=False),
    Column("subject", Text, nullable=False),
    Column("request_id", String(64)),
    Column("teaches", Boolean, key="is_decision", nullable=False),  # it changes what a model should learn
    Column("revokes", ID_TYPE, key="revoked_decision_id"),  # the earliest decision that the entry revokes
    sqlite_autoincrement=True,
)

# Coordinates for the console's map of spans.
map_points = Table(
    "map_points",
    metadata,
    Column("id", ID_TYPE, primary_key=True),
    Column("x", Float, nullable=False),
    Column("y", Float, nullable=False),
    Column("slot_type", Text),
    Column("proposal_id", ID_TYPE, ForeignKey("proposals.id", ondelete="CASCADE")),
    create_utterance_id_column(nullable=True),
)
