"""Intent discovery on synthetic embeddings, in which each topic is a random direction plus noise."""

import re
from itertools import product
from random import Random
from string import ascii_lowercase
from zlib import crc32

import numpy as np
import pytest

from slotscout.domain.examples import Example
from slotscout.text.spans import Span
from slotscout_training.discovery.intents.matching import find_existing_intent
from slotscout_training.discovery.intents.naming import IntentNamer
from slotscout_training.discovery.intents.proposals import IntentCandidate, propose_intents
from slotscout_training.discovery.intents.terms import extract_terms
from slotscout_training.discovery.vectors import l2_normalize

DIMENSION = 384
PREFIXES = ("", "please ", "hello, ", "sorry, ", "ok ", "hey ")
SUFFIXES = ("", " please", " now", " thanks", " if you can", " for me")


def create_paraphrases(request, count):
    texts = [f"{prefix}{request}{suffix}" for prefix, suffix in product(PREFIXES, SUFFIXES)]
    return Random(request).sample(texts, count)


def embed_texts(texts_by_topic):
    """Return embeddings whose cosine similarity is about 0.7 within a topic and 0 between topics."""

    def create_direction(seed_text):
        return l2_normalize(np.random.default_rng(crc32(seed_text.encode())).standard_normal(DIMENSION))

    vectors = [
        create_direction(f"topic {topic}") + 0.65 * create_direction(text)
        for topic, texts in texts_by_topic.items()
        for text in texts
    ]
    return l2_normalize(np.array(vectors, dtype=np.float32).reshape(-1, DIMENSION))


def run_discovery(texts_by_topic, examples_by_intent=None, *, occurrence_counts=None):
    """Return the drafts and the candidates' texts. An utterance id is an index into those texts."""
    examples_by_intent = examples_by_intent or {}
    texts = [text for topic_texts in texts_by_topic.values() for text in topic_texts]
    candidates = [
        IntentCandidate(index, text, (occurrence_counts or {}).get(text, 1))
        for index, text in enumerate(texts)
    ]
    examples = [Example(text, intent) for intent, texts in examples_by_intent.items() for text in texts]
    drafts = propose_intents(
        candidates, embed_texts(texts_by_topic), examples, embed_texts(examples_by_intent)
    )
    return drafts, texts


def get_member_texts(drafts, texts):
    return [{texts[utterance_id] for utterance_id in draft.utterance_ids} for draft in drafts]


TRAFFIC = {
    "cancel": create_paraphrases("cancel my transfer", 12),
    "stolen": create_paraphrases("my card was stolen", 30),
    "pin": create_paraphrases("change the pin", 5),
}


def test_propose_intents_with_three_topics_returns_three_drafts_largest_first():
    drafts, texts = run_discovery(TRAFFIC)

    assert get_member_texts(drafts, texts) == [set(TRAFFIC[topic]) for topic in ("stolen", "cancel", "pin")]
    assert [draft.suggested_name for draft in drafts] == ["card_stolen", "cancel_transfer", "change_pin"]
    assert [len(set(draft.example_ids)) for draft in drafts] == [10, 10, 5]
    assert all(set(draft.example_ids) <= set(draft.utterance_ids) for draft in drafts)


def test_propose_intents_ranks_by_occurrence_count():
    drafts, _ = run_discovery(TRAFFIC, occurrence_counts={TRAFFIC["pin"][0]: 100})

    assert [draft.suggested_name for draft in drafts] == ["change_pin", "card_stolen", "cancel_transfer"]


def test_propose_intents_with_one_topic_returns_one_draft():
    drafts, texts = run_discovery({"stolen": TRAFFIC["stolen"]}, {"pin": TRAFFIC["pin"]})

    assert get_member_texts(drafts, texts) == [set(TRAFFIC["stolen"])]


def test_propose_intents_in_any_candidate_order_returns_same_members():
    reversed_traffic = {topic: texts[::-1] for topic, texts in reversed(TRAFFIC.items())}

    results = [run_discovery(traffic) for traffic in (TRAFFIC, reversed_traffic)]

    first, second = (
        [[texts[index] for index in draft.example_ids] for draft in drafts] for drafts, texts in results
    )
    assert first == second


