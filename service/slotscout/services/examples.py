"""The admin's examples: those that an admin types, and the labels of stored utterances.

An example's id is the id of the decision that added it, so an edit gives it a new one.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from slotscout.data.dataset import Annotation, Dataset, create_data_error
from slotscout.domain.examples import AdminExample, Example
from slotscout.domain.history import Action, ActionResult, HistoryEntry
from slotscout.errors import ConflictError, InvalidInputError, NotFoundError
from slotscout.services.actions import record_action, record_undo
from slotscout.services.intents import load_intent_names
from slotscout.services.project import Project
from slotscout.services.slot_types import load_slot_types
from slotscout.settings import Settings
from slotscout.storage import admin_examples, audit, history
from slotscout.values.kept_spans import create_masking_policy


@dataclass(frozen=True)
class SavedExamples(ActionResult):
    """The result of adding or editing examples."""

    warnings: Sequence[str]
    """What was stored differently than it was sent, or is probably a mistake."""


def search_admin_examples(
    project: Project,
    query: str = "",
    *,
    is_newest_first: bool = False,
    offset: int = 0,
    limit: int | None = None,
) -> dict[int, AdminExample]:
    """Return the examples whose text, intent or a slot type contains `query`, by id."""
    with project.database.read_transaction() as connection:
        return admin_examples.search_examples(
            connection, query, is_newest_first=is_newest_first, offset=offset, limit=limit
        )


def add_admin_examples(project: Project, new_examples: Sequence[Example]) -> SavedExamples:
    """Mask and store fully labeled examples, which may have new slot types or intents, and schedule a retrain.

    Each one replaces any earlier example with its text, in any letter case.
    """
    policy = create_masking_policy(project.settings)
    masked_examples = list(map(policy.mask_example, new_examples))
    latest_examples = {admin_examples.get_text_key(example.text): example for example in masked_examples}
    with project.database.write_transaction() as connection:
        warnings = _list_warnings(connection, new_examples, masked_examples)
        replaced = admin_examples.load_by_texts(connection, (example.text for example in masked_examples))
        if replaced:
            warnings.append(
                f"This replaced {len(replaced)} of your earlier examples, which had the same text."
            )
        # The label of a stored utterance stays one, so that erasing the utterance still deletes it.
        utterance_ids = {old.example.text: old.utterance_id for old in replaced.values()}
        added = [
            AdminExample(example, utterance_ids.get(example.text)) for example in latest_examples.values()
        ]
        result = replace_examples(connection, project.settings, "add_examples", replaced, added)
    return SavedExamples(result.entry, result.job, warnings)


def edit_admin_example(
    project: Project, example_id: int, example: Example, *, is_intent_only: bool = False
) -> SavedExamples:
    """Replace an example, and schedule a retrain. Raises `NotFoundError` if it has been edited or deleted."""
    with project.database.write_transaction() as connection:
        original = _get_example(connection, example_id)
        is_same_text = example.text == original.example.text
        if is_intent_only and not (is_same_text and original.utterance_id):
            raise InvalidInputError(
                "slots_required",
                "Only the unchanged text of a stored utterance can be left without its slots.",
            )
        example = replace(example, requested_slots=original.example.requested_slots)
        if is_same_text:
            masked_example = mask_sensitive_slots(example, project.settings, original.example)
        else:
            masked_example = create_masking_policy(project.settings).mask_example(example)
        warnings = _list_warnings(connection, [example], [masked_example])
        duplicates = {} if is_same_text else admin_examples.load_by_texts(connection, [masked_example.text])
        edited = AdminExample(masked_example, original.utterance_id, is_intent_only)
        result = replace_examples(
            connection, project.settings, "edit_example", {example_id, *duplicates}, [edited]
        )
    return SavedExamples(result.entry, result.job, warnings)


def delete_admin_example(project: Project, example_id: int) -> ActionResult:
    """Delete an example, and schedule a retrain. Raises `NotFoundError`."""
    with project.database.write_transaction() as connection:
        _get_example(connection, example_id)
        return replace_examples(connection, project.settings, "delete_example", [example_id], [])


def replace_examples(
    connection: Connection,
    settings: Settings,
    action: Action,
    removed_ids: Collection[int],
    added_examples: Sequence[AdminExample],
    name: str | None = None,
) -> ActionResult:
    """Remove and add examples as one action. A model that has learned a removed one is then rebuilt."""
    removal_ids = []
    if removed_ids:
        first_id = min(removed_ids)
        subject = f"example {first_id}" if len(removed_ids) == 1 else f"{len(removed_ids)} examples"
        removal_ids.append(
            audit.insert_entry(connection, "forget", subject, is_decision=True, revoked_decision_id=first_id)
        )
    examples_by_id = {
        audit.insert_entry(connection, "teach", _format_subject(added), is_decision=True): added
        for added in added_examples
    }
    decision_id = min([*removal_ids, *examples_by_id])
    example_count = len(added_examples) or len(removed_ids)
    result = record_action(connection, settings, action, decision_id, name=name, example_count=example_count)
    admin_examples.remove_examples(connection, result.entry.id, list(removed_ids))
    admin_examples.insert_examples(connection, result.entry.id, examples_by_id)
    return result


def revert_examples(connection: Connection, settings: Settings, entry: HistoryEntry) -> ActionResult:
    """Undo an action of `replace_examples`. Erased examples stay erased."""
    later_id = admin_examples.find_later_entry_id(connection, entry.id)
    if later_entry := history.find_entry(connection, later_id or 0):
        raise ConflictError("changed_again", f"Undo this later change first: {later_entry.summary}")
    if not admin_examples.revert_entry(connection, entry.id):
        raise ConflictError(
            "examples_expired", "This cannot be undone, because its examples have expired or been erased."
        )
    return record_undo(connection, settings, entry, f"history entry {entry.id}")


def validate_example(location: str, example: Example) -> Example:
    """Return `example` after the checks that apply to a training file. `location` names it in an error.

    Overlapping slots, which are only a warning in a file, raise `InvalidInputError` here.
    """
    dataset = Dataset()
    annotations = [
        Annotation(slot.start, slot.end, slot.type, slot.role, slot.group) for slot in example.slots
    ]
    dataset.add_example(location, example.text, example.intent, annotations, example.requested_slots)
    [valid_example] = dataset.examples
    if len(valid_example.slots) < len(annotations):
        raise create_data_error(location, "its slots overlap")
    return valid_example


def mask_sensitive_slots(example: Example, settings: Settings, original: Example) -> Example:
    """Mask an example whose text is that of `original`, which is masked, if it has a further sensitive slot."""
    policy = create_masking_policy(settings)
    new_slots = set(example.slots).difference(original.slots)
    is_sensitive = any(policy.is_sensitive_type(slot.type) for slot in new_slots)
    return policy.mask_example(example) if is_sensitive else example


def _get_example(connection: Connection, example_id: int) -> AdminExample:
    example = admin_examples.find_example(connection, example_id)
    if example is None:
        raise NotFoundError(
            "unknown_example", f"There is no example {example_id}. GET /admin/examples lists them."
        )
    return example


def _format_subject(added: AdminExample) -> str:
    if added.is_intent_only:
        return f"the intent of utterance {added.utterance_id}"
    return f"an example with {len(added.example.slots)} slots"


def _list_warnings(
    connection: Connection, new_examples: Sequence[Example], masked_examples: Sequence[Example]
) -> list[str]:
    warnings = [
        f"Personal data was replaced, so the example is stored as {masked_example.text!r}."
        for example, masked_example in zip(new_examples, masked_examples, strict=True)
        if masked_example.text != example.text
    ]
    intents = {example.intent for example in new_examples if example.intent}
    slot_types = {slot.type for example in new_examples for slot in example.slots}
    warnings += _describe_case_variants("intent", intents, load_intent_names(connection))
    known_types = {slot_type.name for slot_type in load_slot_types(connection)}
    return warnings + _describe_case_variants("slot type", slot_types, known_types)


def _describe_case_variants(noun: str, names: set[str], known_names: set[str]) -> list[str]:
    known_variants = {name.casefold(): name for name in known_names}
    return [
        f"The new {noun} {name!r} differs from {known_variants[name.casefold()]!r} only in letter case."
        for name in sorted(names - known_names)
        if name.casefold() in known_variants
    ]
