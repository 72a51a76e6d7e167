"""Warnings about what a Rasa project's pipeline and domain provide, and its training data does not."""

from collections.abc import Iterable, Iterator

from slotscout.data.dataset import Dataset, format_names
from slotscout.data.formats.rasa.config_file import RasaConfig
from slotscout.data.formats.rasa.domain_file import RasaDomain
from slotscout.domain.rules import SUPPORTED_DUCKLING_DIMENSIONS

# Rasa adds these to every domain, and handles them without examples.
_DEFAULT_INTENTS = {"restart", "back", "session_start", "out_of_scope", "nlu_fallback"}
_VALUE_LANGUAGES = ("en", "de", "es", "fr")
# The labels of spaCy's OntoNotes and WikiNER models.
_SPACY_LABELS = (
    *("PERSON", "NORP", "FAC", "ORG", "GPE", "LOC", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW", "LANGUAGE"),
    *("DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL", "PER", "MISC"),
)


def check_project(config: RasaConfig, domain: RasaDomain | None, dataset: Dataset) -> None:
    """Add a warning, with the step to take, for everything that a model of `dataset` does not carry over."""
    dimensions = config.options.duckling_dimensions or []
    if config.has_all_duckling_dimensions:
        dimensions = _select_declared(dimensions, domain)
    spacy_labels = config.spacy_labels or []
    if config.spacy_labels == []:
        spacy_labels = _select_declared(_SPACY_LABELS, domain)

    for message in (
        *_check_duckling(config, dimensions),
        *_check_spacy(spacy_labels, dataset),
        *_check_components(config, dataset),
    ):
        dataset.add_warning(config.path, message)
    if domain:
        for message in _check_domain(domain, {*dimensions, *spacy_labels}, dataset):
            dataset.add_warning(domain.path, message)


def _select_declared(entities: Iterable[str], domain: RasaDomain | None) -> list[str]:
    """Return the `entities` that the bot can use: those in its domain, or all if that is unknown."""
    return [name for name in entities if domain is None or name in domain.entities]


def _check_duckling(config: RasaConfig, dimensions: Iterable[str]) -> Iterator[str]:
    if unsupported_dimensions := [name for name in dimensions if name not in SUPPORTED_DUCKLING_DIMENSIONS]:
        yield (
            f"Duckling's dimensions {format_names(unsupported_dimensions)} are not extracted; annotate them in "
            "examples and convert their text in your actions"
        )
    locale = config.options.locale or config.language
    if config.options.duckling_dimensions is not None and not locale.lower().startswith(_VALUE_LANGUAGES):
        yield (
            f"Duckling's dimensions are not extracted from words of the language {locale!r}, only from those of "
            f"{', '.join(_VALUE_LANGUAGES)}; annotate them in examples, or call Duckling from your actions"
        )


def _check_spacy(labels: Iterable[str], dataset: Dataset) -> Iterator[str]:
    missing_labels = []
    for label in labels:
        if mention_count := dataset.slot_type_counts[label]:
            yield (
                f"spaCy's entity {label!r} is now learned only from its {mention_count} annotations; annotate it "
                "in every example that has one, including those that relied on spaCy"
            )
        else:
            missing_labels.append(label)
    if missing_labels:
        yield (
            f"spaCy's entities {format_names(missing_labels)} are not extracted; annotate each that the bot uses "
            "in about 20 examples, with varied values"
        )


def _check_components(config: RasaConfig, dataset: Dataset) -> Iterator[str]:
    if config.custom_components:
        yield (
            f"the components {format_names(config.custom_components)} do not run; annotate the entities that "
            "they extract, and move any other logic to a custom action or an input channel"
        )
    if config.has_intent_tokenization:
        yield (
            "`intent_tokenization_flag` has no effect: an intent such as 'greet+order' is learned as one label, "
            "so give every combination its own examples"
        )
    if config.lacks_fallback:
        yield (
            "the pipeline has no FallbackClassifier, but /model/parse returns `nlu_fallback` for a text that fits "
            "no intent; add a rule for that intent"
        )
    unread_imports = [
        name
        for name in config.imports
        if not any(path.is_relative_to((config.path.parent / name).resolve()) for path in dataset.file_paths)
    ]
    if unread_imports:
        yield f"the imports {format_names(unread_imports)} are not read; pass their paths and this file's too"


def _check_domain(domain: RasaDomain, extracted_entities: set[str], dataset: Dataset) -> Iterator[str]:
    known_entities = {*extracted_entities, *dataset.slot_type_counts}
    if missing_entities := [name for name in domain.entities if name not in known_entities]:
        yield (
            f"no example or extractor provides the entities {format_names(missing_entities)}, so only a button "
            "payload sets them; if users type them, annotate them in examples"
        )
    # The domain lists a retrieval intent such as `faq/hours` as `faq`.
    known_intents = {name.partition("/")[0] for name in dataset.intent_counts}
    known_intents.update(_DEFAULT_INTENTS, dataset.intent_counts)
    if missing_intents := [name for name in domain.intents if name not in known_intents]:
        yield (
            f"the intents {format_names(missing_intents)} have no examples, so only a button payload or an "
            "external event triggers them; if users type them, add examples"
        )
