"""Detection of novel slots: slots of types that were removed from the training data."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import click
import numpy as np

from benchmarks.quality.false_positives import FalsePositiveRates, measure_false_positives
from benchmarks.support.command import benchmark_command
from benchmarks.support.projects import open_project
from benchmarks.support.reporting import print_table
from benchmarks.support.splits import REPORTED_SPLITS, load_benchmark_split
from benchmarks.support.workspace import TrainingSubset, Workspace
from slotscout.domain.evaluation import SpanScore, evaluate_parses
from slotscout.domain.examples import Example
from slotscout.domain.parses import Parse
from slotscout.inference.graph import GRAPH_FEATURE_COLUMNS
from slotscout.inference.predictor import Prediction
from slotscout.pipeline.parser import Parser
from slotscout.services.ingestion import store_texts
from slotscout.text.spans import Slot, Span, merge_adjacent_spans
from slotscout_training.jobs.commit import commit_result
from slotscout_training.jobs.retrain import run_retrain_job
from slotscout_training.progress import ignore_progress
from slotscout_training.scorer_training.splits import Split

TRAINING_SUBSETS_BY_MODE: dict[str, TrainingSubset] = {
    "cold": "full",
    "adapted": "half",
    "small-cold": "small",
    "small-adapted": "small",
    "no-contrastive": "full",
}
SCORE_HEADER = (
    "Novel F1",
    "Known F1",
    "False-alarm rate",
    "On unseen values",
    "On correctly labeled ones",
    "On fillers",
    "On typos",
)
# Half-open intervals. The last one includes a confidence of 1.
CONFIDENCE_BINS = ((0, 0.6), (0.6, 0.8), (0.8, 0.9), (0.9, 1.01))


class TypeRecall(NamedTuple):
    detected_count: int
    """The number of gold slots that a detected span overlaps."""
    gold_count: int


class DetectedSpan(NamedTuple):
    confidence: float
    overlaps_novel_slot: bool


@dataclass(frozen=True)
class DetectionResult:
    novel_f1: float
    known_f1: float
    false_alarm_rate: float
    false_positive_rates: FalsePositiveRates
    f1_by_baseline: dict[str, float]
    recall_by_type: dict[str, TypeRecall]
    detected_spans: list[DetectedSpan]

    @property
    def scores(self) -> list[float]:
        """The values of the columns in `SCORE_HEADER`."""
        return [self.novel_f1, self.known_f1, self.false_alarm_rate, *self.false_positive_rates]


@click.option(
    "--details", is_flag=True, help="Also print the baselines, recall by type and confidence calibration."
)
@click.option("--seed", "seeds", multiple=True, type=int, default=[0], show_default=True)
@click.option(
    "--mode",
    "modes",
    multiple=True,
    type=click.Choice(list(TRAINING_SUBSETS_BY_MODE)),
    default=["cold", "adapted"],
    show_default=True,
    help="cold: no traffic. adapted: half of the train set is unlabeled traffic. "
    "small-cold and small-adapted: the same with 400 labeled examples. "
    "no-contrastive: cold, without contrastive loss and query noise.",
)
@click.argument("splits", nargs=-1)
@benchmark_command
def main(
    data_directory: Path,
    workspace: Workspace,
    splits: Sequence[str],
    modes: Sequence[str],
    seeds: Sequence[int],
    details: bool,
) -> None:
    """Score the served model's novel slot detection on SPLITS, by default on all reported splits."""
    for mode in modes:
        results = {}
        for split_name in splits or REPORTED_SPLITS:
            split = load_benchmark_split(data_directory, split_name)
            for seed in seeds:
                results[f"{split_name}, seed {seed}"] = workspace.load_or_compute(
                    f"detection.{split_name}.{mode}.seed{seed}",
                    DetectionResult,
                    partial(measure_detection, data_directory, split, mode, seed, workspace),
                )
        print_scores(mode, results)
        if details:
            print_baselines(results)
            print_recall_by_type(results)
            print_calibration(results)


def measure_detection(
    data_directory: Path, split: Split, mode: str, seed: int, workspace: Workspace
) -> DetectionResult:
    parser = prepare_parser(data_directory, split, mode, seed, workspace)
    predictions = list(parser.predictor.predict_utterances(split.test))
    parses = [
        drop_conflicting_entities(parser.postprocess_prediction(prediction)) for prediction in predictions
    ]
    all_types = {slot.type for example in (*split.train, *split.test) for slot in example.slots}
    evaluation = evaluate_parses(split.test, parses, all_types - split.novel_types, parser.labels.intents)
    return DetectionResult(
        novel_f1=evaluation.novel_score.f1,
        known_f1=evaluation.known_score.f1,
        false_alarm_rate=evaluation.false_alarm_rate or 0.0,
        false_positive_rates=measure_false_positives(parser, split.remove_novel_examples(split.test)),
        f1_by_baseline=score_baselines(split, parser, predictions),
        recall_by_type=compute_recall_by_type(split, parses),
        detected_spans=[
            DetectedSpan(span.confidence, span.overlaps_any(get_novel_slots(split, example)))
            for example, parse in zip(split.test, parses, strict=True)
            for span in parse.novel_slots
        ],
    )


def drop_conflicting_entities(parse: Parse) -> Parse:
    """Remove the entities that a novel slot overlaps. The papers count a span as novel or as known, never both."""
    entities = [entity for entity in parse.entities if not entity.overlaps_any(parse.novel_slots)]
    return replace(parse, entities=entities)


