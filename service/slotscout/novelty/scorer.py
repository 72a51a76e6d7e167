"""The small network that maps each word's features to the three scores of a `BinaryCRF`."""

import math
from typing import Final, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from slotscout.inference.predictor import Prediction
from slotscout.novelty.feature_names import FEATURE_NAMES, TRAFFIC_FEATURE_NAMES, get_required_feature_names

# The scores of a word: inside a span, at its start and at its end.
SCORE_COUNT: Final = 3
# The words that a hidden unit takes features from: its own word, the previous one and the next one.
CONTEXT_SIZE: Final = 3
# Gives the probability of being in scope about as much variance as a whole hidden state has.
_SCOPE_SCALE = 20


class ScorerWeights(BaseModel):
    """The weights of a `Scorer`, packaged or fitted to a bot's traffic. Aliases are the names in stored files.

    The scores are a linear function of a word's features, plus the output of an optional ReLU layer that also
    sees the two adjacent words.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True)

    feature_weights: dict[str, tuple[float, ...]] = Field(alias="weights")
    """One row for each of `FEATURE_NAMES`, or for each of `COLD_FEATURE_NAMES`.

    A row has the feature's weights in the three scores, followed by its weights in the hidden units of the
    same word, in those of the next word, and in those of the previous word.
    """
    hidden_weights: tuple[tuple[float, ...], ...]
    """One row for each hidden unit, with its weights in the three scores."""
    state_projection: tuple[tuple[float, ...], ...] = ()
    """For a scorer that is fitted to the traffic, one row for each further feature: its weights on a word's
    `concatenate_states`."""
    state_weights: tuple[tuple[float, ...], ...] = ()
    """One row for each of those features, as in `feature_weights`."""
    confidence_slope: float = Field(alias="span_slope")
    confidence_bias: float = Field(alias="span_bias")
    """The slope and the bias are the Platt scaling of `compute_confidence`."""

    @property
    def row_length(self) -> int:
        """The number of weights that each feature has."""
        return SCORE_COUNT + CONTEXT_SIZE * len(self.hidden_weights)

    def compute_confidence(self, logit: float) -> float:
        """Map the log-odds that a span is exactly right to the probability that it overlaps a novel slot."""
        scaled_logit = self.confidence_slope * logit + self.confidence_bias
        return 0.5 + 0.5 * math.tanh(scaled_logit / 2)  # the sigmoid, in a form that cannot overflow

    @model_validator(mode="after")
    def _validate_weights(self) -> Self:
        names = self.feature_weights.keys()
        if unknown_names := names - set(FEATURE_NAMES):
            raise ValueError(f"there are weights for the unknown features {sorted(unknown_names)}")
        if missing_names := set(get_required_feature_names(names)) - names:
            raise ValueError(f"there are no weights for the features {sorted(missing_names)}")
        for name, row in self.feature_weights.items():
            if len(row) != self.row_length:
                raise ValueError(f"the feature {name!r} has {len(row)} weights; expected {self.row_length}")
        if any(len(row) != SCORE_COUNT for row in self.hidden_weights):
            raise ValueError(f"each row of hidden_weights must have {SCORE_COUNT} weights")
        if [len(row) for row in self.state_weights] != [self.row_length] * len(self.state_projection):
            raise ValueError(
                f"state_weights must have {self.row_length} weights for each row of state_projection"
            )
        if len({len(row) for row in self.state_projection}) > 1:
            raise ValueError("the rows of state_projection must have equal lengths")
        return self


class Scorer:
    """Runs the scorer network in NumPy."""

    def __init__(self, weights: ScorerWeights) -> None:
        # Cold weights have no rows for the traffic features.
        rows = dict.fromkeys(TRAFFIC_FEATURE_NAMES, (0.0,) * weights.row_length) | weights.feature_weights
        self._feature_weights = np.array(
            [*(rows[name] for name in FEATURE_NAMES), *weights.state_weights], np.float32
        )
        self._state_projection = np.array(weights.state_projection, np.float32).T.copy()
        self._hidden_weights = np.array(weights.hidden_weights, np.float32)
        unit_count = len(weights.hidden_weights)
        self._same_word_columns = slice(SCORE_COUNT, SCORE_COUNT + unit_count)
        self._next_word_columns = slice(SCORE_COUNT + unit_count, SCORE_COUNT + 2 * unit_count)
        self._previous_word_columns = slice(SCORE_COUNT + 2 * unit_count, None)

    def add_state_features(
        self, features: NDArray[np.float32], prediction: Prediction
    ) -> NDArray[np.float32]:
        """Append the features that this scorer computes from the hidden states of `prediction`, if it has any."""
        if not self._state_projection.size:
            return features
        return np.concatenate([features, concatenate_states(prediction) @ self._state_projection], axis=1)

    def score_words(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """Map `features` [word, feature] to the inside, start and end scores [word, 3]."""
        projections = features @ self._feature_weights
        if not self._hidden_weights.size:
            return projections
        hidden = projections[:, self._same_word_columns]
        hidden[1:] += projections[:-1, self._next_word_columns]
        hidden[:-1] += projections[1:, self._previous_word_columns]
        scores: NDArray[np.float32] = (
            projections[:, :SCORE_COUNT] + np.maximum(hidden, 0) @ self._hidden_weights
        )
        return scores


def concatenate_states(prediction: Prediction) -> NDArray[np.float32]:
    """Return the frozen and the last hidden states and the probability of being in scope, [word, 2 * hidden + 1]."""
    scope_column = np.full(
        (len(prediction.word_offsets), 1), _SCOPE_SCALE * prediction.intent_confidences.sum()
    )
    return np.concatenate(
        [prediction.frozen_hidden_states, prediction.last_hidden_states, scope_column],
        axis=1,
        dtype=np.float32,
    )
