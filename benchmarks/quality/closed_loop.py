"""The whole loop from traffic to learned slot types, through the HTTP API, with a simulated admin."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import click

from benchmarks.support.command import benchmark_command
from benchmarks.support.projects import MANUAL_JOB_SETTINGS
from benchmarks.support.reporting import print_table
from benchmarks.support.splits import load_benchmark_split
from benchmarks.support.workspace import TrainingSubset, Workspace
from slotscout import Client
from slotscout.client.proposals import Proposal
from slotscout.domain.evaluation import SpanScore, sum_scores
from slotscout.domain.examples import Example
from slotscout.text.spans import Slot
from slotscout_training.local.server import find_free_port, run_local_service
from slotscout_training.local.simulated_admin import MAX_REVIEWED_EXAMPLES, SimulatedAdmin
from slotscout_training.scorer_training.splits import Split
from tests.support.background_load import run_background_load

ROUND_COUNT = 3
# A type counts as frequent if the traffic has at least this many mentions of it.
MIN_FREQUENT_TYPE_MENTIONS = 30


@dataclass(frozen=True)
class AdminProfile:
    corrects_examples: bool = True
    error_rate: float = 0
    is_absent: bool = False
    """Nobody reviews proposals, and the service runs in unattended mode."""


ADMIN_PROFILES = {
    "oracle": AdminProfile(),
    "no-edits": AdminProfile(corrects_examples=False),
    "noisy": AdminProfile(error_rate=0.1),
    "none": AdminProfile(is_absent=True),
}


@dataclass(frozen=True)
class ModelScores:
    """The scores of the active model on the test set."""

    model_version: int
    scores_by_novel_type: dict[str, SpanScore]
    known_score: SpanScore
    """Only on the examples without a novel slot, because learning a type improves the others anyway."""

    @property
    def novel_f1(self) -> float:
        return sum_scores(self.scores_by_novel_type.values()).f1


@dataclass(frozen=True)
class RoundResult:
    """One round of discovery, review and retraining."""

    proposal_counts_by_type: dict[str, int]
    reviewed_example_count: int
    duration_s: float
    scores: ModelScores


@dataclass(frozen=True)
class LoopResult:
    initial_scores: ModelScores
    rounds: list[RoundResult]
    request_count: int
    failure_count: int


@click.option("--budget", default=600, show_default=True, help="The maximum number of examples to review.")
@click.option(
    "--admin",
    "admin_name",
    type=click.Choice(list(ADMIN_PROFILES)),
    default="oracle",
    show_default=True,
    help="oracle: reviews and corrects every example. no-edits: only approves or rejects whole proposals. "
    "noisy: misjudges 10% of the examples. none: unattended mode.",
)
@click.option("--upper-bound", is_flag=True, help="Instead, train on the same traffic with all its labels.")
@click.option("--small", "is_small", is_flag=True, help="Start from 400 labeled examples.")
@click.option("--seed", default=0, show_default=True)
@click.argument("splits", nargs=-1, required=True)
@benchmark_command
def main(
    data_directory: Path,
    workspace: Workspace,
    splits: Sequence[str],
    budget: int,
    admin_name: str,
    upper_bound: bool,
    is_small: bool,
    seed: int,
) -> None:
    """Run three rounds of discovery, review and retraining, while a client keeps calling /parse."""
    subset: TrainingSubset = "small" if is_small else "half"

    def measure_loop(split: Split) -> LoopResult:
        tagger_path = workspace.load_or_train_tagger(data_directory)
        with workspace.copy_home(split, subset, seed) as home:
            return run_closed_loop(split, home, tagger_path, ADMIN_PROFILES[admin_name], budget)

    for split_name in splits:
        split = load_benchmark_split(data_directory, split_name)
        if upper_bound:
            measure = partial(measure_upper_bound, split, workspace, seed)
            scores = workspace.load_or_compute(f"upper-bound.{split_name}.seed{seed}", ModelScores, measure)
            row = ["fully annotated", scores.novel_f1, scores.known_score.f1]
            print_table([split_name, "New-type F1", "Known-type F1"], [row])
        else:
            result = workspace.load_or_compute(
                f"closed-loop.{split_name}.{subset}.{admin_name}.budget{budget}.seed{seed}",
                LoopResult,
                partial(measure_loop, split),
            )
            print_rounds(split, result)
            print_types(split, result)
            click.echo(
                f"{result.failure_count} of {result.request_count:,} concurrent /parse requests failed.\n"
            )


def measure_upper_bound(split: Split, workspace: Workspace, seed: int) -> ModelScores:
    with (
        workspace.copy_home(split, "annotated", seed) as home,
        run_local_service(home, find_free_port(), "--no-worker") as client,
    ):
        return score_active_model(client, split, type_mapping={})


def run_closed_loop(
    split: Split, home: Path, tagger_path: Path, profile: AdminProfile, budget: int
) -> LoopResult:
    """Send `split.traffic` to the model in `home`, and run all rounds."""
    traffic_texts = [example.text for example in split.traffic]
    settings = {**MANUAL_JOB_SETTINGS, "unattended": str(profile.is_absent), "tagger": str(tagger_path)}
    with (
        run_local_service(home, find_free_port(), **settings) as client,
        run_background_load(client, traffic_texts) as load,
    ):
        client.parse_texts(traffic_texts)
        initial_scores = score_active_model(client, split, type_mapping={})
        admin = SimulatedAdmin(
            client, split.traffic, corrects_examples=profile.corrects_examples, error_rate=profile.error_rate
        )
        round_budget = 0 if profile.is_absent else budget // ROUND_COUNT
        rounds = [
            run_round(client, split, admin, round_budget, is_unattended=profile.is_absent)
            for _ in range(ROUND_COUNT)
        ]
    return LoopResult(
        initial_scores, rounds, request_count=len(load.latencies_s), failure_count=load.failure_count
    )


def run_round(
    client: Client, split: Split, admin: SimulatedAdmin, budget: int, *, is_unattended: bool
) -> RoundResult:
    """Discover, review at most `budget` examples, retrain, and score the active model."""
    start_time = time.monotonic()
    click.echo(client.run_job("discover"), err=True)
    proposals = client.list_proposals()
    majority_types = [admin.find_majority_type(proposal) for proposal in proposals]
    reviewed_example_count = review_proposals(proposals, admin, budget)
    click.echo(client.run_job("retrain"), err=True)
    duration_s = time.monotonic() - start_time

    type_mapping = map_generated_types(client, split) if is_unattended else {}
    scores = score_active_model(client, split, type_mapping)
    click.echo(f"New-type F1 {scores.novel_f1:.1%}, known-type F1 {scores.known_score.f1:.1%}", err=True)
    return RoundResult(
        proposal_counts_by_type={
            slot_type: majority_types.count(slot_type) for slot_type in split.novel_types
        },
        reviewed_example_count=reviewed_example_count,
        duration_s=duration_s,
        scores=scores,
    )


def review_proposals(proposals: Sequence[Proposal], admin: SimulatedAdmin, budget: int) -> int:
    """Review proposals in order until the next would exceed `budget`. Return the number of reviewed examples."""
    reviewed_count = 0
    for proposal in proposals:
        if reviewed_count + min(len(proposal.examples), MAX_REVIEWED_EXAMPLES) > budget:
            break
        review = admin.review_proposal(proposal)
        reviewed_count += review.example_count
        outcome = f"{review.action} {review.name or ''}"
        click.echo(f"  {proposal.suggested_name} ({proposal.size}): {outcome}", err=True)
    return reviewed_count


def map_generated_types(client: Client, split: Split) -> dict[str, str]:
    """Map every type name that unattended mode generated to the gold type that it overlaps most in the traffic."""
    trained_types = {slot.type for example in split.labeled_half for slot in example.slots}
    overlap_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for example, predicted_slots in zip(split.traffic, predict_slots(client, split.traffic), strict=True):
        for slot in predicted_slots:
            if slot.type not in trained_types:
                overlap_counts[slot.type].update(gold.type for gold in example.slots if gold.overlaps(slot))
    return {
        generated_type: max(counts, key=counts.__getitem__)
        for generated_type, counts in overlap_counts.items()
        if counts
    }


def score_active_model(client: Client, split: Split, type_mapping: Mapping[str, str]) -> ModelScores:
    """Score the service on the test set, after renaming the predicted types that are in `type_mapping`."""
    scores_by_novel_type = dict.fromkeys(sorted(split.novel_types), SpanScore())
    known_score = SpanScore()
    for example, slots in zip(split.test, predict_slots(client, split.test), strict=True):
        predicted_slots = [replace(slot, type=type_mapping.get(slot.type, slot.type)) for slot in slots]
        has_novel_slot = any(slot.type in split.novel_types for slot in example.slots)
        for slot_type in {slot.type for slot in (*predicted_slots, *example.slots)}:
            score = SpanScore.from_spans(
                predicted=[slot for slot in predicted_slots if slot.type == slot_type],
                gold=[slot for slot in example.slots if slot.type == slot_type],
            )
            if slot_type in split.novel_types:
                scores_by_novel_type[slot_type] += score
            elif not has_novel_slot:
                known_score += score
    model_version = client.get_model_version()
    return ModelScores(model_version, scores_by_novel_type, known_score)


def predict_slots(client: Client, examples: Sequence[Example]) -> list[list[Slot]]:
    parses = client.parse_texts([example.text for example in examples], log=False)
    return [[Slot(entity.start, entity.end, entity.entity) for entity in parse.entities] for parse in parses]


def print_rounds(split: Split, result: LoopResult) -> None:
    def get_score_cells(scores: ModelScores) -> list[float]:
        return [scores.novel_f1, scores.known_score.f1, scores.model_version]

    rows = [["before", 0, *get_score_cells(result.initial_scores)]]
    reviewed_count = 0
    for round_number, round_result in enumerate(result.rounds, start=1):
        reviewed_count += round_result.reviewed_example_count
        score_cells = get_score_cells(round_result.scores)
        rows.append([f"round {round_number}", reviewed_count, *score_cells, round(round_result.duration_s)])
    print_table(
        [split.name, "Examples reviewed", "New-type F1", "Known-type F1", "Model version", "Seconds"], rows
    )


def print_types(split: Split, result: LoopResult) -> None:
    """Print the final F1 of every novel type, and the number of proposals for it."""
    mention_counts = Counter(slot.type for example in split.traffic for slot in example.slots)
    first_proposal_counts = result.rounds[0].proposal_counts_by_type
    total_proposal_counts: Counter[str] = Counter()
    for round_result in result.rounds:
        total_proposal_counts.update(round_result.proposal_counts_by_type)

    rows = [
        [
            slot_type,
            score.f1,
            score.gold_count,
            mention_counts[slot_type],
            first_proposal_counts[slot_type],
            total_proposal_counts[slot_type],
        ]
        for slot_type, score in result.rounds[-1].scores.scores_by_novel_type.items()
    ]
    print_table(
        ["Type", "F1", "Test slots", "Traffic mentions", "Proposals in round 1", "In all rounds"], rows
    )

    frequent_types = [
        slot_type
        for slot_type in split.novel_types
        if mention_counts[slot_type] >= MIN_FREQUENT_TYPE_MENTIONS
    ]
    proposed_count = sum(total_proposal_counts[slot_type] > 0 for slot_type in frequent_types)
    click.echo(f"{proposed_count} of the {len(frequent_types)} frequent types were proposed.")


if __name__ == "__main__":
    main()
