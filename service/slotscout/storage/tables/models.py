"""Tables of model versions and of the examples that they are trained on."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    Text,
    false,
    text,
)

from slotscout.storage.tables.base import ID_TYPE, UserText, UtcDateTime, create_utterance_id_column, metadata

examples = Table(
    "examples",
    metadata,
    Column("id", ID_TYPE, primary_key=True),
    Column("source", String(16), nullable=False),  # "file", "admin" or "model"
    Column("held_back", Boolean, key="is_validation", nullable=False),
    Column("text", UserText, nullable=False),
    Column("intent", Text),
    Column("slots", JSON, nullable=False),
    Column("doubtful", JSON, key="ignored_spans", nullable=False),
    Column("requested_slots", JSON, nullable=False),
    Column("decision_id", ID_TYPE, ForeignKey("audit.id"), index=True),  # set if `source` is "admin"
    create_utterance_id_column(nullable=True),  # set if the text is from the traffic
    Column("model_version", ID_TYPE, index=True),  # the owner, if `source` is "model"
    Column("training_set_id", ID_TYPE, index=True),  # the owner, if `source` is "file"
    # The following columns apply if `source` is "admin".
    Column(
        "is_intent_only", Boolean, nullable=False, server_default=false()
    ),  # a NULL intent is out of scope
    Column("text_key", String(32), index=True),  # the hash of the normalized text
    Column("added_by_id", ID_TYPE, index=True),  # a history entry
    Column("removed_by_id", ID_TYPE, index=True),  # a history entry; the row is kept only for its undo
)

# What the files of one `slotscout train` define besides examples. The versions that descend from it share the set.
training_sets = Table(
    "file_set",
    metadata,
    Column("id", ID_TYPE, primary_key=True),
    Column("rules", JSON, nullable=False),
    Column("slot_types", JSON, nullable=False),
)

model_versions = Table(
    "model_versions",
    metadata,
    Column("version", ID_TYPE, primary_key=True),
    Column("bundle", Text, key="bundle_name"),  # NULL once the bundle has been deleted
    Column("active", Boolean, key="is_active", nullable=False),
    Column("parent", ID_TYPE, ForeignKey("model_versions.version"), key="parent_version"),
    Column("created_at", UtcDateTime, nullable=False),
    Column("slot_types", JSON, nullable=False),
    Column("added_types", JSON, nullable=False),
    Column("scores", JSON, nullable=False),
    Column("gated", Boolean, key="is_gated", nullable=False),
    Column("refusals", JSON, key="rejection_reasons", nullable=False),
    Column("training_set_id", ID_TYPE),  # NULL if the training data is no longer stored
    Column("activation_id", ID_TYPE),  # the audit entry of the latest activation
    Column("is_pinned", Boolean, nullable=False, server_default=false()),
    # The size of the sample that `parse_diffs` comes from, and how many of its parses changed. NULL if unknown.
    Column("compared_parse_count", Integer),
    Column("changed_parse_count", Integer),
    Index(
        "one_active_model_version",
        "is_active",
        unique=True,
        sqlite_where=text("active"),
        postgresql_where=text("active"),
    ),
    sqlite_autoincrement=True,
)

# The bundles that this project has written and that no version refers to. Only these are ever deleted, because
# other projects may share the store.
unregistered_bundles = Table(
    "unregistered_bundles",
    metadata,
    Column("name", String(64), primary_key=True),
    Column("leased_until", UtcDateTime),  # NULL once the bundle is marked for deletion
    info={"is_transient": True},
)

# A sample of the utterances that a model version parses differently from its parent.
parse_diffs = Table(
    "changed_parses",
    metadata,
    Column("version", ID_TYPE, ForeignKey("model_versions.version"), primary_key=True),
    create_utterance_id_column(primary_key=True),
    Column("labels", JSON, nullable=False),  # [intent, slots, novel spans] of the parent and of the version
)
