"""Selection of the training files in a directory."""

import pytest

from slotscout.data.loader import load_dataset


def write_file(path, content=None):
    """Write `content`, or by default Rasa YAML whose only example is the stem of `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content or f"nlu:\n- intent: go\n  examples: |\n    - {path.stem}\n")


def get_texts(dataset):
    return sorted(example.text for example in dataset.examples)


@pytest.fixture
def rasa_project(tmp_path):
    project = tmp_path / "bot"
    write_file(project / "config.yml", "language: en\n")
    write_file(project / "domain.yml", "intents:\n- go\n")
    write_file(project / "requirements.txt", "rasa\n")
    write_file(project / "data/README.md", "# Data\n")
    write_file(project / "data/nlu.yml")
    return project


@pytest.mark.parametrize("relative_path", [".", "data"])
def test_load_dataset_with_output_names_under_data_reads_them(rasa_project, relative_path):
    write_file(rasa_project / "data/models/cars.yml")
    write_file(rasa_project / "data/results/scores.yml")
    dataset = load_dataset([rasa_project / relative_path])
    assert get_texts(dataset) == ["cars", "nlu", "scores"]
    assert dataset.diagnostics == []


def test_load_dataset_with_symbolic_links_reads_every_file_once(rasa_project, tmp_path):
    write_file(tmp_path / "shared/common.yml")
    links = {
        "first": tmp_path / "shared",
        "second": tmp_path / "shared",
        "loop": ".",
        "parent": "..",
        "copy.yml": "nlu.yml",
    }
    for name, target in links.items():
        (rasa_project / "data" / name).symlink_to(target)
    dataset = load_dataset([rasa_project, rasa_project / "data/nlu.yml"])
    assert get_texts(dataset) == ["common", "nlu"]
    assert dataset.diagnostics == []


@pytest.mark.parametrize(
    ("relative_path", "content", "expected_reason"),
    [
        ("data/more.csv", "question,category\nhi,greet\n", "columns `text` and `intent`"),
        ("data/more.zip", "PK", "pass its path"),
        ("data/~$more.xlsx", "locked", "hidden"),
        ("data/more.txt", "hi\n", ".txt files"),
        ("data/more.json", '{"greet": ["hi"]}', "not recognized"),
        ("data/.drafts/more.yml", None, "hidden"),
        ("more.yml", None, "outside the data directory"),
    ],
)
def test_load_dataset_with_skipped_file_names_it(rasa_project, relative_path, content, expected_reason):
    write_file(rasa_project / relative_path, content)
    dataset = load_dataset([rasa_project])
    assert get_texts(dataset) == ["nlu"]
    [warning] = dataset.get_messages("warning")
    assert warning.startswith(f"{rasa_project / relative_path}: skipped")
    assert expected_reason in warning


@pytest.mark.parametrize("target", ["missing", "link"])
def test_load_dataset_with_broken_link_names_it(rasa_project, target):
    (rasa_project / "data/link").symlink_to(target)
    [warning] = load_dataset([rasa_project]).get_messages("warning")
    assert "broken symbolic link" in warning


def test_load_dataset_with_results_beside_config_skips_them(tmp_path):
    write_file(tmp_path / "config.yml", "language: en\n")
    write_file(tmp_path / "nlu.yml")
    write_file(tmp_path / "results/intent_errors.json", '[{"text": "hi", "intent": "go"}]')
    dataset = load_dataset([tmp_path])
    assert get_texts(dataset) == ["nlu"]
    [warning] = dataset.get_messages("warning")
    assert "output directory" in warning


def test_load_dataset_with_referenced_lookup_file_does_not_report_it(tmp_path):
    write_file(tmp_path / "nlu.md", "## intent:go\n- hi\n## lookup:city\ncities.txt\n")
    write_file(tmp_path / "cities.txt", "Oslo\n")
    dataset = load_dataset([tmp_path])
    assert dataset.rules.lookups == {"city": ["Oslo"]}
    assert dataset.diagnostics == []
