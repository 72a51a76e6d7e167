"""Fits the Platt scaling that turns a span's log-odds into the confidence that a parse reports."""

from collections.abc import Sequence

from sklearn.linear_model import LogisticRegression

from slotscout.novelty.detector import NoveltyDetector
from slotscout.novelty.scorer import ScorerWeights
from slotscout.settings import Settings
from slotscout.text.tokenizer import Tokenizer
from slotscout_training.novelty.calibration import calibrate_threshold
from slotscout_training.novelty.scorer_network import WEIGHT_DECIMALS
from slotscout_training.novelty.scorer_weights import ScorerMode
from slotscout_training.scorer_training.episodes import Episode


def create_episode_detector(episode: Episode, mode: ScorerMode, weights: ScorerWeights) -> NoveltyDetector:
    """Return a detector for the episode's predictions, calibrated to the default false-alarm rate."""
    tokenizer = Tokenizer(episode.tokenizer_definition, episode.window_tokens)
    lexicon = episode.lexicons[mode]
    return NoveltyDetector(
        tokenizer=tokenizer,
        labels=episode.labels,
        lexicon=lexicon,
        scorer_weights=weights,
        threshold_calibration=calibrate_threshold(
            weights, tokenizer, episode.labels, lexicon, episode.validation
        ),
        false_alarm_rate=Settings.model_fields["false_alarm_rate"].default,
    )


def fit_confidence_scaling(
    weights: ScorerWeights, episodes: Sequence[Episode], mode: ScorerMode
) -> ScorerWeights:
    """Return `weights` with a scaling that predicts whether a detected span overlaps a novel slot."""
    logits = []
    overlaps_novel_slot = []
    for episode in episodes:
        detector = create_episode_detector(episode, mode, weights)
        for example, prediction in episode.traffic:
            for span, logit in detector.score_spans(prediction):
                logits.append([logit])
                overlaps_novel_slot.append(span.overlaps_any(episode.get_novel_slots(example)))
    regression = LogisticRegression().fit(logits, overlaps_novel_slot)
    scaling = {
        "confidence_slope": round(regression.coef_.item(), WEIGHT_DECIMALS),
        "confidence_bias": round(regression.intercept_.item(), WEIGHT_DECIMALS),
    }
    return weights.model_copy(update=scaling)
