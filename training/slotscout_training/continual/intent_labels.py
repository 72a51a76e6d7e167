"""Turns the decisions on intent proposals into labels for the stored traffic.

The admin sees ten members of a proposal. A classifier on the pretrained sentence embeddings checks the other
members against the labels that people gave, and then spreads the approved intents to similar traffic.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.kernel_ridge import KernelRidge

from slotscout.domain.evaluation import REJECTED_INTENT
from slotscout.domain.examples import Example
from slotscout.domain.intent_proposals import ReviewedUtterance
from slotscout.domain.parses import Intent
from slotscout.domain.traffic import Utterance
from slotscout.system.iteration import iter_chunks
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.scope.sampling import sample_by_intent

EmbedTexts = Callable[[Sequence[str]], NDArray[np.float32]]

# Both limits keep the newest utterances. The first applies to all proposals together.
_MAX_HIDDEN_MEMBER_COUNT = 10_000
_MAX_SPREAD_CANDIDATE_COUNT = 5_000
_MIN_SPREAD_SCORE = 0.5

_MAX_FITTED_EXAMPLE_COUNT = 4_000
_KERNEL_GAMMA = 1.5
_RIDGE = 0.1
_PREDICTION_CHUNK_SIZE = 2_000


@dataclass(frozen=True)
class IntentLabels:
    """Utterances labeled with an approved intent or with `REJECTED_INTENT`, by id. Their slots are unknown."""

    training_examples: Mapping[int, Example] = field(default_factory=dict)
    verified_ids: Collection[int] = ()
    """The training examples that the admin saw. The others are guesses."""
    held_out_examples: Mapping[int, Example] = field(default_factory=dict)
    """The admin saw them too. They are never trained on, so that the quality gate can score them."""

    @property
    def verified_examples(self) -> list[Example]:
        return [self.training_examples[utterance_id] for utterance_id in self.verified_ids]

    def get_approved_intent(self, utterance_id: int) -> str | None:
        example = self.training_examples.get(utterance_id)
        return None if example is None or example.intent == REJECTED_INTENT else example.intent


NO_INTENT_LABELS = IntentLabels()


def create_intent_labels(
    snapshot: Snapshot, spread_candidates: Iterable[Utterance], embed_texts: EmbedTexts
) -> IntentLabels:
    """Label the members of the decided proposals, and those of `spread_candidates` that have an approved intent.

    `spread_candidates` are ordered oldest first. An admin-created example overrides the traffic with its text.
    """
    utterances_by_id = {utterance.id: utterance for utterance in snapshot.get_unedited_utterances()}
    reviews = [
        review for review in reversed(snapshot.reviewed_utterances) if review.utterance_id in utterances_by_id
    ]
    if not reviews:
        return NO_INTENT_LABELS

    def create_examples(reviews: Iterable[ReviewedUtterance]) -> dict[int, Example]:
        return {
            review.utterance_id: _create_example(utterances_by_id[review.utterance_id], review.intent)
            for review in reviews
        }

    shown_reviews = _select_shown_reviews(reviews)
    judged_reviews = [review for review in shown_reviews.values() if review.status != "excluded"]
    verified = create_examples(review for review in judged_reviews if not review.is_validation)
    held_out = create_examples(review for review in judged_reviews if review.is_validation)
    excluded = create_examples(review for review in shown_reviews.values() if review.status == "excluded")
    hidden = create_examples(review for review in reviews if review.utterance_id not in shown_reviews)
    hidden = dict(sorted(hidden.items())[-_MAX_HIDDEN_MEMBER_COUNT:])
    negatives = {
        utterance_id: replace(example, intent=REJECTED_INTENT) for utterance_id, example in excluded.items()
    }

    classifier = _Classifier(embed_texts)
    labeled_examples = [*snapshot.admin_examples.values(), *verified.values(), *snapshot.training_data.train]
    guesses = {
        utterance_id: hidden[utterance_id]
        for utterance_id, intent in classifier.predict_intents(
            [*labeled_examples, *negatives.values()], hidden
        )
        if intent.name == hidden[utterance_id].intent
    }
    labeled_examples += guesses.values()

    approved_intents = snapshot.get_approved_intents()
    candidates = [
        (utterance.id, _create_example(utterance, None))
        for utterance in spread_candidates
        if utterance.id in utterances_by_id
        and utterance.id not in shown_reviews
        and utterance.id not in guesses
    ]
    unlabeled = dict(candidates[-_MAX_SPREAD_CANDIDATE_COUNT:])
    for utterance_id, intent in classifier.predict_intents(
        [*labeled_examples, *negatives.values()], unlabeled
    ):
        if intent.name in approved_intents and intent.confidence > _MIN_SPREAD_SCORE:
            guesses[utterance_id] = replace(unlabeled[utterance_id], intent=intent.name)

    # An excluded example may have any other intent, so it is a negative only if it would get the approved one.
    for utterance_id, intent in classifier.predict_intents(labeled_examples, excluded):
        if intent.name == excluded[utterance_id].intent:
            guesses[utterance_id] = negatives[utterance_id]
    return IntentLabels(guesses | verified, verified.keys(), held_out)


def _select_shown_reviews(reviews: Iterable[ReviewedUtterance]) -> dict[int, ReviewedUtterance]:
    """Return the admin's last judgment of each utterance. An exclusion from another intent overrides none."""
    shown_reviews: dict[int, ReviewedUtterance] = {}
    for review in reviews:
        earlier = shown_reviews.get(review.utterance_id)
        is_unrelated_exclusion = earlier and review.status == "excluded" and earlier.intent != review.intent
        if review.provenance == "admin" and not is_unrelated_exclusion:
            shown_reviews[review.utterance_id] = review
    return shown_reviews


