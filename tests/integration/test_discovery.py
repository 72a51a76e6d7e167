"""The discover job and its prediction cache."""

import re
from random import Random

import numpy as np
import pytest
from sqlalchemy import func, select

from slotscout.domain.parses import Entity
from slotscout.errors import InvalidInputError
from slotscout.inference.predictor import Prediction, Predictor
from slotscout.services.erasure import erase_conversation
from slotscout.services.proposals import list_proposals
from slotscout.services.review import approve_proposal, reject_proposal
from slotscout.services.review_undo import undo_decision
from slotscout.services.slot_type_changes import retire_slot_type
from slotscout.storage import tables
from slotscout.storage.proposal_queries import load_map_points
from slotscout.text.spans import Span
from slotscout_training.demo import restaurant
from slotscout_training.discovery.config import DiscoveryConfig
from slotscout_training.jobs.cache_entries import deserialize_prediction, serialize_prediction
from slotscout_training.jobs.commit import commit_result
from slotscout_training.jobs.discover import run_discover_job
from slotscout_training.jobs.retrain import run_retrain_job
from slotscout_training.jobs.snapshots import load_snapshot
from slotscout_training.progress import ignore_progress
from tests.support.factories import log_utterances
from tests.support.stored_data import load_all_rows, read_stored_bytes

SEATS = ("high chair", "booster seat", "window seat", "garden view", "bar stool")
PARTY_SIZES = ("two", "three", "four", "five", "six", "seven", "eight", "ten")
HIGH_CHAIR_TEXTS = [f"a table for {size} with a high chair" for size in PARTY_SIZES]


@pytest.fixture
def trained_project(trained_home, open_project):
    return open_project()


@pytest.fixture
def unattended_project(trained_home, open_project):
    return open_project(unattended=True)


def run_discovery(project, progress=ignore_progress, **config_fields):
    """Run and commit the job, and return the open proposals."""
    commit_result(project.database, run_discover_job(project, progress, DiscoveryConfig(**config_fields)))
    return list_proposals(project)


def has_high_chair(proposal):
    return any("high chair" in value.text for value in proposal.top_values)


def count_cached_utterances(project):
    with project.database.read_transaction() as connection:
        return connection.scalar(
            select(func.count(tables.traffic.prediction_cache.c.utterance_id.distinct()))
        )


def load_approved_types(project):
    with project.database.read_transaction() as connection:
        return load_snapshot(connection).get_added_types()


def test_discovery_with_frequent_new_values_of_known_type_proposes_them(trained_project):
    openings = ("what are", "tell me", "i need", "give me", "say")
    branches = ("brooklyn", "harlem", "queens", "manhattan")
    texts = [f"{opening} your hours in {branch}" for opening in openings for branch in branches]
    for parse in trained_project.load_active_parser().parse_texts(texts[:4]):
        assert [entity.entity for entity in parse.entities] == ["branch"]
    log_utterances(trained_project, *texts, *(example.text for example in restaurant.generate_traffic()))

    [proposal] = [
        proposal
        for proposal in run_discovery(trained_project)
        if any(value.text == "brooklyn" for value in proposal.top_values)
    ]

    assert (proposal.known_type, proposal.nearest_type) == ("branch", "branch")


def generate_banking_texts():
    """Return traffic that the restaurant bot knows nothing about, with amounts, names and cities."""
    random = Random(0)
    names = ("ann lee", "raj patel", "maria gomez", "tom becker", "omar haddad", "sofia rossi", "ken sato")
    templates = (
        "please wire {amount} dollars to {name}",
        "why did {name} charge me {amount} euros",
        "my statement is wrong and i lost {amount} dollars",
        "has {name} received the payment",
        "{opening} i want to dispute a {noun}",
        "{opening} the {noun} looks suspicious",
    )
    return {
        random.choice(templates).format(
            amount=random.randint(5, 900),
            name=random.choice(names),
            opening=random.choice(("so", "well", "listen", "frankly", "honestly", "by the way")),
            noun=random.choice(("charge", "transaction", "withdrawal", "statement", "fee")),
        )
        for _ in range(600)
    }


