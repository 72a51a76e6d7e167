"""Reading of a Rasa project's `config.yml`: the options that carry over, and the components that do not."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import available_timezones

from pydantic import BeforeValidator, Field, field_validator

from slotscout.data.dataset import Dataset
from slotscout.data.formats.rasa.yaml_values import read_yaml_mapping
from slotscout.data.records import ExportRecord, RecordT, validate_record
from slotscout.domain.rules import RasaOptions

CONFIG_KEYS = {"pipeline", "policies", "recipe", "language"}
ALL_DUCKLING_DIMENSIONS = (
    *("amount-of-money", "credit-card-number", "distance", "duration", "email", "number", "ordinal"),
    *("phone-number", "quantity", "temperature", "time", "url", "volume"),
)
_DUCKLING_NAMES = {"DucklingEntityExtractor", "DucklingHTTPExtractor", "ner_duckling_http"}
_SPACY_NAMES = {"SpacyEntityExtractor", "ner_spacy"}
_FALLBACK_NAMES = {"FallbackClassifier"}
# Rasa's components that learn only from the training data, so the model replaces them.
_REPLACED_NAMES = {
    *("MitieNLP", "SpacyNLP", "HFTransformersNLP"),
    *("WhitespaceTokenizer", "JiebaTokenizer", "MitieTokenizer", "SpacyTokenizer"),
    *("ConveRTTokenizer", "LanguageModelTokenizer"),
    *("MitieFeaturizer", "SpacyFeaturizer", "ConveRTFeaturizer", "LanguageModelFeaturizer"),
    *("RegexFeaturizer", "CountVectorsFeaturizer", "LexicalSyntacticFeaturizer"),
    *("MitieIntentClassifier", "LogisticRegressionClassifier", "SklearnIntentClassifier"),
    *("KeywordIntentClassifier", "EmbeddingIntentClassifier", "DIETClassifier", "ResponseSelector"),
    *("MitieEntityExtractor", "CRFEntityExtractor", "RegexEntityExtractor", "EntitySynonymMapper"),
}
_KNOWN_NAMES = _DUCKLING_NAMES | _SPACY_NAMES | _FALLBACK_NAMES | _REPLACED_NAMES


def _expand_variables(value: Any) -> Any:
    """Replace `${NAME}` with the environment variable, as Rasa does."""
    if not isinstance(value, str):
        return value
    expanded_value = os.path.expandvars(value)
    if "${" in expanded_value:
        raise ValueError(f"{value} names an environment variable that is not set")
    return expanded_value


_Text = Annotated[str, BeforeValidator(_expand_variables)]
_Probability = Annotated[float, Field(ge=0, le=1), BeforeValidator(_expand_variables)]


class _Component(ExportRecord, extra="allow"):
    name: str

    @property
    def class_name(self) -> str:
        """The name without the module path, if the class is one of Rasa's own."""
        return self.name.rpartition(".")[2] if self.name.startswith("rasa.") else self.name


class _ExtractorOptions(ExportRecord):
    dimensions: tuple[str, ...] = ()
    locale: _Text | None = None
    timezone: _Text | None = None


class _FallbackOptions(ExportRecord):
    threshold: _Probability | None = None
    ambiguity_threshold: _Probability | None = None


class _ConfigRecord(ExportRecord):
    language: str = "en"
    pipeline: tuple[_Component, ...] = ()
    """Empty for Rasa's default pipeline."""
    imports: tuple[str, ...] = ()

    @field_validator("pipeline", mode="before")
    @classmethod
    def _convert_template_name(cls, raw_pipeline: Any) -> Any:
        """Accept Rasa 1's names of whole pipelines, all of which learn only from the training data."""
        return [] if isinstance(raw_pipeline, str) else raw_pipeline


