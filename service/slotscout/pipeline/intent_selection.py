"""Ranks a prediction's intents, and decides whether its text is out of scope."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from slotscout.domain.evaluation import OUT_OF_SCOPE_INTENT_NAMES
from slotscout.domain.parses import Entity, Intent
from slotscout.inference.lexicon import Lexicon, hash_word
from slotscout.inference.predictor import Prediction
from slotscout.text.answer_words import CARRIER_WORDS
from slotscout.text.spans import Span
from slotscout.text.stop_words import FILLER_WORDS, FUNCTION_WORDS

_MAX_RANKED_INTENTS = 10
_CONFIDENCE_DECIMALS = 4
# The examples of a bot's own out-of-scope intent have no common subject, so it needs less evidence than the others.
_OWN_OUT_OF_SCOPE_THRESHOLD_FACTOR = 0.1
# A short answer has this many words besides the requested values: any words, or only familiar ones.
_MAX_CONTEXT_WORDS = 2
_MAX_FAMILIAR_CONTEXT_WORDS = 6
_ANSWER_CONTEXT_WORDS = CARRIER_WORDS | FILLER_WORDS | FUNCTION_WORDS


class IntentSelection(NamedTuple):
    ranking: list[Intent]
    """The most probable intents, in descending order."""
    is_out_of_scope: bool


@dataclass(frozen=True)
class IntentSelector:
    intents: Sequence[str]
    lexicon: Lexicon
    out_of_scope_threshold: float

    def select_intent(self, prediction: Prediction, requested_entities: Sequence[Entity]) -> IntentSelection:
        """Rank the intents of `prediction`. `requested_entities` fill the slots that the bot has asked for."""
        if not self.intents:
            return IntentSelection([], is_out_of_scope=False)
        if not prediction.word_offsets:
            return IntentSelection([], is_out_of_scope=self.out_of_scope_threshold > 0)

        confidences = prediction.intent_confidences.tolist()
        scope_probability = sum(confidences)
        top_intents = sorted(zip(confidences, self.intents, strict=True), reverse=True)[:_MAX_RANKED_INTENTS]
        top_confidence, top_name = top_intents[0]
        is_out_of_scope = scope_probability < self.out_of_scope_threshold
        if requested_entities and self._is_short_answer(prediction, requested_entities):
            top_intents = [(confidence / scope_probability, name) for confidence, name in top_intents]
            is_out_of_scope = False
        elif (
            top_name in OUT_OF_SCOPE_INTENT_NAMES
            and scope_probability >= _OWN_OUT_OF_SCOPE_THRESHOLD_FACTOR * self.out_of_scope_threshold
        ):
            top_intents[0] = (top_confidence + 1 - scope_probability, top_name)
            is_out_of_scope = False
        ranking = [Intent(name, round(confidence, _CONFIDENCE_DECIMALS)) for confidence, name in top_intents]
        return IntentSelection(ranking, is_out_of_scope)

    def _is_short_answer(self, prediction: Prediction, requested_entities: Sequence[Entity]) -> bool:
        """Return whether the text has, besides `requested_entities`, only a few words that raise no new subject."""
        context_words = [
            prediction.text[start:end].casefold()
            for start, end in prediction.word_offsets
            if prediction.text[start].isalpha() and not Span(start, end).overlaps_any(requested_entities)
        ]
        is_familiar = all(
            word in _ANSWER_CONTEXT_WORDS or hash_word(word) in self.lexicon.word_hashes
            for word in context_words
        )
        return len(context_words) <= (_MAX_FAMILIAR_CONTEXT_WORDS if is_familiar else _MAX_CONTEXT_WORDS)
