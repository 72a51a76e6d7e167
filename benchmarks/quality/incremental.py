"""Class-incremental learning of slot types, following the protocol of Liang et al. 2023.

The slot types arrive in stages. Only the first stage is annotated, and the replay buffer holds 100 utterances.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

import click
import numpy as np

from benchmarks.support.command import benchmark_command
from benchmarks.support.reporting import print_table, save_line_chart
from benchmarks.support.splits import load_benchmark_split
from benchmarks.support.workspace import Workspace
from slotscout.domain.decisions import ReviewedSpan
from slotscout.domain.evaluation import evaluate_parses, sum_scores
from slotscout.domain.examples import Example, TrainingData
from slotscout.domain.traffic import Utterance
from slotscout.pipeline.parser import Parser
from slotscout.settings import Settings
from slotscout.text.masking import MASK_CHARACTER
from slotscout.text.spans import Span
from slotscout_training.continual.config import IncrementalConfig, ReplaySelection
from slotscout_training.continual.from_pretrained import train_from_pretrained
from slotscout_training.continual.incremental import train_incrementally
from slotscout_training.continual.replay import build_replay_buffer
from slotscout_training.continual.result import TrainingResult
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.discovery.traffic_reader import TrafficReader
from slotscout_training.model.augmentation import replace_span
from slotscout_training.model.checkpoint import load_checkpoint
from slotscout_training.model.config import DEFAULT_TRAINING_CONFIG, TrainingConfig
from slotscout_training.model.devices import prepare_training_device
from slotscout_training.model.encoders import ENGLISH_ENCODER
from slotscout_training.progress import ignore_progress
from slotscout_training.tagger.tagger import SpanTagger

STAGE_COUNTS = {"snips": 5, "atis": 3}
REPORTED_SEEDS = range(5)
DEFAULT_SETTINGS = Settings.model_construct()


@dataclass(frozen=True)
class Strategy:
    """The measures against catastrophic forgetting."""

    training_config: TrainingConfig = DEFAULT_TRAINING_CONFIG
    buffer_size: int = 100
    """The number of examples that are carried over from earlier stages."""
    replay_selection: ReplaySelection = "exemplars"


NO_DISTILLATION = TrainingConfig(distillation_weight=0)
STRATEGIES = {
    "both": Strategy(),
    "random-replay": Strategy(replay_selection="random"),
    "replay": Strategy(training_config=NO_DISTILLATION),
    "distillation": Strategy(buffer_size=0),
    "none": Strategy(training_config=NO_DISTILLATION, buffer_size=0),
}


@dataclass(frozen=True)
class Stage:
    slot_types: frozenset[str]
    examples: Sequence[Example]


class F1Scores(NamedTuple):
    micro: float
    macro: float


class StageResult(NamedTuple):
    """The test scores of the model after a stage."""

    seen_types: F1Scores
    """Over the types of this stage and the earlier ones."""
    all_types: F1Scores


@click.option(
    "--strategy", "strategy_names", multiple=True, type=click.Choice(list(STRATEGIES)), help="Default: all."
)
@click.option(
    "--seed",
    "seeds",
    multiple=True,
    type=int,
    default=REPORTED_SEEDS,
    show_default=True,
    help="Each determines one deal of the stages. Any other than the default ones is scored on the dev set.",
)
@click.argument("datasets", nargs=-1, type=click.Choice(list(STAGE_COUNTS)))
@benchmark_command
def main(
    data_directory: Path,
    workspace: Workspace,
    datasets: Sequence[str],
    strategy_names: Sequence[str],
    seeds: Sequence[int],
) -> None:
    """Score the model after every stage, averaged over the deals, and plot micro F1 in WORK/stages.svg."""
    tagger_path = workspace.load_or_train_tagger(data_directory)
    tagger = SpanTagger(tagger_path, prepare_training_device(DEFAULT_SETTINGS.device))
    panels: dict[str, dict[str, list[float]]] = {}
    for dataset in datasets or STAGE_COUNTS:
        split = load_benchmark_split(data_directory, dataset)
        deals_by_strategy = defaultdict(list)
        for seed in seeds:
            stages = create_stages(split.train, STAGE_COUNTS[dataset], Random(seed))
            test_examples = split.test if seed in REPORTED_SEEDS else split.dev
            # All strategies start from one model, which is not trained if all their results are cached.
            get_initial_parser = cache(partial(train_initial_model, stages[0], seed))
            for name in strategy_names or STRATEGIES:
                measure = partial(
                    run_stages, get_initial_parser, tagger, stages, STRATEGIES[name], test_examples
                )
                cache_name = f"incremental.{dataset}.{name}.seed{seed}"
                deals_by_strategy[name].append(
                    workspace.load_or_compute(cache_name, list[StageResult], measure)
                )
        # Each array is [stage, seen types or all types, micro or macro].
        means = {name: np.mean(deals, axis=0) for name, deals in deals_by_strategy.items()}
        panels[dataset] = {name: scores[:, 0, 0].tolist() for name, scores in means.items()}
        rows = [
            [name, stage_number, *stage_scores.ravel().tolist()]
            for name, scores in means.items()
            for stage_number, stage_scores in enumerate(scores, start=1)
        ]
        print_table([dataset, "Stage", "Micro F1, seen types", "Macro", "Micro F1, all types", "Macro"], rows)
    save_line_chart(workspace.directory / "stages.svg", panels, x_label="Stage", y_label="Micro F1, %")


def create_stages(train: Sequence[Example], stage_count: int, random: Random) -> list[Stage]:
    """Assign the shuffled slot types and examples to stages round-robin.

    A stage drops its examples that have a type of a later stage, and masks the values of earlier stages' types.
    """
    sorted_types = sorted({slot.type for example in train for slot in example.slots})
    shuffled_types = random.sample(sorted_types, len(sorted_types))
    shuffled_examples = random.sample(train, len(train))
    stage_by_type = {slot_type: index % stage_count for index, slot_type in enumerate(shuffled_types)}
    stages = []
    for stage_index in range(stage_count):
        examples = [
            mask_earlier_types(example, stage_index, stage_by_type)
            for example in shuffled_examples[stage_index::stage_count]
            if all(stage_by_type[slot.type] <= stage_index for slot in example.slots)
        ]
        stages.append(Stage(frozenset(shuffled_types[stage_index::stage_count]), examples))
    return stages


def mask_earlier_types(example: Example, stage_index: int, stage_by_type: Mapping[str, int]) -> Example:
    """Remove the slots of earlier stages' types, and replace each of their words with a mask character."""
    for slot in reversed(example.slots):  # Right to left, so that the remaining offsets stay valid.
        if stage_by_type[slot.type] < stage_index:
            word_count = len(slot.get_text(example.text).split())
            example = replace_span(
                example, Span(slot.start, slot.end), " ".join([MASK_CHARACTER] * word_count)
            )
    return example


