"""The export of training data, which contains a person's labels only."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from slotscout.data.formats.rasa import format_rasa_yaml
from slotscout.domain.decisions import ReviewedSpan, get_admin_slots, group_by_utterance
from slotscout.domain.examples import Example, TrainingData
from slotscout.domain.intent_proposals import get_admin_intents
from slotscout.domain.rules import Rules
from slotscout.domain.traffic import Utterance
from slotscout.errors import InvalidInputError
from slotscout.services.project import Project
from slotscout.storage import decisions, examples, model_versions
from slotscout.text.words import normalize_text

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


@dataclass(frozen=True)
class DataExport:
    """The examples and rules to write, and what was left out of them."""

    examples: Sequence[Example]
    rules: Rules
    unattended_span_count: int
    """The spans that are left out because only unattended mode approved them."""
    unreviewed_utterance_count: int
    """The members of approved intent proposals that are left out because the admin did not see them."""
    is_training_data_missing: bool
    """Whether the active model's training files were requested, but are no longer stored."""


def load_export(project: Project, *, approved_only: bool = False) -> DataExport:
    """Return the training files' data, unless `approved_only`, and the admin's approvals and examples."""
    with project.database.read_transaction() as connection:
        training_data = TrainingData((), ()) if approved_only else examples.load_training_data(connection)
        active_model = model_versions.find_active_version(connection)
        admin_examples = examples.load_admin_examples(connection).values()
        reviewed_spans = decisions.load_reviewed_spans(connection)
        reviewed_utterances = decisions.load_reviewed_utterances(connection)
        utterances = decisions.load_utterances_with_status(connection)

    intents_by_id = get_admin_intents(reviewed_utterances)
    approved_examples = _create_approved_examples(utterances, intents_by_id, reviewed_spans)
    unreviewed_ids = {
        review.utterance_id for review in reviewed_utterances if review.intent and not review.status
    }
    return DataExport(
        examples=[
            *training_data.train,
            *training_data.validation,
            *_merge_examples(approved_examples, admin_examples),
        ],
        rules=training_data.rules,
        unattended_span_count=sum(span.status == "promoted" for span in reviewed_spans),
        unreviewed_utterance_count=len(unreviewed_ids - intents_by_id.keys()),
        is_training_data_missing=bool(
            not approved_only and active_model and active_model.training_set_id is None
        ),
    )


def convert_for_rasa(export: DataExport) -> DataExport:
    """Replace each example that Rasa's format cannot hold with lookup entries of its slot values.

    The format needs an intent. An example with an intent and ignored spans stays, and the writer marks it.
    """
    kept_examples = []
    rules = export.rules.model_copy(deep=True)
    for example in export.examples:
        if example.intent and not example.ignored_spans:
            kept_examples.append(example)
            continue
        # Traffic can contain anything, and one utterance must not fail the whole export.
        one_line_example = replace(example, text=_CONTROL_CHARACTER.sub(" ", example.text))
        if _is_valid_in_rasa(one_line_example):
            kept_examples.append(one_line_example)
            continue
        for slot in example.slots:
            # A lookup entry is one line.
            value = " ".join(_CONTROL_CHARACTER.sub(" ", slot.get_text(example.text)).split())
            if value:
                rules.lookups.setdefault(slot.type, []).append(value)
    rules.lookups = {name: list(dict.fromkeys(values)) for name, values in rules.lookups.items()}
    return replace(export, examples=kept_examples, rules=rules)


def _create_approved_examples(
    utterances: Iterable[Utterance], intents_by_id: Mapping[int, str], reviewed_spans: Iterable[ReviewedSpan]
) -> list[Example]:
    """Return each utterance that has an approved intent or span. The rest of its text is ignored spans."""
    spans_by_id = group_by_utterance(reviewed_spans)
    approved_examples = []
    for utterance in utterances:
        intent, slots = intents_by_id.get(utterance.id), get_admin_slots(spans_by_id.get(utterance.id, ()))
        if intent or slots:
            approved_examples.append(replace(Example.from_partial_labels(utterance, slots), intent=intent))
    return approved_examples


def _merge_examples(
    approved_examples: Sequence[Example], admin_examples: Collection[Example]
) -> list[Example]:
    """Return both lists. An admin-created example overrides traffic with its text, except for a missing intent."""
    admin_texts = {normalize_text(example.text) for example in admin_examples}
    intents_by_text = {
        normalize_text(example.text): example.intent for example in approved_examples if example.intent
    }
    return [
        *(example for example in approved_examples if normalize_text(example.text) not in admin_texts),
        *(
            replace(example, intent=example.intent or intents_by_text.get(normalize_text(example.text)))
            for example in admin_examples
        ),
    ]


def _is_valid_in_rasa(example: Example) -> bool:
    try:
        format_rasa_yaml([example], Rules())
    except InvalidInputError:
        return False
    return True