def test_discovery_on_out_of_scope_traffic_separates_and_names_types(trained_project):
    log_utterances(trained_project, *sorted(generate_banking_texts()))

    proposals = run_discovery(trained_project)

    patterns_by_name = {"amount_of_money": r"\d+ (dollars|euros)", "person_name": "[a-z]+ [a-z]+"}
    assert {proposal.suggested_name for proposal in proposals} >= patterns_by_name.keys()
    for proposal in proposals[:3]:
        pattern = patterns_by_name[re.sub(r"_\d$", "", proposal.suggested_name)]
        assert all(re.fullmatch(pattern, span.normalized_text) for span in proposal.examples)


def test_discovery_after_approval_proposes_similar_values_as_no_other_type(trained_project):
    log_utterances(trained_project, *sorted(generate_banking_texts()))
    [proposal] = [
        found for found in run_discovery(trained_project) if found.suggested_name == "amount_of_money"
    ]
    approve_proposal(trained_project, proposal.id, "amount")

    known_types_by_value = {
        span.normalized_text: proposal.known_type
        for proposal in run_discovery(trained_project)
        for span in proposal.examples
    }

    assert known_types_by_value["ann lee"] is None
    assert {name for value, name in known_types_by_value.items() if value[0].isdigit()} <= {"amount"}


def test_retrain_after_out_of_scope_traffic_flags_values_but_no_other_words(trained_project):
    log_utterances(trained_project, *sorted(generate_banking_texts()))
    texts = ["honestly the withdrawal looks wrong", "why did paul novak charge me 12 dollars"]
    assert trained_project.load_active_parser().parse_texts(texts)[0].novel_slots

    commit_result(trained_project.database, run_retrain_job(trained_project, ignore_progress))

    parses = trained_project.load_active_parser().parse_texts(texts)
    assert [[slot.value for slot in parse.novel_slots] for parse in parses] == [
        [],
        ["paul novak", "12 dollars"],
    ]


def test_discovery_with_unreadable_tagger_setting_raises_error(trained_home, open_project, tmp_path):
    (tmp_path / "tagger.npz").write_text("not an archive")
    project = open_project(tagger=tmp_path / "tagger.npz")
    log_utterances(project, *HIGH_CHAIR_TEXTS)

    with pytest.raises(InvalidInputError, match=r"span tagger .*tagger\.npz cannot be read"):
        run_discovery(project)


def test_discovery_run_again_predicts_only_new_utterances(trained_project, monkeypatch):
    *old_texts, new_text = HIGH_CHAIR_TEXTS[:5]
    log_utterances(trained_project, *old_texts)
    [first_proposal] = run_discovery(trained_project)

    predicted_texts = set()
    predict_texts = Predictor.predict_texts

    def record_texts(predictor, texts, requested_slots=()):
        predicted_texts.update(texts)
        return predict_texts(predictor, texts, requested_slots)

    monkeypatch.setattr(Predictor, "predict_texts", record_texts)
    log_utterances(trained_project, new_text)
    [second_proposal] = run_discovery(trained_project)

    assert (second_proposal.id, second_proposal.span_count) == (first_proposal.id, 5)
    assert predicted_texts & {*old_texts, new_text} == {new_text}


def test_erase_conversation_after_discovery_deletes_cached_predictions(trained_project):
    log_utterances(trained_project, *HIGH_CHAIR_TEXTS, conversation_id="c-1")
    run_discovery(trained_project)
    assert count_cached_utterances(trained_project) == len(HIGH_CHAIR_TEXTS)

    erase_conversation(trained_project, "c-1")

    assert count_cached_utterances(trained_project) == 0
    with trained_project.database.read_transaction() as connection:
        map_points = load_map_points(connection)
    assert {point.proposal_id for point in map_points} == {None}


@pytest.mark.parametrize("erasure_fraction", [0.1, 0.35, 0.65])
def test_erase_conversation_during_discovery_leaves_no_span_or_prediction(trained_project, erasure_fraction):
    *retained_texts, erased_text = HIGH_CHAIR_TEXTS
    log_utterances(trained_project, *retained_texts)
    log_utterances(trained_project, erased_text, conversation_id="c-1")

    def erase_on_progress(stage, fraction):
        if fraction >= erasure_fraction:
            erase_conversation(trained_project, "c-1")

    [proposal] = filter(has_high_chair, run_discovery(trained_project, erase_on_progress, chunk_size=3))

    assert proposal.span_count == len(retained_texts)
    assert count_cached_utterances(trained_project) == len(retained_texts)


