"""A loaded model, which parses texts into an intent, known slots and novel slots."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from slotscout.bundle.bundle import Bundle
from slotscout.bundle.manifest import Manifest
from slotscout.domain.evaluation import Evaluation, evaluate_parses
from slotscout.domain.examples import Example, UtteranceLike
from slotscout.domain.labels import Labels
from slotscout.domain.memorized_examples import MemorizedExamples, find_memorized_example
from slotscout.domain.parses import DialogueContext, Entity, Intent, NovelSlot, Parse
from slotscout.domain.rules import RasaOptions
from slotscout.inference.lexicon import Lexicon
from slotscout.inference.predictor import Prediction, Predictor, select_role
from slotscout.inference.runtime import get_thread_count
from slotscout.novelty.detector import NoveltyDetector
from slotscout.novelty.scorer import ScorerWeights
from slotscout.novelty.threshold import ThresholdCalibration
from slotscout.pipeline.intent_selection import IntentSelector
from slotscout.pipeline.loading import load_predictors
from slotscout.pipeline.rule_matcher import RuleMatcher
from slotscout.pipeline.short_answers import ShortAnswerMatcher
from slotscout.pipeline.slot_values import fill_requested_slots, resolve_entities, retype_durations
from slotscout.pipeline.trimming import trim_entity
from slotscout.settings import Device, Settings
from slotscout.system.iteration import iter_chunks
from slotscout.text.spans import remove_overlaps
from slotscout.text.words import get_word_indices
from slotscout.values.resolver import Resolver

_NO_INTENT = Intent("", 0.0)
_NO_CONTEXT = DialogueContext()
# Novelty detection runs on this many predictions at a time.
_DETECTION_BATCH_SIZE = 64


class _KnownParse(NamedTuple):
    """A parse before novelty detection."""

    parse: Parse
    prediction: Prediction
    may_have_novel_slots: bool
    typed_entities: list[Entity]
    """The rule matches and the requested slots. Their type is known, however unusual their value is."""


@dataclass(frozen=True, eq=False)
class Parser:
    """Combines a bundle's predictor, rules, novelty detector and value resolver. Safe to share among threads."""

    bundle: Bundle
    version: int
    """The model version that parses report."""
    device: Device
    predictor: Predictor
    low_latency_predictor: Predictor | None
    """Gives the same results as `predictor`, but on two cores. Only a CPU server has one."""
    rule_matcher: RuleMatcher
    memorized_examples: MemorizedExamples
    resolver: Resolver
    matched_types: Sequence[str]
    rasa_options: RasaOptions
    """This and `matched_types` are from the bundle's rules, which a request must not read from the store."""
    false_alarm_rate: float
    out_of_scope_threshold: float

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings, version: int, is_serving: bool = False) -> "Parser":
        """Load, warm up and check the model in `bundle`. `is_serving` adds the low-latency predictor.

        Raises `UnavailableError` if the bundle is unusable or the requested device is not available.
        """
        has_spare_core = is_serving and get_thread_count(settings.process_count or 1) > 1
        predictors = load_predictors(bundle, settings.device, has_spare_core=has_spare_core)
        rules = bundle.rules
        _ = bundle.lexicon  # an invalid lexicon must fail here, and not in the first request
        parser = cls(
            bundle=bundle,
            version=version,
            device=predictors.device,
            predictor=predictors.predictor,
            low_latency_predictor=predictors.low_latency_predictor,
            rule_matcher=RuleMatcher(rules),
            memorized_examples=bundle.memorized_examples,
            resolver=Resolver.from_rules(rules, settings),
            matched_types=rules.matched_types,
            rasa_options=rules.rasa or RasaOptions(),
            false_alarm_rate=settings.false_alarm_rate,
            out_of_scope_threshold=settings.out_of_scope_threshold,
        )._request_hidden_states()
        if is_serving:  # or else the first request would build these, and stall all others meanwhile
            _ = parser.detector, parser.short_answer_matcher
        return parser

    @property
    def manifest(self) -> Manifest:
        return self.bundle.manifest

    @property
    def labels(self) -> Labels:
        return self.bundle.manifest.labels

    @property
    def lexicon(self) -> Lexicon:
        return self.bundle.lexicon

    @cached_property
    def detector(self) -> NoveltyDetector:
        return NoveltyDetector(
            tokenizer=self.predictor.tokenizer,
            labels=self.labels,
            lexicon=self.lexicon,
            scorer_weights=self.manifest.scorer_weights,
            threshold_calibration=self.manifest.threshold_calibration,
            false_alarm_rate=self.false_alarm_rate,
        )

    @cached_property
    def intent_selector(self) -> IntentSelector:
        return IntentSelector(self.labels.intents, self.lexicon, self.out_of_scope_threshold)

    @cached_property
    def short_answer_matcher(self) -> ShortAnswerMatcher:
        return ShortAnswerMatcher(self.labels, self.lexicon, self.resolver)

    def replace_detector(
        self, lexicon: Lexicon, scorer_weights: ScorerWeights, threshold_calibration: ThresholdCalibration
    ) -> "Parser":
        """Return a parser that shares this network, and whose bundle has these novelty detection parameters."""
        bundle = self.bundle.replace_detector(lexicon, scorer_weights, threshold_calibration)
        return replace(self, bundle=bundle)._request_hidden_states()

    def _request_hidden_states(self) -> "Parser":
        """Return a parser whose predictions have hidden states exactly if its novelty scorer needs them."""
        is_needed = bool(self.manifest.scorer_weights.state_projection)
        return replace(
            self,
            predictor=replace(self.predictor, with_hidden_states=is_needed),
            low_latency_predictor=self.low_latency_predictor
            and replace(self.low_latency_predictor, with_hidden_states=is_needed),
        )

    def replace_memorized_examples(self, examples: MemorizedExamples) -> "Parser":
        """Return a parser that shares this network, and whose bundle has these memorized examples."""
        return replace(
            self, bundle=self.bundle.replace_memorized_examples(examples), memorized_examples=examples
        )

    def without_memorized_examples(self) -> "Parser":
        """Return a parser that treats a training example like any other text. Its bundle is unchanged."""
        return replace(self, memorized_examples={})

    def without_novelty_detection(self) -> "Parser":
        """Return a faster parser that reports no novel slots. Its bundle is unchanged."""
        return replace(self, false_alarm_rate=0)

    def parse_texts(
        self,
        texts: Sequence[str],
        contexts: Sequence[DialogueContext] = (),
        is_only_request: bool = False,
        check_cancelled: Callable[[], None] = lambda: None,
    ) -> list[Parse]:
        """Return a parse for each text. `contexts` has one entry per text, or none.

        `is_only_request` says that no other request needs the CPU, so this one may use two cores.
        `check_cancelled` may raise to abandon a long text. It is called before each batch of windows.
        """
        contexts = contexts or [_NO_CONTEXT] * len(texts)
        predictor = self.predictor
        if is_only_request and self.low_latency_predictor:
            predictor = self.low_latency_predictor
        predictions = predictor.predict_texts(
            texts, [context.requested_slots for context in contexts], check_cancelled
        )
        return list(self.postprocess_predictions(predictions, contexts))

    def parse_utterances(self, utterances: Sequence[UtteranceLike]) -> list[Parse]:
        """Return a parse for each example or stored utterance, given its requested slots."""
        contexts = [DialogueContext(tuple(utterance.requested_slots)) for utterance in utterances]
        return self.parse_texts([utterance.text for utterance in utterances], contexts)

    def evaluate_examples(self, examples: Sequence[Example]) -> Evaluation:
        """Parse `examples`, and score the parses against their labels."""
        parses = self.parse_utterances(examples)
        return evaluate_parses(examples, parses, self.labels.slot_types, self.labels.intents)

    def postprocess_prediction(self, prediction: Prediction, context: DialogueContext = _NO_CONTEXT) -> Parse:
        """Return the parse of one prediction. `postprocess_predictions` is faster for several."""
        [parse] = self.postprocess_predictions([prediction], [context])
        return parse

    def postprocess_predictions(
        self, predictions: Iterable[Prediction], contexts: Iterable[DialogueContext]
    ) -> Iterator[Parse]:
        """Apply the rules, requested slots, memorized labels, value resolution and novelty detection."""
        known_parses = map(self._create_known_parse, predictions, contexts)
        for batch in iter_chunks(known_parses, _DETECTION_BATCH_SIZE):
            candidates = [known for known in batch if known.may_have_novel_slots]
            detections = self.detector.find_batch_novel_slots([known.prediction for known in candidates])
            for known, spans in zip(candidates, detections, strict=True):
                known.parse.novel_slots.extend(
                    _mark_conflict(span, known.parse.entities)
                    for span in spans
                    if not span.overlaps_any(known.typed_entities)
                )
            for known in batch:
                yield known.parse

    def _create_known_parse(self, prediction: Prediction, context: DialogueContext) -> _KnownParse:
        entities = self.trim_entities(prediction.entities)
        rule_entities = [
            self._assign_role(entity, prediction)
            for entity in self.rule_matcher.match_entities(prediction.text, entities)
        ]
        if rule_entities:
            entities = remove_overlaps([*rule_entities, *entities])
        if answer := self._fill_requested_slot(prediction.text, entities, context):
            entities = remove_overlaps([answer, *entities])
        values = self.resolver.analyze_text(prediction.text, context)
        entities = retype_durations(
            values, entities, prediction.intent_probabilities, self.short_answer_matcher
        )
        if context.requested_slots and not answer:
            get_kind = self.short_answer_matcher.get_builtin_kind
            entities = fill_requested_slots(values, entities, context.requested_slots, get_kind)
        requested_entities = [entity for entity in entities if entity.entity in context.requested_slots]
        intent_ranking, is_out_of_scope = self.intent_selector.select_intent(prediction, requested_entities)

        if example := find_memorized_example(
            self.memorized_examples, prediction.text, context.requested_slots, entities
        ):
            entities = example.correct_entities(prediction.text, entities)
            intent_ranking = example.correct_intent_ranking(intent_ranking)
            is_out_of_scope = is_out_of_scope and example.intent is None
        entities = resolve_entities(
            values, entities, self.resolver, self.rule_matcher, should_widen=not example
        )
        parse = Parse(
            text=prediction.text,
            model_version=self.version,
            intent=intent_ranking[0] if intent_ranking and not is_out_of_scope else _NO_INTENT,
            intent_ranking=intent_ranking,
            entities=entities,
            novel_slots=[],
            builtin_entities=values.entities,
            out_of_scope=is_out_of_scope,
        )
        return _KnownParse(
            parse, prediction, not example and not answer, [*rule_entities, *requested_entities]
        )

    def trim_entities(self, entities: Sequence[Entity]) -> list[Entity]:
        """Remove emoji from the boundaries of `entities`, which may have slot types that this model lacks."""
        class_ids, word_hashes_by_class = self.labels.slot_type_to_id, self.lexicon.word_hashes_by_class
        trimmed_entities = []
        for entity in entities:
            class_id = class_ids.get(entity.entity)
            class_word_hashes = frozenset() if class_id is None else word_hashes_by_class[class_id]
            trimmed_entities.append(trim_entity(entity, class_word_hashes))
        return trimmed_entities

    def _assign_role(self, entity: Entity, prediction: Prediction) -> Entity:
        """Give a rule match that has no role and no group those that the network predicts for its words."""
        if entity.role or entity.group:
            return entity
        word_indices = get_word_indices(prediction.word_offsets, entity)
        role_logits = prediction.role_logits[word_indices.start : word_indices.stop]
        role, group = select_role(self.labels, entity.entity, role_logits)
        return replace(entity, role=role, group=group)

    def _fill_requested_slot(
        self, text: str, entities: Sequence[Entity], context: DialogueContext
    ) -> Entity | None:
        """Match a short answer. This applies to every model, as one may have had few requested slots to learn."""
        if not context.requested_slots:
            return None
        return self.short_answer_matcher.match_answer(text, entities, context.requested_slots)


def _mark_conflict(novel_slot: NovelSlot, entities: Sequence[Entity]) -> NovelSlot:
    """Set `conflicts_with` if `novel_slot` overlaps one of `entities`, which are in text order."""
    index = bisect_right(entities, novel_slot.start, key=lambda entity: entity.end)
    if index < len(entities) and entities[index].overlaps(novel_slot):
        return replace(novel_slot, conflicts_with=entities[index].entity)
    return novel_slot
