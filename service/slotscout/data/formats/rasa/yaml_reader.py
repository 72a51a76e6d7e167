"""Reading of Rasa's YAML training data.

The reader works on YAML nodes instead of values: nodes have line numbers, and a bare `no` stays a string.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import yaml

from slotscout.data.dataset import Dataset, create_data_error
from slotscout.data.formats.rasa.sections import (
    SECTION_KINDS,
    UNCHECKED_SLOTS_KEY,
    add_section_items,
    iter_list_items,
)
from slotscout.data.formats.rasa.yaml_values import get_line, translate_yaml_errors
from slotscout.data.lines import Line, join_lines
from slotscout.domain.examples import Example

_RASA_KEY_PATTERN = re.compile(
    r"""["']?(nlu|version|stories|rules|responses|intents|pipeline|policies|language)["']?\s*:"""
)
_UNICODE_ESCAPES_PATTERN = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
_SURROGATE_PATTERN = re.compile("[\ud800-\udfff]")


def is_rasa_yaml(lines: Sequence[Line]) -> bool:
    """Return whether `lines` have a key of Rasa's data, domain or configuration files."""
    return any(_RASA_KEY_PATTERN.match(line.text.lstrip()) for line in lines)


def read_rasa_yaml(lines: Sequence[Line], dataset: Dataset) -> None:
    """Add the sections under the `nlu` key of a YAML file to `dataset`. Other keys are ignored."""
    # Rasa's converters write ASCII files, in which other scripts appear as \u escapes.
    is_escaped = all(line.text.isascii() for line in lines)
    for section in _iter_sections(lines):
        with dataset.collect_errors():
            location = get_line(lines, section.start_mark)
            _read_section(section, location, dataset, is_escaped=is_escaped)


def _compose_documents(lines: Sequence[Line]) -> list[yaml.Node]:
    with translate_yaml_errors(lines):
        return list(yaml.compose_all(join_lines(lines) + "\n", yaml.CSafeLoader))


def _iter_sections(lines: Sequence[Line]) -> Iterator[yaml.Node]:
    """Yield the items of every top-level `nlu` list."""
    for document in _compose_documents(lines):
        for nlu_node in _get_values(document, "nlu"):
            if isinstance(nlu_node, yaml.SequenceNode):
                yield from nlu_node.value
            elif nlu_node.value:
                line = get_line(lines, nlu_node.start_mark)
                raise create_data_error(line, "`nlu` must be a list whose items start with `- `")


def _read_section(section: yaml.Node, location: Line, dataset: Dataset, *, is_escaped: bool) -> None:
    headers = _get_headers(section)
    examples_nodes = _get_values(section, "examples")
    if len(headers) > 1:
        raise create_data_error(location, f"an item can have only one of the keys {', '.join(SECTION_KINDS)}")
    kind, name = headers[0] if headers else (None, None)
    if not (kind and name and any(node.value for node in examples_nodes)):
        message = (
            f"the item is skipped: it needs `examples`, and a name under one of {', '.join(SECTION_KINDS)}"
        )
        dataset.add_warning(location, message)
        return

    items: list[Line] = []
    for examples_node in examples_nodes:
        if isinstance(examples_node, yaml.ScalarNode):
            items.extend(iter_list_items(_split_scalar(examples_node, location), dataset))
        else:
            items.extend(_iter_structured_items(examples_node, location))
    if is_escaped and kind != "regex":
        items = [_decode_unicode_escapes(item) for item in items]
    first_index = len(dataset.examples)
    add_section_items(dataset, kind, name, items)
    if _has_unchecked_slots(section):
        dataset.examples[first_index:] = [
            replace(Example.from_partial_labels(example, example.slots), intent=example.intent)
            for example in dataset.examples[first_index:]
        ]


def _has_unchecked_slots(section: yaml.Node) -> bool:
    return any(
        node.value in ("true", "True", "TRUE")
        for metadata_node in _get_values(section, "metadata")
        for node in _get_values(metadata_node, UNCHECKED_SLOTS_KEY)
    )


def _get_headers(section: yaml.Node) -> list[tuple[str, str]]:
    """Return the kind and the name of every entry such as `intent: greet`. A valid section has one."""
    headers = []
    for kind in SECTION_KINDS:
        for name_node in _get_values(section, kind):
            if isinstance(name_node, yaml.ScalarNode):
                headers.append((kind, name_node.value))
    return headers


def _split_scalar(node: yaml.ScalarNode, section_line: Line) -> list[Line]:
    """Return the lines of `examples` in its usual form, a multi-line string."""
    if node.style == ">":
        raise create_data_error(
            section_line, "`examples: >` joins the examples into one line; use `examples: |`"
        )
    first_line_number = node.start_mark.line + 1
    if node.style == "|":  # The content starts on the line after the indicator.
        first_line_number += 1
    numbered_texts = enumerate(node.value.split("\n"), start=first_line_number)
    return [Line(section_line.source, line_number, text) for line_number, text in numbered_texts]


def _iter_structured_items(node: yaml.Node, section_line: Line) -> Iterator[Line]:
    """Yield the items of `examples` in its other form, a list of strings or of mappings with a `text` key."""
    item_nodes = node.value if isinstance(node, yaml.SequenceNode) else [node]
    for item_node in item_nodes:
        location = replace(section_line, line_number=item_node.start_mark.line + 1)
        text_nodes = _get_values(item_node, "text")
        text_node = text_nodes[-1] if text_nodes else item_node
        if not isinstance(text_node, yaml.ScalarNode):
            raise create_data_error(
                location, "the example is not a string; is the `|` after `examples:` missing?"
            )
        yield replace(location, text=text_node.value.strip())


def _decode_unicode_escapes(line: Line) -> Line:
    # Decoding a run of escapes as JSON also combines surrogate pairs.
    text = _UNICODE_ESCAPES_PATTERN.sub(lambda escapes: json.loads(f'"{escapes.group()}"'), line.text)
    if _SURROGATE_PATTERN.search(text):
        raise create_data_error(line, "a \\u escape is an unpaired surrogate")
    return replace(line, text=text)


def _get_values(node: yaml.Node, key: str) -> list[yaml.Node]:
    """Return all values of `key`, which may be repeated. A node that is not a mapping has none."""
    if not isinstance(node, yaml.MappingNode):
        return []
    return [value_node for key_node, value_node in node.value if key_node.value == key]
