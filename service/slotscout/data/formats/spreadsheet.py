"""Examples in a table with a text and an intent column. The text may have Rasa's inline annotations."""

import re
from collections.abc import Sequence
from pathlib import Path

from slotscout.data.dataset import Dataset, create_data_error, format_names
from slotscout.data.formats import label_studio
from slotscout.data.formats.rasa.markup import add_annotated_example
from slotscout.data.lines import read_head
from slotscout.data.tables import Row, Table, read_tables
from slotscout.errors import InvalidInputError
from slotscout.text.spelling import normalize_name

# The patterns match names without case and separators. An earlier pattern takes precedence.
_TEXT_PATTERNS = (
    re.compile("texts?"),
    re.compile(r"(?:user|training|sample|example)?(?:text|utterance|example|sentence|phrase)s?(?:text)?"),
    re.compile(r"(?:user)?(?:query|queries|questions?|messages?|inputs?|says)"),
)
_INTENT_PATTERNS = (re.compile("intents?"), re.compile("intent(?:name|label)"))
# These may also head a table of something else, so they count only in a file that the user names.
_GENERIC_INTENT_PATTERNS = (re.compile("label(?:text|name)"), re.compile("labels?|class|category|tag"))
_SLOT_PATTERN = re.compile(
    r"(?:slot|entity|span|annotation|ner)(?:s|labels?|tags?|types?|values?)?|entities|tags"
)


def has_example_table(path: Path, *, accepts_generic_names: bool) -> bool:
    """Return whether `path` is a table, or has a sheet, with a text and an intent column."""
    try:
        return any(
            _is_header(table.header.cells, accepts_generic_names=accepts_generic_names)
            for table in read_tables(path, _is_header)
        )
    except InvalidInputError:  # If a malformed file is meant to have examples, reading it reports the error.
        return "intent" in read_head(path).lstrip().partition("\n")[0].lower()


def read_spreadsheet(path: Path, dataset: Dataset) -> None:
    """Add the rows of every table in `path` to `dataset`. Raise `InvalidInputError` if none has the columns."""
    other_headers = []
    has_examples = False
    for table in read_tables(path, _is_header):
        if not _is_header(table.header.cells):
            other_headers.append(table.header)
        elif label_studio.is_flat_record(table.header.cells):
            has_examples = True
            label_studio.read_table(table, dataset)
        else:
            has_examples = True
            _read_table(table, dataset)
    if not has_examples:
        if not other_headers:
            raise create_data_error(path, "the file is empty")
        raise create_data_error(
            other_headers[0].location,
            "expected a header row with the columns `text` and `intent`, but the first row has "
            f"{format_names(cell[:40] for cell in other_headers[0].cells)}",
        )
    for header in other_headers:
        dataset.add_warning(
            header.location, "the sheet is skipped, because it lacks a text or an intent column"
        )


def _is_header(names: Sequence[str], *, accepts_generic_names: bool = True) -> bool:
    intent_patterns = _INTENT_PATTERNS + (_GENERIC_INTENT_PATTERNS if accepts_generic_names else ())
    has_columns = _match_columns(names, _TEXT_PATTERNS) and _match_columns(names, intent_patterns)
    return bool(has_columns) or label_studio.is_flat_record(names)


def _match_columns(names: Sequence[str], patterns: Sequence[re.Pattern[str]]) -> list[int]:
    """Return the indices of the `names` that match the first of `patterns` that matches any."""
    for pattern in patterns:
        if indices := [index for index, name in enumerate(names) if pattern.fullmatch(normalize_name(name))]:
            return indices
    return []


def _find_column(header: Row, patterns: Sequence[re.Pattern[str]], expected_name: str) -> int:
    index, *other_indices = _match_columns(header.cells, patterns)
    if other_indices:
        names = ", ".join(repr(header.cells[column]) for column in (index, *other_indices))
        message = f"the {expected_name} may be in any of the columns {names}; name only one `{expected_name}`"
        raise create_data_error(header.location, message)
    return index


def _read_table(table: Table, dataset: Dataset) -> None:
    header = table.header
    text_index = _find_column(header, _TEXT_PATTERNS, "text")
    intent_index = _find_column(header, _INTENT_PATTERNS + _GENERIC_INTENT_PATTERNS, "intent")
    for index in _match_columns(header.cells, [_SLOT_PATTERN]):
        message = (
            f"the column {header.cells[index]!r} is ignored; annotate slots in the text, as in [Oslo](city)"
        )
        dataset.add_warning(header.location, message)

    rows = list(table.rows)
    has_intents = any(row.cells[intent_index] for row in rows)
    for row in rows:
        with dataset.collect_errors():
            if not row.cells[text_index]:
                raise create_data_error(row.location, "the text is empty")
            # A blank cell may repeat the intent above it, as a merged cell does, or may be unlabeled.
            if has_intents and not row.cells[intent_index]:
                message = "the intent is empty; fill it in on every row, without merged cells"
                raise create_data_error(row.location, message)
            add_annotated_example(
                dataset, row.location, row.cells[text_index], row.cells[intent_index] or None
            )
