"""Stores the examples that a person labeled in a model's bundle, so that each is parsed with its own labels."""

from collections.abc import Iterable, Iterator

from slotscout.domain.examples import Example
from slotscout.domain.memorized_examples import (
    MemorizedExample,
    MemorizedExamples,
    hash_input,
    reduce_symbols,
)
from slotscout.pipeline.parser import Parser
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.model.data_split import is_automatic_split


def memorize_examples(parser: Parser, snapshot: Snapshot) -> Parser:
    """Return `parser` with the memorized examples of `snapshot`.

    This is the last step of training: calibration and scores must measure the network, not its memorized labels.
    """
    examples = collect_memorized_examples(snapshot, parser.manifest.lineage.last_decision_id)
    return parser.replace_memorized_examples(examples)


def collect_memorized_examples(snapshot: Snapshot, last_decision_id: int) -> MemorizedExamples:
    """Return the examples of the training files, and the admin's examples up to `last_decision_id`.

    The admin's latest example of a text takes precedence. Pseudo-labeled traffic is never included.
    """
    admin_examples = {
        decision_id: example
        for decision_id, example in sorted(snapshot.admin_examples.items())
        if decision_id <= last_decision_id
    }
    approval_ids = _find_first_decision_ids(snapshot)
    # A regex or lookup table defines a matched type, so the files need not annotate it.
    unlabeled_types = {*approval_ids, *snapshot.training_data.rules.matched_types}
    file_examples = list(_iter_file_examples(snapshot))
    symbol_examples = [
        Example(symbols, example.intent)
        for example in (*file_examples, *admin_examples.values())
        if not example.slots and not example.requested_slots and (symbols := reduce_symbols(example.text))
    ]
    examples = _index_consistent_examples(symbol_examples, unlabeled_types)
    examples |= _index_consistent_examples(file_examples, unlabeled_types)
    for decision_id, example in admin_examples.items():
        later_types = [slot_type for slot_type, first_id in approval_ids.items() if first_id > decision_id]
        key = hash_input(example.text, example.requested_slots)
        examples[key] = MemorizedExample.from_example(example, later_types)
    return examples


def _iter_file_examples(snapshot: Snapshot) -> Iterator[Example]:
    """Yield the completely labeled examples of the training files, without those of a `--dev` file."""
    training_data = snapshot.training_data
    held_out_examples = training_data.validation if is_automatic_split(training_data) else ()
    return (example for example in (*training_data.train, *held_out_examples) if not example.ignored_spans)


def _index_consistent_examples(
    examples: Iterable[Example], unlabeled_types: set[str]
) -> dict[str, MemorizedExample]:
    """Return `examples` by key, without the inputs that have conflicting labels."""
    variants_by_key: dict[str, set[MemorizedExample]] = {}
    for example in examples:
        variants = variants_by_key.setdefault(hash_input(example.text, example.requested_slots), set())
        variants.add(MemorizedExample.from_example(example, unlabeled_types))
    return {key: variants.pop() for key, variants in variants_by_key.items() if len(variants) == 1}


def _find_first_decision_ids(snapshot: Snapshot) -> dict[str, int]:
    """Return the id of the decision that introduced each slot type that the training files lack."""
    decisions = [(span.decision_id, span.slot_type) for span in snapshot.reviewed_spans]
    for decision_id, example in snapshot.admin_examples.items():
        decisions += [(decision_id, slot.type) for slot in example.slots]
    return {
        added_type: min(decision_id for decision_id, slot_type in decisions if slot_type == added_type)
        for added_type in snapshot.get_added_types()
    }