def train_initial_model(stage: Stage, seed: int) -> Parser:
    snapshot = Snapshot(TrainingData(stage.examples, validation=()))
    return train_from_pretrained(snapshot, ENGLISH_ENCODER, seed, DEFAULT_SETTINGS, ignore_progress).parser


def run_stages(
    get_initial_parser: Callable[[], Parser],
    tagger: SpanTagger,
    stages: Sequence[Stage],
    strategy: Strategy,
    test_examples: Sequence[Example],
) -> list[StageResult]:
    """Train on one stage after another with `strategy`, and score the model after each."""
    parser = get_initial_parser()
    results = [score_stage(parser, test_examples, stages, stage_index=0)]
    buffer_config = IncrementalConfig(
        replay_buffer_size=strategy.buffer_size, replay_selection=strategy.replay_selection
    )
    examples_by_stage = [stages[0].examples]
    for stage_index, stage in enumerate(stages[1:], start=1):
        network = load_checkpoint(parser.bundle)
        examples_by_stage = build_replay_buffer(
            examples_by_stage, network, parser.predictor.tokenizer, buffer_config
        )
        replay_examples = [example for examples in examples_by_stage for example in examples]
        training_result = train_stage(
            TrafficReader(parser, tagger), replay_examples, stage, stage_index, strategy
        )
        parser = training_result.parser
        pseudo_labeled_examples = training_result.pseudo_labeled_examples or {}
        examples_by_stage.append(list(pseudo_labeled_examples.values()))
        results.append(score_stage(parser, test_examples, stages, stage_index))
    return results


def train_stage(
    teacher: TrafficReader,
    replay_examples: Sequence[Example],
    stage: Stage,
    stage_index: int,
    strategy: Strategy,
) -> TrainingResult:
    """Retrain with `replay_examples` as the training data and the stage's texts as traffic.

    `stage_index` also serves as the id of the stage's review decision, and as the seed.
    """
    utterances = [Utterance(index, example.text, None, ()) for index, example in enumerate(stage.examples)]
    teacher.adapt_analyzer(replay_examples, utterances)
    snapshot = Snapshot(
        training_data=TrainingData(replay_examples, validation=()),
        utterances=utterances,
        reviewed_spans=list(label_extracted_spans(teacher, stage, decision_id=stage_index)),
        last_decision_id=stage_index,
    )
    return train_incrementally(
        teacher,
        snapshot,
        seed=stage_index,
        settings=DEFAULT_SETTINGS,
        progress=ignore_progress,
        config=IncrementalConfig(replay_selection=strategy.replay_selection),
        training_config=strategy.training_config,
    )


def label_extracted_spans(teacher: TrafficReader, stage: Stage, decision_id: int) -> Iterator[ReviewedSpan]:
    """Confirm every gold slot whose exact boundaries the model extracts, as a known slot or as a candidate span."""
    results = teacher.analyzer.predict_and_analyze(stage.examples)
    for utterance_id, (example, (prediction, analysis)) in enumerate(
        zip(stage.examples, results, strict=True)
    ):
        extracted_spans = (*prediction.entities, *analysis.candidates)
        extracted_offsets = {(span.start, span.end) for span in extracted_spans}
        for slot in example.slots:
            if (slot.start, slot.end) in extracted_offsets:
                yield ReviewedSpan(
                    start=slot.start,
                    end=slot.end,
                    utterance_id=utterance_id,
                    decision_id=decision_id,
                    slot_type=slot.type,
                    status="confirmed",
                    is_validation=False,
                )


def score_stage(
    parser: Parser, test_examples: Sequence[Example], stages: Sequence[Stage], stage_index: int
) -> StageResult:
    parses = parser.parse_utterances(test_examples)

    def compute_f1_scores(scored_stages: Sequence[Stage]) -> F1Scores:
        slot_types = {slot_type for stage in scored_stages for slot_type in stage.slot_types}
        scores = evaluate_parses(
            test_examples, parses, slot_types, parser.labels.intents
        ).scores_by_type.values()
        return F1Scores(
            micro=sum_scores(scores).f1, macro=fmean(score.f1 for score in scores if score.gold_count)
        )

    result = StageResult(
        seen_types=compute_f1_scores(stages[: stage_index + 1]), all_types=compute_f1_scores(stages)
    )
    click.echo(f"Stage {stage_index + 1}: micro F1 {result.seen_types.micro:.1%} on the seen types", err=True)
    return result


if __name__ == "__main__":
    main()
