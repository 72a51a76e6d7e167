"""Selection of a bounded number of examples of each intent."""

from collections import defaultdict
from collections.abc import Iterable
from random import Random

from slotscout.domain.examples import Example
from slotscout.text.words import normalize_text

# An intent keeps this many examples even if the total is then exceeded.
_MIN_EXAMPLES_PER_INTENT = 30


def sample_by_intent(examples: Iterable[Example], max_count: int) -> dict[str, list[Example]]:
    """Return a deterministic sample of the distinct examples of each intent, with an equal share of `max_count`."""
    examples_by_intent: dict[str, dict[str, Example]] = defaultdict(dict)
    for example in examples:
        if example.intent:
            examples_by_intent[example.intent].setdefault(normalize_text(example.text), example)
    limit = max(max_count // max(len(examples_by_intent), 1), _MIN_EXAMPLES_PER_INTENT)
    return {
        intent: Random(0).sample(list(group.values()), min(len(group), limit))
        for intent, group in examples_by_intent.items()
    }
