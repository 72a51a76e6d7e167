"""The PyTorch module that is exported to ONNX."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from typing import Any, Self

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from slotscout.domain.examples import Example
from slotscout.domain.labels import FIRST_TYPE_CLASS
from slotscout.inference.graph import Graph, GraphFeatures, GraphOutputs, get_output_count
from slotscout.text.tokenizer import Tokenizer, Window
from slotscout_training.export.span_scoring import SlotProbabilities, compute_slot_probabilities, score_spans
from slotscout_training.model.collation import collate_inputs
from slotscout_training.model.devices import create_autocast_context
from slotscout_training.model.network import NetworkInputs, NetworkOutputs, SlotNetwork
from slotscout_training.novelty.frozen_features import FrozenLayerFeatures
from slotscout_training.novelty.hidden_states import collect_hidden_states
from slotscout_training.novelty.mahalanobis import MahalanobisDistance
from slotscout_training.scope.scorer import IntentScorer


class InferenceModule(nn.Module):
    """The network followed by span scoring and the novelty features, so that serving computes little in Python.

    Without `distance` and `frozen_features` it outputs no novelty features, which is enough to predict intents
    and known slots. Without `intent_scorer`, every text is in scope.
    """

    def __init__(
        self,
        network: SlotNetwork,
        distance: MahalanobisDistance | None = None,
        frozen_features: FrozenLayerFeatures | None = None,
        intent_scorer: IntentScorer | None = None,
    ) -> None:
        super().__init__()
        self.network = network
        self.distance = distance
        self.frozen_features = frozen_features
        self.intent_scorer = intent_scorer
        self.eval()

    @classmethod
    def from_examples(
        cls,
        network: SlotNetwork,
        tokenizer: Tokenizer,
        training_examples: Sequence[Example],
        negative_examples: Sequence[Example],
        incremental_types: Collection[str] = (),
        intent_examples: Sequence[Example] = (),
    ) -> Self:
        """Return a module on the network's device, with novelty features fitted to `training_examples`.

        The held-out `negative_examples` set the scale of distances. `incremental_types` are the slot types that
        incremental training added: see `MahalanobisDistance`. `intent_examples` define the scope: see
        `IntentScorer.from_examples`.
        """
        labels = network.labels
        states = collect_hidden_states(network, tokenizer, training_examples)
        negative_states = (
            collect_hidden_states(network, tokenizer, negative_examples) if negative_examples else states
        )
        incremental_class_ids = {
            class_id
            for slot_type, class_id in labels.slot_type_to_id.items()
            if slot_type in incremental_types
        }
        distance = MahalanobisDistance(
            states.last_layer, states.class_ids, negative_states.last_layer, incremental_class_ids
        )
        frozen_features = FrozenLayerFeatures(
            states.frozen_layer, states.class_ids, states.word_hashes, labels.class_count
        )
        intent_scorer = IntentScorer.from_examples(network, tokenizer, intent_examples, negative_examples)
        return cls(network, distance, frozen_features, intent_scorer).to(network.device)

    def forward(self, token_ids: Tensor, attention_mask: Tensor, word_ids: Tensor) -> GraphOutputs[Tensor]:
        inputs = NetworkInputs(token_ids, attention_mask, word_ids)
        return self.compute_graph_outputs(inputs, self.network(*inputs))

    def compute_graph_outputs(self, inputs: NetworkInputs, outputs: NetworkOutputs) -> GraphOutputs[Tensor]:
        """Turn the network's logits and hidden states into the graph's outputs, which omit the null word."""
        probabilities = compute_slot_probabilities(outputs)
        last_hidden_states = outputs.word_hidden_states[:, 1:]
        # Slice before the product: ONNX Runtime fuses attention only if exactly three MatMuls read its input.
        frozen_token_states = outputs.token_hidden_states[self.network.frozen_layer_count][:, 1:]
        frozen_hidden_states = outputs.pooling_weights[:, 1:, 1:] @ frozen_token_states
        novelty_features = self._compute_novelty_features(
            probabilities, last_hidden_states, frozen_hidden_states
        )
        spans = score_spans(outputs, probabilities)
        return GraphOutputs(
            intent_probabilities=outputs.intent_logits.softmax(-1),
            intent_confidences=(
                self.intent_scorer(inputs, outputs)
                if self.intent_scorer
                else outputs.intent_logits.softmax(-1)
            ),
            span_gains=spans.gains,
            span_types=spans.types,
            span_confidences=spans.confidences,
            role_logits=outputs.word_role_logits[:, 1:],
            novelty_features=novelty_features,
            last_hidden_states=last_hidden_states,
            frozen_hidden_states=frozen_hidden_states,
        )

    def _compute_novelty_features(
        self, probabilities: SlotProbabilities, last_hidden_states: Tensor, frozen_hidden_states: Tensor
    ) -> Tensor:
        """Return the `GraphFeatures` as [window, word, feature]."""
        if self.distance is None or self.frozen_features is None:
            return last_hidden_states[..., :0]
        frozen_values = self.frozen_features(frozen_hidden_states, probabilities.word_classes)
        features = GraphFeatures(
            distance=self.distance(last_hidden_states),
            slot_probability=1 - probabilities.word_classes[..., :FIRST_TYPE_CLASS],
            uncertainty=1 - probabilities.word_classes.amax(-1, keepdim=True),
            untyped_query=_compute_untyped_query_probability(probabilities),
            value_similarity=frozen_values.value_similarity,
            class_fit=frozen_values.class_fit,
            typical_class_fit=frozen_values.typical_class_fit,
        )
        return torch.cat(features, -1)


def create_torch_graph(module: InferenceModule, *, use_autocast: bool = False) -> Graph:
    """Wrap `module` as a `Graph`, so that a `Predictor` can run it without an export.

    With `use_autocast`, the encoder runs in the precision of training, which is faster but less exact.
    """
    device = module.network.device

    @torch.inference_mode()
    def run_module(windows: Sequence[Window], *, with_hidden_states: bool) -> GraphOutputs[NDArray[Any]]:
        inputs = collate_inputs(windows, device)
        with create_autocast_context(device) if use_autocast else nullcontext():
            network_outputs = module.network(*inputs)
        output_count = get_output_count(with_hidden_states=with_hidden_states)
        tensors = module.compute_graph_outputs(inputs, network_outputs)[:output_count]
        return GraphOutputs(*(tensor.cpu().numpy() for tensor in tensors if tensor is not None))

    return run_module


def _compute_untyped_query_probability(probabilities: SlotProbabilities) -> Tensor:
    """Return the highest probability [window, word, 1] that a query covers the word and predicts no slot type."""
    ends = probabilities.query_ends
    starts_at_or_before = probabilities.query_starts.cumsum(-1)
    ends_at_or_after = ends.sum(-1, keepdim=True) - ends.cumsum(-1) + ends
    no_slot_probabilities = probabilities.query_classes[..., :FIRST_TYPE_CLASS]
    return (starts_at_or_before * ends_at_or_after * no_slot_probabilities).amax(1)[..., None]