def test_propose_intents_leaves_out_unrelated_utterances():
    nouns = ["tiger", "piano", "river", "cloud", "spoon", "chair", "planet", "window", "garden", "pencil"]
    tail = {noun: [f"what is a {noun}"] for noun in nouns}

    drafts, texts = run_discovery(TRAFFIC | tail)

    assert get_member_texts(drafts, texts) == [set(TRAFFIC[topic]) for topic in ("stolen", "cancel", "pin")]


@pytest.mark.parametrize(
    "texts",
    [
        [],
        ["close my account", "close the account", "account closure"],
        [
            "close my account",
            "Close my account!",
            "CLOSE  MY ACCOUNT",
            "close my account 2",
            "close my account?",
        ],
    ],
)
def test_propose_intents_with_fewer_than_four_distinct_utterances_returns_nothing(texts):
    assert run_discovery({"close": texts}, occurrence_counts=dict.fromkeys(texts, 50))[0] == []


def test_propose_intents_keeps_duplicates_as_members_but_not_as_examples():
    duplicates = [text.upper() for text in TRAFFIC["pin"]]

    [draft], _ = run_discovery({"pin": TRAFFIC["pin"] + duplicates}, {"cancel": TRAFFIC["cancel"]})

    assert sorted(draft.utterance_ids) == list(range(10))
    assert sorted(draft.example_ids) == list(range(5))


def create_random_texts(alphabet, count=300):
    random = Random(alphabet)
    return [
        " ".join(
            "".join(random.choices(alphabet, k=random.randint(3, 9))) for _ in range(random.randint(1, 3))
        )
        for _ in range(count)
    ]


KEYBOARD_RUNS = ["asdf", "qwerty", "jkl", "sdfsdfsdf", "aaaa", "zxcv", "asdasd", "lkjh"]


@pytest.mark.parametrize(
    "texts",
    [
        *map(
            create_random_texts,
            [ascii_lowercase, "asdfghjkl", "фывапролдж", "0123456789", "?!.,-", "ab12cd34"],
        ),
        [" ".join(pair) for pair in product(KEYBOARD_RUNS, repeat=2)],
        [character * length for character in "あ啊ก" for length in range(2, 8)],
    ],
)
def test_propose_intents_with_gibberish_proposes_only_language(texts):
    drafts, all_texts = run_discovery(
        {"gibberish": texts, "stolen": TRAFFIC["stolen"]}, occurrence_counts=dict.fromkeys(KEYBOARD_RUNS, 9)
    )

    assert get_member_texts(drafts, all_texts) == [set(TRAFFIC["stolen"])]


@pytest.mark.parametrize(
    ("texts", "expected_name"),
    [
        (
            [
                "bitte die karte sperren",
                "karte sofort sperren",
                "kannst du meine karte sperren",
                "karte sperren lassen",
            ],
            "karte_sperren",
        ),
        (
            ["отменить заказ", "хочу отменить заказ", "как отменить мой заказ", "можно отменить заказ"],
            "отменить_заказ",
        ),
        (["取消我的订单", "请取消这个订单", "我想取消昨天那笔订单", "怎么取消订单"], "取消_订单"),
        (
            ["アラームを設定して", "アラームの設定をお願い", "朝のアラームを設定", "アラームを設定したい"],
            "アラーム_設定",
        ),
        (["ยกเลิกการจอง", "ขอยกเลิกห้อง", "ช่วยยกเลิกให้หน่อย", "อยากยกเลิกตั๋ว"], "ยกเลิก"),
        (["thank you", "thank you so much", "thank you for your help", "ok thank you"], "thank_you"),
        (
            [
                "my card isn't working",
                "card not working",
                "why is the card not working",
                "the card isnt working",
            ],
            "card_not_working",
        ),
        (["top up my account", "can i top up", "how do i top up", "top up please"], "top_up"),
    ],
)
def test_propose_intents_in_any_script_suggests_readable_name(texts, expected_name):
    [draft], _ = run_discovery({"topic": texts}, {"pin": TRAFFIC["pin"]})

    assert draft.suggested_name == expected_name


