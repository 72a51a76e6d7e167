"""Streaming of the cells of an xlsx workbook as text."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from slotscout.data.archives import check_expanded_size
from slotscout.data.dataset import create_data_error
from slotscout.errors import SlotscoutError

_MAX_WORKBOOK_BYTES = 2**30
_MAX_ROW_NUMBER = 2**20  # The limit of the format. openpyxl yields every empty row before a given one.


def read_sheets(path: Path) -> Iterator[Iterator[tuple[str, list[str]]]]:
    """Yield the rows of every sheet, each as its location and its cells. A formula has its saved result.

    Raise `InvalidInputError` if the file is not a workbook, or if it expands to an implausible size.
    """
    # openpyxl gets a stream, because it rejects a path with another suffix.
    with _translate_errors(path), path.open("rb") as stream:
        with zipfile.ZipFile(path) as archive:
            check_expanded_size(path, archive.infolist(), _MAX_WORKBOOK_BYTES, "save the workbook as CSV")
        warnings.filterwarnings("ignore", module="openpyxl")  # They are about styles and extensions.
        with closing(
            openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        ) as workbook:
            for sheet in workbook.worksheets:
                yield _iter_rows(path, sheet)


@contextmanager
def _translate_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except SlotscoutError:
        raise
    except Exception as error:  # For a malformed file, openpyxl passes on any exception of its parsers.
        message = f"the file is not a valid xlsx workbook ({error}); save it as xlsx or CSV"
        raise create_data_error(path, message) from None


def _iter_rows(path: Path, sheet: Any) -> Iterator[tuple[str, list[str]]]:
    sheet.reset_dimensions()  # Some exporters declare a wrong range, which would cut off rows.
    with _translate_errors(path):
        for row_number, cells in enumerate(sheet.iter_rows(), start=1):
            if row_number > _MAX_ROW_NUMBER:
                raise ValueError(f"a sheet has more than {_MAX_ROW_NUMBER:,} rows")
            if cells:
                yield f"{path}, sheet {sheet.title!r}, row {row_number}", list(map(_format_cell, cells))


def _format_cell(cell: Any) -> str:
    """Return the cell as it was typed, as far as its value and its number format tell."""
    value = cell.value
    if value is None or cell.data_type == "e":  # "e" is an error such as #NAME?.
        return ""
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, datetime | time):
        return str(value).removesuffix(" 00:00:00").removesuffix(":00")
    if isinstance(value, bool):
        return str(value).lower()
    is_zero_padded = set(cell.number_format) == {"0"}
    return str(value).removesuffix(".0").zfill(len(cell.number_format) if is_zero_padded else 0)