@dataclass(frozen=True)
class RasaConfig:
    """What a `config.yml` says about parsing."""

    path: Path
    options: RasaOptions
    language: str
    has_all_duckling_dimensions: bool
    """Whether Duckling is used without a list of dimensions."""
    spacy_labels: list[str] | None
    """The labels that spaCy extracts: None without spaCy's extractor, and empty for all."""
    custom_components: list[str]
    has_intent_tokenization: bool
    lacks_fallback: bool
    """Whether the file lists a pipeline that has no FallbackClassifier."""
    imports: tuple[str, ...]
    """The paths of the other projects that Rasa's MultiProjectImporter reads."""


def read_config(path: Path, dataset: Dataset) -> RasaConfig:
    """Read the file `path`, and add warnings to `dataset`. Raise `InvalidInputError` if it is invalid."""
    config = validate_record(_ConfigRecord, read_yaml_mapping(path), path)
    ducklings = _get_options(config, _DUCKLING_NAMES, _ExtractorOptions, path)
    spacy_extractors = _get_options(config, _SPACY_NAMES, _ExtractorOptions, path)
    fallbacks = _get_options(config, _FALLBACK_NAMES, _FallbackOptions, path)

    options = RasaOptions()
    if ducklings:
        options.duckling_dimensions = _merge_dimensions(ducklings) or list(ALL_DUCKLING_DIMENSIONS)
        options.locale = _select_locale(ducklings[0].locale, config.language)
        options.timezone = _check_timezone(ducklings[0].timezone, path, dataset)
    if fallbacks:
        options.fallback_threshold = fallbacks[0].threshold
        options.fallback_margin = fallbacks[0].ambiguity_threshold
    return RasaConfig(
        path=path,
        options=options,
        language=config.language,
        has_all_duckling_dimensions=bool(ducklings) and not _merge_dimensions(ducklings),
        spacy_labels=_merge_dimensions(spacy_extractors) if spacy_extractors else None,
        custom_components=[item.name for item in config.pipeline if item.class_name not in _KNOWN_NAMES],
        has_intent_tokenization=any(map(_has_intent_tokenization, config.pipeline)),
        lacks_fallback=bool(config.pipeline) and not fallbacks,
        imports=config.imports,
    )


def _get_options(config: _ConfigRecord, names: set[str], model: type[RecordT], path: Path) -> list[RecordT]:
    """Return the options of every component whose class is among `names`."""
    return [
        validate_record(model, component.model_extra, f"{path}, {component.name}")
        for component in config.pipeline
        if component.class_name in names
    ]


def _merge_dimensions(extractors: Sequence[_ExtractorOptions]) -> list[str]:
    """Return the dimensions of all `extractors`, or an empty list if one of them extracts everything."""
    if not all(extractor.dimensions for extractor in extractors):
        return []
    return list(dict.fromkeys(name for extractor in extractors for name in extractor.dimensions))


def _select_locale(declared_locale: str | None, language: str) -> str | None:
    """Return the locale in which Duckling parses, or None for English of no particular region.

    Without a locale, Rasa passes on `language`. Duckling ignores a region that it does not know, as in `en_EN`.
    """
    from babel import localedata
    from babel.core import get_global

    language, _, region = (declared_locale or language).replace("-", "_").partition("_")
    language = language.lower()
    if localedata.exists(locale := f"{language}_{region.upper()}"):
        return locale
    likely_locale = get_global("likely_subtags").get(language)
    if language == "en" or likely_locale is None:
        return None
    locale = f"{language}_{likely_locale.rpartition('_')[2]}"
    return locale if localedata.exists(locale) else language if localedata.exists(language) else None


def _check_timezone(timezone: str | None, path: Path, dataset: Dataset) -> str | None:
    if timezone is None or timezone in available_timezones():
        return timezone
    message = f"Duckling's timezone {timezone!r} is unknown and is ignored; use a name such as Europe/Berlin"
    dataset.add_warning(path, message)
    return None


def _has_intent_tokenization(component: _Component) -> bool:
    return str((component.model_extra or {}).get("intent_tokenization_flag")).lower() == "true"
