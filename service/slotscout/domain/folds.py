"""The division of examples into folds for cross-validation."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from slotscout.domain.examples import Example
from slotscout.errors import InvalidInputError
from slotscout.text.words import normalize_text


def split_into_folds(examples: Sequence[Example], fold_count: int, seed: int = 0) -> list[list[Example]]:
    """Divide `examples` into folds of similar size, with each intent spread evenly over them.

    Examples with the same normalized text share a fold, so that no model is tested on a sentence that it was
    trained on. Raises `InvalidInputError` if there are fewer distinct texts than folds.
    """
    examples_by_text = defaultdict(list)
    for example in examples:
        examples_by_text[normalize_text(example.text)].append(example)
    if len(examples_by_text) < fold_count:
        raise InvalidInputError(
            "invalid_data",
            f"{fold_count:,} folds need at least as many distinct texts, and there are {len(examples_by_text):,}.",
        )
    groups = [examples_by_text[text] for text in sorted(examples_by_text)]
    Random(seed).shuffle(groups)
    groups.sort(key=lambda group: (group[0].intent or "", -len(group)))

    folds: list[list[Example]] = [[] for _ in range(fold_count)]
    counts: Counter[tuple[str | None, int]] = Counter()
    for group in groups:
        intent = group[0].intent
        *_, fold_index = min((counts[intent, index], len(fold), index) for index, fold in enumerate(folds))
        folds[fold_index] += group
        counts[intent, fold_index] += len(group)
    return folds
