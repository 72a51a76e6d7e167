"""The discover job's search for intents in the traffic that the model does not understand."""

import heapq
from collections.abc import Iterable, Iterator, Sequence

from slotscout.domain.evaluation import OUT_OF_SCOPE_INTENT_NAMES
from slotscout.domain.examples import Example
from slotscout.domain.intent_proposals import IntentProposalDraft
from slotscout.domain.parses import DialogueContext
from slotscout.domain.traffic import Utterance
from slotscout.inference.predictor import Prediction
from slotscout.pipeline.parser import Parser
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.discovery.config import DiscoveryConfig
from slotscout_training.discovery.intents.proposals import IntentCandidate, propose_intents
from slotscout_training.jobs.prediction_cache import PredictionCache
from slotscout_training.model.sentence_encoder import SentenceEncoder
from slotscout_training.progress import ProgressCallback
from slotscout_training.scope.sampling import sample_by_intent


def find_intent_drafts(
    parser: Parser,
    cache: PredictionCache,
    encoder: SentenceEncoder,
    snapshot: Snapshot,
    progress: ProgressCallback,
    config: DiscoveryConfig,
) -> list[IntentProposalDraft]:
    """Cluster the most frequent undecided utterances that are out of scope or have an uncertain intent.

    Raises `InvalidInputError` if there are such utterances and `encoder` cannot be loaded.
    """
    if not parser.labels.intents:
        return []
    last_decision_id = parser.manifest.lineage.last_decision_id
    settled_ids = {
        review.utterance_id for review in snapshot.reviewed_utterances if review.is_settled(last_decision_id)
    }
    utterances = [
        utterance for utterance in snapshot.get_unedited_utterances() if utterance.id not in settled_ids
    ]
    candidates = heapq.nlargest(
        config.max_intent_candidate_count,
        _iter_candidates(parser, utterances, cache.predict_utterances(utterances), config),
        key=lambda candidate: (candidate.occurrence_count, candidate.utterance_id),
    )
    if len(candidates) < config.min_utterance_count:
        return []

    utterances_by_id = {utterance.id: utterance for utterance in utterances}
    candidate_embeddings = cache.embed_utterances(
        [utterances_by_id[candidate.utterance_id] for candidate in candidates], encoder, progress
    )
    examples = _sample_examples(
        snapshot.get_training_examples(parser.labels.slot_types), parser.labels.intents
    )
    example_embeddings = encoder.embed_texts([example.text for example in examples])
    return propose_intents(candidates, candidate_embeddings, examples, example_embeddings, config)


def _iter_candidates(
    parser: Parser,
    utterances: Iterable[Utterance],
    predictions: Iterable[Prediction],
    config: DiscoveryConfig,
) -> Iterator[IntentCandidate]:
    parser = parser.without_novelty_detection()
    for utterance, prediction in zip(utterances, predictions, strict=True):
        # The rules and the dialogue context can only raise a confidence, so most utterances need no parse.
        top_index = int(prediction.intent_confidences.argmax())
        is_own_out_of_scope = parser.labels.intents[top_index] in OUT_OF_SCOPE_INTENT_NAMES
        if (
            prediction.intent_confidences[top_index] >= config.low_intent_confidence
            and not is_own_out_of_scope
        ):
            continue
        parse = parser.postprocess_prediction(prediction, DialogueContext(utterance.requested_slots))
        is_answer = any(entity.entity in utterance.requested_slots for entity in parse.entities)
        is_uncertain = parse.intent.confidence < config.low_intent_confidence and not is_answer
        if parse.out_of_scope or is_uncertain or parse.intent.name in OUT_OF_SCOPE_INTENT_NAMES:
            yield IntentCandidate(
                utterance_id=utterance.id,
                text=utterance.text,
                occurrence_count=utterance.occurrence_count,
                nearest_intent=parser.labels.intents[top_index],
                slots=parse.entities,
            )


def _sample_examples(examples: Iterable[Example], intents: Sequence[str]) -> list[Example]:
    """Return a few examples of each of `intents` that is in scope."""
    groups = sample_by_intent(examples, max_count=0)
    in_scope_intents = (intent for intent in intents if intent not in OUT_OF_SCOPE_INTENT_NAMES)
    return [example for intent in in_scope_intents for example in groups.get(intent, ())]
