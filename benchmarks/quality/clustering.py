"""Semi-supervised clustering of slot mentions, following the protocol of Wu et al. 2022.

75% of the slot types are known, and they are labeled in 10% of the utterances. All mentions in the other
utterances are clustered, without knowing the number of types.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

import click
import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from benchmarks.support.command import benchmark_command
from benchmarks.support.reporting import print_table
from benchmarks.support.workspace import Workspace
from slotscout.bundle.manifest import Lineage
from slotscout.data.loader import load_dataset
from slotscout.domain.evaluation import SpanScore
from slotscout.domain.examples import Example, TrainingData
from slotscout.domain.labels import Labels
from slotscout.domain.traffic import SpanKey, Utterance
from slotscout.pipeline.parser import Parser
from slotscout.settings import Settings
from slotscout.text.spans import Slot, Span
from slotscout_training.discovery.analysis import Analysis, SpanAnalyzer
from slotscout_training.discovery.candidates import CandidateSpan
from slotscout_training.discovery.clustering import cluster_vectors
from slotscout_training.discovery.naming import ClusterNamer
from slotscout_training.discovery.span_table import build_span_table
from slotscout_training.export.bundle_builder import build_bundle
from slotscout_training.model.encoders import ENGLISH_ENCODER, create_network
from slotscout_training.model.trainer import SamplingPool, train_network
from slotscout_training.progress import ignore_progress
from slotscout_training.tagger.tagger import SpanTagger

DEFAULT_DATASETS = ("atis-roles", "atis", "camrest676", "woz-hotel", "woz-attr")
# With this suffix on a dataset's name, every pair of role and type is a separate type.
ROLES_SUFFIX = "-roles"
MIN_TYPE_MENTIONS = 16
KNOWN_TYPE_RATIO = 0.75
LABELED_EXAMPLE_RATIO = 0.1
VALIDATION_EXAMPLE_COUNT = 20
TRAINING_STEP_COUNT = 300
# The gold type of a span that overlaps no slot.
NO_TYPE = ""

# The cluster id of every span. A key's `utterance_id` is an index into the unlabeled examples.
ClusterAssignment = dict[SpanKey, int]


class ClusteringScores(NamedTuple):
    """NMI and ARI are None if the spans have fewer than two gold types."""

    nmi: float | None
    ari: float | None
    unknown_type_nmi: float | None
    unknown_type_ari: float | None
    matched_f1: float


@click.option("--seed", "seeds", multiple=True, type=int, default=range(5), show_default=True)
@click.argument("datasets", nargs=-1)
@benchmark_command
def main(data_directory: Path, workspace: Workspace, datasets: Sequence[str], seeds: Sequence[int]) -> None:
    """Score discovery's clusters against the gold slot types, averaged over the seeds."""
    tagger_path = workspace.load_or_train_tagger(data_directory)
    rows = []
    for dataset in datasets or DEFAULT_DATASETS:
        runs = [
            workspace.load_or_compute(
                f"clustering.{dataset}.seed{seed}",
                dict[str, ClusteringScores],
                partial(measure_clustering, data_directory, tagger_path, dataset, seed),
            )
            for seed in seeds
        ]
        for span_source in runs[0]:
            rows.append([dataset, span_source, *average_scores([run[span_source] for run in runs])])
    print_table(
        ["Dataset", "Spans", "NMI", "ARI", "NMI, unknown types", "ARI, unknown types", "Matched F1"], rows
    )


def average_scores(runs: Sequence[ClusteringScores]) -> list[float | None]:
    """Return the mean of every score over the runs in which it is defined."""
    means = []
    for values in zip(*runs, strict=True):
        defined_values = [value for value in values if value is not None]
        means.append(fmean(defined_values) if defined_values else None)
    return means


def measure_clustering(
    data_directory: Path, tagger_path: Path, dataset: str, seed: int
) -> dict[str, ClusteringScores]:
    """Return the scores for clustering the "gold" spans, and for clustering the spans that were "extracted"."""
    random = Random(seed)
    examples = load_examples(data_directory, dataset)
    slot_types = sorted({slot.type for example in examples for slot in example.slots})
    known_types = set(random.sample(slot_types, round(KNOWN_TYPE_RATIO * len(slot_types))))
    random.shuffle(examples)
    labeled_count = round(LABELED_EXAMPLE_RATIO * len(examples))
    labeled_examples = [ignore_other_types(example, known_types) for example in examples[:labeled_count]]
    unlabeled_examples = examples[labeled_count:]

    training_data = TrainingData(
        train=labeled_examples[VALIDATION_EXAMPLE_COUNT:],
        validation=labeled_examples[:VALIDATION_EXAMPLE_COUNT],
    )
    parser = train_model(training_data, seed)
    analyzer = SpanAnalyzer(parser, SpanTagger(tagger_path, torch.device("cpu")))
    analyses_by_source = {
        "gold": analyze_gold_slots(analyzer, unlabeled_examples),
        "extracted": analyzer.analyze_utterances(unlabeled_examples),
    }
    scores = {}
    for span_source, analyses in analyses_by_source.items():
        assignment = cluster_spans(analyzer, unlabeled_examples, analyses, labeled_examples)
        scores[span_source] = score_clusters(assignment, unlabeled_examples, known_types)
    return scores


