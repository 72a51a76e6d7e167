"""Rules for slot values: synonyms, regular expressions, lookup tables and value kinds."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

ValueKind = Literal["number", "money", "date", "time", "duration"]
# The dimensions of Duckling that `/model/parse` returns.
SUPPORTED_DUCKLING_DIMENSIONS = frozenset(
    {"amount-of-money", "duration", "email", "number", "ordinal", "phone-number", "time", "url"}
)


class RasaOptions(BaseModel):
    """What a Rasa project's `config.yml` asks of `/model/parse`. A field is None if the file does not set it."""

    model_config = ConfigDict(extra="forbid")

    duckling_dimensions: list[str] | None = None
    """The dimensions that Duckling extracts, or None without Duckling. If the file names none, all are listed."""
    locale: str | None = None
    """Duckling's locale, such as `de_DE`. As in Rasa, it defaults to the project's language, unless that is English."""
    timezone: str | None = None
    """Duckling's IANA time zone, such as `Europe/Berlin`."""
    fallback_threshold: float | None = Field(default=None, ge=0, le=1)
    """The `threshold` of the FallbackClassifier."""
    fallback_margin: float | None = Field(default=None, ge=0, le=1)
    """The `ambiguity_threshold` of the FallbackClassifier."""


class Rules(BaseModel):
    """The rules from the user's training files. The field names are stored in bundles and in the database."""

    synonyms: dict[str, list[str]] = {}
    """The synonyms of every canonical value, from declarations that name no slot type."""
    synonyms_by_type: dict[str, dict[str, list[str]]] = {}
    """The synonyms of every canonical value of a slot type. They take precedence over `synonyms`."""
    regexes: dict[str, list[str]] = {}
    """Regular expressions by name. A rule applies to the slot type of the same name."""
    lookups: dict[str, list[str]] = {}
    """Lookup tables by name."""
    ambiguous_lookups: dict[str, list[str]] = {}
    """The values that training moved out of `lookups` because they have other meanings. Only bundles have them."""
    matched_types: list[str] = []
    """The slot types that need no examples, because the regex or lookup table of that name defines them."""
    value_kinds: dict[str, ValueKind] = {}
    """How the values of a slot type are resolved."""
    rasa: RasaOptions | None = None
    """The options of the Rasa project that the training files belong to, or None if there is no such project."""
