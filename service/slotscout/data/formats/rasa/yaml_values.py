"""Parsing of Rasa's YAML files, with errors that name their line."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from slotscout.data.dataset import create_data_error
from slotscout.data.lines import Line, join_lines, read_lines

_RESOLVED_TAGS = {"tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"}


class _StringLoader(yaml.CSafeLoader):
    """Loads every scalar but null as a string. Rasa reads YAML 1.2, in which `no` is not a boolean."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        character: [(tag, pattern) for tag, pattern in resolvers if tag in _RESOLVED_TAGS]
        for character, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }


def read_yaml_mapping(path: Path) -> dict[Any, Any]:
    """Return the top-level keys of a YAML file with their values. Raise `InvalidInputError` if it is invalid."""
    lines = list(read_lines(path))
    with translate_yaml_errors(lines):
        documents = list(yaml.load_all(join_lines(lines), _StringLoader))
    return {
        key: value for document in documents if isinstance(document, dict) for key, value in document.items()
    }


@contextmanager
def translate_yaml_errors(lines: Sequence[Line]) -> Iterator[None]:
    """Convert an error in the parsing of `lines` to an `InvalidInputError`."""
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = get_line(lines, error.problem_mark) if error.problem_mark else lines[0]
        raise create_data_error(line, f"invalid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:  # A scalar that does not fit its tag is a `ValueError`.
        raise create_data_error(lines[0].source, f"invalid YAML: {error}") from None


def get_line(lines: Sequence[Line], mark: yaml.Mark) -> Line:
    """Return the line at `mark`, or the last line if `mark` is at the end of the file."""
    return lines[min(mark.line, len(lines) - 1)]
