"""Intent discovery on sentence embeddings alone, without a trained model.

A logistic regression on the embeddings stands in for the model's intent classifier.
"""

import time
import tracemalloc
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import click
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from benchmarks.support.command import benchmark_command
from benchmarks.support.reporting import Row, print_table
from benchmarks.support.workspace import Workspace
from slotscout.data.loader import load_dataset
from slotscout.domain.examples import Example
from slotscout.domain.intent_proposals import IntentProposalDraft
from slotscout.domain.labels import Labels
from slotscout_training.discovery.intents.proposals import IntentCandidate, propose_intents
from slotscout_training.discovery.vectors import Vectors
from slotscout_training.model.encoders import ENGLISH_ENCODER, create_network
from slotscout_training.model.sentence_encoder import SentenceEncoder

# CLINC's label for requests that have no intent.
NO_INTENT = "oos"
KNOWN_INTENT_RATIO = 0.25
LABELED_EXAMPLE_RATIO = 0.1
HIDDEN_INTENT_COUNT = 6
MIN_HIDDEN_INTENT_EXAMPLES = 60
EXAMPLES_PER_KNOWN_INTENT = 30
FALSE_REJECTION_RATE = 0.15
REVIEWED_PROPOSAL_COUNT = 20
SCALE_CANDIDATE_COUNT = 20_000


@dataclass(frozen=True)
class Corpus:
    """Examples and their sentence embeddings [example, dimension]."""

    examples: list[Example]
    embeddings: Vectors

    def __add__(self, other: "Corpus") -> "Corpus":
        return Corpus(self.examples + other.examples, np.vstack([self.embeddings, other.embeddings]))

    @property
    def intents(self) -> list[str]:
        return [str(example.intent) for example in self.examples]

    def select_examples(self, indices: Sequence[int]) -> "Corpus":
        return Corpus([self.examples[index] for index in indices], self.embeddings[list(indices)])


@click.option("--seed", "seeds", multiple=True, type=int, default=range(5), show_default=True)
@benchmark_command
def main(data_directory: Path, workspace: Workspace, seeds: Sequence[int]) -> None:
    """Score intent proposals against the gold intents, and measure the time and memory that they take."""

    @cache
    def load(dataset: str, split: str) -> Corpus:
        return load_corpus(data_directory, workspace, dataset, split)

    rows: list[Row] = []
    for dataset in ("banking77", "clinc150"):
        runs = [measure_clustering(load(dataset, "train"), load(dataset, "test"), seed) for seed in seeds]
        rows.append([dataset, *np.mean(runs, axis=0).tolist()])
    print_table(["Dataset", "NMI", "ARI", "Unassigned", "NMI, pooled", "ARI, pooled"], rows)

    rows = []
    for dataset in ("massive-en", "banking77", "clinc150"):
        counts = sum((measure_review(load(dataset, "train"), seed) for seed in seeds), Counter[str]())
        rows.append(
            [
                dataset,
                counts["found_intents"] / (HIDDEN_INTENT_COUNT * len(seeds)),
                counts["correct_members"] / counts["approved_members"],
                counts["correct_members"] / counts["hidden_candidates"],
                f"{counts['correct_offers']} of {counts['offers']}",
                counts["correct_offers"] / counts["known_proposals"],
            ]
        )
    print_table(["Dataset", "Intents found", "Precision", "Recall", "Correct offers", "Offer recall"], rows)

    traffic = load("clinc150", "train") + load("banking77", "train")
    print_table(["Candidates", "CPU time", "Peak memory"], [measure_scale(traffic, load("clinc150", "test"))])


def load_corpus(data_directory: Path, workspace: Workspace, dataset: str, split: str) -> Corpus:
    """Return one file of `dataset`. Its embeddings are cached in `workspace`."""
    examples = list(load_dataset([data_directory / dataset / f"{split}.jsonl.gz"]).examples)
    path = workspace.get_cache_path(f"embeddings.{dataset}.{split}.npy")
    if not path.exists():
        encoder_name = workspace.encoder or ENGLISH_ENCODER
        _, tokenizer = create_network(encoder_name, examples, Labels().extend_labels(examples))
        encoder = SentenceEncoder(encoder_name, tokenizer, torch.device("cpu"))
        np.save(path, encoder.embed_texts([example.text for example in examples]))
    return Corpus(examples, np.load(path))


def measure_clustering(train: Corpus, test: Corpus, seed: int) -> list[float]:
    """Cluster the unlabeled training utterances together with the test set, and score every test utterance.

    An utterance that is in no proposal is scored as a cluster of its own, and then as part of one pooled cluster.
    """
    random = Random(seed)
    train, test = (
        corpus.select_examples([index for index, intent in enumerate(corpus.intents) if intent != NO_INTENT])
        for corpus in (train, test)
    )
    intent_counts = Counter(train.intents)
    known_intents = random.sample(sorted(intent_counts), round(KNOWN_INTENT_RATIO * len(intent_counts)))
    labeled_counts = {
        intent: round(LABELED_EXAMPLE_RATIO * intent_counts[intent]) for intent in known_intents
    }
    labeled, unlabeled = split_corpus(train, labeled_counts, random)

    cluster_ids = np.full(len(test.examples), -1)
    for cluster_id, draft in enumerate(discover_intents(test + unlabeled, labeled)):
        cluster_ids[[index for index in draft.utterance_ids if index < len(cluster_ids)]] = cluster_id
    singleton_ids = np.where(cluster_ids < 0, -1 - np.arange(len(cluster_ids)), cluster_ids)
    metrics = (normalized_mutual_info_score, adjusted_rand_score)
    return [
        *(metric(test.intents, singleton_ids) for metric in metrics),
        (cluster_ids < 0).mean(),
        *(metric(test.intents, cluster_ids) for metric in metrics),
    ]


