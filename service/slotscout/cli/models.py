"""The `models` commands, which list, activate, export and import model versions."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from slotscout.cli.options import ROW_ID, json_option, open_project, print_json_items
from slotscout.errors import NoModelError

if TYPE_CHECKING:
    from slotscout.domain.model_versions import ModelVersion

# Aligns new types and rejection reasons with the date in the line above them.
_DETAIL_INDENT = " " * 16


@click.group("models", invoke_without_command=True)
@json_option
@click.pass_context
def models_group(context: click.Context, as_json: bool) -> None:
    """List the model versions, newest first, or activate, export or import one."""
    if context.invoked_subcommand:
        return
    from slotscout.api.schemas.models import ModelVersionResponse
    from slotscout.services.model_registry import list_model_versions

    model_versions = list_model_versions(open_project())
    if as_json:
        print_json_items(ModelVersionResponse.from_model_version(model) for model in model_versions)
    elif not model_versions:
        click.echo(NoModelError())
    else:
        for model in model_versions:
            _print_model_version(model)


@models_group.command("activate")
@click.argument("version", type=ROW_ID)
def activate_model(version: int) -> None:
    """Serve an older or newer model VERSION. Running services reload within a second or two."""
    from slotscout.services.model_registry import MissingTrainingDataError, activate_version

    model, _ = activate_version(open_project(), version)
    click.echo(f"Model version {version} is active.")
    if model.is_pinned:
        click.echo("It stays active until you make a review decision or start a retrain.")
    if model.training_set_id is None:
        click.echo(MissingTrainingDataError(version), err=True)


@models_group.command("export")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--version", type=ROW_ID, help="The model version. Default: the active one.")
@click.option(
    "--with-approvals",
    is_flag=True,
    help="Include the utterances that the admin approved. A retrain needs them for the labels that reviews added.",
)
def export_archive(file: Path, version: int | None, with_approvals: bool) -> None:
    """Write a model and its training data to the archive FILE, without traffic."""
    from slotscout.services.promotion import export_model

    result = export_model(open_project(), file, version, with_approvals=with_approvals)
    click.echo(f"Wrote model version {result.model.version} to {file} ({file.stat().st_size / 1e6:,.0f} MB).")
    if result.approved_utterance_count:
        click.echo(f"Approved utterances from the traffic: {result.approved_utterance_count:,}.")
    _print_retraining_limits(result.model, result.labels_without_examples)


@models_group.command("import")
@click.argument("file", type=click.Path(exists=True, path_type=Path))
def import_archive(file: Path) -> None:
    """Verify the archive FILE, and activate it as the next model version.

    Running services reload within a second or two. Traffic and review decisions are kept.
    """
    from slotscout.services.promotion import import_model

    result = import_model(open_project(), file)
    click.echo(f"Model version {result.model.version} is active.")
    if result.removed_labels:
        click.echo(
            f"warning: Unlike the previous version, it lacks {', '.join(result.removed_labels)}.", err=True
        )
    if result.is_retrain_scheduled:
        click.echo("A retrain is queued, to train this version on the project's decisions and traffic.")
    _print_retraining_limits(result.model, result.labels_without_examples)


def _print_retraining_limits(model: "ModelVersion", labels_without_examples: list[str]) -> None:
    from slotscout.services.model_registry import MissingTrainingDataError
    from slotscout.services.promotion import MissingApprovalsError

    if model.training_set_id is None:
        click.echo(f"warning: {MissingTrainingDataError(model.version)}", err=True)
    if labels_without_examples:
        click.echo(f"warning: {MissingApprovalsError(labels_without_examples)}", err=True)


def _print_model_version(model: "ModelVersion") -> None:
    line = f"{model.version:4}  {_get_status(model):8}  {model.created_at:%Y-%m-%d %H:%M}  {model.scores.summary}"
    click.echo(line)
    for slot_type in model.new_types:
        click.echo(f"{_DETAIL_INDENT}added {slot_type}: {model.scores.describe_type(slot_type)}")
    for reason in model.rejection_reasons:
        click.echo(f"{_DETAIL_INDENT}{reason}")


def _get_status(model: "ModelVersion") -> str:
    if model.is_active:
        return "active"
    return "rejected" if model.rejection_reasons else ""
