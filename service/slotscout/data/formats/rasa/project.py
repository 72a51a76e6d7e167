"""Finds the Rasa project that training files belong to, and adds its options to their dataset."""

import os
from collections.abc import Sequence
from pathlib import Path

from slotscout.data.dataset import Dataset, create_data_error
from slotscout.data.directories import YAML_SUFFIXES, is_test_data
from slotscout.data.formats.rasa.config_file import CONFIG_KEYS, read_config
from slotscout.data.formats.rasa.domain_file import read_domain
from slotscout.data.formats.rasa.project_checks import check_project
from slotscout.data.lines import read_head

_DEFAULT_CONFIG_NAMES = ("config.yml", "config.yaml")
_RASA_DATA_SUFFIXES = {".md", ".json", *YAML_SUFFIXES}


def read_rasa_project(paths: Sequence[Path], dataset: Dataset) -> None:
    """Set `dataset.rules.rasa` from the project of `paths`, if there is one, and warn about what it loses.

    `dataset` has the contents of `paths`. A configuration file among `paths` overrides `config.yml`. Raise
    `InvalidInputError` if a file is invalid, or if several configurations have different options.
    """
    project_directories = _remove_duplicates([_find_project_directory(path) for path in paths])
    config_paths = _remove_duplicates([path for path in paths if _is_config(path)]) or _remove_duplicates(
        [_find_config(directory, dataset) for directory in project_directories]
    )
    configs = [read_config(path, dataset) for path in config_paths]
    for config in configs:
        if config.options != configs[0].options:
            message = (
                f"its options differ from those of {configs[0].path}; pass the one that applies as a FILE"
            )
            raise create_data_error(config.path, message)
        dataset.rules.rasa = config.options
        domain_directories = (config.path.parent, *project_directories)
        check_project(config, next(filter(None, map(read_domain, domain_directories)), None), dataset)


def _remove_duplicates(paths: Sequence[Path | None]) -> list[Path]:
    return list({os.path.realpath(path): path for path in paths if path}.values())


def _find_project_directory(path: Path) -> Path | None:
    """Return the directory with a configuration file of which `path` is the training data, or a part of it."""
    if path.is_dir() and _list_config_candidates(path):
        return path
    absolute_path = Path(os.path.abspath(path))  # noqa: PTH100 (`resolve` would leave a project through a link)
    for directory in absolute_path.parents:
        relative_path = absolute_path.relative_to(directory)
        if (directory / "data").is_dir():
            is_training_data = relative_path.parts[0] == "data"
        else:
            is_training_data = len(relative_path.parts) == 1 and path.suffix in _RASA_DATA_SUFFIXES
        if is_training_data and not is_test_data(relative_path) and _list_config_candidates(directory):
            return directory if path.is_absolute() else Path(os.path.relpath(directory))
    return None


def _list_config_candidates(directory: Path) -> list[Path]:
    return [path for path in sorted(directory.glob("config*.y*ml")) if _is_config(path)]


def _find_config(directory: Path, dataset: Dataset) -> Path | None:
    """Return the configuration that Rasa reads by default, or else the only one."""
    candidates = _list_config_candidates(directory)
    default_paths = [path for path in candidates if path.name in _DEFAULT_CONFIG_NAMES]
    if default_paths or len(candidates) == 1:
        return (default_paths or candidates)[-1]
    names = ", ".join(path.name for path in candidates)
    message = f"no configuration is read, because there is no config.yml; pass one of {names} as a FILE too"
    dataset.add_warning(directory, message)
    return None


def _is_config(path: Path) -> bool:
    """Return whether `path` is a YAML file with a top-level key of Rasa's configuration."""
    if path.suffix not in YAML_SUFFIXES or not path.is_file():
        return False
    keys = {line.partition(":")[0].strip("\"' ") for line in read_head(path).splitlines() if line[:1].strip()}
    return not CONFIG_KEYS.isdisjoint(keys) and "nlu" not in keys