def prepare_parser(data_directory: Path, split: Split, mode: str, seed: int, workspace: Workspace) -> Parser:
    """Train the model of `mode`, or load it from the cache. In adapted mode, also adapt it to the traffic."""
    if mode == "no-contrastive":
        training_config = replace(workspace.training_config, contrastive_weight=0, query_noise=0)
        workspace = replace(workspace, directory=workspace.directory / mode, training_config=training_config)
    is_adapted = mode.endswith("adapted")
    tagger_path = workspace.load_or_train_tagger(data_directory) if is_adapted else None
    with (
        workspace.copy_home(split, TRAINING_SUBSETS_BY_MODE[mode], seed) as home,
        open_project(home, tagger_path) as project,
    ):
        if is_adapted:
            store_texts(project, [example.text for example in split.traffic])
            summary = commit_result(project.database, run_retrain_job(project, ignore_progress))
            click.echo(f"{split.name}: {summary}", err=True)
        return project.load_active_parser()


def get_novel_slots(split: Split, example: Example) -> list[Slot]:
    return [slot for slot in example.slots if slot.type in split.novel_types]


def score_baselines(split: Split, parser: Parser, predictions: Sequence[Prediction]) -> dict[str, float]:
    """Return the novel F1 of the rule of Liang et al. 2023, with a fixed and with a calibrated threshold.

    The rule detects a word if a slot query covers it but predicts no type. `predictions` are for `split.test`.
    """
    column = GRAPH_FEATURE_COLUMNS.untyped_query

    def compute_f1(threshold: float) -> float:
        score = SpanScore()
        for example, prediction in zip(split.test, predictions, strict=True):
            word_indices = np.flatnonzero(prediction.novelty_features[:, column] > threshold)
            detected_words = [Span(*prediction.word_offsets[index]) for index in word_indices]
            score += SpanScore.from_spans(
                predicted=merge_adjacent_spans(example.text, detected_words),
                gold=merge_adjacent_spans(example.text, get_novel_slots(split, example)),
            )
        return score.f1

    negative_predictions = parser.predictor.predict_utterances(split.remove_novel_examples(split.dev))
    negative_max_scores = [
        prediction.novelty_features[:, column].max() for prediction in negative_predictions
    ]
    return {
        "Liang et al., threshold 0.5": compute_f1(0.5),
        "Liang et al., threshold for 5% false alarms": compute_f1(np.quantile(negative_max_scores, 0.95)),
    }


def compute_recall_by_type(split: Split, parses: Sequence[Parse]) -> dict[str, TypeRecall]:
    """Return the recall of every novel type in the test set, the most frequent type first."""
    detected_counts: Counter[str] = Counter()
    gold_counts: Counter[str] = Counter()
    for example, parse in zip(split.test, parses, strict=True):
        for slot in get_novel_slots(split, example):
            gold_counts[slot.type] += 1
            detected_counts[slot.type] += slot.overlaps_any(parse.novel_slots)
    return {
        slot_type: TypeRecall(detected_counts[slot_type], gold_count)
        for slot_type, gold_count in gold_counts.most_common()
    }


def print_scores(mode: str, results: Mapping[str, DetectionResult]) -> None:
    """Print the scores of every run, and their mean. MASSIVE counts toward the mean only if nothing else ran."""
    scores_by_run = {run_name: result.scores for run_name, result in results.items()}
    averaged_scores = [
        scores for run_name, scores in scores_by_run.items() if not run_name.startswith("massive")
    ]
    averaged_scores = averaged_scores or list(scores_by_run.values())
    mean_scores = [fmean(column) for column in zip(*averaged_scores, strict=True)]
    scores_by_run[f"mean of {len(averaged_scores)}"] = mean_scores
    print_table([mode, *SCORE_HEADER], [[run_name, *scores] for run_name, scores in scores_by_run.items()])


def print_baselines(results: Mapping[str, DetectionResult]) -> None:
    first_result = next(iter(results.values()))
    rows = [[run_name, *result.f1_by_baseline.values()] for run_name, result in results.items()]
    print_table(["Novel F1", *first_result.f1_by_baseline], rows)


def print_recall_by_type(results: Mapping[str, DetectionResult]) -> None:
    rows = []
    for run_name, result in results.items():
        recalls = [
            f"{slot_type} {recall.detected_count}/{recall.gold_count}"
            for slot_type, recall in result.recall_by_type.items()
        ]
        rows.append([run_name, ", ".join(recalls)])
    print_table(["Split", "Slots that a detected span overlaps"], rows)


def print_calibration(results: Mapping[str, DetectionResult]) -> None:
    """Print the mean confidence and the precision of the detected spans of all runs, by confidence bin."""
    all_spans = [span for result in results.values() for span in result.detected_spans]
    rows = []
    for lower_bound, upper_bound in CONFIDENCE_BINS:
        spans = [span for span in all_spans if lower_bound <= span.confidence < upper_bound]
        if spans:
            mean_confidence = fmean(span.confidence for span in spans)
            precision = fmean(span.overlaps_novel_slot for span in spans)
            rows.append([len(spans), mean_confidence, precision])
    print_table(["Detected spans", "Mean confidence", "Overlap a novel slot"], rows)


if __name__ == "__main__":
    main()
