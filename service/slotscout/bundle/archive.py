"""The model archive: a zip file that moves one model version to another project, or into a Python program.

    slotscout-archive.json   the index: the format, the version's number and scores, and two checksums
    training-data.json       the examples and rules that a retrain needs, if they were stored
    bundle/                  the bundle's files, whose checksums are in its manifest

Members are read into memory by name, and are never extracted.
"""

import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Final, Self, TypeVar
from uuid import uuid4
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import orjson
from pydantic import BaseModel, ValidationError

from slotscout.bundle.bundle import Bundle
from slotscout.bundle.manifest import FORMAT_VERSION, MANIFEST_FILE
from slotscout.domain.examples import Example, TrainingData
from slotscout.domain.model_versions import Scores
from slotscout.domain.rules import Rules
from slotscout.errors import ConflictError, InvalidInputError, UnavailableError, format_validation_errors

ARCHIVE_FORMAT_VERSION: Final = 1
INDEX_FILE: Final = "slotscout-archive.json"
TRAINING_DATA_FILE: Final = "training-data.json"
BUNDLE_PREFIX: Final = "bundle/"
# The limit of the uncompressed size, all of which an import holds in memory.
MAX_ARCHIVE_BYTES: Final = 8 * 10**9

# A relative path none of whose parts starts with a dot. The store uses a bundle's file names as paths.
_FILE_NAME_PATTERN = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)
_ZIP_SIGNATURE = b"PK\x03\x04"
# `zipfile` raises `RuntimeError` for an encrypted member, and `ValueError` for a name that it cannot decode.
_ZIP_ERRORS = (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error)

_DocumentT = TypeVar("_DocumentT", bound=BaseModel)


class InvalidArchiveError(InvalidInputError):
    """A file is not a model archive, is damaged, or is too new. `reason` continues the file's name."""

    def __init__(self, path: Path, code: str, reason: str) -> None:
        super().__init__(code, f"{path} {reason}.")


class _Formats(BaseModel):
    """The fields of the index that every format has."""

    archive_format: int
    bundle_format: int


class _Index(_Formats):
    model_version: int
    scores: Scores
    checksums: dict[str, str]
    """The SHA-256 digests of the manifest and of the training data, by member name."""


class _StoredTrainingData(BaseModel):
    train: list[Example]
    validation: list[Example]
    rules: Rules


@dataclass(frozen=True)
class Archive:
    """An open model archive. Its methods raise `InvalidArchiveError` for a member that is missing or damaged."""

    path: Path
    _zip_file: ZipFile
    _index: _Index

    @classmethod
    def open(cls, path: Path) -> Self:
        """Open `path`, and check its format and size. The file stays open while the archive or its bundle lives."""
        zip_file = _open_zip_file(path)
        content = _read_member(path, zip_file, INDEX_FILE)
        formats = _decode_document(path, INDEX_FILE, content, _Formats)
        for name, found_format, max_format in (
            ("archive", formats.archive_format, ARCHIVE_FORMAT_VERSION),
            ("bundle", formats.bundle_format, FORMAT_VERSION),
        ):
            if found_format > max_format:
                reason = (
                    f"is from a newer slotscout: it has {name} format {found_format}, and this release reads up "
                    f"to format {max_format}. Upgrade slotscout"
                )
                raise InvalidArchiveError(path, "archive_too_new", reason)
        return cls(path, zip_file, _decode_document(path, INDEX_FILE, content, _Index))

    @property
    def model_version(self) -> int:
        """The version's number in the project that exported it."""
        return self._index.model_version

    @property
    def scores(self) -> Scores:
        return self._index.scores

    def open_bundle(self) -> Bundle:
        """Return the bundle, marked as trained on no decision: its decision ids are those of another database."""
        manifest_content = self._read_verified_member(BUNDLE_PREFIX + MANIFEST_FILE)

        def read_file(file_name: str) -> bytes:
            if file_name == MANIFEST_FILE:
                return manifest_content
            return _read_member(self.path, self._zip_file, BUNDLE_PREFIX + file_name)

        for file_name in Bundle.open(str(self.path), read_file).manifest.checksums:
            if not _FILE_NAME_PATTERN.fullmatch(file_name):
                raise _create_damage_error(
                    self.path, f"its manifest lists the invalid file name {file_name!r}"
                )
        manifest_content = _reset_last_decision_id(manifest_content)
        return Bundle.open(str(self.path), read_file)

    def read_training_data(self) -> TrainingData | None:
        """Return the examples and rules, or None if the exporting project no longer had them."""
        if TRAINING_DATA_FILE not in self._index.checksums:
            return None
        content = self._read_verified_member(TRAINING_DATA_FILE)
        stored = _decode_document(self.path, TRAINING_DATA_FILE, content, _StoredTrainingData)
        return TrainingData(stored.train, stored.validation, stored.rules)

    def _read_verified_member(self, name: str) -> bytes:
        content = _read_member(self.path, self._zip_file, name)
        if sha256(content).hexdigest() != self._index.checksums.get(name):
            raise _create_damage_error(self.path, f"{name} does not match its checksum")
        return content


