"""Slot discovery for a small bot whose traffic comes from another corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

import click

from benchmarks.quality.closed_loop import ROUND_COUNT, run_round
from benchmarks.support.command import benchmark_command
from benchmarks.support.projects import MANUAL_JOB_SETTINGS, open_project
from benchmarks.support.reporting import print_table
from benchmarks.support.workspace import Workspace
from slotscout import Client
from slotscout.client.proposals import Proposal, ProposalExample
from slotscout.data.loader import load_dataset
from slotscout.domain.evaluation import evaluate_parses
from slotscout.domain.examples import Example, TrainingData
from slotscout_training.jobs.train import ensure_validation_set
from slotscout_training.local.server import find_free_port, run_local_service
from slotscout_training.local.simulated_admin import SimulatedAdmin
from slotscout_training.scorer_training.splits import Split, load_split

REPORTED_PAIRS = ("financial-demo:nlupp-banking", "financial-demo:multidogo-finance", "snips:massive")
FINANCIAL_DEMO_FILE = "real-files/rasa3-financial-demo/nlu.yml"
BOT_EXAMPLE_COUNT = 500
SCORED_PROPOSAL_COUNT = 20
MIN_USABLE_RATIO = 0.7
MIN_JUNK_RATIO = 0.5


class ShiftedSplit(Split):
    """A corpus whose whole training set is traffic."""

    @property
    def traffic(self) -> Sequence[Example]:
        return self.train


class DiscoveryScores(NamedTuple):
    """The scores of the first discovery. The first three are over the spans of all proposals."""

    on_gold_slot: float
    exact: float
    gold_slots_found: float
    usable: float
    junk: float
    exact_in_usable: float | None


class ModelScores(NamedTuple):
    own_type_f1: float
    flagged_ratio: float
    """Of the corpus's test utterances without a slot, those in which a novel slot is reported."""


@dataclass(frozen=True)
class PairResult:
    discovery: DiscoveryScores
    traffic_type_f1: float
    reviewed_example_count: int
    before: ModelScores
    after: ModelScores


@click.option("--budget", default=300, show_default=True, help="The maximum number of examples to review.")
@click.argument("pairs", metavar="[BOT:CORPUS]...", nargs=-1)
@benchmark_command
def main(data_directory: Path, workspace: Workspace, pairs: Sequence[str], budget: int) -> None:
    """Send CORPUS to BOT, which is `financial-demo` or 500 examples of a dataset, and run the closed loop."""
    results = {
        pair: workspace.load_or_compute(
            f"shifted-traffic.{pair.replace(':', '.')}.budget{budget}",
            PairResult,
            partial(measure_pair, data_directory, workspace, pair, budget),
        )
        for pair in pairs or REPORTED_PAIRS
    }
    print_table(
        ["Pair", "On a gold slot", "Exact", "Gold slots found", "Usable", "Junk", "Exact in usable"],
        [[pair, *result.discovery] for pair, result in results.items()],
    )
    print_table(
        ["Pair", "Read", "F1, traffic's types", "F1, own types", "Flagged", "F1 after", "Flagged after"],
        [
            [pair, result.reviewed_example_count, result.traffic_type_f1, *result.before, *result.after]
            for pair, result in results.items()
        ],
    )


