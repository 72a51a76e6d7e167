"""The JSON files of an export that spans a directory or a zip archive. An archive is never extracted."""

import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any

from slotscout.data.dataset import create_data_error
from slotscout.data.lines import DocumentLines, iter_line_batches, read_head, read_lines
from slotscout.data.records import RecordT, parse_json, validate_record

_ZIP_SIGNATURE = "PK\x03\x04"
# A sheet or a JSON file compresses about tenfold, and a zip bomb about a thousandfold.
_MAX_COMPRESSION_RATIO = 100
_MIN_SIZE_LIMIT_BYTES = 2**22
_MAX_EXPORT_BYTES = 2**28
_MAX_EXPORT_FILE_COUNT = 100_000
# `zipfile` bounds the output of each read only for these methods.
_BOUNDED_COMPRESSION_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}


@dataclass(frozen=True)
class FileTree:
    """JSON files by their relative paths."""

    source: str
    """The location of the root, for messages."""
    paths: Sequence[PurePosixPath]
    """In sorted order."""
    read_lines: Callable[[PurePosixPath], DocumentLines]

    def read_json(self, path: PurePosixPath) -> tuple[Any, DocumentLines]:
        """Return the value and the lines of a file. Raise `InvalidInputError` if it is not valid JSON."""
        lines = self.read_lines(path)
        if not lines:
            raise create_data_error(f"{self.source}/{path}", "the file is empty")
        return parse_json(lines), lines

    def read_record(self, path: PurePosixPath, model: type[RecordT]) -> tuple[RecordT, DocumentLines]:
        """Return a file's content as `model`, and its lines. Raise `InvalidInputError` if it does not match."""
        raw_record, lines = self.read_json(path)
        return validate_record(model, raw_record, lines[0].source), lines

    def select_subtree(self, root: PurePosixPath) -> "FileTree":
        """Return the files under the directory `root`."""
        start = bisect_left(self.paths, root)
        stop = bisect_left(self.paths, True, start, key=lambda path: not path.is_relative_to(root))
        paths = [path.relative_to(root) for path in self.paths[start:stop]]
        source = f"{self.source}/{root}" if root.parts else self.source
        return FileTree(source, paths, lambda path: self.read_lines(root / path))


def list_directory(directory: Path) -> FileTree:
    """Return the JSON files under `directory`."""
    paths = (
        PurePosixPath(path.relative_to(directory)) for path in directory.rglob("*.json") if path.is_file()
    )
    return FileTree(
        str(directory), _select_json_paths(paths), lambda path: DocumentLines(read_lines(directory / path))
    )


def is_zip_file(path: Path) -> bool:
    """Return whether `path` is a zip archive, which an xlsx workbook is too."""
    return read_head(path).startswith(_ZIP_SIGNATURE)


@contextmanager
def open_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    """Open a zip archive. Raise `InvalidInputError` if it is damaged."""
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError) as error:
        raise create_data_error(
            path, f"the file is not a valid zip archive or xlsx workbook ({error})"
        ) from None
    with archive:
        yield archive


def list_archive(path: Path, archive: zipfile.ZipFile) -> FileTree:
    """Return the JSON files in `archive`, which is the file `path`. Raise `InvalidInputError` past a limit."""
    # Some Windows tools separate directories with a backslash.
    members = {PurePosixPath(member.filename.replace("\\", "/")): member for member in archive.infolist()}
    paths = _select_json_paths(members)
    if len(paths) > _MAX_EXPORT_FILE_COUNT:
        message = f"the archive has {len(paths):,} JSON files, over the limit of {_MAX_EXPORT_FILE_COUNT:,}"
        raise create_data_error(path, message)
    check_expanded_size(
        path, (members[name] for name in paths), _MAX_EXPORT_BYTES, "extract it and pass the directory"
    )

    def read_member(member_path: PurePosixPath) -> DocumentLines:
        member, source = members[member_path], f"{path}/{member_path}"
        try:
            if member.compress_type not in _BOUNDED_COMPRESSION_METHODS:
                raise NotImplementedError("its compression method is not Deflate")
            with archive.open(member) as stream:
                content = stream.read(member.file_size)
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
            reason = "it is encrypted" if member.flag_bits & 1 else error
            raise create_data_error(source, f"the file cannot be extracted: {reason}") from None
        return DocumentLines(line for lines in iter_line_batches(BytesIO(content), source) for line in lines)

    return FileTree(str(path), paths, read_member)


def check_expanded_size(path: Path, members: Iterable[zipfile.ZipInfo], max_bytes: int, remedy: str) -> None:
    """Check the declared sizes of `members` of the archive `path`, beyond which `zipfile` never decompresses."""
    byte_count = sum(member.file_size for member in members)
    limit = min(max(_MAX_COMPRESSION_RATIO * path.stat().st_size, _MIN_SIZE_LIMIT_BYTES), max_bytes)
    if byte_count > limit:
        raise create_data_error(
            path, f"the file expands to {byte_count:,} bytes, over its limit of {limit:,}; {remedy}"
        )


def _select_json_paths(paths: Iterable[PurePosixPath]) -> list[PurePosixPath]:
    """Return the JSON files in sorted order, without the `._` metadata files that macOS adds."""
    return sorted(path for path in paths if path.suffix == ".json" and not path.name.startswith("._"))
