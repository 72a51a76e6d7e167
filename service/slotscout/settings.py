"""Settings, read from SLOTSCOUT_* environment variables at an entry point and passed down."""

import logging
import os
import re
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SecretStr, ValidationError, ValidatorFunctionWrapHandler, field_validator
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from slotscout.domain.rules import ValueKind
from slotscout.errors import InvalidInputError
from slotscout.text.spelling import find_similar_name

Device = Literal["auto", "cpu", "cuda"]

_PREFIX = "SLOTSCOUT_"
# Variables with the prefix that are not settings.
_FOREIGN_NAME_PATTERN = re.compile(
    r"""
      EXAMPLES                                              # read by Docker Compose
    | ENDS_WITH_PARENT                                      # set by `spawn_subprocess`
    | (\w+_)? (                                             # injected by Kubernetes for each service `slotscout*`
          SERVICE_HOST | SERVICE_PORT (_\w+)? | PORT (_\d+_(TCP|UDP|SCTP) (_\w+)?)?
      )
    """,
    re.VERBOSE,
)
_MIN_NAME_SIMILARITY = 0.75
_MIN_PREFIX_SIMILARITY = 0.85

# Upper bounds that keep dates and SQL parameters from overflowing.
_MAX_DAYS = 365_000
_MAX_SECONDS = 10**9
_MAX_ROW_COUNT = 2**31 - 1

logger = logging.getLogger(__name__)


