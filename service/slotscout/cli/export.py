"""The `data export` command."""

from typing import TYPE_CHECKING

import click

from slotscout.cli.options import open_project

if TYPE_CHECKING:
    from slotscout.services.data_export import DataExport


@click.command("export")
@click.option(
    "--format", "output_format", type=click.Choice(["jsonl", "rasa"]), default="jsonl", show_default=True
)
@click.option("--approved-only", is_flag=True, help="Export only what the admin approved or added.")
def export_data(output_format: str, approved_only: bool) -> None:
    """Print the training data, the approvals and the admin-created examples, without any model's guess."""
    from slotscout.services.data_export import load_export

    export = load_export(open_project(), approved_only=approved_only)
    if output_format == "jsonl":
        _print_jsonl(export)
    else:
        _print_rasa_yaml(export)
    if export.is_training_data_missing:
        _print_note("The active model's training files are no longer stored, so their examples are missing.")
    if export.unattended_span_count:
        _print_note(
            f"Spans left out because only unattended mode approved them: {export.unattended_span_count:,}."
        )
    if export.unreviewed_utterance_count:
        _print_note(
            "Utterances of approved intents that are left out because no admin saw them: "
            f"{export.unreviewed_utterance_count:,}."
        )


def _print_jsonl(export: "DataExport") -> None:
    from slotscout.data.formats.jsonl import format_jsonl

    _print_utf8(format_jsonl(export.examples, export.rules))
    partial_count = sum(bool(example.ignored_spans) for example in export.examples)
    if partial_count:
        _print_note(
            f"Partially labeled utterances: {partial_count:,}. Their `ignored_spans` are not trained on, "
            "and may contain further slots."
        )
    rules = export.rules
    if rules.regexes or rules.lookups or rules.synonyms or rules.synonyms_by_type:
        _print_note("Regexes, lookups and synonyms without examples are exported only by `--format rasa`.")


def _print_rasa_yaml(export: "DataExport") -> None:
    from slotscout.data.formats.rasa import format_rasa_yaml
    from slotscout.services.data_export import convert_for_rasa

    rasa_export = convert_for_rasa(export)
    _print_utf8(format_rasa_yaml(rasa_export.examples, rasa_export.rules))
    partial_count = sum(bool(example.ignored_spans) for example in rasa_export.examples)
    if partial_count:
        _print_note(
            f"Utterances with an approved intent whose slots nobody has checked: {partial_count:,}. Rasa learns "
            "an unannotated word as no slot, so annotate them before Rasa trains on them."
        )
    omitted_count = len(export.examples) - len(rasa_export.examples)
    if omitted_count:
        _print_note(
            f"Utterances left out because they have no intent, or brackets that are markup: {omitted_count:,}. "
            "Their slot values are exported as lookups. `--format jsonl` exports the utterances too."
        )


def _print_utf8(document: str) -> None:
    """Write `document` as bytes, so that it is UTF-8 whatever the terminal's encoding."""
    click.echo(document.encode(), nl=False)


def _print_note(message: str) -> None:
    click.echo(message, err=True)
