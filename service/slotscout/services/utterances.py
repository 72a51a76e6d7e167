"""The inbox: searching and labeling the stored traffic."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from slotscout.domain.examples import AdminExample, Example
from slotscout.domain.history import ActionResult
from slotscout.domain.similarity import fuse_rankings, rank_by_embedding, rank_by_words
from slotscout.domain.utterance_search import (
    UtteranceFilter,
    UtteranceLabel,
    UtteranceOrder,
    UtteranceRecord,
)
from slotscout.errors import NotFoundError
from slotscout.services.examples import mask_sensitive_slots, replace_examples, validate_example
from slotscout.services.intents import check_intent_name
from slotscout.services.project import Project
from slotscout.settings import Settings
from slotscout.storage import admin_examples, prediction_cache, utterance_search

# The numbers of newest utterances that a similarity search compares by their words and by their embeddings.
_MAX_COMPARED_TEXTS = 3_000
_MAX_COMPARED_EMBEDDINGS = 10_000


def list_utterances(
    project: Project, utterance_filter: UtteranceFilter, order: UtteranceOrder, offset: int, limit: int
) -> list[UtteranceRecord]:
    with project.database.read_transaction() as connection:
        return utterance_search.search_utterances(connection, utterance_filter, order, offset, limit)


def list_similar_utterances(project: Project, utterance_id: int, limit: int) -> list[UtteranceRecord]:
    """Return an utterance, followed by the most similar ones. Raises `NotFoundError`.

    One ranking compares the words of the utterances that have the same nearest intent. The other compares the
    sentence embeddings that discovery has cached, which cover the traffic that the model does not understand.
    """
    with project.database.read_transaction() as connection:
        [record] = get_records(connection, [utterance_id])
        texts = utterance_search.load_texts_by_intent(connection, record.nearest_intent, _MAX_COMPARED_TEXTS)
        embeddings = prediction_cache.load_comparable_embeddings(
            connection, utterance_id, _MAX_COMPARED_EMBEDDINGS
        )
        ranking = fuse_rankings(
            rank_by_embedding(utterance_id, embeddings, limit), rank_by_words(record.text, texts, limit)
        )
        return utterance_search.load_records(
            connection, list(dict.fromkeys([utterance_id, *ranking]))[:limit]
        )


def label_utterances(
    project: Project, labels_by_id: Mapping[int, UtteranceLabel]
) -> tuple[ActionResult, list[UtteranceRecord]]:
    """Store the labels as one action, schedule a retrain, and return the labeled utterances.

    A label replaces the utterance's earlier one. If it has only an intent, slots that were labeled earlier stay.
    """
    with project.database.write_transaction() as connection:
        records = get_records(connection, list(labels_by_id))
        for intent in sorted({label.intent for label in labels_by_id.values() if label.intent}):
            check_intent_name(connection, intent)
        # The label of another utterance stays even if their texts differ only in letter case.
        typed_ids = [
            example_id
            for example_id, stored in admin_examples.load_by_texts(
                connection, (record.text for record in records)
            ).items()
            if stored.utterance_id is None
        ]
        replaced_ids = [*typed_ids, *admin_examples.load_by_utterance_ids(connection, list(labels_by_id))]
        added = [_create_example(record, labels_by_id[record.id], project.settings) for record in records]
        names = {"out of scope" if label.is_out_of_scope else label.intent for label in labels_by_id.values()}
        name = names.pop() if len(names) == 1 else None
        result = replace_examples(connection, project.settings, "label", replaced_ids, added, name)
        return result, utterance_search.load_records(connection, list(labels_by_id))


def get_records(connection: Connection, utterance_ids: Sequence[int]) -> list[UtteranceRecord]:
    """Return the utterances in order, or raise `NotFoundError`."""
    records = utterance_search.load_records(connection, utterance_ids)
    if missing_ids := set(utterance_ids) - {record.id for record in records}:
        raise NotFoundError(
            "unknown_utterance",
            f"There is no utterance {min(missing_ids)}. It may have expired or been erased.",
        )
    return records


def _create_example(record: UtteranceRecord, label: UtteranceLabel, settings: Settings) -> AdminExample:
    example = Example(record.text, label.intent, requested_slots=record.requested_slots)
    if label.slots is not None:
        example = validate_example(f"Utterance {record.id}", replace(example, slots=label.slots))
        example = mask_sensitive_slots(example, settings, original=Example(record.text, slots=record.slots))
        return AdminExample(example, record.id)
    earlier_label = record.label
    if label.intent and earlier_label and earlier_label.text and earlier_label.slots is not None:
        return AdminExample(replace(example, text=earlier_label.text, slots=earlier_label.slots), record.id)
    return AdminExample(example, record.id, is_intent_only=True)