def suggest_names(clusters, slot_value=None, existing_intents=()):
    """Name `clusters` of texts. Only the first text of each has a slot on `slot_value`."""
    cluster_terms = []
    for first_text, *other_texts in clusters:
        slots = [Span(*match.span()) for match in re.finditer(slot_value, first_text)] if slot_value else []
        cluster_terms.append(
            [extract_terms(first_text, slots), *(extract_terms(text, ()) for text in other_texts)]
        )
    namer = IntentNamer([terms for cluster in cluster_terms for terms in cluster], [], existing_intents)
    return [namer.suggest_name(member_terms) for member_terms in cluster_terms]


@pytest.mark.parametrize(
    ("value", "is_slot"),
    [
        ("zofia", True),
        ("Zofia", False),
        ("zofia@example.com", False),
        ("zk4417", False),
        ("monday", False),
    ],
)
def test_suggest_name_with_shared_personal_value_omits_it(value, is_slot):
    texts = create_paraphrases(f"just call {value}", 6)

    assert suggest_names([texts], value if is_slot else None) == ["call"]


def test_suggest_name_without_shared_word_returns_default():
    assert suggest_names([["zofia kowalska", "zofia nowak", "jan lis", "ewa maj"]]) == ["new_intent"]


def test_suggest_name_differs_from_existing_intents_and_earlier_names():
    names = suggest_names([TRAFFIC["cancel"]] * 30, existing_intents=["Transfer-Cancel"])

    assert len({"cancel_transfer", *names}) == 31
    assert all(re.fullmatch(r"cancel_transfer_[a-z]+", name) for name in names)


def create_cluster(center, noise, count, seed):
    directions = l2_normalize(np.random.default_rng(seed).standard_normal((count, DIMENSION)))
    return l2_normalize(center + noise * directions)


@pytest.mark.parametrize(
    ("offset", "noise", "nearest_intents", "expected_intent"),
    [
        pytest.param(0, 1.2, ["balance"] * 12, "balance", id="around the examples"),
        pytest.param(0.6, 0.6, ["balance"] * 12, None, id="beside the examples"),
        pytest.param(0, 1.2, ["balance", "greet"] * 6, None, id="mixed predictions"),
        pytest.param(0, 1.2, ["greet"] * 12, None, id="other examples are nearer"),
        pytest.param(0, 1.2, ["deleted"] * 12, None, id="no examples"),
    ],
)
def test_find_existing_intent_requires_examples_inside_cluster(
    offset, noise, nearest_intents, expected_intent
):
    balance, greet, other = np.eye(DIMENSION)[:3]
    examples = np.vstack([create_cluster(balance, 0.6, 8, seed=0), create_cluster(greet, 0.6, 8, seed=1)])
    members = create_cluster(balance + offset * other, noise, 12, seed=2)

    intent = find_existing_intent(members, nearest_intents, examples, ["balance"] * 8 + ["greet"] * 8)

    assert intent == expected_intent


def test_propose_intents_with_loose_paraphrases_of_examples_offers_their_intent():
    center = np.eye(DIMENSION)[0]
    candidates = [IntentCandidate(index, text, 1, "cancel") for index, text in enumerate(TRAFFIC["cancel"])]
    examples = [Example(text, "cancel") for text in create_paraphrases("stop the payment", 8)]
    other_texts = {"pin": TRAFFIC["pin"], "stolen": TRAFFIC["stolen"]}
    examples += [Example(text, intent) for intent, texts in other_texts.items() for text in texts]
    example_embeddings = np.vstack([create_cluster(center, 0.3, 8, seed=0), embed_texts(other_texts)])

    [draft] = propose_intents(
        candidates, create_cluster(center, 0.8, 12, seed=1), examples, example_embeddings
    )

    assert draft.existing_intent == "cancel"
