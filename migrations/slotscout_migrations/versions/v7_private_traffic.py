"""Replace the identifiers in stored text with surrogates, and count each conversation's occurrences.

The caller vacuums a SQLite file afterward, so that no old page remains.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from alembic import context, op

from slotscout.domain.examples import Example
from slotscout.domain.masking import MaskingPolicy
from slotscout.domain.traffic import truncate_requested_slots
from slotscout.text.hashing import hash_text
from slotscout.text.spans import Slot, Span
from slotscout.text.words import find_word_offsets, get_word_indices, normalize_text
from slotscout.values.kept_spans import create_masking_policy

revision = "7"
down_revision = "6"

_PAGE_SIZE = 1_000
_MAX_INDEXED_CHARACTERS = 500

_utterances = sa.table(
    "utterances",
    *map(sa.column, ("id", "digest", "text")),
    sa.column("slots", sa.JSON),
    sa.column("requested_slots", sa.JSON),
)
_examples = sa.table(
    "examples",
    *map(sa.column, ("id", "source", "utterance_id", "text")),
    sa.column("slots", sa.JSON),
    sa.column("requested_slots", sa.JSON),
)
_spans = sa.table("proposal_spans", *map(sa.column, ("id", "utterance_id", "start", "end", "value", "cue")))
_jobs = sa.table("jobs", *map(sa.column, ("id", "error")))


def upgrade() -> None:
    _count_link_occurrences()
    op.create_index("ix_erasures_conversation_digest", "erasures", ["conversation_digest"])

    settings = context.config.attributes["settings"]
    policy = create_masking_policy(settings)
    _mask_utterances(policy)
    _mask_admin_examples(policy)
    _mask_job_errors(policy)
    # Cached predictions hold slot values, and names were made of a proposal's most frequent value.
    op.execute("DELETE FROM encodings")
    op.execute("UPDATE proposals SET suggested_name = 'new_type_' || id")
    # No erasure could find these points. The next discovery replaces them.
    op.execute("DELETE FROM map_points WHERE proposal_id IS NOT NULL AND utterance_id IS NULL")


def _count_link_occurrences() -> None:
    """Attribute all occurrences of a linked utterance to its conversations.

    Which of them had no conversation id was not stored. So erasing all its conversations still deletes the text.
    """
    op.add_column("conversations", sa.Column("count", sa.BigInteger().with_variant(sa.Integer, "sqlite")))
    op.add_column("conversations", sa.Column("last_seen", sa.DateTime()))
    op.execute(
        """
        UPDATE conversations
        SET last_seen = utterances.last_seen,
            count = 1 + CASE WHEN conversations.digest = first_digest THEN utterances.count - link_count ELSE 0 END
        FROM utterances JOIN (
            SELECT utterance_id, min(digest) AS first_digest, count(*) AS link_count
            FROM conversations GROUP BY utterance_id
        ) AS links ON links.utterance_id = utterances.id
        WHERE conversations.utterance_id = utterances.id
        """
    )
    with op.batch_alter_table("conversations") as batch:
        batch.alter_column("count", nullable=False)
        batch.alter_column("last_seen", nullable=False)
    op.create_index("ix_conversations_last_seen", "conversations", ["last_seen"])


def _mask_utterances(policy: MaskingPolicy) -> None:
    for row in _iter_rows(_utterances):
        requested_slots = list(truncate_requested_slots(row.requested_slots))
        if requested_slots != row.requested_slots:
            _update_row(_utterances, row.id, requested_slots=requested_slots)
        text = policy.mask_utterance(row.text, _decode_slots(row.slots), row.requested_slots)
        if text != row.text:
            # The id keeps the hash unique if two texts get the same surrogates.
            _update_row(_utterances, row.id, text=text, digest=hash_text(f"{row.id}\0{text}"))
            op.execute(sa.update(_examples).where(_examples.c.utterance_id == row.id).values(text=text))
            _update_span_terms(row.id, text)


def _update_span_terms(utterance_id: int, text: str) -> None:
    """Derive the values and previous words of an utterance's proposal spans from its new `text`."""
    word_offsets = find_word_offsets(text)
    for row in op.get_bind().execute(sa.select(_spans).where(_spans.c.utterance_id == utterance_id)).all():
        span = Span(row.start, row.end)
        word_index = get_word_indices(word_offsets, span).start
        previous_word = Span(*word_offsets[word_index - 1]).get_text(text) if word_index else ""
        _update_row(
            _spans,
            row.id,
            value=normalize_text(span.get_text(text))[:_MAX_INDEXED_CHARACTERS],
            cue=previous_word.casefold()[:_MAX_INDEXED_CHARACTERS],
        )


def _mask_admin_examples(policy: MaskingPolicy) -> None:
    for row in _iter_rows(_examples, _examples.c.source == "admin"):
        example = Example(row.text, slots=_decode_slots(row.slots), requested_slots=row.requested_slots)
        _update_row(_examples, row.id, text=policy.mask_example(example).text)


def _mask_job_errors(policy: MaskingPolicy) -> None:
    """A database driver's error can quote a row."""
    for row in _iter_rows(_jobs, _jobs.c.error.is_not(None)):
        _update_row(_jobs, row.id, error=policy.mask_utterance(row.error))


def _decode_slots(document: Sequence[Sequence[Any]]) -> tuple[Slot, ...]:
    return tuple(Slot(start, end, slot_type) for start, end, slot_type, *_ in document)


def _iter_rows(table: sa.TableClause, *conditions: sa.ColumnElement[bool]) -> Iterator[sa.Row[Any]]:
    """Yield the matching rows by id, reading them in pages so that the caller can update them."""
    query = sa.select(table).where(*conditions).order_by(table.c.id).limit(_PAGE_SIZE)
    last_id = 0
    while rows := op.get_bind().execute(query.where(table.c.id > last_id)).all():
        yield from rows
        last_id = rows[-1].id


def _update_row(table: sa.TableClause, row_id: int, **values: object) -> None:
    op.execute(sa.update(table).where(table.c.id == row_id).values(values))
