"""Rasa's training data: YAML (Rasa 2 and 3), and Markdown and JSON (Rasa 1)."""

from slotscout.data.formats.rasa.json_reader import read_rasa_json
from slotscout.data.formats.rasa.markdown_reader import is_rasa_markdown, is_rasa_stories, read_rasa_markdown
from slotscout.data.formats.rasa.project import read_rasa_project
from slotscout.data.formats.rasa.yaml_reader import is_rasa_yaml, read_rasa_yaml
from slotscout.data.formats.rasa.yaml_writer import format_rasa_yaml

__all__ = [
    "format_rasa_yaml",
    "is_rasa_markdown",
    "is_rasa_stories",
    "is_rasa_yaml",
    "read_rasa_json",
    "read_rasa_markdown",
    "read_rasa_project",
    "read_rasa_yaml",
]
