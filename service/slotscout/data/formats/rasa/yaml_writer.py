"""Writing of Rasa's YAML training data."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence

from slotscout.data.formats.rasa.markup import format_markup, parse_markup
from slotscout.data.formats.rasa.sections import UNCHECKED_SLOTS_KEY
from slotscout.domain.examples import Example
from slotscout.domain.rules import Rules
from slotscout.errors import InvalidInputError
from slotscout.pipeline.rule_matcher import RuleMatcher
from slotscout.text.words import normalize_text

# Line breaks, and the characters that YAML does not allow in a block scalar.
_UNSUPPORTED_CHARACTER_PATTERN = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_UNCHECKED_SLOTS_LINES = (
    "  # Nobody has checked these examples for slots. Annotate them before Rasa trains on them.",
    "  metadata:",
    f"    {UNCHECKED_SLOTS_KEY}: true",
)


def format_rasa_yaml(examples: Sequence[Example], rules: Rules) -> str:
    """Serialize `examples` and `rules`. Raise `InvalidInputError` if the format cannot represent them."""
    # A `synonym` section applies to all slot types, so the synonyms of one type are written inline.
    inline_matcher = RuleMatcher(Rules(synonyms_by_type=rules.synonyms_by_type))
    markup_by_section = defaultdict(list)
    for example in examples:
        if example.intent is None:
            raise _create_export_error(example.text, "has no intent")
        metadata_lines = _UNCHECKED_SLOTS_LINES if example.ignored_spans else ()
        markup_by_section[example.intent, metadata_lines].append(_format_example(example, inline_matcher))
    sections_by_kind = {
        "synonym": _collect_section_synonyms(examples, rules),
        "regex": rules.regexes,
        "lookup": rules.lookups,
    }

    lines = ['version: "3.1"', "nlu:"]
    for (intent, metadata_lines), items in markup_by_section.items():
        lines.extend(_format_section("intent", intent, items, metadata_lines))
    for kind, sections in sections_by_kind.items():
        for name, items in sections.items():
            lines.extend(_format_section(kind, name, items))
    return "\n".join(lines) + "\n"


def _collect_section_synonyms(examples: Sequence[Example], rules: Rules) -> dict[str, list[str]]:
    """Return the synonyms without a slot type, and those of a type that no example can declare inline."""
    annotated_values = {
        (slot.type, normalize_text(slot.get_text(example.text)))
        for example in examples
        for slot in example.slots
    }
    section_synonyms = {value: list(synonyms) for value, synonyms in rules.synonyms.items()}
    for slot_type, synonym_table in rules.synonyms_by_type.items():
        for value, synonyms in synonym_table.items():
            for synonym in synonyms:
                if (slot_type, normalize_text(synonym)) not in annotated_values:
                    section_synonyms.setdefault(value, []).append(synonym)
    return {value: list(dict.fromkeys(synonyms)) for value, synonyms in section_synonyms.items()}


def _format_example(example: Example, inline_matcher: RuleMatcher) -> str:
    """Return the markup of `example`, after checking that it parses back to the same text and slots."""
    canonical_values = {
        slot: inline_matcher.get_canonical_value(slot.type, slot.get_text(example.text))
        for slot in example.slots
    }
    markup = format_markup(example, canonical_values)
    parsed = parse_markup(markup)
    if parsed.errors or parsed.text != example.text or len(parsed.annotations) != len(example.slots):
        raise _create_export_error(example.text, "has brackets that would be read as markup")
    return markup


def _format_section(
    kind: str, name: str, items: Sequence[str], metadata_lines: Sequence[str] = ()
) -> list[str]:
    quoted_name = json.dumps(name, ensure_ascii=False)  # A JSON string is a valid YAML scalar.
    lines = [f"- {kind}: {quoted_name}", *metadata_lines, "  examples: |"]
    for item in items:
        if _UNSUPPORTED_CHARACTER_PATTERN.search(item):
            raise _create_export_error(item, "has a line break or a control character")
        lines.append(f"    - {item}")
    return lines


def _create_export_error(text: str, reason: str) -> InvalidInputError:
    message = f"{text!r} {reason}, which Rasa's format cannot represent. Export as jsonl instead."
    return InvalidInputError("not_exportable", message)
