"""Streaming of tables that have a header row: CSV, TSV and the sheets of an xlsx workbook."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from slotscout.data.archives import is_zip_file
from slotscout.data.dataset import create_data_error
from slotscout.data.lines import read_head, read_lines

DELIMITERS = ",;\t|"
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".xlsx"}
# A table with one column has no delimiter, so a comma is part of the cell.
_UNUSED_DELIMITER = "\x1f"
_MAX_ROWS_BEFORE_HEADER = 20
_MAX_TITLE_CELLS = 2
_MAX_CELL_CHARACTERS = 2**24

# Returns whether a row's cells are the column names that the caller expects.
HeaderPredicate = Callable[[Sequence[str]], bool]


@dataclass(frozen=True, slots=True)
class Row:
    """A row that is not blank. Its cells have no surrounding whitespace."""

    location: str
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """A header and the rows below it, each with one cell per column."""

    header: Row
    rows: Iterator[Row]
    """Valid until the next table of the file is requested."""


def is_table_file(path: Path) -> bool:
    """Return whether `path` is a workbook or has the suffix of a table."""
    return has_table_suffix(path) or is_zip_file(path)


def has_table_suffix(path: Path) -> bool:
    return not _TABLE_SUFFIXES.isdisjoint(map(str.lower, path.suffixes))


def read_tables(path: Path, is_header: HeaderPredicate) -> Iterator[Table]:
    """Yield the table of a delimited text file, or that of every sheet of a workbook. Empty ones are omitted.

    Title rows above a row that satisfies `is_header` are dropped. If there is no such row, the header is the
    first row. Raise `InvalidInputError` if the file is malformed.
    """
    is_workbook = is_zip_file(path)
    if is_workbook:
        from slotscout.data.workbooks import read_sheets  # openpyxl loads slowly.

        sheets: Iterable[Iterable[tuple[str, list[str]]]] = read_sheets(path)
    else:
        sheets = [_read_delimited_rows(path, _detect_delimiter(path, is_header))]
    for sheet in sheets:
        rows = _clean_rows(sheet)
        first_rows = list(islice(rows, _MAX_ROWS_BEFORE_HEADER))
        if first_rows:
            header, *other_rows = first_rows[_find_header_index(first_rows, is_header) or 0 :]
            yield Table(header, _align_rows(header, chain(other_rows, rows), is_delimited=not is_workbook))


def _clean_rows(raw_rows: Iterable[tuple[str, list[str]]]) -> Iterator[Row]:
    """Strip the cells, and drop the blank rows."""
    for location, raw_cells in raw_rows:
        cells = [cell.strip() for cell in raw_cells]
        if any(cells):
            yield Row(location, cells)


def _find_header_index(rows: Sequence[Row], is_header: HeaderPredicate) -> int | None:
    """Return the index of the first row that satisfies `is_header` and has only narrower titles above it."""
    title_cell_count = 0
    for index, row in enumerate(rows):
        cell_count = sum(map(bool, row.cells))
        if cell_count > title_cell_count and is_header(row.cells):
            return index
        title_cell_count = max(title_cell_count, cell_count)
        if title_cell_count > _MAX_TITLE_CELLS:
            break
    return None


def _align_rows(header: Row, rows: Iterable[Row], *, is_delimited: bool) -> Iterator[Row]:
    """Fit `rows` to the width of `header`, and drop the repeated headers of concatenated exports.

    In a delimited file, an extra cell is an error, because an unquoted delimiter may have shifted the others.
    """
    column_count = len(header.cells)
    for row in rows:
        if is_delimited and any(row.cells[column_count:]):
            raise create_data_error(
                row.location,
                f"the row has {len(row.cells)} cells, but the header names {column_count} columns; "
                "name every column, and put a cell that contains the delimiter in double quotes",
            )
        cells = row.cells[:column_count] + [""] * (column_count - len(row.cells))
        if any(cells) and cells != header.cells:
            yield Row(row.location, cells)


def _detect_delimiter(path: Path, is_header: HeaderPredicate) -> str:
    """Return the delimiter that reveals the header, or else the most frequent one of the first line."""
    lines = read_head(path).lstrip().splitlines()[:_MAX_ROWS_BEFORE_HEADER]
    for delimiter in DELIMITERS:
        raw_rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = list(_clean_rows(("", cells) for cells in raw_rows))
        header_index = _find_header_index(rows, is_header)
        if header_index is not None and (header_index > 0 or delimiter in lines[0]):
            return delimiter
    first_line = lines[0] if lines else ""
    return max(_UNUSED_DELIMITER + DELIMITERS, key=first_line.count)


def _read_delimited_rows(path: Path, delimiter: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the location and the cells of every row."""
    csv.field_size_limit(_MAX_CELL_CHARACTERS)
    reader = csv.reader(
        _iter_line_texts(path),
        delimiter=delimiter,
        # Spreadsheets quote the cells of a TSV file, but databases write a quotation mark as it is.
        quotechar=None if delimiter == "\t" and not _has_valid_quoting(path, delimiter) else '"',
        skipinitialspace=True,
        strict=True,
    )
    line_number = 1
    try:
        for cells in reader:
            yield f"{path}, line {line_number}", cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        message = f"invalid CSV: {error}; enclose the whole cell in double quotes, and double those within it"
        raise create_data_error(f"{path}, line {line_number}", message) from None


def _has_valid_quoting(path: Path, delimiter: str) -> bool:
    try:
        for _ in csv.reader(_iter_line_texts(path), delimiter=delimiter, skipinitialspace=True, strict=True):
            pass
    except csv.Error:
        return False
    return True


def _iter_line_texts(path: Path) -> Iterator[str]:
    return (line.text + "\n" for line in read_lines(path))
