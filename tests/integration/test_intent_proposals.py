"""Storage and review of intent proposals, on both databases. The drafts are inserted directly."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from slotscout.domain.intent_proposals import IntentProposalDraft
from slotscout.errors import ConflictError
from slotscout.services.backup import create_backup, restore_backup
from slotscout.services.erasure import erase_conversation
from slotscout.services.intent_proposals import list_intent_proposals, replace_open_intent_proposals
from slotscout.services.intent_review import (
    approve_intent_proposal,
    reject_intent_proposal,
)
from slotscout.services.jobs import pin_active_version
from slotscout.services.proposals import list_proposals
from slotscout.services.retention import delete_expired_data
from slotscout.services.review_undo import undo_decision
from slotscout.storage import audit, model_versions, tables
from slotscout_training.jobs.snapshots import load_snapshot
from tests.support.factories import create_proposals, load_stored_texts, log_utterances
from tests.support.intent_proposals import create_intent_drafts, create_intent_proposals, generate_texts
from tests.support.model_versions import register_stub_version
from tests.support.stored_data import load_all_rows, read_stored_bytes

CARDS = generate_texts("block card", 14)
JOKES = generate_texts("tell joke", 5)


def store_drafts(project, drafts, **options):
    with project.database.write_transaction() as connection:
        replace_open_intent_proposals(connection, drafts, **options)
    return list_intent_proposals(project)


def load_reviews(project):
    with project.database.read_transaction() as connection:
        return load_snapshot(connection).reviewed_utterances


def expire_all_traffic(project):
    with project.database.write_transaction() as connection:
        connection.execute(
            update(tables.traffic.utterances).values(last_seen=datetime.now(UTC) - timedelta(days=31))
        )
    delete_expired_data(project)


def test_replace_with_same_cluster_keeps_id_and_examples_and_raises_revision_only_on_change(project):
    cards, jokes = create_intent_proposals(project, {"block_card": CARDS[:12], "tell_joke": JOKES})
    assert (cards.utterance_count, len(cards.examples)) == (12, 10)

    reranked = create_intent_proposals(project, {"tell_joke": JOKES, "block_card": CARDS[:12][::-1]})
    assert reranked == [jokes, cards]

    [grown] = create_intent_proposals(project, {"block_card": CARDS[::-1]})
    assert grown == replace(cards, revision=2, utterance_count=14, occurrence_count=14)
    with pytest.raises(ConflictError, match="has changed"):
        reject_intent_proposal(project, jokes.id, jokes.revision)


def test_replace_with_example_moved_to_other_draft_keeps_it_in_one_proposal(project):
    [cards] = create_intent_proposals(project, {"block_card": CARDS[:5]})

    kept, jokes = create_intent_proposals(
        project, {"block_card": CARDS[1:5], "tell_joke": [CARDS[0], *JOKES]}
    )

    assert kept == cards
    assert [example.text for example in jokes.examples] == JOKES


def test_replace_of_either_kind_leaves_other_kind_open(project):
    [cards] = create_intent_proposals(project, {"block_card": CARDS})
    [seats] = create_proposals(project, ["a [sofa](seat)"])

    assert create_intent_proposals(project, {"block_card": CARDS}) == [cards]
    assert list_proposals(project) == [seats]


def test_replace_with_cluster_decided_during_discovery_leaves_it_decided(project):
    cards, jokes = create_intent_proposals(project, {"block_card": CARDS[:12], "tell_joke": JOKES})
    drafts = create_intent_drafts(project, {"block_card": CARDS, "tell_joke": JOKES})
    approve_intent_proposal(project, cards.id, "block_card")
    reject_intent_proposal(project, jokes.id)
    reviews = load_reviews(project)

    assert store_drafts(project, drafts) == []
    assert load_reviews(project) == reviews


def test_replace_after_approval_is_learned_proposes_only_unreviewed_members_again(project):
    [cards] = create_intent_proposals(project, {"block_card": CARDS})
    approve_intent_proposal(project, cards.id, "block_card")
    drafts = create_intent_drafts(project, {"block_card": CARDS[9:]})
    assert store_drafts(project, drafts) == []

    [remainder] = store_drafts(project, drafts, last_decision_id=load_reviews(project)[0].decision_id)

    assert [example.text for example in remainder.examples] == CARDS[10:]


def test_decisions_label_only_shown_examples_and_hold_out_every_fifth(project):
    cards, jokes = create_intent_proposals(project, {"block_card": CARDS, "tell_joke": JOKES})
    approve_intent_proposal(project, cards.id, "lost", excluded_ids=[cards.examples[0].utterance_id])
    reject_intent_proposal(project, jokes.id)

    reviews = load_reviews(project)

    assert [(review.intent, review.status, review.provenance) for review in reviews] == [
        *[(None, "rejected", "admin")] * 5,
        ("lost", "excluded", "admin"),
        *[("lost", "accepted", "admin")] * 9,
        *[("lost", None, "model")] * 4,
    ]
    assert [index for index, review in enumerate(reviews) if review.is_validation] == [2, 8, 13]


def test_undo_revokes_decision_and_lets_discovery_continue_proposal(project):
    [cards] = create_intent_proposals(project, {"block_card": CARDS})
    approve_intent_proposal(project, cards.id, "block_card")
    decision_id = load_reviews(project)[0].decision_id

    assert undo_decision(project, "intent", cards.id, cards.revision).job.kind == "retrain"

    assert load_reviews(project) == []
    with project.database.read_transaction() as connection:
        assert audit.has_revoked_decision(connection, decision_id)
        assert not audit.has_revoked_decision(connection, decision_id - 1)
    assert create_intent_proposals(project, {"block_card": CARDS}) == [replace(cards, revision=2)]


def test_decision_during_rollback_lifts_pin(open_project):
    project = open_project()
    model = register_stub_version(project)
    [jokes] = create_intent_proposals(project, {"tell_joke": JOKES})
    with project.database.write_transaction() as connection:
        pin_active_version(connection, model.version)

    assert reject_intent_proposal(project, jokes.id).job.status == "queued"

    with project.database.read_transaction() as connection:
        assert not model_versions.find_active_version(connection).is_pinned


def test_retention_keeps_reviewed_examples_only(project):
    rooms = generate_texts("book room", 3)
    cards, jokes, _ = create_intent_proposals(
        project, {"block_card": CARDS, "tell_joke": JOKES, "book_room": rooms}
    )
    approve_intent_proposal(project, cards.id, "block_card")
    reject_intent_proposal(project, jokes.id)

    expire_all_traffic(project)

    assert load_stored_texts(project) == [*CARDS[:10], *JOKES]
    assert list_intent_proposals(project) == []
    assert b"book_room" not in read_stored_bytes(project)


@pytest.mark.parametrize("erasure_time", ["during discovery", "while open", "after approval"])
def test_erase_conversation_removes_member_and_name_derived_from_it(project, erasure_time):
    log_utterances(project, "call Zorblatt now", CARDS[0], conversation_id="c-1")
    calls = generate_texts("call", 3)
    drafts = create_intent_drafts(
        project, {"call_zorblatt": ["call Zorblatt now", *calls], "block_card_z": CARDS}
    )
    if erasure_time != "during discovery":
        proposal, _ = store_drafts(project, drafts)
    if erasure_time == "after approval":
        approve_intent_proposal(project, proposal.id, "call")

    erase_conversation(project, "c-1")
    if erasure_time == "during discovery":
        store_drafts(project, drafts)

    erased, cards = [*list_intent_proposals(project, "approved"), *list_intent_proposals(project)]
    assert (erased.suggested_name, erased.utterance_count) == (f"new_intent_{erased.id}", 3)
    assert (cards.suggested_name, cards.utterance_count) == ("block_card_z", 13)
    assert cards.revision == (1 if erasure_time == "during discovery" else 2)
    assert b"zorblatt" not in read_stored_bytes(project).lower()


def test_erase_conversation_keeps_name_of_existing_intent(open_project):
    project = open_project()
    log_utterances(project, "howdy", conversation_id="c-1")
    log_utterances(project, "yo")
    store_drafts(project, [IntentProposalDraft("greet", "greet", (1, 2), (1, 2))])

    erase_conversation(project, "c-1")

    assert [proposal.suggested_name for proposal in list_intent_proposals(project)] == ["greet"]


def test_restore_backup_keeps_intent_decisions_and_continues_ids(project, open_project, tmp_path):
    source = open_project(home=tmp_path / "source")
    [cards] = create_intent_proposals(source, {"block_card": CARDS})
    approve_intent_proposal(source, cards.id, "block_card")
    create_backup(source, tmp_path / "backup")

    restore_backup(project, tmp_path / "backup")

    assert load_all_rows(project)["intent_members"] == load_all_rows(source)["intent_members"]
    assert load_reviews(project) == load_reviews(source)
    assert create_intent_proposals(project, {"tell_joke": JOKES})[0].id == cards.id + 1
