"""The `evaluate` command."""

import math
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from slotscout.cli.options import (
    ROW_ID,
    files_argument,
    json_option,
    load_valid_dataset,
    open_checked_project,
    require_train_extra,
)

if TYPE_CHECKING:
    from slotscout.data.dataset import Dataset
    from slotscout.domain.evaluation_report import EvaluationReport
    from slotscout.services.evaluation import EvaluatedModel

_MAX_FOLD_COUNT = 100


class _Score(click.FloatRange):
    """A number from 0 to 1. `FloatRange` accepts NaN, which no score is below."""

    name = "score"

    def __init__(self) -> None:
        super().__init__(0, 1)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        score = float(super().convert(value, param, ctx))
        if math.isnan(score):
            self.fail("expected a number from 0 to 1.", param, ctx)
        return score


@click.command("evaluate")
@files_argument
@click.option(
    "--model", metavar="VERSION", help="A stored version, or an archive. Default: the active version."
)
@click.option(
    "--unseen-only", is_flag=True, help="Skip the examples that are training sentences of the model."
)
@click.option(
    "--cross-validate",
    "fold_count",
    metavar="K",
    type=click.IntRange(2, _MAX_FOLD_COUNT),
    help="Train K temporary models, and test each on the part of the examples that it has not seen.",
)
@click.option("--encoder", help="The encoder for --cross-validate, as in `train`.")
@click.option("--seed", type=click.IntRange(0, 2**31), help="The seed for --cross-validate. Default: 0.")
@click.option(
    "--report",
    "report_directory",
    metavar="DIRECTORY",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write report.html and report.json, which list every error.",
)
@click.option("--min-intent-accuracy", type=_Score(), help="Exit with status 1 below this intent accuracy.")
@click.option("--min-slot-f1", type=_Score(), help="Exit with status 1 below this slot F1.")
@json_option
def evaluate_files(
    files: tuple[Path, ...],
    model: str | None,
    unseen_only: bool,
    fold_count: int | None,
    encoder: str | None,
    seed: int | None,
    report_directory: Path | None,
    min_intent_accuracy: float | None,
    min_slot_f1: float | None,
    as_json: bool,
) -> None:
    """Score a model on labeled examples, or cross-validate on them.

    Examples of intents that the model lacks are scored as out of scope, and slots of types that it lacks as novel
    spans. Nothing is stored.
    """
    from slotscout.reports.files import prepare_report_directory, write_report_files
    from slotscout.reports.json_report import format_json_report
    from slotscout.reports.text_report import format_text_report

    if fold_count and model:
        raise click.UsageError("--cross-validate trains its own models, so it cannot be used with --model.")
    if not fold_count and (encoder or seed is not None):
        raise click.UsageError("--encoder and --seed apply only with --cross-validate.")
    if fold_count:
        require_train_extra("--cross-validate")
    dataset = load_valid_dataset(files)
    if report_directory:
        prepare_report_directory(report_directory)

    if fold_count:
        report = _cross_validate(dataset, fold_count, encoder, seed or 0)
    else:
        from slotscout.services.evaluation import evaluate_model

        report = evaluate_model(_load_model(model), dataset.examples, unseen_only=unseen_only)

    click.echo(format_json_report(report) if as_json else format_text_report(report))
    if report_directory:
        html_path = write_report_files(
            report, report_directory, [click.format_filename(path) for path in files]
        )
        click.echo(f"\nThe report is {click.format_filename(html_path)}.", err=True)
    if messages := list(report.find_failed_minimums(min_intent_accuracy, min_slot_f1)):
        raise click.ClickException(" ".join(messages))


def _load_model(model: str | None) -> "EvaluatedModel":
    """Load the version or the archive that `--model` names."""
    from slotscout.services.evaluation import EvaluatedModel
    from slotscout.settings import load_settings

    if model is None or model.isdecimal():
        return EvaluatedModel.from_version(open_checked_project(), None if model is None else ROW_ID(model))
    if not Path(model).exists():
        raise click.BadParameter(f"{model!r} is neither a version number nor a file.", param_hint="--model")
    return EvaluatedModel.from_archive(Path(model), load_settings())


def _cross_validate(
    dataset: "Dataset", fold_count: int, encoder: str | None, seed: int
) -> "EvaluationReport":
    # The service never imports the training package, which registers this function as an entry point.
    run_cross_validation = entry_points(group="slotscout.training")["cross-validate"].load()
    report: EvaluationReport = run_cross_validation(dataset, fold_count, encoder, seed)
    return report
