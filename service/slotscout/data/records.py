"""Parsing and validation of JSON records, with errors that name their location."""

import codecs
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import ijson
import orjson
from pydantic import BaseModel, ValidationError, model_validator
from pydantic_core import ErrorDetails

from slotscout.data.dataset import Location, create_data_error
from slotscout.data.lines import Line, join_lines, open_file, read_head, read_lines
from slotscout.errors import format_validation_errors

RecordT = TypeVar("RecordT", bound=BaseModel)
# Pydantic adds the member of a union to the path of an error, as a type name or a validator's description.
_TYPE_NAME_PATTERN = re.compile(r"_[A-Z]\w*|.*\[.*\]|str|int|float")


class ExportRecord(BaseModel):
    """A record of another tool's file, in which null means that a key is not set."""

    @model_validator(mode="before")
    @classmethod
    def _remove_nulls(cls, raw_record: Any) -> Any:
        if not isinstance(raw_record, dict):
            return raw_record
        return {key: value for key, value in raw_record.items() if value is not None}


def parse_json(lines: Sequence[Line]) -> Any:
    """Parse `lines` as one JSON value. Raise `InvalidInputError` with the line of a syntax error."""
    try:
        return orjson.loads(join_lines(lines))
    except orjson.JSONDecodeError as error:
        line = lines[min(error.lineno, len(lines)) - 1]
        raise create_data_error(line, f"invalid JSON: {error.msg} at column {error.colno}") from None


def iter_json_records(path: Path) -> Iterator[tuple[Location, object]]:
    """Stream the records of JSON Lines, of a JSON array or of indented JSON objects, with their locations."""
    first_line = read_head(path).lstrip().partition("\n")[0].rstrip()
    if first_line.startswith("["):
        yield from _iter_json_items(path, prefix="item")
    elif first_line.endswith(("{", "[", ",")):
        yield from _iter_json_items(path, prefix="")
    else:
        yield from ((line, parse_json([line])) for line in read_lines(path) if not line.is_blank)


def _iter_json_items(path: Path, prefix: str) -> Iterator[tuple[Location, object]]:
    with open_file(path) as stream:
        if stream.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            stream.seek(0)
        record_number = 1
        try:
            for record in ijson.items(stream, prefix, multiple_values=True):
                yield f"{path}, record {record_number}", record
                record_number += 1
        except (ijson.JSONError, UnicodeError) as error:
            reason = str(error).partition("\n")[0]  # The other lines quote the input.
            raise create_data_error(f"{path}, record {record_number}", f"invalid JSON: {reason}") from None


def validate_record(model: type[RecordT], raw_record: object, location: Location) -> RecordT:
    """Convert `raw_record` to `model`. Raise `InvalidInputError` if it does not match the schema."""
    try:
        return model.model_validate(raw_record)
    except ValidationError as error:
        message = format_validation_errors([_remove_type_names(details) for details in error.errors()])
        raise create_data_error(location, message) from None


def _remove_type_names(details: ErrorDetails) -> ErrorDetails:
    """Return `details` in terms of the file, without the names of Python classes."""
    path = tuple(key for key in details["loc"] if not _TYPE_NAME_PATTERN.fullmatch(str(key)))
    message = "Input should be an object with keys" if details["type"] == "model_type" else details["msg"]
    return {**details, "loc": path, "msg": message}
