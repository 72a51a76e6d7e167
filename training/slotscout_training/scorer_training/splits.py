"""Public datasets in which some slot types are withheld from training, so that they are novel."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from slotscout.data.loader import load_dataset
from slotscout.domain.examples import Example
from slotscout.errors import InvalidInputError

# The datasets whose directory has another name.
_DIRECTORY_NAMES = {"massive": "massive-en"}

# A random draw withholds this fraction of the slot types that have enough mentions.
_NOVEL_TYPE_RATIO = 0.15
_MIN_NOVEL_TYPE_MENTIONS = 30
# A draw is repeated unless this fraction of the training examples has none of its types.
_MIN_REMAINING_RATIO = 0.5
_SMALL_SET_EXAMPLES_PER_INTENT = 70
_SMALL_PROJECT_SIZE = 400


@dataclass(frozen=True)
class Split:
    """A dataset and the slot types to withhold. The three example lists keep the labels of all types."""

    name: str
    novel_types: frozenset[str]
    train: Sequence[Example]
    dev: Sequence[Example]
    test: Sequence[Example]
    """The examples to score on. For a random draw these are `dev`, so that tuning never sees the test set."""

    def remove_novel_examples(self, examples: Sequence[Example]) -> list[Example]:
        """Return the examples that have no slot of a novel type."""
        return _remove_examples_with_types(examples, self.novel_types)

    @property
    def labeled_half(self) -> list[Example]:
        """The even-indexed training examples, without those that have a novel slot."""
        return self.remove_novel_examples(self.train[::2])

    @property
    def traffic(self) -> Sequence[Example]:
        """The odd-indexed training examples, which stand in for unlabeled traffic."""
        return self.train[1::2]

    @property
    def small_project(self) -> list[Example]:
        """400 random examples of `labeled_half`."""
        return Random(0).sample(self.labeled_half, min(_SMALL_PROJECT_SIZE, len(self.labeled_half)))

    @property
    def small_train(self) -> list[Example]:
        """The first 70 training examples of each intent that have no novel slot."""
        examples_by_intent: dict[str | None, list[Example]] = defaultdict(list)
        for example in self.remove_novel_examples(self.train):
            examples_by_intent[example.intent].append(example)
        return [
            example
            for examples in examples_by_intent.values()
            for example in examples[:_SMALL_SET_EXAMPLES_PER_INTENT]
        ]


def load_split(data_directory: Path, name: str) -> Split:
    """Load a dataset with no novel types, such as `snips`, or with a seeded random draw, such as `snips-draw3`.

    The dataset's directory under `data_directory` has `train.jsonl.gz`, `dev.jsonl.gz` and `test.jsonl.gz`.
    Raises `InvalidInputError` if there is no such directory.
    """
    dataset_name, draw_marker, seed = name.partition("-draw")
    directory = data_directory / _DIRECTORY_NAMES.get(dataset_name, dataset_name)
    if not directory.is_dir():
        raise InvalidInputError("unknown_split", f"The split {name} needs the missing directory {directory}.")
    train = _read_examples(directory / "train.jsonl.gz")
    dev = _read_examples(directory / "dev.jsonl.gz")
    if draw_marker:
        return Split(name, draw_novel_types(train, Random(int(seed))), train, dev, test=dev)
    return Split(name, frozenset(), train, dev, test=_read_examples(directory / "test.jsonl.gz"))


def draw_novel_types(train: Sequence[Example], random: Random) -> frozenset[str]:
    """Draw frequent slot types to withhold, such that at least half of `train` has none of them."""
    mention_counts = Counter(slot.type for example in train for slot in example.slots)
    frequent_types = sorted(
        name for name, count in mention_counts.items() if count >= _MIN_NOVEL_TYPE_MENTIONS
    )
    type_count = max(round(_NOVEL_TYPE_RATIO * len(frequent_types)), 1)
    while True:
        novel_types = frozenset(random.sample(frequent_types, type_count))
        if len(_remove_examples_with_types(train, novel_types)) >= _MIN_REMAINING_RATIO * len(train):
            return novel_types


def _read_examples(path: Path) -> list[Example]:
    """Read examples and drop their slot roles, as the published benchmarks do."""
    dataset = load_dataset([path])
    dataset.raise_for_errors()
    examples = []
    for example in dataset.examples:
        slots = tuple(replace(slot, role=None) for slot in example.slots)
        examples.append(replace(example, slots=slots))
    return examples


def _remove_examples_with_types(examples: Sequence[Example], slot_types: frozenset[str]) -> list[Example]:
    return [example for example in examples if not any(slot.type in slot_types for slot in example.slots)]
