"""Parameters and functions that several commands share, including those of the training package."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from slotscout.errors import UnavailableError

if TYPE_CHECKING:
    from pydantic import BaseModel

    from slotscout.data.dataset import Dataset
    from slotscout.services.project import Project

_MAX_PRINTED_WARNINGS = 20
_TRAINING_LIBRARIES = ("torch", "transformers", "onnx", "sklearn")

EXISTING_PATH = click.Path(exists=True, path_type=Path)
# The bound is `storage.database.MAX_ID`, which is not imported because SQLAlchemy loads slowly.
ROW_ID = click.IntRange(0, 2**63 - 1)

files_argument = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=EXISTING_PATH)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
port_option = click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))


def open_project() -> "Project":
    """Open the project that the `SLOTSCOUT_*` environment variables describe."""
    from slotscout.services.project import Project
    from slotscout.settings import load_settings

    return Project.open(load_settings())


def open_checked_project() -> "Project":
    """Like `open_project`, but raise `InvalidInputError` if a setting names an unknown slot type.

    This is for commands that apply those settings. Training may be what adds the type.
    """
    from slotscout.services.slot_type_settings import check_slot_type_settings

    project = open_project()
    check_slot_type_settings(project)
    return project


def load_valid_dataset(paths: Iterable[Path]) -> "Dataset":
    """Load training files and print their warnings. Raises `InvalidInputError` if they have errors."""
    from slotscout.data.loader import load_dataset

    dataset = load_dataset(paths)
    dataset.raise_for_errors()
    warnings = dataset.get_messages("warning")
    for warning in warnings[:_MAX_PRINTED_WARNINGS]:
        click.echo(f"warning: {warning}", err=True)
    if len(warnings) > _MAX_PRINTED_WARNINGS:
        click.echo(f"{len(warnings)} warnings in total; `slotscout data check` lists them.", err=True)
    return dataset


def print_json_items(items: Iterable["BaseModel"]) -> None:
    """Print response schemas in the API's list envelope, as one line of JSON."""
    import orjson

    click.echo(orjson.dumps({"items": [item.model_dump() for item in items]}))


def can_train() -> bool:
    """Return whether the `train` extra is installed, without importing its libraries."""
    return all(find_spec(library) for library in _TRAINING_LIBRARIES)


def require_train_extra(feature: str = "This command") -> None:
    """Raise `UnavailableError`, whose message starts with `feature`, unless the `train` extra is installed."""
    if not can_train():
        raise UnavailableError("no_training", f"{feature} requires slotscout's `train` extra. Install it.")
