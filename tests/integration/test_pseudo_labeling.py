"""Propagation of review decisions through the traffic, and the replay buffer."""

from dataclasses import replace

import pytest

from slotscout.domain.decisions import ReviewedSpan
from slotscout.domain.examples import TrainingData
from slotscout.domain.parses import Entity
from slotscout.domain.traffic import Utterance
from slotscout.services.review import approve_proposal
from slotscout.text.spans import Span
from slotscout_training.continual.config import IncrementalConfig
from slotscout_training.continual.pseudo_labeling import PseudoLabeler
from slotscout_training.continual.replay import build_replay_buffer
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.demo import restaurant
from slotscout_training.discovery.traffic_reader import TrafficReader
from slotscout_training.jobs.snapshots import load_snapshot
from slotscout_training.model.checkpoint import load_checkpoint
from slotscout_training.progress import ignore_progress
from slotscout_training.tagger.tagger import load_tagger
from tests.support.factories import create_proposals, log_utterances, parse_example

SEATS = ("high chair", "booster seat", "window seat", "garden view", "bar stool")


@pytest.fixture
def trained_project(trained_home, open_project):
    return open_project()


def create_labeler(project, predict_teacher=None):
    with project.database.read_transaction() as connection:
        snapshot = load_snapshot(connection)
    parser = project.load_active_parser()
    teacher = TrafficReader(parser, load_tagger(parser.manifest.lineage.encoder, project.settings))
    if predict_teacher:
        teacher.predict_utterances = predict_teacher
    return PseudoLabeler(teacher, snapshot, ignore_progress)


def get_slots_by_text(examples):
    return {example.text: example.slots for example in examples}


def test_create_initial_labels_propagates_approved_value_except_where_excluded(trained_project):
    [proposal] = create_proposals(
        trained_project,
        ["a table for two with [a high chair](seat)", "a table for six with a [high chair](seat)"],
    )
    log_utterances(trained_project, "a table for four with a high chair", "are you open today")
    corrected_span, excluded_span = proposal.examples
    approve_proposal(
        trained_project,
        proposal.id,
        "seat",
        confirmed_spans={corrected_span.id: Span(23, 33)},
        excluded_ids=[excluded_span.id],
    )

    examples = create_labeler(trained_project).create_initial_labels()

    expected_examples = [
        parse_example(f"a table for [{size}](party_size) with a [high chair](seat)")
        for size in ("two", "four")
    ]
    assert get_slots_by_text(examples.values()) == get_slots_by_text(expected_examples)


def test_create_initial_labels_finds_unseen_values_of_approved_type_with_its_boundaries(trained_project):
    names = ("ann lee", "raj patel", "maria gomez", "tom becker", "li wang", "omar haddad")
    [proposal] = create_proposals(trained_project, [f"put it under [mr {name}](guest)" for name in names])
    approve_proposal(trained_project, proposal.id, "guest")
    expected = parse_example("please put it under [mr paul novak](guest)")
    log_utterances(trained_project, expected.text, "please send 40 dollars")

    slots_by_text = get_slots_by_text(create_labeler(trained_project).create_initial_labels().values())

    assert slots_by_text[expected.text] == expected.slots
    assert "please send 40 dollars" not in slots_by_text


def test_teach_other_values_trains_value_of_undecided_type_as_no_slot(trained_project, monkeypatch):
    monkeypatch.setattr(
        "slotscout.inference.predictor.decode_spans", lambda gains: []
    )  # the teacher finds no slot
    [proposal] = create_proposals(trained_project, ["use paypal to pay [ann lee](guest)"])
    approve_proposal(trained_project, proposal.id, "guest")
    labeler = create_labeler(trained_project)
    method = Span(4, 10)

    examples = labeler.create_initial_labels()

    assert [method.overlaps_any(example.ignored_spans) for example in examples.values()] == [True]
    [example] = labeler.teach_other_values(examples).values()
    assert not method.overlaps_any(example.ignored_spans)