def measure_pair(data_directory: Path, workspace: Workspace, pair: str, budget: int) -> PairResult:
    bot_name, _, corpus_name = pair.partition(":")
    training_data, own_test = load_bot(data_directory, bot_name)
    corpus = load_split(data_directory, corpus_name)
    slot_types = frozenset(slot.type for example in (*corpus.train, *corpus.test) for slot in example.slots)
    split = ShiftedSplit(corpus.name, slot_types, corpus.train, corpus.dev, corpus.test)
    settings = {**MANUAL_JOB_SETTINGS, "tagger": str(workspace.load_or_train_tagger(data_directory))}
    with (
        workspace.copy_model_home(workspace.load_or_train_named(f"{bot_name}.bot", training_data)) as home,
        run_local_service(home, find_free_port(), **settings) as client,
    ):
        before = score_model(home, own_test, split)
        client.parse_texts([example.text for example in split.traffic])
        admin = SimulatedAdmin(client, split.traffic)
        client.run_job("discover")
        discovery = score_discovery(client, admin, split)
        rounds = [
            run_round(client, split, admin, budget // ROUND_COUNT, is_unattended=False)
            for _ in range(ROUND_COUNT)
        ]
        return PairResult(
            discovery,
            traffic_type_f1=rounds[-1].scores.novel_f1,
            reviewed_example_count=sum(result.reviewed_example_count for result in rounds),
            before=before,
            after=score_model(home, own_test, split),
        )


def load_bot(data_directory: Path, name: str) -> tuple[TrainingData, Sequence[Example]]:
    """Return a bot's training data, and the examples on which its own types are scored."""
    if name != "financial-demo":
        split = load_split(data_directory, name)
        return TrainingData(Random(0).sample(split.train, BOT_EXAMPLE_COUNT), validation=()), split.test
    dataset = load_dataset([data_directory / FINANCIAL_DEMO_FILE])
    training_data = ensure_validation_set(TrainingData(dataset.examples, (), dataset.rules))
    return training_data, training_data.validation


def score_model(home: Path, own_test: Sequence[Example], split: Split) -> ModelScores:
    with open_project(home) as project:
        parser = project.load_active_parser().without_memorized_examples()
    own_types = {slot.type for example in own_test for slot in example.slots}
    evaluation = evaluate_parses(
        own_test, parser.parse_utterances(own_test), own_types, parser.labels.intents
    )
    parses = parser.parse_utterances([example for example in split.test if not example.slots])
    return ModelScores(evaluation.known_score.f1, fmean(bool(parse.novel_slots) for parse in parses))


def score_discovery(client: Client, admin: SimulatedAdmin, split: Split) -> DiscoveryScores:
    def is_exact(example: ProposalExample) -> bool:
        gold_slots = admin.find_gold_slots(example).values()
        return any((slot.start, slot.end) == (example.start, example.end) for slot in gold_slots)

    proposals = client.list_proposals()
    spans = [example for proposal in proposals for example in list_all_examples(client, proposal)]
    gold_count = sum({example.text: len(example.slots) for example in split.traffic}.values())
    usable_proposals, junk_count = [], 0
    scored_proposals = proposals[:SCORED_PROPOSAL_COUNT]
    for proposal in scored_proposals:
        gold_slots = [admin.find_gold_slots(example) for example in proposal.examples]
        slot_type = admin.find_majority_type(proposal)
        if fmean(slot_type in slots for slots in gold_slots) >= MIN_USABLE_RATIO:
            usable_proposals.append(proposal)
        junk_count += fmean(not slots for slots in gold_slots) >= MIN_JUNK_RATIO
    usable_examples = [example for proposal in usable_proposals for example in proposal.examples]
    return DiscoveryScores(
        on_gold_slot=fmean(bool(admin.find_gold_slots(span)) for span in spans),
        exact=fmean(map(is_exact, spans)),
        gold_slots_found=sum(map(is_exact, spans)) / gold_count,
        usable=len(usable_proposals) / len(scored_proposals),
        junk=junk_count / len(scored_proposals),
        exact_in_usable=fmean(map(is_exact, usable_examples)) if usable_examples else None,
    )


def list_all_examples(client: Client, proposal: Proposal) -> list[ProposalExample]:
    examples: list[ProposalExample] = []
    query = ""
    while items := client.request_json("GET", f"/admin/proposals/{proposal.id}/examples{query}")["items"]:
        examples += [ProposalExample(item["start"], item["end"], item["id"], item["text"]) for item in items]
        query = f"?before={items[-1]['id']}"
    return examples


if __name__ == "__main__":
    main()
