"""Determines the mix of examples in each batch of incremental training."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence

from slotscout.domain.examples import Example
from slotscout.pipeline.parser import Parser
from slotscout.text.words import normalize_text
from slotscout_training.continual.config import IncrementalConfig
from slotscout_training.continual.pseudo_labeling import PseudoLabeler
from slotscout_training.continual.replay import build_replay_buffer
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.model.network import SlotNetwork
from slotscout_training.model.trainer import SamplingPool

# Unchanged traffic takes at most this fraction of the replay weight from the training data.
_MAX_TRAFFIC_REPLAY_RATIO = 0.5

ExampleGroups = Sequence[Sequence[Example]]


class PoolBuilder:
    """Builds the sampling pools of each training phase from that phase's pseudo-labels.

    Attributes:
        admin_examples: The admin-created examples. Of two with the same normalized text, only the later one.
        base_examples: The training data that no admin-created example overrides, with unlabeled occurrences of
            approved values excluded from the loss.
    """

    def __init__(
        self, teacher_parser: Parser, snapshot: Snapshot, labeler: PseudoLabeler, config: IncrementalConfig
    ) -> None:
        self._tokenizer = teacher_parser.predictor.tokenizer
        self._verified_ids = labeler.verified_ids
        self._intent_labels = labeler.intent_labels
        self._config = config

        admin_examples_by_text = {
            normalize_text(example.text): example for example in snapshot.admin_examples.values()
        }
        self.admin_examples = list(admin_examples_by_text.values())
        self.base_examples = [
            labeler.gazetteer.mask_unlabeled_matches(example)
            for example in snapshot.training_data.train
            if normalize_text(example.text) not in admin_examples_by_text
        ]

        # A type counts as new if the teacher lacks it, or was not trained on its latest decision.
        self._added_types = snapshot.get_added_types()
        updated_types = snapshot.get_added_types(teacher_parser.manifest.lineage.last_decision_id)
        self._new_types = updated_types | self._added_types.difference(teacher_parser.labels.slot_types)
        updated_intents = snapshot.get_approved_intents(teacher_parser.manifest.lineage.last_decision_id)
        self._new_intents = updated_intents | snapshot.get_approved_intents().difference(
            teacher_parser.labels.intents
        )

    def build_pools(
        self,
        pseudo_labeled_examples: Mapping[int, Example],
        unchanged_examples: Sequence[Example],
        network: SlotNetwork,
    ) -> list[SamplingPool]:
        """Return the pools of decided, verified and replayed examples. `network` selects the exemplars."""
        verified_examples = self.admin_examples + [
            example
            for utterance_id, example in pseudo_labeled_examples.items()
            if utterance_id in self._verified_ids
        ]
        decided_examples = [
            (example, self._intent_labels.get_approved_intent(utterance_id))
            for utterance_id, example in pseudo_labeled_examples.items()
        ]
        decided_examples += [(example, None) for example in self.admin_examples]
        new_label_groups, old_label_groups = self._group_by_label(decided_examples, set(verified_examples))
        base_exemplars, *old_label_exemplars = build_replay_buffer(
            [self.base_examples, *old_label_groups], network, self._tokenizer, self._config
        )
        return [
            *self._build_decision_pools(new_label_groups, old_label_exemplars),
            SamplingPool(verified_examples, weight=self._config.verified_sampling_ratio),
            *self._build_replay_pools(base_exemplars, unchanged_examples),
        ]

    def _group_by_label(
        self, examples: Iterable[tuple[Example, str | None]], verified_examples: Container[Example]
    ) -> tuple[ExampleGroups, ExampleGroups]:
        """Return the examples of each new label, and those of each added label that the teacher has learned.

        Each example comes with its approved intent, if it has one. It is in the group of every new slot type and
        intent that it has. Any other example is in one group of the second kind, unless it is verified. Examples
        without an added label, such as rejections, form one of those groups.
        """
        new_label_examples: dict[tuple[str, str | None], list[Example]] = defaultdict(list)
        old_label_examples: dict[str | None, list[Example]] = defaultdict(list)
        for example, approved_intent in examples:
            added_types = {slot.type for slot in example.slots} & self._added_types
            new_labels: list[tuple[str, str | None]] = [
                ("slot", slot_type) for slot_type in sorted(added_types & self._new_types)
            ]
            if approved_intent in self._new_intents:
                new_labels.append(("intent", approved_intent))
            for label in new_labels:
                new_label_examples[label].append(example)
            if not new_labels and example not in verified_examples:
                old_label_examples[min(added_types, default=approved_intent)].append(example)
        return list(new_label_examples.values()), list(old_label_examples.values())

    def _build_decision_pools(
        self, new_label_groups: ExampleGroups, old_label_groups: ExampleGroups
    ) -> list[SamplingPool]:
        """Weight each group by the square root of its size, so that a frequent label does not dominate a rare one."""
        total_weight = sum(math.sqrt(len(group)) for group in (*new_label_groups, *old_label_groups))
        scale = self._config.decision_sampling_ratio / max(total_weight, 1)

        def create_pool(group: Sequence[Example], *, is_replayed: bool) -> SamplingPool:
            return SamplingPool(group, weight=scale * math.sqrt(len(group)), is_replayed=is_replayed)

        new_label_pools = [create_pool(group, is_replayed=False) for group in new_label_groups]
        old_label_pools = [create_pool(group, is_replayed=True) for group in old_label_groups]
        return new_label_pools + old_label_pools

    def _build_replay_pools(
        self, base_exemplars: Sequence[Example], unchanged_examples: Sequence[Example]
    ) -> list[SamplingPool]:
        """Divide the replay weight between the training data and the unchanged traffic, by their sizes.

        Teacher and student both fit the training data perfectly, so distillation reveals their differences only on
        text that they were not trained on.
        """
        example_count = max(len(unchanged_examples) + len(self.base_examples), 1)
        traffic_ratio = min(len(unchanged_examples) / example_count, _MAX_TRAFFIC_REPLAY_RATIO)
        replay_weight = self._config.replay_sampling_ratio
        traffic_weight = replay_weight * traffic_ratio
        return [
            SamplingPool(base_exemplars, weight=replay_weight - traffic_weight, is_replayed=True),
            SamplingPool(unchanged_examples, weight=traffic_weight, is_replayed=True),
        ]
