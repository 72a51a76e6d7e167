"""Line-by-line reading of UTF-8 input, with locations for error messages."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BufferedIOBase
from pathlib import Path

from slotscout.data.dataset import create_data_error
from slotscout.errors import InvalidInputError

_READ_SIZE_BYTES = 2**16
_MAX_EXCERPT_CHARACTERS = 60
_JSON_STRING_PATTERN = re.compile(r'"(?:[^"\\]++|\\.)*+"')


@dataclass(frozen=True, slots=True)
class Line:
    """A line of input. Its `str()` is its location, not its text."""

    source: str
    """The path of the file, or the name of the stream."""
    line_number: int
    """1-based."""
    text: str

    def __str__(self) -> str:
        return f"{self.source}, line {self.line_number}"

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()


class DocumentLines(list[Line]):
    """The lines of a file that may be one JSON document."""

    def find_line(self, value: object) -> Line:
        """Return the first line that has `value` as a JSON string, or else the first line of the file."""
        return self._line_by_string.get(value, self[0]) if isinstance(value, str) else self[0]

    @cached_property
    def _line_by_string(self) -> dict[str, Line]:
        line_by_string: dict[str, Line] = {}
        for line in self:
            for literal in _JSON_STRING_PATTERN.findall(line.text):
                line_by_string.setdefault(json.loads(literal) if "\\" in literal else literal[1:-1], line)
        return line_by_string


@dataclass(frozen=True, slots=True)
class SourceLocation:
    """The location of `value` in the JSON document that consists of `lines`.

    Parsed JSON has no line numbers, so `str()` looks the value up. That happens only when a diagnostic is
    formatted.
    """

    lines: DocumentLines
    value: object

    def __str__(self) -> str:
        excerpt = repr(self.value)[:_MAX_EXCERPT_CHARACTERS]
        return f"{self.lines.find_line(self.value)} ({excerpt})"


def locate_record(raw_record: object, lines: DocumentLines) -> SourceLocation:
    """Return the location of an example's record by its text."""
    match raw_record:
        case {"text": text} | {"data": text} | [text, *_]:
            return SourceLocation(lines, text)
    return SourceLocation(lines, raw_record)


@contextmanager
def open_file(path: Path) -> Iterator[BufferedIOBase]:
    """Open a plain or gzipped file. Raise `InvalidInputError` if it cannot be read."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InvalidInputError("unreadable_file", f"{path} cannot be read: {reason}.") from None


def read_lines(path: Path) -> Iterator[Line]:
    """Yield the lines of a plain or gzipped file. Raise `InvalidInputError` if it cannot be read."""
    with open_file(path) as stream:
        for lines in iter_line_batches(stream, str(path)):
            yield from lines


def read_head(path: Path) -> str:
    """Return the start of a file for format detection. Bytes that are not UTF-8 are replaced."""
    with open_file(path) as stream:
        return stream.read(_READ_SIZE_BYTES).decode("utf-8-sig", errors="replace")


def iter_line_batches(stream: BufferedIOBase, source: str) -> Iterator[list[Line]]:
    """Yield the lines that are available at every read: many from a file, and one from a terminal."""
    line_count = 0
    while chunk := stream.read1(_READ_SIZE_BYTES):
        if not chunk.endswith(b"\n"):
            chunk += stream.readline()
        numbered_lines = enumerate(chunk.splitlines(), start=line_count + 1)
        lines = [decode_line(raw_line, source, line_number) for line_number, raw_line in numbered_lines]
        line_count += len(lines)
        yield lines


def decode_line(raw_line: bytes, source: str, line_number: int) -> Line:
    """Decode a line as UTF-8 and drop any byte order mark. Raise `InvalidInputError` for another encoding."""
    try:
        return Line(source, line_number, raw_line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        location = Line(source, line_number, text="")
        raise create_data_error(location, "the text is not valid UTF-8; save it as UTF-8") from None


def join_lines(lines: Sequence[Line]) -> str:
    return "\n".join(line.text for line in lines)
