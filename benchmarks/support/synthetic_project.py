"""Fills a database with generated traffic, proposals and labels, without training or running a model."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from random import Random

import numpy as np
from sqlalchemy import Connection, insert

from slotscout.domain.examples import Example, TrainingData
from slotscout.domain.intent_proposals import IntentProposalDraft
from slotscout.domain.model_versions import Scores
from slotscout.domain.parses import Entity, Intent, NovelSlot, Parse
from slotscout.domain.proposals import MapPoint, Mention, ProposalDraft
from slotscout.domain.traffic import Activity, LogEntry, get_epoch_minute
from slotscout.domain.utterance_search import UtteranceLabel
from slotscout.services.intent_proposals import replace_open_intent_proposals
from slotscout.services.model_registry import register_version
from slotscout.services.project import Project
from slotscout.services.proposals import replace_open_proposals
from slotscout.services.utterances import label_utterances
from slotscout.storage import examples, prediction_cache, proposals, traffic
from slotscout.storage.database import get_database_time
from slotscout.storage.tables.traffic import activity
from slotscout.system.iteration import iter_chunks

_OUT_OF_SCOPE_CONFIDENCE = 0.3
_NOVEL_SLOT_RATIO = 0.1
_INTENT_PROPOSAL_SIZE = 100
_EMBEDDING_SIZE = 384
_LABELS_PER_ACTION = 20
_MAP_POINTS_PER_PROPOSAL = 3
_MINUTES_PER_MONTH = 30 * 24 * 60
_ACTIVITY_PER_MINUTE = Activity(600, 600, novel_utterance_count=40, total_latency_s=1.2)


def store_traffic(project: Project, source_examples: Sequence[Example], count: int) -> dict[int, Example]:
    """Store `count` distinct, parsed variants of `source_examples` in an empty project, and return them by id."""
    random = Random(0)
    examples_by_id = dict(enumerate(random.choices(source_examples, k=count), start=1))
    for chunk in iter_chunks(examples_by_id.items()):
        entries = []
        for utterance_id, example in chunk:
            parse = _generate_parse(f"{example.text} no. {utterance_id}", example, random)
            occurrence_count = min(int(random.paretovariate(2)), 100)
            entries += [LogEntry(parse.text, datetime.now(UTC), parse=parse)] * occurrence_count
        with project.database.write_transaction() as connection:
            traffic.upsert_log_entries(connection, entries)
    return examples_by_id


def generate_drafts(mentions: Sequence[Mention], draft_count: int) -> list[ProposalDraft]:
    """Divide `mentions` among drafts whose sizes follow Zipf's law. Appending mentions moves none of the others."""
    weights = [1 / rank for rank in range(1, draft_count + 1)]
    groups: list[list[Mention]] = [[] for _ in weights]
    for mention, group in zip(mentions, Random(0).choices(groups, weights, k=len(mentions)), strict=True):
        group.append(mention)
    return [ProposalDraft(f"type_{index}", None, len(group), group) for index, group in enumerate(groups)]


def populate_project(project: Project, source_examples: Sequence[Example], utterance_count: int) -> None:
    """Store utterances, and in proportion to them: spans, proposals, intent candidates and an admin's labels."""
    examples_by_id = store_traffic(project, source_examples, utterance_count)
    with project.database.write_transaction() as connection:
        _store_model_version(connection, source_examples)
        _store_slot_proposals(connection, examples_by_id)
        _store_intent_proposals(connection, list(examples_by_id)[::20])
        current_minute = get_epoch_minute(get_database_time(connection))
        minutes = [{"minute": current_minute - minutes_ago} for minutes_ago in range(_MINUTES_PER_MONTH)]
        connection.execute(insert(activity).values(asdict(_ACTIVITY_PER_MINUTE)), minutes)
    for chunk in iter_chunks(list(examples_by_id.items())[1::40], _LABELS_PER_ACTION):
        # Every other label has slots.
        labels = {
            utterance_id: UtteranceLabel(example.intent, example.slots if index % 2 else None)
            for index, (utterance_id, example) in enumerate(chunk)
        }
        label_utterances(project, labels)


def _generate_parse(text: str, example: Example, random: Random) -> Parse:
    intent = Intent(example.intent or "", random.betavariate(1.2, 0.3))
    is_out_of_scope = intent.confidence < _OUT_OF_SCOPE_CONFIDENCE
    entities = [Entity(slot.start, slot.end, slot.type, slot.get_text(text), 0.9) for slot in example.slots]
    novel_slots = [NovelSlot(0, 1, text[0], 0.9)] if random.random() < _NOVEL_SLOT_RATIO else []
    top_intent = Intent("", 0) if is_out_of_scope else intent
    return Parse(text, 1, top_intent, [intent], entities, novel_slots, is_out_of_scope)


def _store_model_version(connection: Connection, source_examples: Sequence[Example]) -> None:
    """Activate a version that has training data and no bundle."""
    register_version(
        connection,
        bundle_name="none",
        parent=None,
        training_set_id=examples.insert_training_set(connection, TrainingData(source_examples, ())),
        slot_types=sorted({slot.type for example in source_examples for slot in example.slots}),
        scores=Scores(0, None, None, None, {}, {}),
        rejection_reasons=None,
    )


def _store_slot_proposals(connection: Connection, examples_by_id: dict[int, Example]) -> None:
    random = Random(0)
    mentions = []
    for utterance_id, example in list(examples_by_id.items())[::2]:
        slot = random.choice(example.slots)
        previous_word = example.text[: slot.start].strip().rpartition(" ")[2]
        mentions.append(
            Mention(slot.start, slot.end, utterance_id, slot.get_text(example.text), previous_word)
        )
    proposal_ids = replace_open_proposals(connection, generate_drafts(mentions, len(examples_by_id) // 1_000))
    points = [
        MapPoint(random.random(), random.random(), proposal_id=proposal_id)
        for proposal_id in proposal_ids * _MAP_POINTS_PER_PROPOSAL
    ]
    proposals.replace_map_points(connection, points)


def _store_intent_proposals(connection: Connection, utterance_ids: Sequence[int]) -> None:
    """Group the utterances into proposals, and cache a random embedding for each."""
    drafts = [
        IntentProposalDraft(f"intent_{index}", None, tuple(member_ids), tuple(member_ids[:10]))
        for index, member_ids in enumerate(iter_chunks(utterance_ids, _INTENT_PROPOSAL_SIZE))
    ]
    replace_open_intent_proposals(connection, drafts)
    vectors = np.random.default_rng(0).normal(size=(len(utterance_ids), _EMBEDDING_SIZE)).astype(np.float16)
    keys = map(prediction_cache.get_embedding_key, utterance_ids)
    prediction_cache.insert_entries(connection, "graph", dict(zip(keys, map(bytes, vectors), strict=True)))