class Settings(BaseSettings):
    """The configuration of a deployment. Field `name` is read from the variable `SLOTSCOUT_NAME`."""

    model_config = SettingsConfigDict(
        env_prefix=_PREFIX,
        env_ignore_empty=True,
        allow_inf_nan=False,
        frozen=True,
        use_attribute_docstrings=True,
    )

    home: Path = Path("~/.slotscout")
    """The directory for the embedded database, the model bundles and the generated admin token."""
    database_url: SecretStr | None = None
    """A PostgreSQL or SQLite URL. Default: a SQLite file in the home directory."""
    store_url: str | None = None
    """The bundle store, as an s3:// or file:// URL. Default: a subdirectory of the home directory."""
    device: Device = "auto"
    """The device that runs models. `cuda` fails instead of falling back to the CPU."""
    process_count: int | None = Field(None, ge=1, le=256)
    """The number of processes with which `serve` answers requests. Default: by the CPUs and the memory."""
    admin_token: SecretStr | None = None
    """The bearer token for /admin. Default: a generated token."""
    parse_token: SecretStr | None = None
    """The bearer token for /parse. Default: no authentication."""

    false_alarm_rate: float = Field(0.05, ge=0, le=0.5)
    """The target fraction of utterances with no novel slot in which one is detected. 0 disables detection."""
    out_of_scope_threshold: float = Field(0.5, ge=0, lt=1)
    """A text is out of scope if its probability of being in scope is below this value. 0 disables detection."""

    value_kinds: dict[str, ValueKind] = {}
    """The slot types whose values are resolved, as JSON: {"party_size": "number"}."""
    locale: str = "en_US"
    """The locale in which numbers and dates are parsed."""
    fallback_threshold: float = Field(0.3, ge=0, le=1)
    """The Rasa route returns `nlu_fallback` if the top intent's confidence is below this value."""
    fallback_margin: float = Field(0.1, ge=0, le=1)
    """The Rasa route returns `nlu_fallback` if the top two intents' confidences differ by less than this."""

    max_text_characters: int = Field(10_000, gt=0)
    """The maximum length of a text to parse."""
    max_batch_texts: int = Field(1_000, gt=0)
    """The maximum number of texts in one batch request."""
    max_body_bytes: int = Field(2_000_000, gt=0)
    """The maximum size of a request body."""
    max_waiting_requests: int = Field(256, gt=0)
    """The maximum number of parse requests that one process queues for the model."""
    max_waiting_characters: int = Field(24_000_000, gt=0)
    """The maximum amount of text in the long parse requests that one process queues."""

    max_utterances: int = Field(200_000, gt=0, le=_MAX_ROW_COUNT)
    """The maximum number of distinct stored utterances."""
    retention_days: float = Field(30, gt=0, le=_MAX_DAYS)
    """How long an utterance is stored after it was last seen."""
    history_retention_days: float = Field(90, gt=0, le=_MAX_DAYS)
    """How long finished jobs, and audit entries other than decisions, are stored."""
    mask_patterns: list[re.Pattern[str]] = []
    """Regular expressions whose matches are overwritten with asterisks in stored utterances, as a JSON list."""
    sensitive_slot_types: frozenset[str] = frozenset()
    """Slot types whose values are replaced with surrogates in stored utterances, as a JSON list."""

    discover_interval_s: float = Field(600, gt=0, le=_MAX_SECONDS)
    """The minimum interval between scheduled discovery jobs."""
    discover_min_spans: int = Field(20, gt=0)
    """The number of new novel spans or ingested utterances that a scheduled discovery job requires."""
    tagger: Path | None = None
    """The file of the span tagger that the worker uses. Default: the packaged one for the model's encoder."""
    retrain_delay_s: float = Field(60, ge=0, le=_MAX_SECONDS)
    """The delay between a review decision and its retrain, so that one job covers a whole review."""
    unattended: bool = False
    """Whether the worker automatically approves large, cohesive proposals under their suggested names."""
    kept_versions: int = Field(10, ge=1, le=_MAX_ROW_COUNT)
    """The number of inactive model versions whose bundles are retained for rollback."""
    job_lease_s: float = Field(30, gt=0, le=_MAX_SECONDS)
    """How long a job's lease lasts without renewal, after which another worker may claim the job."""

    @field_validator("home")
    @classmethod
    def _make_home_absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("mask_patterns", mode="wrap")
    @classmethod
    def _report_overflow(cls, patterns: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(patterns)
        except OverflowError as error:  # `re` raises it for `a{99999999999}`, and Pydantic does not catch it
            raise ValueError(str(error)) from None

    def get_home_path(self, name: str) -> Path:
        """Return the path of `name` in the home directory, which is created with owner-only permissions."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.home / name


def load_settings() -> Settings:
    """Read the settings from the environment. Raise `InvalidInputError` if a variable is misspelled or invalid."""
    for variable, value in os.environ.items():
        if value:
            _check_variable_name(variable)
    try:
        return Settings()
    except ValidationError as error:
        messages = [_describe_invalid_value(detail) for detail in error.errors()]
        raise InvalidInputError("invalid_setting", "; ".join(messages)) from None
    except SettingsError as error:
        # The error has the name of the field only in its message.
        variables = [_get_variable_name(name) for name in Settings.model_fields if f'"{name}"' in str(error)]
        message = (
            f'{", ".join(variables)} is not valid JSON. Write a list as ["a"], and a mapping as {{"a": "b"}}.'
        )
        raise InvalidInputError("invalid_setting", message) from None


def _get_variable_name(field_name: str) -> str:
    return _PREFIX + field_name.upper()


def _describe_invalid_value(detail: ErrorDetails) -> str:
    """Name the variable and its value. The secrets accept any string, so none of them is ever quoted."""
    return f"{_get_variable_name(str(detail['loc'][0]))}: {detail['msg']} (got {detail['input']!r})"


def _check_variable_name(variable: str) -> None:
    """Raise `InvalidInputError` if `variable` is a misspelled setting, which would otherwise keep its default."""
    has_prefix = variable.upper().startswith(_PREFIX)
    name = variable[len(_PREFIX) :]
    if has_prefix and (
        name.lower() in Settings.model_fields or _FOREIGN_NAME_PATTERN.fullmatch(name.upper())
    ):
        return
    if has_prefix:
        field_name = find_similar_name(name, Settings.model_fields, _MIN_NAME_SIMILARITY)
    else:
        field_name = _find_field_behind_misspelled_prefix(variable)
    if field_name:
        message = f"{variable} is not a setting. Rename it to {_get_variable_name(field_name)}, or unset it."
        raise InvalidInputError("invalid_setting", message)
    if has_prefix:
        logger.warning("%s is not a setting, and is ignored.", variable)


def _find_field_behind_misspelled_prefix(variable: str) -> str | None:
    """Return the field whose name ends `variable`, if the rest resembles the prefix."""
    for field_name in Settings.model_fields:
        prefix, suffix = variable[: -len(field_name)], variable[-len(field_name) :]
        if suffix.lower() == field_name and find_similar_name(prefix, [_PREFIX], _MIN_PREFIX_SIMILARITY):
            return field_name
    return None
