"""Reading of a Rasa project's configuration and domain."""

from pathlib import Path

import pytest

from slotscout.data.loader import load_dataset
from slotscout.domain.rules import RasaOptions, Rules
from slotscout.storage.json_columns import deserialize_rules, serialize_rules

NLU = "nlu:\n- intent: no\n  examples: |\n    - not [Ada](PERSON)\n- intent: faq/hours\n  examples: |\n    - when\n"
FALLBACK = "- name: FallbackClassifier\n"
CONFIG = """language: en
pipeline:
- name: WhitespaceTokenizer
- name: DucklingEntityExtractor
  url: ${UNSET_DUCKLING_URL}
  dimensions: [time, number]
  locale: en_GB
  timezone: Europe/London
- name: FallbackClassifier
  threshold: 0.7
  ambiguity_threshold: 1e-2
"""
OPTIONS = RasaOptions(
    duckling_dimensions=["time", "number"],
    locale="en_GB",
    timezone="Europe/London",
    fallback_threshold=0.7,
    fallback_margin=0.01,
)


def write_files(directory, content_by_path):
    for relative_path, content in content_by_path.items():
        path = directory / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    return directory


def load_project(directory, config, domain=None):
    write_files(
        directory, {"config.yml": config, "data/nlu.yml": NLU} | ({"domain.yml": domain} if domain else {})
    )
    return load_dataset([directory])


@pytest.mark.parametrize("argument", [".", "data", "data/nlu", "data/nlu/nlu.yml"])
def test_load_dataset_with_any_part_of_project_reads_options(tmp_path, argument):
    write_files(tmp_path, {"config.yml": CONFIG, "data/nlu/nlu.yml": NLU})
    dataset = load_dataset([tmp_path / argument])
    assert dataset.rules.rasa == OPTIONS
    assert dataset.diagnostics == []


@pytest.mark.parametrize("layout", ["nlu.yml", "data/nlu.yml"])
def test_load_dataset_with_relative_file_name_reads_options(tmp_path, monkeypatch, layout):
    write_files(tmp_path, {"config.yml": CONFIG, layout: NLU})
    monkeypatch.chdir((tmp_path / layout).parent)
    assert load_dataset([Path("nlu.yml")]).rules.rasa == OPTIONS


@pytest.mark.parametrize("argument", ["other.yml", "other/nlu.yml", "data/test_nlu.yml"])
def test_load_dataset_with_file_that_is_not_project_data_reads_no_options(tmp_path, argument):
    write_files(tmp_path, {"config.yml": CONFIG, "data/nlu.yml": NLU, argument: NLU})
    assert load_dataset([tmp_path / argument]).rules.rasa is None


def test_load_dataset_with_config_of_another_tool_reads_no_options(tmp_path):
    write_files(tmp_path, {"config.yml": "server:\n  language: [", "nlu.yml": NLU})
    dataset = load_dataset([tmp_path / "nlu.yml"])
    assert (dataset.rules.rasa, dataset.diagnostics) == (None, [])


def test_load_dataset_with_several_configs_uses_the_one_passed(tmp_path):
    write_files(tmp_path, {"config_a.yml": CONFIG, "config_b.yml": "language: en", "data/nlu.yml": NLU})
    [warning] = load_dataset([tmp_path]).get_messages("warning")
    assert "pass one of config_a.yml, config_b.yml" in warning
    dataset = load_dataset([tmp_path, tmp_path / "config_a.yml"])
    assert (dataset.rules.rasa, dataset.diagnostics) == (OPTIONS, [])


def test_load_dataset_with_two_differing_projects_reports_error(tmp_path):
    first = write_files(tmp_path / "a", {"config.yml": CONFIG, "data/nlu.yml": NLU})
    second = write_files(tmp_path / "b", {"config.yml": "language: en", "data/nlu.yml": NLU})
    [error] = load_dataset([first, second]).get_messages("error")
    assert "options differ" in error


@pytest.mark.parametrize("pipeline", ["", "null", "[]", "supervised_embeddings"])
def test_load_dataset_with_default_pipeline_sets_no_option(tmp_path, pipeline):
    dataset = load_project(tmp_path, f"language: no\npipeline: {pipeline}\n")
    assert (dataset.rules.rasa, dataset.diagnostics) == (RasaOptions(), [])


