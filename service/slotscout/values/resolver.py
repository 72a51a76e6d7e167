"""Resolves the slots whose type has a value kind."""

from collections.abc import Mapping

from babel.localedata import exists

from slotscout.domain.parses import DialogueContext, ResolvedValue
from slotscout.domain.rules import Rules, ValueKind
from slotscout.settings import Settings
from slotscout.text.spans import Span
from slotscout.values.analysis import Analysis
from slotscout.values.declared_slots import SlotValue, resolve_slot
from slotscout.values.grammar import LANGUAGES, Grammar, load_grammar

_MAX_VALUE_CHARACTERS = 200
# A slot's time or duration may be in these languages in any locale.
_FALLBACK_LANGUAGES = ("en", "de")


class Resolver:
    """Holds the grammar of `locale` and the `value_kinds` of the slot types.

    The constructor raises `InvalidInputError` if `locale` is not a supported locale name.
    """

    def __init__(self, value_kinds: Mapping[str, ValueKind], locale: str) -> None:
        self.value_kinds = value_kinds
        self.grammar = load_grammar(locale)

    @classmethod
    def from_rules(cls, rules: Rules, settings: Settings) -> "Resolver":
        """Combine a bundle's rules with the settings, which take precedence."""
        return cls(rules.value_kinds | settings.value_kinds, select_locale(rules, settings))

    def has_value_kind(self, slot_type: str) -> bool:
        return slot_type in self.value_kinds

    def analyze_text(self, text: str, context: DialogueContext) -> Analysis:
        return Analysis(self.grammar, text, context)

    def resolve_text(self, slot_type: str, text: str, context: DialogueContext) -> ResolvedValue:
        """Return the value of all of `text`, or None if it has none or `slot_type` has no value kind."""
        value = self._parse_slot(self.grammar, slot_type, text, context)
        return value.resolved if value else self.resolve_foreign_text(slot_type, text, context)

    def resolve_foreign_text(self, slot_type: str, text: str, context: DialogueContext) -> ResolvedValue:
        """Resolve a slot whose words the locale's grammar lacks, through text2num or a fallback language."""
        variants = []
        if self.grammar.language_code not in LANGUAGES:
            variants.append((self.grammar, self.grammar.convert_number_words(text)))
        if self.value_kinds.get(slot_type) in ("time", "duration"):
            other_codes = [code for code in _FALLBACK_LANGUAGES if code != self.grammar.language_code]
            variants += [(load_grammar(code), text) for code in other_codes]
        values = (self._parse_slot(grammar, slot_type, variant, context) for grammar, variant in variants)
        return next((value.resolved for value in values if value), None)

    def _parse_slot(
        self, grammar: Grammar, slot_type: str, text: str, context: DialogueContext
    ) -> SlotValue | None:
        if slot_type not in self.value_kinds or len(text) > _MAX_VALUE_CHARACTERS:
            return None
        return resolve_slot(Analysis(grammar, text, context), self.value_kinds[slot_type], Span(0, len(text)))


def select_locale(rules: Rules, settings: Settings) -> str:
    """Return `SLOTSCOUT_LOCALE` if it is set, or else the locale of a Rasa project's Duckling, or the default."""
    if "locale" in settings.model_fields_set or rules.rasa is None or rules.rasa.locale is None:
        return settings.locale
    # Rasa derives names such as `en_EN` from a language.
    names = (rules.rasa.locale.replace("-", "_"), rules.rasa.locale[:2].lower())
    return next(filter(exists, names), settings.locale)
