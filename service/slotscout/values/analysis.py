"""The values of one text."""

from collections.abc import Container
from functools import cached_property

from slotscout.domain.parses import BuiltinEntity, DialogueContext
from slotscout.values.forms import Kind
from slotscout.values.grammar import Grammar
from slotscout.values.resolution import MatchResolver
from slotscout.values.selection import select_matches

_NO_CONTEXT = DialogueContext()


class Analysis:
    """A text with its chart, the matches that are values, and their resolver."""

    def __init__(
        self,
        grammar: Grammar,
        text: str,
        context: DialogueContext = _NO_CONTEXT,
        kinds: Container[Kind] | None = None,
    ) -> None:
        """Find the values of `kinds`, or else of all kinds."""
        self.text = text
        self.context = context
        self.sentence = grammar.parse_sentence(text)
        self.matches = select_matches(self.sentence, kinds)
        self.resolver = MatchResolver(self.sentence, self.matches, context, grammar.local_currency)

    @cached_property
    def entities(self) -> list[BuiltinEntity]:
        """The built-in entities in text order."""
        entities = []
        for match in self.matches:
            kind = match.kind
            if kind != "ordinal" and kind != "period":
                span = self.sentence.get_span(match.start, match.end)
                value = span.get_text(self.text)
                resolved = value if kind in ("email", "url") else self.resolver.resolve_match(match)
                entities.append(BuiltinEntity(span.start, span.end, kind, value, resolved))
        return entities
