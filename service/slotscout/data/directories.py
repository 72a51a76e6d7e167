"""Selection of the training files in a directory."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

YAML_SUFFIXES = {".yml", ".yaml"}
_DATA_SUFFIXES = {".jsonl", ".json", ".md", ".conll", ".bio", ".iob", ".csv", ".tsv", ".xlsx", *YAML_SUFFIXES}
# Files that are not read from a directory, but may hold examples.
_OTHER_DATA_SUFFIXES = {
    *(".xls", ".ods", ".parquet"),
    *(".txt", ".ndjson", ".conllu", ".iob2", ".spacy", ".lu", ".xml", ".zip"),
}
_TOOL_DIRECTORY_PATTERN = re.compile(r"node_modules|__pycache__|\.?venv|\.git|\.rasa|\.\w+_cache")
# Excel keeps a lock file with the second prefix beside an open workbook.
_HIDDEN_PREFIXES = (".", "~$")
# Rasa writes to these directories in the root of a project. Within `data/`, the names have no meaning.
_OUTPUT_DIRECTORIES = {"models", "results"}
_DOCUMENTATION_PATTERN = re.compile(
    r"(?:readme|licen[sc]e|changelog|requirements).*\.(?:md|txt)", re.IGNORECASE
)
# A file or directory name such as "tests", "test_nlu.yml" or "atis.dev.conll".
_TEST_DATA_PATTERN = re.compile(r"(?:.*[._-])?(?:tests?|dev|valid|validation)(?:[._-].*)?", re.IGNORECASE)


@dataclass
class FileSelection:
    """The files to read from a directory, and the reason for skipping every other file that may hold data."""

    paths: list[Path]
    skip_reasons: dict[Path, str] = field(default_factory=dict)


def select_training_files(directory: Path) -> FileSelection:
    """Select the data files under `directory`. Test data is selected only if there is nothing else."""
    is_rasa_project = (directory / "data").is_dir() and _has_rasa_config(directory)
    data_directory = directory / "data" if is_rasa_project else directory
    data_paths = [path for path in _iter_files(data_directory, _is_hidden_or_output) if has_data_suffix(path)]
    training_paths = [path for path in data_paths if not is_test_data(path.relative_to(data_directory))]
    selection = FileSelection(training_paths or data_paths)
    for path in _iter_files(directory, is_excluded=lambda _: False):
        if not path.exists():
            selection.skip_reasons[path] = "it is a broken symbolic link"
        elif path.is_dir():
            selection.skip_reasons[path] = "the directory cannot be listed"
        elif _may_hold_data(path):
            selection.skip_reasons[path] = _get_skip_reason(path, directory, data_directory)
    return selection


def has_data_suffix(path: Path) -> bool:
    """Return whether `path` is named like a file in a supported format, which may be gzipped."""
    return not _DATA_SUFFIXES.isdisjoint(suffix.lower() for suffix in path.suffixes)


def is_documentation(path: Path) -> bool:
    return bool(_DOCUMENTATION_PATTERN.fullmatch(path.name))


def _iter_files(directory: Path, is_excluded: Callable[[Path], bool]) -> Iterator[Path]:
    """Yield the files under `directory` in a deterministic order, then the directories that cannot be listed.

    Symbolic links are followed, except those to an ancestor or to a directory that was already visited.
    """
    visited_directories = {directory.resolve(), *directory.resolve().parents}
    errors: list[OSError] = []
    for parent, directory_names, file_names in os.walk(directory, onerror=errors.append, followlinks=True):
        # Of two names for one directory, the one that is not a link is visited.
        subdirectories = sorted(
            (Path(parent, name) for name in directory_names), key=lambda path: (path.is_symlink(), path)
        )
        directory_names.clear()  # `os.walk` visits the names that are left in this list.
        for path in subdirectories:
            if not (is_excluded(path) or _is_tool_directory(path) or path.resolve() in visited_directories):
                visited_directories.add(path.resolve())
                directory_names.append(path.name)
        file_paths = (Path(parent, name) for name in sorted(file_names))
        yield from (path for path in file_paths if not is_excluded(path))
    yield from (Path(error.filename) for error in errors)


def _has_rasa_config(directory: Path) -> bool:
    return any(directory.glob("config*.y*ml"))


def _is_hidden_or_output(path: Path) -> bool:
    if path.name in _OUTPUT_DIRECTORIES:
        return (path.parent / "data").is_dir() or _has_rasa_config(path.parent)
    return path.name.startswith(_HIDDEN_PREFIXES)


def _is_tool_directory(path: Path) -> bool:
    return bool(_TOOL_DIRECTORY_PATTERN.fullmatch(path.name)) or os.access(path / "pyvenv.cfg", os.F_OK)


def is_test_data(relative_path: Path) -> bool:
    return any(_TEST_DATA_PATTERN.fullmatch(part) for part in relative_path.parts)


def _may_hold_data(path: Path) -> bool:
    has_other_suffix = not _OTHER_DATA_SUFFIXES.isdisjoint(suffix.lower() for suffix in path.suffixes)
    return (has_data_suffix(path) or has_other_suffix) and not is_documentation(path)


def _get_skip_reason(path: Path, directory: Path, data_directory: Path) -> str:
    relative_path = path.relative_to(directory)
    if not has_data_suffix(path):
        reason = f"{''.join(path.suffixes)} files are not read from a directory"
        return f"{reason}; pass its path to read it" if path.suffix == ".zip" else reason
    if not path.is_relative_to(data_directory):
        reason = "it is outside the data directory of a Rasa project"
    elif any(part.startswith(_HIDDEN_PREFIXES) for part in relative_path.parts):
        reason = "it is hidden"
    elif is_test_data(relative_path):
        reason = "it looks like test data"
    else:
        reason = "it is in an output directory"
    return f"{reason}; pass its path to read it"