@pytest.mark.parametrize(
    ("language", "locale", "expected_locale"),
    [("de", "null", "de_DE"), ("en", "null", None), ("en", "en_EN", None), ("es", "es-mx", "es_MX")],
)
def test_load_dataset_with_duckling_selects_its_locale(tmp_path, language, locale, expected_locale):
    config = f"language: {language}\npipeline:\n- name: DucklingHTTPExtractor\n  locale: {locale}\n"
    assert load_project(tmp_path, config).rules.rasa.locale == expected_locale


def test_load_dataset_with_all_duckling_dimensions_warns_only_of_declared_ones(tmp_path):
    config = f"pipeline:\n{FALLBACK}- name: DucklingEntityExtractor\n"
    dataset = load_project(tmp_path, config, "entities: [time, distance]")
    assert {"time", "url", "volume"} < set(dataset.rules.rasa.duckling_dimensions)
    [warning] = dataset.get_messages("warning")
    assert "dimensions 'distance' are not extracted" in warning


@pytest.mark.parametrize(
    ("config", "expected_warning"),
    [
        ("- name: SpacyEntityExtractor\n  dimensions: [PERSON]", "'PERSON' is now learned only from its 1"),
        ("- name: SpacyEntityExtractor\n  dimensions: [GPE]", "entities 'GPE' are not extracted"),
        ("- name: addons.DIETClassifier", "components 'addons.DIETClassifier' do not run"),
        ("- name: WhitespaceTokenizer\n  intent_tokenization_flag: True", "every combination"),
        ("- name: DucklingEntityExtractor\n  dimensions: [time]\nlanguage: ja", "language 'ja_JP'"),
        ("- name: DucklingEntityExtractor\n  dimensions: [time]\n  timezone: Berlin", "'Berlin' is unknown"),
        ("imports: [../other]", "imports '../other' are not read"),
    ],
)
def test_load_dataset_with_unsupported_config_names_it(tmp_path, config, expected_warning):
    [warning] = load_project(tmp_path, f"pipeline:\n{FALLBACK}{config}").get_messages("warning")
    assert expected_warning in warning


def test_load_dataset_without_fallback_classifier_warns(tmp_path):
    [warning] = load_project(tmp_path, "pipeline:\n- name: DIETClassifier").get_messages("warning")
    assert "add a rule" in warning


@pytest.mark.parametrize("domain_path", ["domain.yml", "domain/main/names.yml"])
def test_load_dataset_with_domain_names_what_nothing_provides(tmp_path, domain_path):
    domain = (
        "intents:\n- no\n- faq\n- restart\n- handoff:\n    use_entities: []\n"
        "entities:\n- time\n- PERSON\n- city:\n    roles: [to]\n"
    )
    write_files(tmp_path, {domain_path: domain})
    entity_warning, intent_warning = load_project(tmp_path, CONFIG).get_messages("warning")
    assert "the entities 'city', so" in entity_warning
    assert "the intents 'handoff' have" in intent_warning


@pytest.mark.parametrize(
    ("threshold", "expected_error"),
    [("70", "threshold"), ("${UNSET_THRESHOLD}", "variable that is not set"), ("[", "invalid YAML")],
)
def test_load_dataset_with_invalid_threshold_reports_error(tmp_path, threshold, expected_error):
    [error] = load_project(tmp_path, f"pipeline:\n{FALLBACK}  threshold: {threshold}\n").get_messages("error")
    assert "config.yml" in error
    assert expected_error in error


def test_load_dataset_with_environment_variable_expands_it(tmp_path, monkeypatch):
    monkeypatch.setenv("THRESHOLD", "0.6")
    dataset = load_project(tmp_path, f"pipeline:\n{FALLBACK}  threshold: ${{THRESHOLD}}\n")
    assert dataset.rules.rasa.fallback_threshold == 0.6


def test_serialize_rules_keeps_rasa_options():
    assert deserialize_rules(serialize_rules(Rules(rasa=OPTIONS))).rasa == OPTIONS
