"""The output of a training run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from slotscout.domain.examples import Example
from slotscout.pipeline.parser import Parser
from slotscout_training.continual.intent_labels import NO_INTENT_LABELS, IntentLabels


@dataclass(frozen=True)
class TrainingResult:
    """A candidate model, with the examples that the quality gate scores it on."""

    parser: Parser
    pseudo_labeled_examples: Mapping[int, Example]
    """The traffic that the model was trained on, by utterance id."""
    validation_examples: Sequence[Example]
    """Held out from the training data."""
    validation_approvals: Sequence[Example] = ()
    """Held out from the approved spans. They are labeled with their approved slots only."""
    intent_labels: IntentLabels = NO_INTENT_LABELS
    """The utterances of the decided intent proposals, of which some are held out."""
