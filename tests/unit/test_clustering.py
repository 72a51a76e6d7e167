"""Candidates, clustering, proposal drafting and boundary selection."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotscout.domain.parses import BuiltinEntity, Entity, Intent, NovelSlot, Parse
from slotscout.domain.traffic import Utterance
from slotscout.text.spans import Span
from slotscout.text.words import find_word_offsets
from slotscout_training.continual.boundary_refinement import select_words
from slotscout_training.discovery.analysis import Analysis, LabeledSpans
from slotscout_training.discovery.candidates import CandidateSpan, find_candidates
from slotscout_training.discovery.clustering import cluster_vectors, merge_fragments
from slotscout_training.discovery.config import DiscoveryConfig
from slotscout_training.discovery.naming import ClusterNamer
from slotscout_training.discovery.proposals import find_proposals
from slotscout_training.discovery.span_table import SpanRow, SpanTable
from slotscout_training.discovery.vectors import l2_normalize
from slotscout_training.jobs.cache_entries import deserialize_analysis, serialize_analysis
from slotscout_training.tagger.tagger import TaggedText

TEXT = "wire 40 dollars now"
WIRE, AMOUNT = Span(0, 4), Span(5, 15)


def create_parse(text=TEXT, **fields):
    return replace(Parse(text, 1, Intent("", 0), [], [], []), **fields)


def create_tagged_text(span_probabilities, text=TEXT):
    offsets = find_word_offsets(text)
    value_probabilities = [
        min(sum(value for span, value in span_probabilities.items() if span.overlaps(Span(*word))), 1)
        for word in offsets
    ]
    return TaggedText(offsets, np.zeros((len(offsets), 1)), value_probabilities, span_probabilities)


def get_spans(candidates):
    return [Span(candidate.start, candidate.end) for candidate in candidates]


def create_table(values, *, intent_id=0, scope_probability=1, **candidate_fields):
    """Return a table of equal vectors, with each of `values` in a different utterance."""
    rows = [
        SpanRow(
            Utterance(index, f"{value} {'x' * index}", None, ()),
            replace(CandidateSpan(0, len(value), 1, 1, 0, None, 0), **candidate_fields),
            scope_probability,
            intent_id,
        )
        for index, value in enumerate(values)
    ]
    vector, states = np.array([[1.0, 0]]), np.zeros((1, 4, 2), np.int8)
    labeled_spans = LabeledSpans(["seat"], states)
    return SpanTable(
        rows, states, vector.repeat(len(rows), 0), labeled_spans, vector, None, scope_probability
    )


def find_only_proposal(table, confidence=0.9, intents=(), reserved_names=()):
    confidences = np.full(len(table.rows), confidence)
    [finding] = find_proposals(table, confidences, ClusterNamer(table, None, intents), reserved_names)
    return finding


@pytest.mark.parametrize(("scope_probability", "expected_spans"), [(1, [WIRE, AMOUNT]), (0, [AMOUNT])])
def test_find_candidates_trusts_detector_only_in_scope(scope_probability, expected_spans):
    parse = create_parse(novel_slots=[NovelSlot(0, 4, "wire", 0.9)])
    candidates = find_candidates(parse, scope_probability, create_tagged_text({AMOUNT: 0.8}))
    assert get_spans(candidates) == expected_spans


def test_find_candidates_with_overlapping_votes_takes_best_supported_boundaries():
    parse = create_parse(
        builtin_entities=[BuiltinEntity(5, 15, "money", "40 dollars", None)],
        entities=[Entity(5, 7, "party_size", "40", 0.9)],
    )

    [candidate] = find_candidates(parse, 0, create_tagged_text({Span(5, 19): 0.6, AMOUNT: 0.4}))

    assert get_spans([candidate]) == [AMOUNT]
    assert (candidate.predicted_type, candidate.entity_confidence) == ("party_size", 0)


def test_find_candidates_omits_masked_value():
    text = "wire ** dollars now"
    assert find_candidates(create_parse(text), 1, create_tagged_text({AMOUNT: 1}, text)) == []


SPANS = st.lists(st.integers(0, len(TEXT)), min_size=2, max_size=2, unique=True).map(
    lambda ends: Span(*sorted(ends))
)


@given(st.dictionaries(SPANS, st.floats(0, 1)), st.lists(SPANS), st.floats(0, 1))
def test_find_candidates_with_any_votes_returns_ordered_disjoint_voted_spans(
    tagged_spans, novel_spans, scope
):
    parse = create_parse(novel_slots=[NovelSlot(span.start, span.end, "", 0.9) for span in novel_spans])

    candidates = find_candidates(parse, scope, create_tagged_text(tagged_spans))

    assert set(get_spans(candidates)) <= {*tagged_spans, *novel_spans}
    assert all(left.end <= right.start for left, right in pairwise(candidates))
    assert all(0 < candidate.value_probability <= 1 for candidate in candidates)


@pytest.mark.parametrize("candidate_count", [0, 2])
def test_serialize_analysis_round_trips_states_that_contain_newlines(candidate_count):
    candidates = [CandidateSpan(0, 4, 0.5, 1.5, 0.25, "a\nb", 0.75, "date")] * candidate_count
    analysis = Analysis(0.5, 3, candidates, np.full((candidate_count, 4, 2), ord("\n"), np.int8))

    restored = deserialize_analysis(serialize_analysis(analysis))

    assert (restored.scope_probability, restored.intent_id, restored.candidates) == (0.5, 3, candidates)
    np.testing.assert_array_equal(restored.span_states, analysis.span_states, strict=True)


@pytest.mark.parametrize("max_clustered_spans", [4_000, 50])
@pytest.mark.parametrize("type_count", [1, 3])
def test_cluster_vectors_with_separable_types_finds_one_cluster_per_type(max_clustered_spans, type_count):
    random = np.random.default_rng(0)
    type_ids = np.arange(120) % type_count
    vectors = l2_normalize(random.normal(size=(3, 300))[type_ids] + 0.6 * random.normal(size=(120, 300)))

    clusters = cluster_vectors(vectors, DiscoveryConfig(max_clustered_spans=max_clustered_spans))

    assert sorted(type_ids[cluster].tolist() for cluster in clusters) == [
        [type_id] * (120 // type_count) for type_id in range(type_count)
    ]


@pytest.mark.parametrize(
    ("values", "similarity", "expected_count"),
    [("xxxy", 0.6, 1), ("abxy", 0.6, 1), ("axyz", 0.6, 2), ("12xy", 0.6, 2), ("aaaa", 0.4, 2)],
)
def test_merge_fragments_merges_similar_cluster_with_single_or_shared_values(
    values, similarity, expected_count
):
    vectors = np.array([[1, 0]] * 5 + [[similarity, (1 - similarity**2) ** 0.5]] * 4)
    clusters = merge_fragments([np.arange(5, 9), np.arange(5)], vectors, list("abc12" + values))
    assert len(clusters) == expected_count


@pytest.mark.parametrize(
    ("intents", "scope_probability", "expected_name"),
    [
        (["greet", "faq/hours"], 1, "faq_hours_slot"),
        (["greet", "faq/hours"], 0.1, "new_type"),
        ([], 1, "new_type"),
    ],
)
def test_find_proposals_without_tagger_takes_no_name_from_traffic(intents, scope_probability, expected_name):
    table = create_table(["zorblatt"] * 4, intent_id=1, scope_probability=scope_probability)
    assert find_only_proposal(table, intents=intents).draft.suggested_name == expected_name


def test_find_proposals_with_name_in_use_adds_suffix():
    finding = find_only_proposal(
        create_table(["today"] * 4, builtin_kind="date"), reserved_names={"date", "date_2"}
    )
    assert finding.draft.suggested_name == "date_3"


def test_find_proposals_with_dominant_value_ranks_other_values_early():
    draft = find_only_proposal(create_table(["booth"] * 9 + ["sofa"])).draft
    assert [mention.normalized_text for mention in draft.mentions[:3]] == ["booth", "sofa", "booth"]


def test_find_proposals_auto_approves_only_large_confident_new_type():
    values = ["booth", "sofa"] * 10
    known_type_finding = find_only_proposal(create_table(values, predicted_type="seat", entity_confidence=1))

    assert find_only_proposal(create_table(values)).can_auto_approve
    assert (known_type_finding.draft.known_type, known_type_finding.can_auto_approve) == ("seat", False)
    assert not find_only_proposal(create_table(values[1:])).can_auto_approve
    assert not find_only_proposal(create_table(values), confidence=0.5).can_auto_approve


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=8), st.data())
def test_select_words_returns_best_run_that_overlaps_current_words(scores, data):
    index = data.draw(st.integers(0, len(scores) - 1))

    first, last = select_words(scores, [index])

    assert first <= index <= last
    assert sum(scores[first : last + 1]) == max(
        sum(scores[start:stop]) for start in range(index + 1) for stop in range(index + 1, len(scores) + 1)
    )
