"""Selects the matches of a chart that are values in running text."""

from collections.abc import Container
from typing import Any, NamedTuple

from slotscout.values.conditions import Mention, is_complete
from slotscout.values.forms import FORMS, Kind
from slotscout.values.sentence import Sentence

PRIORITIES = {symbol: priority for priority, symbol in enumerate(FORMS)}
# The score of a token. A date or an amount explains its tokens better than a bare number does.
_TOKEN_SCORES = {
    symbol: 100 if form.kind in ("number", "ordinal", "period") else 200 for symbol, form in FORMS.items()
}


class Match(NamedTuple):
    """The tokens `[start, end)`, which are the form `symbol`."""

    start: int
    end: int
    symbol: str

    @property
    def kind(self) -> Kind:
        return FORMS[self.symbol].kind

    def list_meanings(self, sentence: Sentence) -> list[Any]:
        """Return the value of each way in which the rules derive the match."""
        return [
            value
            for symbol, end, value in sentence.chart[self.start]
            if end == self.end and symbol == self.symbol
        ]


def select_matches(sentence: Sentence, kinds: Container[Kind] | None = None) -> list[Match]:
    """Return the non-overlapping matches of `kinds` that explain the most tokens with the fewest values."""
    chart = sentence.chart
    # The score and the first match of the best selection from each token on.
    scores = [0] * len(chart)
    first_matches: list[Match | None] = [None] * len(chart)
    best_score, best_match = 0, None
    for start in range(len(chart) - 2, -1, -1):
        options = []
        for symbol, end, _ in chart[start]:
            if symbol in _TOKEN_SCORES and (kinds is None or FORMS[symbol].kind in kinds):
                score = _TOKEN_SCORES[symbol] * (end - start) - 1 + scores[end]
                if score >= best_score:
                    options.append((-score, PRIORITIES[symbol], end, symbol))
        if options:
            # Conditions are slow, so they are checked from the best option down.
            for negative_score, _, end, symbol in sorted(options):
                kind, is_value, _ = FORMS[symbol]
                mention = Mention(sentence, start, end)
                if (is_value is None or is_value(mention)) and is_complete(mention, kind == "number"):
                    best_score, best_match = -negative_score, Match(start, end, symbol)
                    break
        scores[start], first_matches[start] = best_score, best_match

    matches, match = [], first_matches[0]
    while match:
        matches.append(match)
        match = first_matches[match.end]
    return matches