def write_archive(
    path: Path, bundle: Bundle, model_version: int, scores: Scores, training_data: TrainingData | None
) -> None:
    """Write an archive to `path`, which keeps its old content if that fails.

    Raises `ConflictError` if `path` exists and is not an archive, and `UnavailableError` if it cannot be written.
    """
    _check_replaceable(path)
    members = {BUNDLE_PREFIX + file_name: content for file_name, content in bundle.serialize().items()}
    if training_data is not None:
        stored = _StoredTrainingData(
            train=list(training_data.train),
            validation=list(training_data.validation),
            rules=training_data.rules,
        )
        members[TRAINING_DATA_FILE] = stored.model_dump_json().encode()
    index = _Index(
        archive_format=ARCHIVE_FORMAT_VERSION,
        bundle_format=bundle.manifest.format_version,
        model_version=model_version,
        scores=scores,
        checksums={
            name: sha256(members[name]).hexdigest()
            for name in (BUNDLE_PREFIX + MANIFEST_FILE, TRAINING_DATA_FILE)
            if name in members
        },
    )
    try:
        _write_zip_file(path, {INDEX_FILE: index.model_dump_json(indent=1).encode(), **members})
    except OSError as error:
        raise UnavailableError("export_failed", f"{path} cannot be written: {error.strerror}.") from None


def _check_replaceable(path: Path) -> None:
    if not path.exists() or (path.is_file() and path.stat().st_size == 0):
        return
    try:
        _open_zip_file(path).close()
    except InvalidArchiveError as error:
        message = f"{path} exists and is not a model archive, so it is not replaced. Choose another name."
        raise ConflictError("file_exists", message) from error


def _write_zip_file(path: Path, members: Mapping[str, bytes]) -> None:
    temporary_path = path.with_name(f".{uuid4().hex}.incomplete")
    try:
        with ZipFile(temporary_path, "x") as zip_file:
            for name, content in members.items():
                # Weights compress by under a tenth, and slowly. The default date makes an export reproducible.
                compression = ZIP_DEFLATED if name.endswith(".json") else ZIP_STORED
                zip_file.writestr(ZipInfo(name), content, compression)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def _open_zip_file(path: Path) -> ZipFile:
    foreign_error = InvalidArchiveError(
        path, "not_an_archive", "is not a model archive. `slotscout models export` writes one"
    )
    if not path.is_file():
        raise foreign_error
    try:
        with path.open("rb") as file:
            signature = file.read(len(_ZIP_SIGNATURE))
    except OSError as error:
        raise InvalidArchiveError(path, "unreadable_file", f"cannot be read: {error.strerror}") from None
    if signature != _ZIP_SIGNATURE:
        raise foreign_error
    try:
        zip_file = ZipFile(path)
    except _ZIP_ERRORS:
        raise _create_damage_error(path, "its zip directory is missing or invalid") from None
    if INDEX_FILE not in zip_file.namelist():
        raise foreign_error
    byte_count = sum(member.file_size for member in zip_file.infolist())
    if byte_count > MAX_ARCHIVE_BYTES:
        reason = f"holds {byte_count:,} bytes; the limit is {MAX_ARCHIVE_BYTES:,}"
        raise InvalidArchiveError(path, "archive_too_large", reason)
    return zip_file


def _read_member(path: Path, zip_file: ZipFile, name: str) -> bytes:
    """Return a member's content. No more than its declared size is decompressed."""
    try:
        member = zip_file.getinfo(name)
    except KeyError:
        raise _create_damage_error(path, f"{name} is missing") from None
    # `zipfile` bounds the output of no other method.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise _create_damage_error(path, f"{name} has an unsupported compression method")
    try:
        with zip_file.open(member) as file:
            return file.read(member.file_size)
    except _ZIP_ERRORS as error:
        raise _create_damage_error(path, f"{name} cannot be read ({error})") from None


def _decode_document(path: Path, name: str, content: bytes, document_type: type[_DocumentT]) -> _DocumentT:
    try:
        return document_type.model_validate_json(content)
    except ValidationError as error:
        raise _create_damage_error(
            path, f"{name} is invalid ({format_validation_errors(error.errors())})"
        ) from None


def _reset_last_decision_id(manifest_content: bytes) -> bytes:
    """Edit the stored document of a valid manifest, because only the current format can be encoded."""
    document = orjson.loads(manifest_content)
    document["lineage"]["learnt_decision"] = 0
    return orjson.dumps(document, option=orjson.OPT_INDENT_2)


def _create_damage_error(path: Path, reason: str) -> InvalidArchiveError:
    return InvalidArchiveError(path, "damaged_archive", f"is damaged: {reason}. Export or copy it again")
