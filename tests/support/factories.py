"""Factories for examples, stored traffic and proposals."""

import re
from datetime import UTC, datetime

from slotscout.data.formats.jsonl import format_jsonl
from slotscout.domain.examples import Example
from slotscout.domain.parses import Entity, Intent, NovelSlot, Parse
from slotscout.domain.proposals import Mention, ProposalDraft
from slotscout.domain.traffic import LogEntry
from slotscout.services.ingestion import store_log_entries
from slotscout.services.proposals import replace_open_proposals
from slotscout.storage.proposal_queries import list_open_proposals
from slotscout.storage.traffic import load_utterances
from slotscout.text.spans import Slot

ADMIN_TOKEN = "test-token"
ADMIN_HEADERS = {"Authorization": f"Bearer {ADMIN_TOKEN}"}

# Plain text, optionally followed by `[value](slot_type)`.
_SEGMENT_PATTERN = re.compile(r"([^\[]*)(?:\[(.*?)\]\((.*?)\))?")


def parse_example(markup, intent=None):
    """Build an example from markup such as `to [Oslo](city)`.

    This does not use the product's markup parser, so that it can provide expected values for that parser.
    """
    text = ""
    slots = []
    for plain_text, value, slot_type in _SEGMENT_PATTERN.findall(markup):
        text += plain_text
        if slot_type:
            slots.append(Slot(len(text), len(text) + len(value), slot_type))
            text += value
    return Example(text, intent, tuple(slots))


def write_examples(path, examples):
    """Write `examples` to `path` as JSON Lines, and return `path`."""
    path.write_text(format_jsonl(examples), encoding="utf-8")
    return path


def log_utterances(project, *texts, conversation_id=None):
    """Store `texts` as traffic without parses."""
    store_log_entries(project, [LogEntry(text, datetime.now(UTC), conversation_id) for text in texts])


def create_parse(markup, intent, confidence=0.95, *, out_of_scope=False, model_version=1):
    """Build a parse from markup. A slot of the type `novel` becomes a novel slot."""
    example = parse_example(markup)
    entities, novel_slots = [], []
    for slot in example.slots:
        value = slot.get_text(example.text)
        if slot.type == "novel":
            novel_slots.append(NovelSlot(slot.start, slot.end, value, confidence))
        else:
            entities.append(Entity(slot.start, slot.end, slot.type, value, confidence))
    ranking = [Intent(intent, confidence)]
    top_intent = Intent("", 0) if out_of_scope else ranking[0]
    return Parse(example.text, model_version, top_intent, ranking, entities, novel_slots, out_of_scope)


def store_parses(project, *parses):
    """Store `parses` as traffic, and return the id of each one's utterance."""
    store_log_entries(project, [LogEntry(parse.text, datetime.now(UTC), parse=parse) for parse in parses])
    ids_by_text = load_utterance_ids(project)
    return [ids_by_text[parse.text] for parse in parses]


def load_utterance_ids(project):
    with project.database.read_transaction() as connection:
        return {utterance.text: utterance.id for utterance in load_utterances(connection)}


def load_stored_texts(project):
    with project.database.read_transaction() as connection:
        return [utterance.text for utterance in load_utterances(connection)]


def create_drafts(project, *markup_groups):
    """Return one draft for each group of annotated utterances, which are stored as traffic if they are new.

    A draft is named after the type of its first slot.
    """
    example_groups = [[parse_example(markup) for markup in markup_group] for markup_group in markup_groups]
    stored_texts = set(load_stored_texts(project))
    texts = dict.fromkeys(example.text for examples in example_groups for example in examples)
    log_utterances(project, *(text for text in texts if text not in stored_texts))
    utterance_ids = load_utterance_ids(project)
    return [
        _create_draft(examples, utterance_ids, priority=-index)
        for index, examples in enumerate(example_groups)
    ]


def create_proposals(project, *markup_groups):
    """Store the drafts of `create_drafts` as a discovery does, and return the open proposals."""
    drafts = create_drafts(project, *markup_groups)
    with project.database.write_transaction() as connection:
        replace_open_proposals(connection, drafts)
        return list_open_proposals(connection)


def _create_draft(examples, utterance_ids, priority):
    mentions = []
    for example in examples:
        utterance_id = utterance_ids[example.text]
        for slot in example.slots:
            mentions.append(Mention(slot.start, slot.end, utterance_id, slot.get_text(example.text)))
    suggested_name = examples[0].slots[0].type
    return ProposalDraft(suggested_name, nearest_type=None, priority=priority, mentions=mentions)