def load_examples(data_directory: Path, dataset_name: str) -> list[Example]:
    """Load the train, dev and test sets as one list, in which the slots of rare types are ignored spans."""
    directory = data_directory / dataset_name.removesuffix(ROLES_SUFFIX)
    dataset = load_dataset(sorted(directory.glob("*.jsonl.gz")))
    dataset.raise_for_errors()

    def remove_role(slot: Slot) -> Slot:
        is_role_in_type = slot.role and dataset_name.endswith(ROLES_SUFFIX)
        return Slot(slot.start, slot.end, f"{slot.role}.{slot.type}" if is_role_in_type else slot.type)

    examples = [
        replace(example, slots=tuple(map(remove_role, example.slots))) for example in dataset.examples
    ]
    mention_counts = Counter(slot.type for example in examples for slot in example.slots)
    frequent_types = {slot_type for slot_type, count in mention_counts.items() if count >= MIN_TYPE_MENTIONS}
    return [ignore_other_types(example, frequent_types) for example in examples]


def ignore_other_types(example: Example, slot_types: Collection[str]) -> Example:
    """Keep the slots of `slot_types`, and turn the others into ignored spans, which the loss excludes."""
    slots = tuple(slot for slot in example.slots if slot.type in slot_types)
    other_spans = tuple(Span(slot.start, slot.end) for slot in example.slots if slot.type not in slot_types)
    return replace(example, slots=slots, ignored_spans=example.ignored_spans + other_spans)


def train_model(training_data: TrainingData, seed: int) -> Parser:
    torch.manual_seed(seed)
    examples = training_data.train
    network, tokenizer = create_network(ENGLISH_ENCODER, examples, Labels().extend_labels(examples))
    train_network(network, tokenizer, [SamplingPool(examples)], TRAINING_STEP_COUNT, seed, ignore_progress)
    lineage = Lineage(encoder=ENGLISH_ENCODER, seed=seed)
    return build_bundle(network, tokenizer, lineage, training_data, Settings.model_construct())


def analyze_gold_slots(analyzer: SpanAnalyzer, examples: Sequence[Example]) -> Iterator[Analysis]:
    """Yield for each of `examples` an analysis whose candidates are its gold slots."""
    gold_spans = analyzer.analyze_examples(
        [Example.from_partial_labels(example, example.slots) for example in examples]
    )
    stop_indices = list(accumulate(len(example.slots) for example in examples))
    for example, states in zip(examples, np.split(gold_spans.span_states, stop_indices[:-1]), strict=True):
        yield Analysis(
            1, 0, [CandidateSpan(slot.start, slot.end, 1, 1, 0, None, 0) for slot in example.slots], states
        )


def cluster_spans(
    analyzer: SpanAnalyzer,
    examples: Sequence[Example],
    analyses: Iterable[Analysis],
    labeled_examples: Sequence[Example],
) -> ClusterAssignment:
    """Cluster all candidates as the discover job does, and merge the clusters that are of one known type."""
    utterances = [Utterance(index, example.text, None, ()) for index, example in enumerate(examples)]
    table = build_span_table(analyzer, utterances, analyses, labeled_examples)
    if table is None:
        return {}
    namer = ClusterNamer(table, analyzer.tagger, intents=())
    cluster_ids_by_type: dict[str, int] = {}
    assignment = {}
    for cluster_id, cluster in enumerate(cluster_vectors(table.vectors)):
        if known_type := namer.find_known_type(cluster):
            cluster_id = cluster_ids_by_type.setdefault(known_type, cluster_id)
        for mention in (table.rows[index].mention for index in cluster):
            assignment[SpanKey(mention.utterance_id, mention.start, mention.end)] = cluster_id
    return assignment


def score_clusters(
    assignment: ClusterAssignment, examples: Sequence[Example], known_types: Collection[str]
) -> ClusteringScores:
    gold_types = {
        key: find_gold_type(examples[key.utterance_id], Span(key.start, key.end)) for key in assignment
    }
    unknown_type_keys = [
        key for key, gold_type in gold_types.items() if gold_type not in (NO_TYPE, *known_types)
    ]

    def compute_nmi_and_ari(keys: Collection[SpanKey]) -> tuple[float | None, float | None]:
        labels = [gold_types[key] for key in keys]
        if len(set(labels)) < 2:
            return None, None
        cluster_ids = [assignment[key] for key in keys]
        return float(normalized_mutual_info_score(labels, cluster_ids)), float(
            adjusted_rand_score(labels, cluster_ids)
        )

    nmi, ari = compute_nmi_and_ari(assignment)
    unknown_type_nmi, unknown_type_ari = compute_nmi_and_ari(unknown_type_keys)
    return ClusteringScores(
        nmi, ari, unknown_type_nmi, unknown_type_ari, compute_matched_f1(assignment, examples)
    )


def find_gold_type(example: Example, span: Span) -> str:
    """Return the type of the first slot that `span` overlaps, or `NO_TYPE`."""
    return next((slot.type for slot in example.slots if slot.overlaps(span)), NO_TYPE)


def compute_matched_f1(assignment: ClusterAssignment, examples: Sequence[Example]) -> float:
    """Match slot types to clusters one-to-one with the Hungarian algorithm, and return the exact-span F1."""
    slot_types = sorted({slot.type for example in examples for slot in example.slots})
    cluster_sizes = np.bincount(list(assignment.values()))
    match_counts = np.zeros((len(slot_types), len(cluster_sizes)), dtype=int)
    for utterance_id, example in enumerate(examples):
        for slot in example.slots:
            cluster_id = assignment.get(SpanKey(utterance_id, slot.start, slot.end))
            if cluster_id is not None:
                match_counts[slot_types.index(slot.type), cluster_id] += 1
    type_indices, cluster_ids = linear_sum_assignment(match_counts, maximize=True)
    score = SpanScore(
        true_positives=int(match_counts[type_indices, cluster_ids].sum()),
        predicted_count=int(cluster_sizes[cluster_ids].sum()),
        gold_count=sum(len(example.slots) for example in examples),
    )
    return score.f1


if __name__ == "__main__":
    main()
