"""The span tagger: decoding, the packaged weights, the file format and training."""

import math
import re
from itertools import islice, product
from random import Random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from slotscout.text.words import find_word_offsets
from slotscout_training.demo import restaurant
from slotscout_training.model.encoders import ENGLISH_ENCODER
from slotscout_training.progress import ignore_progress
from slotscout_training.tagger.decoding import compute_marginals
from slotscout_training.tagger.network import TaggerNetwork
from slotscout_training.tagger.tagger import SpanTagger
from slotscout_training.tagger.weights import PACKAGED_FILES, load_network, save_network
from slotscout_training.tagger_training.config import TaggerConfig
from slotscout_training.tagger_training.sources import create_catalog_source, unify_conventions
from slotscout_training.tagger_training.trainer import train_tagger
from tests.support.factories import parse_example

CPU = torch.device("cpu")
# The first letters of the members of `Tag`, in order.
TAG_LETTERS = "OBIES"


@pytest.fixture(scope="module")
def tagger():
    return SpanTagger(PACKAGED_FILES[ENGLISH_ENCODER], CPU)


def find_values(tagger, text):
    [tagged] = tagger.tag_texts([text])
    return [
        span.get_text(text) for span, probability in tagged.span_probabilities.items() if probability > 0.5
    ]


@given(st.lists(st.lists(st.floats(0.05, 1), min_size=5, max_size=5), max_size=4))
def test_compute_marginals_equals_sum_over_well_formed_sequences(probabilities):
    weights = {
        "".join(tags): math.prod(
            row[TAG_LETTERS.index(tag)] for row, tag in zip(probabilities, tags, strict=True)
        )
        for tags in product(TAG_LETTERS, repeat=len(probabilities))
        if re.fullmatch("(O|S|BI*E)*", "".join(tags))
    }

    def compute_probability(pattern):
        return sum(weight for tags, weight in weights.items() if re.match(pattern, tags)) / sum(
            weights.values()
        )

    marginals = compute_marginals(probabilities)

    for index, probability in enumerate(marginals.value_probabilities):
        assert probability == pytest.approx(compute_probability("." * index + "[^O]"))
    assert len(marginals.span_probabilities) == math.comb(len(probabilities) + 1, 2)
    for indices, probability in marginals.span_probabilities.items():
        tags = "S" if len(indices) == 1 else "B" + "I" * (len(indices) - 2) + "E"
        assert probability == pytest.approx(compute_probability("." * indices.start + tags))


def test_tag_texts_finds_values_and_no_other_words(tagger):
    text = "could you reimburse Ingrid Solheim 85 euros by next Friday"
    assert find_values(tagger, text) == ["Ingrid Solheim", "85 euros", "next Friday"]
    assert find_values(tagger, "i do not understand why this keeps happening") == []


def test_tag_texts_with_several_windows_covers_every_word_once(tagger):
    text = "i would really like to know more about it. " * 20 + "please call Ingrid Solheim"
    empty, tagged = tagger.tag_texts(["", text])

    assert (empty.word_offsets, empty.span_probabilities) == ([], {})
    assert tagged.word_offsets == find_word_offsets(text)
    assert len(tagged.word_states) == len(tagged.value_probabilities) == len(tagged.word_offsets)
    assert find_values(tagger, text) == ["Ingrid Solheim"]


def test_packaged_files_are_within_size_limit():
    assert (
        sum(path.stat().st_size for path in PACKAGED_FILES[ENGLISH_ENCODER].parent.glob("*.npz"))
        <= 12_000_000
    )


def test_catalog_examples_have_filled_placeholders_and_known_types(tagger):
    source = create_catalog_source(Random(0))

    for example in islice(source.examples, 2_000):
        assert "{" not in example.text
        assert all(slot.strip_whitespace(example.text) == slot for slot in example.slots)
        assert {slot.type for slot in example.slots} <= set(source.slot_types)
    assert tagger.type_names == tuple(source.slot_types)


def test_unify_conventions_strips_prepositions_joins_names_and_ignores_pronouns():
    example = unify_conventions(
        parse_example("tell [me](who) of [Ann](first_name) [Lee](last_name) [at noon](time)")
    )

    assert [slot.get_text(example.text) for slot in example.slots] == ["Ann Lee", "noon"]
    assert [span.get_text(example.text) for span in example.ignored_spans] == ["me"]


def test_save_network_after_training_preserves_difference_from_pretrained_encoder(tmp_path):
    config = TaggerConfig(layer_count=1, step_count=3, batch_size=4)
    network = train_tagger(
        ENGLISH_ENCODER, [restaurant.generate_training_examples()], CPU, ignore_progress, config
    )

    save_network(network, tmp_path / "tagger.npz")

    name = "encoder.encoder.layer.0.output.dense.weight"
    pretrained, trained, restored = (
        variant.state_dict()[name]
        for variant in (TaggerNetwork(ENGLISH_ENCODER, 1, ()), network, load_network(tmp_path / "tagger.npz"))
    )
    assert (restored - trained).norm() < 0.2 * (pretrained - trained).norm()
