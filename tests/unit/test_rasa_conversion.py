"""Conversion of parses to the responses of Rasa's `/model/parse`."""

from slotscout.api.rasa.conversion import convert_parse
from slotscout.domain.parses import Intent, Parse

NO_INTENT = Intent("", 0)


def test_convert_parse_with_out_of_scope_text_ranks_fallback_before_nearest_intents():
    nearest_intents = [Intent("greet", 0.45), Intent("pay", 0.01)]
    parse = Parse("who won", 1, NO_INTENT, nearest_intents, [], [], out_of_scope=True)
    response = convert_parse(parse, fallback_threshold=0.3, fallback_margin=0.1)
    assert response["intent"] == Intent("nlu_fallback", 0.3)
    assert response["intent_ranking"] == [response["intent"], *nearest_intents]
    assert response["out_of_scope"]


def test_convert_parse_with_empty_text_returns_empty_intent():
    parse = Parse("", 1, NO_INTENT, [], [], [], out_of_scope=True)
    assert convert_parse(parse, fallback_threshold=0.3, fallback_margin=0.1)["intent"] == NO_INTENT
