"""The quality gate's checks of approved intents and of out-of-scope detection."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from slotscout.domain.evaluation import REJECTED_INTENT, Evaluation, SpanScore
from slotscout.domain.examples import Example
from slotscout.pipeline.parser import Parser
from slotscout_training.continual.config import DEFAULT_GATE_CONFIG, GateConfig
from slotscout_training.continual.gate import find_forgotten_labels, is_error_rate_higher
from slotscout_training.continual.result import TrainingResult
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.scope.random_texts import generate_random_examples

# The scorer is fitted to the random examples of another seed.
_RANDOM_EXAMPLE_SEED = 1


@dataclass(frozen=True)
class IntentMetrics:
    """A model's results on the in-scope and the out-of-scope examples of a `TrainingResult`."""

    scope_evaluation: Evaluation
    recall_by_intent: dict[str, SpanScore]
    """On the held-out examples of the approved intent proposals."""
    detects_scope: bool
    """False for a bundle that predates out-of-scope detection, and so rejects nothing."""

    def describe_intent(self, intent: str) -> str:
        """Return what was measured for an approved `intent`."""
        score = self.recall_by_intent.get(intent)
        if score is None:
            return "not measured, because it has no held-out example"
        return f"recognized {score.true_positives} of {score.gold_count} held-out examples"


def compute_intent_metrics(
    parser: Parser, result: TrainingResult, snapshot: Snapshot, config: GateConfig = DEFAULT_GATE_CONFIG
) -> IntentMetrics:
    """Score `parser`, which is the candidate or its baseline.

    The out-of-scope examples are those of the bot's own out-of-scope intent, the held-out ones of rejected
    proposals, and texts of random words, so that every project has some.
    """
    parser = parser.without_memorized_examples().without_novelty_detection()
    held_out_examples = result.intent_labels.held_out_examples.values()
    rejected_examples = [example for example in held_out_examples if example.intent == REJECTED_INTENT]
    random_examples = generate_random_examples(
        result.parser.predictor.tokenizer,
        snapshot.training_data.train,
        config.random_example_count,
        _RANDOM_EXAMPLE_SEED,
    )
    return IntentMetrics(
        scope_evaluation=parser.evaluate_examples(
            [*result.validation_examples, *rejected_examples, *random_examples]
        ),
        recall_by_intent=_compute_recall_by_intent(parser, held_out_examples),
        detects_scope=parser.bundle.detects_scope,
    )


def run_intent_gate(
    baseline: IntentMetrics, candidate: IntentMetrics, config: GateConfig = DEFAULT_GATE_CONFIG
) -> list[str]:
    """Return the reasons to reject the candidate, if any."""
    reasons = list(find_forgotten_labels(baseline.recall_by_intent, candidate.recall_by_intent, config))
    if baseline.detects_scope:
        reasons += _find_scope_regressions(baseline.scope_evaluation, candidate.scope_evaluation, config)
    return reasons


def find_unlearned_intents(
    result: TrainingResult, baseline_intents: Collection[str], config: GateConfig = DEFAULT_GATE_CONFIG
) -> dict[str, str]:
    """Return the new intents that the candidate failed to learn, each with its rejection reason."""
    labels = result.intent_labels
    reasons: dict[str, str] = {}
    for description, examples, min_count in (
        ("held-out", labels.held_out_examples.values(), config.min_held_out_intent_examples),
        ("training", labels.verified_examples, 1),
    ):
        new_examples = [example for example in examples if example.intent not in baseline_intents]
        for intent, score in _compute_recall_by_intent(result.parser, new_examples).items():
            if score.gold_count >= min_count and score.recall < config.min_new_type_recall:
                counts = f"{score.true_positives} of {score.gold_count}"
                reasons.setdefault(intent, f"It recognized {counts} {description} examples of {intent}.")
    return reasons


def _compute_recall_by_intent(parser: Parser, examples: Collection[Example]) -> dict[str, SpanScore]:
    """Count the in-scope `examples` that `parser` gives their intent. Only the recall of the scores is meaningful."""
    in_scope_examples = [example for example in examples if example.intent != REJECTED_INTENT]
    recalled_counts = Counter(
        example.intent
        for example, parse in zip(in_scope_examples, parser.parse_utterances(in_scope_examples), strict=True)
        if parse.intent.name == example.intent
    )
    gold_counts = Counter(example.intent for example in in_scope_examples if example.intent)
    return {
        intent: SpanScore(recalled_counts[intent], recalled_counts[intent], gold_count)
        for intent, gold_count in sorted(gold_counts.items())
    }


def _find_scope_regressions(baseline: Evaluation, candidate: Evaluation, config: GateConfig) -> Iterator[str]:
    before, after = baseline.out_of_scope_recall, candidate.out_of_scope_recall
    if (
        before is not None
        and after is not None
        and is_error_rate_higher(1 - before, 1 - after, baseline.out_of_scope_count, config)
    ):
        yield f"Out-of-scope recall fell from {before:.1%} to {after:.1%}."

    before, after = baseline.false_rejection_rate, candidate.false_rejection_rate
    if (
        before is not None
        and after is not None
        and is_error_rate_higher(before, after, baseline.in_scope_count, config)
    ):
        yield f"The false-rejection rate rose from {before:.1%} to {after:.1%}."
