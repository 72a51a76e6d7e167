"""Unsupervised adaptation of novelty detection to traffic.

Words that are frequent in the traffic but rare in the training examples are likely to be novel slot values.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

from slotscout.domain.examples import Example
from slotscout.domain.traffic import Utterance
from slotscout.inference.predictor import Prediction
from slotscout.pipeline.parser import Parser
from slotscout_training.novelty.calibration import calibrate_parser
from slotscout_training.novelty.distillation import NovelSpans, distill_scorer
from slotscout_training.novelty.lexicon import build_lexicon
from slotscout_training.novelty.scorer_weights import load_scorer_weights

# With fewer utterances, word frequencies are too noisy to adapt to.
MIN_TRAFFIC_SIZE = 200

MAX_TRAFFIC_SIZE = 30_000
# These bound the hidden states that distillation holds in memory.
_MAX_DISTILLED_COUNT = 4_000
_MAX_DISTILLED_TEXT_LENGTH = 200
_MAX_EXAMPLE_COUNT = 500
# A detector is adapted again when the traffic has grown by this factor.
_TRAFFIC_GROWTH_FACTOR = 1.5


def should_adapt_detector(parser: Parser, traffic_size: int) -> bool:
    """Return whether `traffic_size` utterances are enough to adapt `parser`, or to adapt it again."""
    return traffic_size >= max(MIN_TRAFFIC_SIZE, _TRAFFIC_GROWTH_FACTOR * parser.lexicon.traffic_size)


def adapt_detector(
    parser: Parser,
    training_examples: Sequence[Example],
    validation_examples: Sequence[Example],
    traffic_predictions: Iterable[Prediction],
) -> Parser:
    """Return a parser with the same network, and a detector that is adapted to `traffic_predictions`.

    Returns `parser` itself if there is too little data, or if its graph lacks features that adaptation needs.
    """
    if not training_examples or parser.bundle.needs_reexport:
        return parser
    lexicon = build_lexicon(
        training_examples, parser.labels, traffic_predictions, parser.lexicon.rejected_value_hashes
    )
    if lexicon.traffic_size < MIN_TRAFFIC_SIZE:
        return parser
    return calibrate_parser(parser, lexicon, load_scorer_weights("adapted"), validation_examples)


def fit_detector_to_traffic(
    parser: Parser,
    training_examples: Sequence[Example],
    validation_examples: Sequence[Example],
    utterances: Sequence[Utterance],
    novel_spans_by_id: Mapping[int, NovelSpans],
) -> Parser:
    """Adapt the detector to the most recent of `utterances`, which are ordered oldest first, and distill into it.

    `novel_spans_by_id` has the worker's result for some of the utterances.
    """
    if len(utterances) < MIN_TRAFFIC_SIZE or not training_examples:
        return parser
    predictor = replace(parser.predictor, with_hidden_states=True)
    recent_utterances = utterances[-MAX_TRAFFIC_SIZE:]
    distilled_ids = set(
        [
            utterance.id
            for utterance in recent_utterances
            if utterance.id in novel_spans_by_id and len(utterance.text) <= _MAX_DISTILLED_TEXT_LENGTH
        ][-_MAX_DISTILLED_COUNT:]
    )
    traffic = []

    def iter_predictions() -> Iterator[Prediction]:
        for utterance, prediction in zip(
            recent_utterances, predictor.predict_utterances(recent_utterances), strict=True
        ):
            if utterance.id in distilled_ids and prediction.word_offsets:
                traffic.append((prediction, novel_spans_by_id[utterance.id]))
            yield prediction

    parser = adapt_detector(parser, training_examples, (), iter_predictions())
    scorer_weights = parser.manifest.scorer_weights
    if len(traffic) >= MIN_TRAFFIC_SIZE:
        traffic_texts = {utterance.text for utterance in utterances}
        examples = [
            example for example in training_examples if example.text not in traffic_texts
        ] or training_examples
        examples = Random(0).sample(examples, min(len(examples), _MAX_EXAMPLE_COUNT))
        scorer_weights = distill_scorer(parser, traffic, list(predictor.predict_utterances(examples)))
    # Record the size of all traffic, because `should_adapt_detector` measures growth against it.
    lexicon = parser.lexicon.model_copy(update={"traffic_size": len(utterances)})
    return calibrate_parser(parser, lexicon, scorer_weights, validation_examples)
