"""Calibration of a model's novelty threshold on negative examples: validation examples without a novel slot."""

from collections.abc import Sequence
from dataclasses import replace

from slotscout.domain.examples import Example
from slotscout.domain.labels import Labels
from slotscout.inference.lexicon import Lexicon
from slotscout.inference.predictor import Prediction
from slotscout.novelty.detector import NoveltyDetector
from slotscout.novelty.scorer import ScorerWeights
from slotscout.novelty.threshold import ThresholdCalibration
from slotscout.pipeline.parser import Parser
from slotscout.text.tokenizer import Tokenizer

# The highest false-alarm rate that the settings allow. No threshold is lower than that of this rate.
_MAX_FALSE_ALARM_RATE = 0.5
_LOGIT_DECIMALS = 3


def select_negative_examples(examples: Sequence[Example], labels: Labels) -> list[Example]:
    """Return the examples that have only slot types of `labels`."""
    return [
        example for example in examples if all(slot.type in labels.slot_type_to_id for slot in example.slots)
    ]


def calibrate_parser(
    parser: Parser, lexicon: Lexicon, scorer_weights: ScorerWeights, validation_examples: Sequence[Example]
) -> Parser:
    """Return a parser with the network of `parser`, and a calibrated detector with this lexicon and scorer."""
    negative_examples = select_negative_examples(validation_examples, parser.labels)
    predictor = replace(parser.predictor, with_hidden_states=bool(scorer_weights.state_projection))
    predictions = predictor.predict_utterances(negative_examples)
    calibration = calibrate_threshold(
        scorer_weights,
        parser.predictor.tokenizer,
        parser.labels,
        lexicon,
        list(zip(negative_examples, predictions, strict=True)),
    )
    return parser.replace_detector(lexicon, scorer_weights, calibration)


def calibrate_threshold(
    scorer_weights: ScorerWeights,
    tokenizer: Tokenizer,
    labels: Labels,
    lexicon: Lexicon,
    negatives: Sequence[tuple[Example, Prediction]],
) -> ThresholdCalibration:
    """Record the highest span logit of each negative example, from its prediction.

    Spans that overlap an ignored span do not count, because they may be real slots.
    """
    no_calibration = ThresholdCalibration()
    min_logit = no_calibration.compute_threshold(_MAX_FALSE_ALARM_RATE)
    detector = NoveltyDetector(
        tokenizer, labels, lexicon, scorer_weights, no_calibration, _MAX_FALSE_ALARM_RATE
    )

    peak_logits = []
    for example, prediction in negatives:
        descending_logits = (
            logit
            for span, logit in detector.score_spans(prediction)
            if not span.overlaps_any(example.ignored_spans)
        )
        peak_logit = next(descending_logits, min_logit)
        # Rounded up, so that an example does not exceed a threshold that equals its own peak.
        peak_logits.append(round(peak_logit + 10**-_LOGIT_DECIMALS, _LOGIT_DECIMALS))
    return ThresholdCalibration(tuple(sorted(peak_logits, reverse=True)))
