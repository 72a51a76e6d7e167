"""Loading of training files and project directories."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from slotscout.data.archives import is_zip_file, list_archive, list_directory, open_archive
from slotscout.data.dataset import Dataset, create_data_error
from slotscout.data.detection import UNKNOWN_FORMAT_MESSAGE, find_exports, is_export_file, read_text_file
from slotscout.data.directories import FileSelection, has_data_suffix, is_documentation, select_training_files
from slotscout.data.formats import conll
from slotscout.data.formats.rasa import read_rasa_project
from slotscout.data.formats.spreadsheet import has_example_table, read_spreadsheet
from slotscout.data.lines import DocumentLines, read_lines
from slotscout.data.tables import has_table_suffix
from slotscout.domain.rules import Rules

_EMPTY_FILE_MESSAGE = "the file is empty"
_WORKBOOK_MEMBER = "xl/workbook.xml"


def load_dataset(paths: Iterable[Path]) -> Dataset:
    """Read files and directories into one dataset. Errors are recorded in its diagnostics, not raised.

    A file in an unknown format is an error if it is listed in `paths`, and a warning if it is in a directory.
    No file is read twice, whichever paths lead to it.
    """
    paths = list(paths)
    listed_paths = set(paths)
    dataset = Dataset()
    skip_reasons: dict[Path, str] = {}
    for path in paths:
        if path.is_dir():
            selection = select_training_files(path)
            skip_reasons |= selection.skip_reasons
            _load_exports(path, selection, dataset)
            for file_path in selection.paths:
                if reason := _load_file(file_path, dataset, is_required=file_path in listed_paths):
                    dataset.add_warning(file_path, f"skipped, because {reason}")
        else:
            _load_file(path, dataset, is_required=True)
    for path, reason in skip_reasons.items():
        if _get_real_path(path) not in dataset.file_paths and _may_have_examples(path):
            dataset.add_warning(path, f"skipped, because {reason}")
    with dataset.collect_errors():
        read_rasa_project(paths, dataset)
    return dataset


def _load_exports(directory: Path, selection: FileSelection, dataset: Dataset) -> None:
    """Read the exports that have a selected file. Each is read whole, even if an intent is named like test data."""
    all_paths = dict.fromkeys((*selection.paths, *selection.skip_reasons))
    unread_paths = {path for path in selection.paths if _get_real_path(path) not in dataset.file_paths}
    for root, read_export in find_exports(
        [PurePosixPath(path.relative_to(directory)) for path in all_paths]
    ).items():
        tree = list_directory(directory / root)
        export_paths = [directory / root / path for path in tree.paths if is_export_file(path)]
        if not unread_paths.isdisjoint(export_paths):
            dataset.file_paths.update(map(_get_real_path, export_paths))
            with dataset.collect_errors():
                read_export(tree, dataset)


def _load_file(path: Path, dataset: Dataset, *, is_required: bool) -> str | None:
    """Read a file unless it has been read. Return why it is skipped, if the user needs to know."""
    real_path = _get_real_path(path)
    if real_path in dataset.file_paths:
        return None
    dataset.file_paths.add(real_path)
    with dataset.collect_errors():
        reason = _read_file(path, dataset, is_required=is_required)
        if reason and is_required:
            raise create_data_error(path, reason)
        return None if reason == _EMPTY_FILE_MESSAGE or is_documentation(path) else reason
    return None


def _read_file(path: Path, dataset: Dataset, *, is_required: bool) -> str | None:
    """Read a file into `dataset`, or return the reason why it has no known format."""
    can_reopen = path.is_file()  # A pipe can be read only once.
    is_zip = can_reopen and is_zip_file(path)
    if is_zip and not _is_workbook(path):
        return _read_archive(path, dataset)
    if is_zip or (can_reopen and has_table_suffix(path)):
        return _read_table_file(path, dataset, is_required=is_required)

    lines = DocumentLines(read_lines(path))
    if read_text_file(path, lines, dataset):
        return None
    if can_reopen and is_required and has_example_table(path, accepts_generic_names=True):
        read_spreadsheet(path, dataset)
        return None
    return _EMPTY_FILE_MESSAGE if all(line.is_blank for line in lines) else UNKNOWN_FORMAT_MESSAGE


def _is_workbook(path: Path) -> bool:
    if has_table_suffix(path):
        return True
    with open_archive(path) as archive:
        return _WORKBOOK_MEMBER in archive.namelist()


def _read_archive(path: Path, dataset: Dataset) -> str | None:
    with open_archive(path) as archive:
        tree = list_archive(path, archive)
        readers = find_exports(tree.paths)
        for root, read_export in readers.items():
            read_export(tree.select_subtree(root), dataset)
    return (
        None
        if readers
        else "the archive has no Dialogflow ES agent and no Lex V2 bot; extract any other files"
    )


def _read_table_file(path: Path, dataset: Dataset, *, is_required: bool) -> str | None:
    if has_example_table(path, accepts_generic_names=is_required):
        read_spreadsheet(path, dataset)
    elif not is_required:
        return "it is not a readable table with the columns `text` and `intent`; pass its path to read it"
    elif is_zip_file(path) or not _read_conll(path, dataset):
        read_spreadsheet(path, dataset)  # It raises the error that names the cause.
    return None


def _read_conll(path: Path, dataset: Dataset) -> bool:
    """Read a file with the suffix of a table if it is CoNLL, whose columns are separated by tabs too."""
    lines = list(read_lines(path))
    if is_conll := conll.is_conll(lines):
        conll.read_conll(lines, dataset)
    return is_conll


def _get_real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike `Path.resolve`, this does not raise for a link to itself.


def _may_have_examples(path: Path) -> bool:
    """Return False if `path` is known to have neither examples nor rules, like a Rasa domain file."""
    if not has_data_suffix(path) or has_table_suffix(path) or not path.is_file():
        return True
    dataset = Dataset()
    _load_file(path, dataset, is_required=False)
    return bool(dataset.example_count or dataset.rules != Rules() or dataset.get_messages("error"))