def test_predict_labels_with_emoji_in_predicted_slots_trims_them(trained_project):
    [proposal] = create_proposals(trained_project, ["a table with a [booth](seat)"])
    approve_proposal(trained_project, proposal.id, "seat")
    expected = parse_example("a table with a [sofa](seat) 🙂 for [two](party_size) 🎉")
    log_utterances(trained_project, expected.text)
    predictor = trained_project.load_active_parser().predictor

    def extend_over_emoji(slot):
        end = slot.end + len(" 🙂")
        return Entity(slot.start, end, slot.type, expected.text[slot.start : end], confidence=1)

    def create_stub_model(slots):
        """Return a prediction function that finds `slots` in `expected.text`, each with the emoji after it."""

        def predict_utterances(utterances):
            for prediction in predictor.predict_utterances(utterances):
                if prediction.text == expected.text:
                    prediction = replace(prediction, entities=[extend_over_emoji(slot) for slot in slots])
                yield prediction

        return predict_utterances

    seat, party_size = expected.slots
    labeler = create_labeler(trained_project, predict_teacher=create_stub_model([party_size]))
    examples = labeler.predict_labels(create_stub_model([seat, party_size]))

    assert get_slots_by_text(examples.values())[expected.text] == expected.slots


@pytest.mark.parametrize(("decision_id", "expected_types"), [(1, ["party_size", "seat"]), (2, ["seat"])])
def test_create_initial_labels_drops_previous_label_only_after_newer_approval(
    trained_project, decision_id, expected_types
):
    def create_reviewed_span(span, slot_type, *, decision_id, utterance_id=1, status=None):
        return ReviewedSpan(
            span.start, span.end, utterance_id, decision_id, slot_type, status, is_validation=False
        )

    previous_example = parse_example("a table for [two](party_size) with a [booth](seat)")
    party_size, seat = previous_example.slots
    # Without training data, `party_size` counts as a type that the admin added and the teacher has learned.
    snapshot = Snapshot(
        training_data=TrainingData(train=(), validation=()),
        pseudo_labeled_examples={1: previous_example},
        utterances=[Utterance(id=1, text=previous_example.text, model_version=None, requested_slots=())],
        reviewed_spans=[
            create_reviewed_span(Span(0, 1), "party_size", decision_id=1, utterance_id=2),
            create_reviewed_span(seat, "seat", decision_id=2, status="confirmed"),
            create_reviewed_span(party_size, "table_number", decision_id=decision_id),
        ],
        last_decision_id=2,
    )
    parser = trained_project.load_active_parser()
    manifest = replace(parser.manifest, lineage=replace(parser.manifest.lineage, last_decision_id=1))
    teacher_parser = replace(parser, bundle=replace(parser.bundle, manifest=manifest))

    [example] = (
        PseudoLabeler(TrafficReader(teacher_parser, tagger=None), snapshot, ignore_progress)
        .create_initial_labels()
        .values()
    )

    assert [slot.type for slot in example.slots] == expected_types
    assert party_size.overlaps_any(example.ignored_spans) == ("party_size" not in expected_types)


def test_create_initial_labels_omits_validation_approvals(trained_project):
    [proposal] = create_proposals(
        trained_project, [f"a table for two with a [{seat}](seat)" for seat in SEATS]
    )
    approve_proposal(trained_project, proposal.id, "seat")

    labeler = create_labeler(trained_project)

    [validation_approval] = labeler.validation_approvals
    training_texts = [example.text for example in labeler.create_initial_labels().values()]
    assert len(training_texts) == len(SEATS) - 1
    assert validation_approval.text not in training_texts


def test_build_replay_buffer_divides_capacity_evenly_and_covers_every_type(trained_project):
    parser = trained_project.load_active_parser()
    examples = restaurant.generate_training_examples()
    stages = [examples[::2], examples[:4], examples[1::2]]

    buffer = build_replay_buffer(
        stages,
        load_checkpoint(parser.bundle),
        parser.predictor.tokenizer,
        IncrementalConfig(replay_buffer_size=44),
    )

    assert [len(exemplars) for exemplars in buffer] == [20, 4, 20]
    assert all(set(exemplars) <= set(stage) for exemplars, stage in zip(buffer, stages, strict=True))
    assert {slot.type for example in buffer[0] for slot in example.slots} == set(parser.labels.slot_types)
