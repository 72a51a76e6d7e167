"""Listing and naming of intents."""

from dataclasses import dataclass

from sqlalchemy import Connection

from slotscout.domain.evaluation import REJECTED_INTENT
from slotscout.domain.validation import validate_name
from slotscout.errors import InvalidInputError, NoModelError
from slotscout.services.active_model import ActiveModel
from slotscout.services.project import Project
from slotscout.storage import decisions, examples


@dataclass(frozen=True)
class KnownIntent:
    """An intent that is approved, known to the active model, or both."""

    name: str
    is_approved: bool
    is_active: bool
    """Whether the active model predicts this intent."""
    is_withdrawn: bool
    """Whether the active model predicts this intent although its approvals and labels have been undone."""


def list_intents(project: Project, active_model: ActiveModel) -> list[KnownIntent]:
    """Return the approved intents and those of the served model, sorted by name."""
    try:
        active_intents = set(active_model.parser.labels.intents)
    except NoModelError:
        active_intents = set()
    with project.database.read_transaction() as connection:
        training_intents = examples.load_training_intents(connection)
        approved_intents = load_intent_names(connection) - training_intents
    # Without stored training data, the origin of an intent is unknown.
    withdrawn_intents = active_intents - approved_intents - training_intents if training_intents else set()
    return [
        KnownIntent(
            name,
            is_approved=name in approved_intents,
            is_active=name in active_intents,
            is_withdrawn=name in withdrawn_intents,
        )
        for name in sorted(approved_intents | active_intents)
    ]


def load_approved_intents(connection: Connection) -> set[str]:
    """Return the intents that the admin introduced, by an approval or an example, and that the files lack."""
    return load_intent_names(connection) - examples.load_training_intents(connection)


def load_intent_names(connection: Connection) -> set[str]:
    """Return the intents of the training files, of the admin's examples and of the approved proposals."""
    return decisions.load_approved_intents(connection).union(examples.list_intent_names(connection))


def check_intent_name(connection: Connection, name: str) -> None:
    """Raise `InvalidInputError` if `name` is invalid, is reserved, or is an existing intent in another case."""
    if error_message := validate_name(name):
        raise InvalidInputError("invalid_name", f"The intent's name is not valid: {error_message}.")
    if name.partition("/")[0].casefold() == REJECTED_INTENT:
        raise InvalidInputError(
            "reserved_name",
            f"{name!r} is reserved for out-of-scope requests. Mark the utterances as out of scope instead.",
        )
    existing_names = load_intent_names(connection)
    similar_names = sorted(other for other in existing_names if other.casefold() == name.casefold())
    if similar_names and name not in existing_names:
        raise InvalidInputError(
            "similar_name",
            f"{name!r} differs from the intent {similar_names[0]!r} only in letter case. Use that name to extend "
            "the intent, or a different name for a new one.",
        )
