"""The lines that a Rasa bot's `domain.yml` needs for an approved slot type or intent."""

import math
from collections.abc import Mapping

import yaml


def format_domain_yaml(slot_type_name: str) -> str:
    """Return the lines that a Rasa bot's `domain.yml` needs in order to fill a slot from a slot type."""
    name = _QuotedString(slot_type_name)
    slot = {
        "type": "text",
        "influence_conversation": False,
        "mappings": [{"type": "from_entity", "entity": name}],
    }
    return _dump_domain({"entities": [name], "slots": {name: slot}})


def format_intent_domain_yaml(intent_name: str) -> str:
    """Return the lines that declare an intent in `domain.yml`. Rasa declares `faq/hours` as `faq`."""
    retrieval_name, _, _ = intent_name.partition("/")
    return _dump_domain({"intents": [_QuotedString(retrieval_name)]})


def _dump_domain(domain: Mapping[str, object]) -> str:
    return yaml.dump(domain, Dumper=_DomainDumper, sort_keys=False, allow_unicode=True, width=math.inf)


class _QuotedString(str):
    """A string that is always quoted.

    PyYAML quotes by the rules of YAML 1.1, but Rasa reads YAML 1.2, where a bare `1e3` is a number.
    """


class _DomainDumper(yaml.SafeDumper):
    """Indents list items as Rasa's own files do, so that the lines can be pasted into one."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_quoted_string(self, value: _QuotedString) -> yaml.ScalarNode:
        return self.represent_scalar(self.DEFAULT_SCALAR_TAG, value, style='"')


_DomainDumper.add_representer(_QuotedString, _DomainDumper.represent_quoted_string)
