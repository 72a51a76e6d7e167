"""The sections that Rasa's YAML and Markdown formats share. A section is a named list of items."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from slotscout.data.dataset import Dataset
from slotscout.data.formats.rasa.markup import add_annotated_example
from slotscout.data.lines import Line

SECTION_KINDS = ("intent", "synonym", "regex", "lookup")
# A key of an intent section's `metadata`. If it is true, the words without an annotation are ignored spans.
UNCHECKED_SLOTS_KEY = "unchecked_slots"
LIST_ITEM_PATTERN = re.compile(r"\s*[-*+]\s*(?P<text>.*?)\s*")


def iter_list_items(lines: Iterable[Line], dataset: Dataset) -> Iterator[Line]:
    """Yield the list items without their bullets. Warn about other lines, except blanks and comments."""
    for line in lines:
        match = LIST_ITEM_PATTERN.fullmatch(line.text)
        if match and match["text"]:
            yield replace(line, text=match["text"])
        elif not line.is_blank and not line.text.lstrip().startswith("#"):
            dataset.add_warning(line, "the line is skipped: an example must be `- ` followed by text")


def add_section_items(dataset: Dataset, kind: str, name: str, items: Iterable[Line]) -> None:
    """Add the items of the section `name` to `dataset`. `kind` is one of `SECTION_KINDS`."""
    for item in items:
        if kind == "intent":
            add_annotated_example(dataset, item, item.text, intent=name)
        elif kind == "synonym":
            dataset.add_synonyms(name, [item.text])
        elif kind == "lookup":
            dataset.add_lookup(name, [item.text])
        else:
            dataset.add_regex(item, name, item.text)