def measure_review(train: Corpus, seed: int) -> Counter[str]:
    """Hide some intents, discover on the traffic that a simple detector rejects, and simulate a review."""
    random = Random(seed)
    intent_counts = Counter(intent for intent in train.intents if intent != NO_INTENT)
    large_intents = [intent for intent, count in intent_counts.items() if count >= MIN_HIDDEN_INTENT_EXAMPLES]
    hidden_intents = random.sample(large_intents, HIDDEN_INTENT_COUNT)
    labeled_counts = {
        intent: min(EXAMPLES_PER_KNOWN_INTENT, count // 2)
        for intent, count in intent_counts.items()
        if intent not in hidden_intents
    }
    labeled, traffic = split_corpus(train, labeled_counts, random)

    classifier = LogisticRegression(C=20).fit(labeled.embeddings, labeled.intents)
    confidences = classifier.predict_proba(traffic.embeddings).max(axis=1)
    scores = (traffic.embeddings @ labeled.embeddings.T).max(axis=1) * np.sqrt(confidences)
    threshold = np.quantile(scores[np.isin(traffic.intents, list(labeled_counts))], FALSE_REJECTION_RATE)
    candidates = traffic.select_examples(np.flatnonzero(scores < threshold).tolist())
    drafts = discover_intents(candidates, labeled, classifier.predict(candidates.embeddings).tolist())
    return review_drafts(drafts, candidates.intents, hidden_intents, labeled_counts)


def review_drafts(
    drafts: Sequence[IntentProposalDraft],
    gold_intents: Sequence[str],
    hidden_intents: Collection[str],
    known_intents: Collection[str],
) -> Counter[str]:
    """Approve the first drafts under the gold intent of half of their examples, and check all drafts' offers."""
    counts = Counter(hidden_candidates=sum(intent in hidden_intents for intent in gold_intents))
    found_intents = set()
    for rank, draft in enumerate(drafts):
        intent_counts = Counter(gold_intents[index] for index in draft.example_ids)
        [(intent, example_count)] = intent_counts.most_common(1)
        is_approvable = 2 * example_count >= len(draft.example_ids)
        counts["known_proposals"] += is_approvable and intent in known_intents
        if draft.existing_intent:
            counts["offers"] += 1
            counts["correct_offers"] += 2 * intent_counts[draft.existing_intent] >= len(draft.example_ids)
        if rank < REVIEWED_PROPOSAL_COUNT and is_approvable and intent in hidden_intents:
            found_intents.add(intent)
            counts["approved_members"] += len(draft.utterance_ids)
            counts["correct_members"] += sum(gold_intents[index] == intent for index in draft.utterance_ids)
    counts["found_intents"] = len(found_intents)
    return counts


def measure_scale(traffic: Corpus, labeled: Corpus) -> Row:
    """Return the CPU time and the peak allocated memory of one discovery. Tracing is slow, so it runs twice."""
    candidates = traffic.select_examples(range(SCALE_CANDIDATE_COUNT))
    start_time = time.process_time()
    discover_intents(candidates, labeled)
    cpu_time_s = time.process_time() - start_time
    tracemalloc.start()
    discover_intents(candidates, labeled)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return [f"{SCALE_CANDIDATE_COUNT:,}", f"{cpu_time_s:.1f} s", f"{peak_bytes / 1e6:.0f} MB"]


def split_corpus(corpus: Corpus, labeled_counts: dict[str, int], random: Random) -> tuple[Corpus, Corpus]:
    """Return a random sample with `labeled_counts` examples of each intent, and the other examples."""
    intents = np.array(corpus.intents)
    labeled_indices = {
        index
        for intent, count in labeled_counts.items()
        for index in random.sample(np.flatnonzero(intents == intent).tolist(), count)
    }
    other_indices = [index for index in range(len(intents)) if index not in labeled_indices]
    return corpus.select_examples(sorted(labeled_indices)), corpus.select_examples(other_indices)


def discover_intents(
    traffic: Corpus, labeled: Corpus, nearest_intents: Sequence[str] | None = None
) -> list[IntentProposalDraft]:
    """Return the drafts for `traffic`, whose labels are not used. An utterance id is an index into `traffic`."""
    candidates = [
        IntentCandidate(
            index, example.text, nearest_intent=nearest_intents[index] if nearest_intents else None
        )
        for index, example in enumerate(traffic.examples)
    ]
    return propose_intents(candidates, traffic.embeddings, labeled.examples, labeled.embeddings)


if __name__ == "__main__":
    main()
