"""Parsing in the caller's own process, without a service."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import datetime
from os import PathLike
from pathlib import Path

from pydantic import ValidationError

from slotscout.api.schemas.parsing import BatchParseRequest
from slotscout.bundle.archive import Archive
from slotscout.domain.parses import DateDirection, Parse
from slotscout.domain.validation import check_text_length
from slotscout.errors import InvalidInputError, NotFoundError, format_validation_errors
from slotscout.pipeline.archive_loading import load_archive_parser
from slotscout.pipeline.parser import Parser
from slotscout.settings import Settings, load_settings


class Model:
    """A loaded model, which `load_model` returns. It stores no traffic, and is safe to share among threads."""

    def __init__(self, parser: Parser, settings: Settings) -> None:
        self._parser = parser
        self._max_text_characters = settings.max_text_characters

    def __repr__(self) -> str:
        return (
            f"<Model version {self.version}: {len(self.intents)} intents, {len(self.slot_types)} slot types>"
        )

    @property
    def version(self) -> int:
        """The model version that parses report. For an archive, it is that of the project that exported it."""
        return self._parser.version

    @property
    def intents(self) -> tuple[str, ...]:
        return self._parser.labels.intents

    @property
    def slot_types(self) -> tuple[str, ...]:
        return self._parser.labels.slot_types

    def parse_text(
        self,
        text: str,
        *,
        requested_slots: Sequence[str] = (),
        reference_time: datetime | None = None,
        date_direction: DateDirection | None = None,
    ) -> Parse:
        """Return what `POST /parse` returns for these fields, or raise the `SlotscoutError` that it reports."""
        [parse] = self.parse_texts(
            [text],
            requested_slots=requested_slots,
            reference_time=reference_time,
            date_direction=date_direction,
        )
        return parse

    def parse_texts(
        self,
        texts: Iterable[str],
        *,
        requested_slots: Sequence[str] = (),
        reference_time: datetime | None = None,
        date_direction: DateDirection | None = None,
    ) -> list[Parse]:
        """Parse any number of texts with the same options, in batches."""
        if isinstance(texts, str):
            raise TypeError("`texts` is a string. Pass a list, or call `parse_text`.")
        try:
            request = BatchParseRequest.model_validate(
                {
                    "texts": list(texts),
                    "requested_slots": requested_slots,
                    "reference_time": reference_time,
                    "date_direction": date_direction,
                }
            )
        except ValidationError as error:
            raise InvalidInputError("invalid_request", format_validation_errors(error.errors())) from None
        for text_number, text in enumerate(request.texts, start=1):
            check_text_length(text, self._max_text_characters, f"Text {text_number}")
        return self._parser.parse_texts(request.texts, [request.build_context()] * len(request.texts))


def load_model(path: str | PathLike[str], settings: Settings | None = None) -> Model:
    """Load an archive from `slotscout models export`, or the active version of a home directory.

    `settings` selects the device and how texts are parsed. Default: the `SLOTSCOUT_*` environment variables.
    Raises `SlotscoutError` if `path` has no usable model.
    """
    path = Path(path).expanduser()
    settings = settings or load_settings()
    if not path.exists():
        raise NotFoundError(
            "no_model", f"{path} does not exist. Expected a model archive or a home directory."
        )
    if path.is_dir():
        return Model(_load_active_parser(path, settings), settings)
    return Model(load_archive_parser(Archive.open(path), settings), settings)


def _load_active_parser(home: Path, settings: Settings) -> Parser:
    """Load from the database and the store in `home`, whichever others `settings` names."""
    from slotscout.services.project import Project  # SQLAlchemy loads slowly, and an archive does not need it
    from slotscout.storage.database import DATABASE_FILE

    if not (home / DATABASE_FILE).is_file():
        raise NotFoundError(
            "no_model",
            f"{home} is not a home directory with a model: it has no {DATABASE_FILE}. "
            "For a project on PostgreSQL, load the archive that `slotscout models export` writes.",
        )
    locations = {"home": home.absolute(), "database_url": None, "store_url": None}
    project = Project.open(settings.model_copy(update=locations))
    with closing(project.database):
        return project.load_active_parser()
