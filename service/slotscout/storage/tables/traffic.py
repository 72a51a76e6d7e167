"""Tables of logged utterances and of what is derived from them."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    Text,
    false,
    func,
    literal_column,
    text,
)

from slotscout.storage.tables.base import ID_TYPE, UserText, UtcDateTime, create_utterance_id_column, metadata

# One row for each distinct text, with its latest parse.
utterances = Table(
    "utterances",
    metadata,
    Column("id", ID_TYPE, primary_key=True),
    Column("digest", String(32), key="text_hash", nullable=False, unique=True),
    Column("text", UserText, nullable=False),
    Column("count", ID_TYPE, key="occurrence_count", nullable=False),
    Column("first_seen", UtcDateTime, nullable=False),
    Column("last_seen", UtcDateTime, nullable=False, index=True),
    Column("requested_slots", JSON, nullable=False),  # when the row was inserted
    Column("model_version", ID_TYPE),  # produced `intent` and `slots`; NULL until a model has parsed the text
    Column("intent", Text),  # NULL if the text is out of scope
    Column("slots", JSON, nullable=False),
    Column("nearest_intent", Text),  # the first of the ranking, even if the text is out of scope
    Column("confidence", Float),  # of `nearest_intent`; NULL for a parse that was stored before revision 8
    Column("is_out_of_scope", Boolean, nullable=False, server_default=false()),
    Index("ix_utterances_scope", "is_out_of_scope", "confidence"),
    Index("ix_utterances_nearest_intent", "nearest_intent", "confidence"),
    sqlite_autoincrement=True,
)

# How much a label for an utterance is worth. The square keeps a frequent text with a fairly high confidence
# below a rarer one that is not understood. A query uses the index only if its constants are literals too.
_ONE = literal_column("1", Float)
_UNCERTAINTY = _ONE - func.coalesce(utterances.c.confidence, _ONE)
LABELING_PRIORITY = utterances.c.occurrence_count * _UNCERTAINTY * _UNCERTAINTY
Index("ix_utterances_priority", LABELING_PRIORITY, utterances.c.id)

# Links conversations to their utterances, so that a conversation can be erased.
conversations = Table(
    "conversations",
    metadata,
    Column("digest", String(32), key="conversation_hash", primary_key=True),
    create_utterance_id_column(primary_key=True),
    Column("count", ID_TYPE, key="occurrence_count", nullable=False),
    Column("last_seen", UtcDateTime, nullable=False, index=True),
)

# The runs of `slotscout ingest`.
ingestions = Table(
    "ingestions",
    metadata,
    Column("id", ID_TYPE, primary_key=True),
    Column("erasure_key", String(32), nullable=False),  # random; identifies the ingestion in the `ErasureLog`
    Column("created_at", UtcDateTime, nullable=False),
    Column("is_undone", Boolean, nullable=False),
    sqlite_autoincrement=True,
)

# The occurrences that an ingestion added. They are included in the counts of the utterance and of its
# conversation link, and are deleted with either, so that an undo never subtracts them a second time.
ingested_occurrences = Table(
    "ingested_occurrences",
    metadata,
    Column("id", ID_TYPE, primary_key=True),
    Column(
        "ingestion_id", ID_TYPE, ForeignKey("ingestions.id", ondelete="CASCADE"), nullable=False, index=True
    ),
    Column("utterance_id", ID_TYPE, ForeignKey("utterances.id", ondelete="CASCADE"), nullable=False),
    Column("conversation_hash", String(32)),
    Column("occurrence_count", ID_TYPE, nullable=False),
    ForeignKeyConstraint(
        ["conversation_hash", "utterance_id"],
        ["conversations.conversation_hash", "conversations.utterance_id"],
        ondelete="CASCADE",
    ),
    Index("ix_ingested_occurrences_link", "utterance_id", "conversation_hash"),
)

# Recently erased conversations, whose requests may still be in progress. `ErasureLog` is the permanent record.
erasures = Table(
    "erasures",
    metadata,
    Column("id", ID_TYPE, primary_key=True),
    Column("conversation_digest", String(32), key="conversation_hash", nullable=False, index=True),
    Column("erased_at", UtcDateTime, nullable=False),
)

# The novel slots in each utterance's latest parse.
novel_spans = Table(
    "novel_spans",
    metadata,
    create_utterance_id_column(primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, nullable=False),
    Column("confidence", Float, nullable=False),
    Column("model_version", ID_TYPE, nullable=False),
)

# Network outputs for utterances and spans, which jobs reuse between runs.
prediction_cache = Table(
    "encodings",
    metadata,
    create_utterance_id_column(primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, primary_key=True),
    Column("graph", String(16), key="graph_hash", nullable=False),
    Column("content", LargeBinary, nullable=False),
    Index(
        "ix_encodings_embeddings",
        "graph_hash",
        "utterance_id",
        sqlite_where=text("start = -1"),
        postgresql_where=text("start = -1"),
    ),
)

activity = Table(
    "activity",
    metadata,
    Column("minute", Integer, primary_key=True, autoincrement=False),  # since the Unix epoch
    Column("requests", Integer, key="request_count", nullable=False),
    Column("utterances", Integer, key="utterance_count", nullable=False),
    Column("flagged", Integer, key="novel_utterance_count", nullable=False),
    Column("seconds", Float, key="total_latency_s", nullable=False),
    Column("out_of_scope_count", Integer, nullable=False, server_default="0"),
)

# The parse requests that got an error response.
refused_requests = Table(
    "refused_requests",
    metadata,
    Column("minute", Integer, primary_key=True, autoincrement=False),  # since the Unix epoch
    Column("status", Integer, primary_key=True, autoincrement=False),
    Column("request_count", Integer, nullable=False),
)
