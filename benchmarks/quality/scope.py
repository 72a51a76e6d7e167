"""Out-of-scope detection and intent discovery, on projects that know only some of a dataset's intents."""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean

import click
import numpy as np

from benchmarks.support.command import benchmark_command
from benchmarks.support.projects import MANUAL_JOB_SETTINGS, open_project
from benchmarks.support.reporting import print_table
from benchmarks.support.splits import load_benchmark_split
from benchmarks.support.workspace import Workspace
from slotscout.domain.evaluation import OUT_OF_SCOPE_INTENT_NAMES, IntentOutcome, SpanScore, sum_scores
from slotscout.domain.examples import Example
from slotscout.domain.parses import Parse
from slotscout_training.local.server import find_free_port, run_local_service
from slotscout_training.local.simulated_admin import SimulatedAdmin
from slotscout_training.scorer_training.splits import Split

REVIEWED_PROPOSAL_COUNT = 20
CALIBRATION_BIN_COUNT = 10
# With `--hidden`, only an intent with this many training examples can be hidden.
MIN_HIDDEN_INTENT_SIZE = 100


@dataclass(frozen=True)
class ScopeProject:
    split: Split
    """Its training set has only the known intents. Its test set has all."""
    known_intents: frozenset[str]
    traffic: Sequence[Example]
    """The training utterances that the project does not use."""


@dataclass(frozen=True)
class DetectionResult:
    accuracy: float
    """With every unknown intent as one out-of-scope class."""
    false_rejection_rate: float
    novel_slot_rejection_rate: float | None
    """Among the in-scope utterances that have a slot of a withheld type."""
    out_of_scope_recall: float | None
    calibration_error: float
    """The expected calibration error of the first intent of the ranking."""


@dataclass(frozen=True)
class ReviewResult:
    read_example_count: int
    approved_intent_count: int
    accuracy: float
    """After the retrain. The intents that are still unknown are one out-of-scope class."""
    scores_by_hidden_intent: dict[str, SpanScore]
    old_accuracy_before: float
    old_accuracy_after: float
    discovery_s: float
    retrain_summary: str


@click.option(
    "--known", "known_percent", default=100, show_default=True, help="The percentage of intents to keep."
)
@click.option(
    "--hidden", "hidden_count", type=int, help="Instead, the number of frequent intents to withhold."
)
@click.option(
    "--examples", "example_count", type=int, help="The training examples of each intent. Default: all."
)
@click.option("--draw", default=0, help="Another draw of intents, scored on the dev set. For tuning.")
@click.option(
    "--review", is_flag=True, help="Also discover intents in the unused utterances, review and retrain."
)
@click.argument("splits", nargs=-1, required=True)
@benchmark_command
def main(
    data_directory: Path,
    workspace: Workspace,
    splits: Sequence[str],
    known_percent: int,
    hidden_count: int | None,
    example_count: int | None,
    draw: int,
    review: bool,
) -> None:
    """Train without any out-of-scope example, and score the whole test set."""
    for split_name in splits:
        split = load_benchmark_split(data_directory, split_name)
        project = create_project(split, known_percent, hidden_count, example_count, draw)
        name = project.split.name
        result = workspace.load_or_compute(
            f"scope.{name}", DetectionResult, partial(measure_detection, project, workspace)
        )
        print_table(
            [
                "Project",
                "Accuracy",
                "In scope, rejected",
                "With a novel slot",
                "Out-of-scope recall",
                "Calibration error",
            ],
            [[name, *vars(result).values()]],
        )
        if review:
            measure = partial(measure_review, project, workspace)
            print_review(workspace.load_or_compute(f"scope-review.{name}", ReviewResult, measure))


def create_project(
    split: Split, known_percent: int, hidden_count: int | None, example_count: int | None, draw: int
) -> ScopeProject:
    random = Random(draw)
    sizes = Counter(example.intent for example in split.train if example.intent)
    intents = sorted(sizes.keys() - OUT_OF_SCOPE_INTENT_NAMES)
    if hidden_count:
        frequent_intents = [intent for intent in intents if sizes[intent] >= MIN_HIDDEN_INTENT_SIZE]
        known_intents = sorted(set(intents) - set(random.sample(frequent_intents, hidden_count)))
    else:
        known_intents = sorted(random.sample(intents, round(len(intents) * known_percent / 100)))

    used_indices = set()
    for intent in known_intents:
        indices = [index for index, example in enumerate(split.train) if example.intent == intent]
        used_indices.update(random.sample(indices, min(example_count or len(indices), len(indices))))
    name = split.name
    if len(used_indices) < len(split.train):  # Otherwise, the other benchmarks' model serves this one too.
        name += f".intents{len(known_intents)}.examples{example_count or 'all'}.draw{draw}"
    return ScopeProject(
        split=replace(
            split,
            name=name,
            train=[split.train[index] for index in sorted(used_indices)],
            test=split.dev if draw else split.test,
        ),
        known_intents=frozenset(known_intents),
        traffic=[example for index, example in enumerate(split.train) if index not in used_indices],
    )


