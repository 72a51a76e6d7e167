"""The `data` commands, which check and export examples."""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from slotscout.cli.export import export_data
from slotscout.cli.options import files_argument, json_option

if TYPE_CHECKING:
    from slotscout.data.dataset import Dataset
    from slotscout.domain.rules import Rules


@click.group("data")
def data_group() -> None:
    """Check and export examples."""


@data_group.command("check")
@files_argument
@json_option
def check_data(files: tuple[Path, ...], as_json: bool) -> None:
    """Count the examples, labels and rules in training files, and list their problems.

    Exits with status 1 if any input could not be read.
    """
    from slotscout.data.lint import lint_dataset
    from slotscout.data.loader import load_dataset

    dataset = load_dataset(files)
    lint_dataset(dataset)
    if as_json:
        _print_json_report(dataset)
    else:
        _print_text_report(dataset)
    if dataset.get_messages("error"):
        raise click.exceptions.Exit(1)


data_group.add_command(export_data)


def _print_json_report(dataset: "Dataset") -> None:
    problems = [
        {"severity": diagnostic.severity, "message": diagnostic.message} for diagnostic in dataset.diagnostics
    ]
    report = {
        "examples": dataset.example_count,
        "intents": dataset.intent_counts,
        "slot_types": dataset.slot_type_counts,
        **_count_rule_entries(dataset.rules),
        "problems": problems,
    }
    click.echo(json.dumps(report))


def _print_text_report(dataset: "Dataset") -> None:
    click.echo(f"{dataset.example_count:,} examples")
    _print_counts("intents", dataset.intent_counts)
    _print_counts("slot types", dataset.slot_type_counts)
    for rule_kind, entry_counts in _count_rule_entries(dataset.rules).items():
        if entry_counts:
            _print_counts(rule_kind, entry_counts)
    for diagnostic in dataset.diagnostics:
        click.echo(f"{diagnostic.severity}: {diagnostic.message}")


def _print_counts(title: str, counts: Mapping[str, int]) -> None:
    click.echo(f"\n{len(counts)} {title}")
    for name in sorted(counts, key=lambda name: -counts[name]):
        click.echo(f"{counts[name]:8,}  {name}")


def _count_rule_entries(rules: "Rules") -> dict[str, dict[str, int]]:
    """Return the number of entries in every rule, by the kind of rule and then by its name."""
    synonym_counts: Counter[str] = Counter()
    for synonym_table in (rules.synonyms, *rules.synonyms_by_type.values()):
        synonym_counts.update({value: len(synonyms) for value, synonyms in synonym_table.items()})
    return {
        "synonyms": synonym_counts,
        "regexes": {name: len(patterns) for name, patterns in rules.regexes.items()},
        "lookups": {name: len(values) for name, values in rules.lookups.items()},
    }