def test_erase_conversation_after_unattended_approval_leaves_no_value_in_database(unattended_project):
    texts = [f"a table for {size} with a {seat}" for size in PARTY_SIZES for seat in SEATS]
    log_utterances(unattended_project, *texts, conversation_id="c-1")
    run_discovery(unattended_project)
    assert load_approved_types(unattended_project)

    erase_conversation(unattended_project, "c-1")

    content = read_stored_bytes(unattended_project)
    assert not any(word in content for word in (b"chair", b"booster", b"window", b"stool"))
    assert not any(point.proposal_id for point in load_all_rows(unattended_project)["map_points"])


def test_discovery_with_one_repeated_sentence_proposes_nothing(unattended_project):
    sentence = HIGH_CHAIR_TEXTS[0]
    variants = [sentence.upper(), sentence.title(), *(sentence + "!" * count for count in range(40))]
    log_utterances(unattended_project, *[sentence] * 50, *variants)

    assert run_discovery(unattended_project) == []
    assert load_approved_types(unattended_project) == set()


def test_discovery_with_rejected_value_does_not_propose_it_again(trained_project):
    log_utterances(trained_project, *HIGH_CHAIR_TEXTS[:4])
    [proposal] = run_discovery(trained_project)
    reject_proposal(trained_project, proposal.id)
    log_utterances(trained_project, *HIGH_CHAIR_TEXTS[4:])

    assert run_discovery(trained_project) == []


def test_discovery_in_unattended_mode_approves_large_proposal(unattended_project):
    texts = [f"a table for {size} with a {seat}" for size in PARTY_SIZES for seat in SEATS]
    log_utterances(unattended_project, *texts)

    run_discovery(unattended_project)

    [slot_type] = load_approved_types(unattended_project)
    assert slot_type == "furniture"


@pytest.mark.parametrize("revoke", ["undo", "retire"])
def test_discovery_in_unattended_mode_leaves_revoked_values_for_review(unattended_project, revoke):
    texts = [f"a table for {size} with a {seat}" for size in PARTY_SIZES for seat in SEATS]
    log_utterances(unattended_project, *texts)
    run_discovery(unattended_project)
    if revoke == "undo":
        undo_decision(unattended_project, "slot", proposal_id=1)
    else:
        retire_slot_type(unattended_project, "furniture")
    log_utterances(unattended_project, *(f"book {text}" for text in texts))

    proposals = run_discovery(unattended_project)

    # After an undo, discovery updates the proposal again. After a retirement, it leaves it for the undo.
    assert sum(map(has_high_chair, proposals)) == (1 if revoke == "undo" else 2)
    assert load_approved_types(unattended_project) == set()


@pytest.mark.parametrize("decision", ["approve", "reject"])
def test_decision_during_discovery_stays_decided(trained_project, decision):
    log_utterances(trained_project, *HIGH_CHAIR_TEXTS, *(f"book {text}" for text in HIGH_CHAIR_TEXTS))
    [proposal] = filter(has_high_chair, run_discovery(trained_project))
    commit_callback = run_discover_job(trained_project, ignore_progress)

    if decision == "approve":
        span = proposal.examples[0]
        approve_proposal(trained_project, proposal.id, "seat", {span.id: Span(span.start - 2, span.end)})
    else:
        reject_proposal(trained_project, proposal.id)
    commit_result(trained_project.database, commit_callback)

    assert not any(map(has_high_chair, list_proposals(trained_project)))


def test_serialize_prediction_matches_stored_format():
    prediction = Prediction(
        text="to Oslo",
        word_offsets=[(0, 2), (3, 7)],
        intent_probabilities=np.array([0.25, 0.75], dtype=np.float32),
        entities=[Entity(start=3, end=7, entity="city", value="Oslo", confidence=0.5, role="to", group="1")],
        novelty_features=np.array([[1], [2]], dtype=np.float32),
        intent_confidences=np.array([0.125, 0.5], dtype=np.float32),
    )
    content = b'[[[0,2],[3,7]],[[3,7,"city","Oslo",0.5,"to","1",null]],[0.25,0.75],[0.125,0.5],[[1.0],[2.0]]]'

    assert serialize_prediction(prediction) == content
    restored_prediction = deserialize_prediction(prediction.text, content)
    assert restored_prediction.entities == prediction.entities
    assert serialize_prediction(restored_prediction) == content