def measure_detection(project: ScopeProject, workspace: Workspace) -> DetectionResult:
    split = project.split
    with open_project(workspace.load_or_train(split, "train-only").home) as stored_project:
        parses = stored_project.load_active_parser().parse_utterances(split.test)
    outcomes = compare_intents(split.test, parses, project.known_intents)
    novel_slot_outcomes = [
        outcome
        for example, outcome in zip(split.test, outcomes, strict=True)
        if outcome.is_in_scope and any(slot.type in split.novel_types for slot in example.slots)
    ]
    return DetectionResult(
        accuracy=fmean(outcome.is_correct for outcome in outcomes),
        false_rejection_rate=fmean(outcome.is_rejected for outcome in outcomes if outcome.is_in_scope),
        novel_slot_rejection_rate=compute_rejection_rate(novel_slot_outcomes),
        out_of_scope_recall=compute_rejection_rate(
            [outcome for outcome in outcomes if not outcome.is_in_scope]
        ),
        calibration_error=compute_calibration_error(parses, outcomes),
    )


def measure_review(project: ScopeProject, workspace: Workspace) -> ReviewResult:
    """Send the traffic, discover, review the first proposals once, and retrain."""
    test_examples = project.split.test
    test_texts = [example.text for example in test_examples]
    with (
        workspace.copy_home(project.split, "train-only") as home,
        run_local_service(home, find_free_port(), **MANUAL_JOB_SETTINGS) as client,
    ):
        parses_before = client.parse_texts(test_texts, log=False)
        client.parse_texts([example.text for example in project.traffic])
        start_time = time.monotonic()
        client.run_job("discover")
        discovery_s = time.monotonic() - start_time
        admin = SimulatedAdmin(client, project.traffic)
        reviews = list(
            map(admin.review_intent_proposal, client.list_intent_proposals()[:REVIEWED_PROPOSAL_COUNT])
        )
        retrain_summary = client.run_job("retrain")
        parses_after = client.parse_texts(test_texts, log=False)

    approved_intents = {review.name for review in reviews if review.name}
    hidden_intents = {example.intent for example in project.traffic if example.intent}
    hidden_intents -= project.known_intents | OUT_OF_SCOPE_INTENT_NAMES

    def compute_old_accuracy(parses: Sequence[Parse]) -> float:
        outcomes = compare_intents(test_examples, parses, project.known_intents)
        return fmean(outcome.is_correct for outcome in outcomes if outcome.is_in_scope)

    outcomes = compare_intents(test_examples, parses_after, project.known_intents | approved_intents)
    return ReviewResult(
        read_example_count=sum(review.example_count for review in reviews),
        approved_intent_count=len(approved_intents & hidden_intents),
        accuracy=fmean(outcome.is_correct for outcome in outcomes),
        scores_by_hidden_intent={
            intent: score_intent(intent, test_examples, parses_after) for intent in sorted(hidden_intents)
        },
        old_accuracy_before=compute_old_accuracy(parses_before),
        old_accuracy_after=compute_old_accuracy(parses_after),
        discovery_s=discovery_s,
        retrain_summary=retrain_summary,
    )


def compare_intents(
    examples: Sequence[Example], parses: Sequence[Parse], known_intents: Collection[str]
) -> list[IntentOutcome]:
    return [
        IntentOutcome.from_parse(example.intent or "", parse, known_intents)
        for example, parse in zip(examples, parses, strict=True)
    ]


def score_intent(intent: str, examples: Sequence[Example], parses: Sequence[Parse]) -> SpanScore:
    gold_indices = {index for index, example in enumerate(examples) if example.intent == intent}
    predicted_indices = {index for index, parse in enumerate(parses) if parse.intent.name == intent}
    return SpanScore(len(gold_indices & predicted_indices), len(predicted_indices), len(gold_indices))


def compute_rejection_rate(outcomes: Sequence[IntentOutcome]) -> float | None:
    return fmean(outcome.is_rejected for outcome in outcomes) if outcomes else None


def compute_calibration_error(parses: Sequence[Parse], outcomes: Sequence[IntentOutcome]) -> float:
    """Return the mean gap between confidence and accuracy, over bins of equal width that are weighted by size."""
    confidences = np.array(
        [parse.intent_ranking[0].confidence if parse.intent_ranking else 0 for parse in parses]
    )
    is_correct = np.array([outcome.top_ranked == outcome.expected for outcome in outcomes])
    gaps, _ = np.histogram(confidences, CALIBRATION_BIN_COUNT, range=(0, 1), weights=confidences - is_correct)
    return float(np.abs(gaps).sum() / len(parses))


def print_review(result: ReviewResult) -> None:
    hidden_scores = result.scores_by_hidden_intent.values()
    row = {
        "Examples read": result.read_example_count,
        "Hidden intents approved": f"{result.approved_intent_count} of {len(hidden_scores)}",
        "Their micro F1": sum_scores(hidden_scores).f1,
        "Their macro F1": fmean(score.f1 for score in hidden_scores),
        "Accuracy": result.accuracy,
        "Old intents before": result.old_accuracy_before,
        "Old intents after": result.old_accuracy_after,
        "Discovery": f"{result.discovery_s:.0f} s",
    }
    print_table(list(row), [list(row.values())])
    click.echo(f"{result.retrain_summary}\n")


if __name__ == "__main__":
    main()
