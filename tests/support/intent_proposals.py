"""Factories for intent proposals that need no discovery."""

from string import ascii_lowercase

from slotscout.domain.intent_proposals import IntentProposalDraft
from slotscout.services.intent_proposals import list_intent_proposals, replace_open_intent_proposals
from tests.support.factories import load_stored_texts, load_utterance_ids, log_utterances


def generate_texts(prefix, count):
    """Return `count` distinct texts that start with `prefix`."""
    return [f"{prefix} {ascii_lowercase[index % 26]}{'o' * (index // 26)}" for index in range(count)]


def create_intent_drafts(project, texts_by_name):
    """Return one draft for each name, which shows its first ten texts. New texts are stored as traffic."""
    stored_texts = set(load_stored_texts(project))
    log_utterances(
        project, *(text for texts in texts_by_name.values() for text in texts if text not in stored_texts)
    )
    ids_by_text = load_utterance_ids(project)
    ids_by_name = {name: tuple(map(ids_by_text.get, texts)) for name, texts in texts_by_name.items()}
    return [IntentProposalDraft(name, None, ids, ids[:10]) for name, ids in ids_by_name.items()]


def create_intent_proposals(project, texts_by_name):
    """Store the drafts of `create_intent_drafts` as a discovery does, and return the open proposals."""
    drafts = create_intent_drafts(project, texts_by_name)
    with project.database.write_transaction() as connection:
        replace_open_intent_proposals(connection, drafts)
    return list_intent_proposals(project)