def _create_example(utterance: Utterance, intent: str | None) -> Example:
    return Example(utterance.text, intent or REJECTED_INTENT, requested_slots=utterance.requested_slots)


class _Classifier:
    """Kernel ridge regression on sentence embeddings, each of which is computed once."""

    def __init__(self, embed_texts: EmbedTexts) -> None:
        self._embed_texts = embed_texts
        self._embeddings_by_text: dict[str, NDArray[np.float32]] = {}

    def predict_intents(
        self, labeled_examples: Iterable[Example], examples_by_id: Mapping[int, Example]
    ) -> Iterator[tuple[int, Intent]]:
        """Fit `labeled_examples`, and yield the best intent for each of `examples_by_id`, with its score."""
        examples_by_intent = sample_by_intent(labeled_examples, _MAX_FITTED_EXAMPLE_COUNT)
        if not examples_by_id or not examples_by_intent:
            return
        intents = list(examples_by_intent)
        sample = [example for group in examples_by_intent.values() for example in group]
        targets = np.array(
            [[example.intent == intent for intent in intents] for example in sample], np.float32
        )
        model = KernelRidge(_RIDGE, kernel="rbf", gamma=_KERNEL_GAMMA).fit(
            self._embed_examples(sample), targets
        )
        for utterance_ids in iter_chunks(examples_by_id, _PREDICTION_CHUNK_SIZE):
            examples = [examples_by_id[utterance_id] for utterance_id in utterance_ids]
            for utterance_id, scores in zip(
                utterance_ids, model.predict(self._embed_examples(examples)), strict=True
            ):
                yield utterance_id, Intent(intents[scores.argmax()], float(scores.max()))

    def _embed_examples(self, examples: Sequence[Example]) -> NDArray[np.float32]:
        new_texts = sorted({example.text for example in examples} - self._embeddings_by_text.keys())
        self._embeddings_by_text.update(zip(new_texts, self._embed_texts(new_texts), strict=True))
        return np.array([self._embeddings_by_text[example.text] for example in examples])
