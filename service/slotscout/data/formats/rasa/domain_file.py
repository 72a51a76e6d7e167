"""Reading of the intent and entity names in a Rasa project's domain."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slotscout.data.directories import YAML_SUFFIXES
from slotscout.data.formats.rasa.yaml_values import read_yaml_mapping
from slotscout.data.records import ExportRecord, validate_record

# A name, or a mapping from the name to its properties.
_Declaration = str | dict[str, Any]


class _DomainRecord(ExportRecord):
    intents: tuple[_Declaration, ...] | dict[str, Any] = ()
    entities: tuple[_Declaration, ...] = ()


@dataclass(frozen=True)
class RasaDomain:
    """The names that a domain file, or a directory of them, declares."""

    path: Path
    intents: list[str]
    entities: list[str]


def read_domain(project_directory: Path) -> RasaDomain | None:
    """Return the domain of a project, or None if it has none. Raise `InvalidInputError` if it is invalid."""
    candidates = (project_directory / name for name in ("domain.yml", "domain.yaml", "domain"))
    path = next(filter(Path.exists, candidates), None)
    if path is None:
        return None
    file_paths = sorted(path.rglob("*")) if path.is_dir() else [path]
    records = [
        validate_record(_DomainRecord, read_yaml_mapping(file_path), file_path)
        for file_path in file_paths
        if file_path.suffix in YAML_SUFFIXES
    ]
    return RasaDomain(
        path,
        intents=_get_names([item for record in records for item in record.intents]),
        entities=_get_names([item for record in records for item in record.entities]),
    )


def _get_names(declarations: Sequence[_Declaration]) -> list[str]:
    names = (item if isinstance(item, str) else next(iter(item), "") for item in declarations)
    return list(dict.fromkeys(filter(None, names)))
