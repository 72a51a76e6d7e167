"""The network: a transformer encoder with an intent head, slot queries and word-level heads."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from slotscout.domain.labels import Labels
from slotscout_training.model.encoder_forward import apply_dropout, compute_token_states

# The number of slot queries, each of which predicts at most one span in a window.
QUERY_COUNT = 32
# Added to a logit to exclude it from a softmax.
MASKED_LOGIT = -1e4
# The ONNX exporter names each node after the path of its module, so this text, which comes from the
# attribute `SlotNetwork.encoder`, is in the name of every encoder node and of no head's node.
ENCODER_NODE_SCOPE = "/encoder/"

_FROZEN_LAYER_RATIO = 1 / 3
_DROPOUT_RATE = 0.1
_LOG_EPSILON = 1e-4


class NetworkInputs(NamedTuple):
    """The arguments of `SlotNetwork.forward`: `PaddedWindows` as tensors of shape [window, token]."""

    token_ids: Tensor
    attention_mask: Tensor
    word_ids: Tensor


class NetworkOutputs(NamedTuple):
    """Logits and hidden states for a batch of windows.

    The word axis is indexed by word id, and is as long as the token axis. Word 0 is the null word: it pools
    the special tokens, and a query that predicts no span points at it.
    """

    intent_logits: Tensor  # [window, intent]
    query_start_logits: Tensor  # [window, query, word]
    query_end_logits: Tensor  # [window, query, word]
    query_class_logits: Tensor  # [window, query, class]
    query_embeddings: Tensor  # [window, query, hidden]: of the span that the query points at
    word_class_logits: Tensor  # [window, word, class]
    word_begin_logits: Tensor  # [window, word]: that the word does not continue the previous word's slot
    word_role_logits: Tensor  # [window, word, role]
    word_hidden_states: Tensor  # [window, word, hidden]: of the last layer
    token_hidden_states: tuple[Tensor, ...]  # [window, token, hidden] for the embeddings and for every layer
    pooling_weights: Tensor  # [window, word, token]: averages the tokens of each word


class SlotNetwork(nn.Module):
    """Predicts the intent of a window, and predicts its slots in two ways that decoding combines.

    Each learned slot query points at the first and the last word of a span and classifies it (set prediction,
    as in DETR). The word-level heads tag each word with a class, a begin flag and a role.
    """

    def __init__(self, encoder: PreTrainedModel, labels: Labels) -> None:
        super().__init__()
        hidden_size: int = encoder.config.hidden_size
        self.labels = labels
        self.frozen_layer_count = _freeze_lower_layers(encoder)
        self.attention_scale: float = hidden_size**-0.5
        self.dropout = nn.Dropout(_DROPOUT_RATE)

        # The names of these attributes are the keys of weights.safetensors in every stored bundle.
        self.encoder = encoder
        self.intent_head = nn.Linear(hidden_size, _count_intent_outputs(labels))
        self.queries = nn.Parameter(torch.randn(2, QUERY_COUNT, hidden_size))  # start queries, end queries
        self.end_given_start = nn.Linear(hidden_size, hidden_size)
        self.query_head = nn.Linear(hidden_size, labels.class_count)
        self.word_head = nn.Linear(hidden_size, labels.class_count)
        self.begin_head = nn.Linear(hidden_size, 1)
        self.role_head = nn.Linear(hidden_size, len(labels.roles)) if labels.roles else None

    @property
    def device(self) -> torch.device:
        return self.queries.device

    def forward(
        self, token_ids: Tensor, attention_mask: Tensor, word_ids: Tensor, query_noise: float = 0.0
    ) -> NetworkOutputs:
        """Run the encoder and all heads on tensors of shape [window, token].

        In training mode, Gaussian noise with standard deviation `query_noise` is added to the slot queries.
        """
        token_states = compute_token_states(self.encoder, token_ids, attention_mask)
        # The heads run in float32: they are small, and half precision is too coarse for the span pointers.
        with torch.autocast(token_ids.device.type, enabled=False):
            pooling_weights, word_mask = compute_pooling_weights(word_ids, word_count=token_ids.shape[1])
            word_hidden_states = pooling_weights @ token_states[-1].float()
            words = apply_dropout(self.dropout, word_hidden_states)
            start_logits, end_logits, query_embeddings = self._locate_spans(words, word_mask, query_noise)
            mean_word = (word_mask @ words / word_mask.sum(-1, keepdim=True))[:, 0]
            return NetworkOutputs(
                intent_logits=self.intent_head(mean_word),
                query_start_logits=start_logits,
                query_end_logits=end_logits,
                query_class_logits=self.query_head(query_embeddings),
                query_embeddings=query_embeddings,
                word_class_logits=self.word_head(words),
                word_begin_logits=self.begin_head(words)[..., 0],
                word_role_logits=self.role_head(words) if self.role_head else words[..., :0],
                word_hidden_states=word_hidden_states,
                token_hidden_states=token_states,
                pooling_weights=pooling_weights,
            )

    def resize_heads(self, labels: Labels) -> None:
        """Add outputs for `labels`, which must extend the current labels. Existing outputs keep their weights."""
        self.labels = labels
        self.intent_head = _resize_linear(self.intent_head, _count_intent_outputs(labels))
        self.query_head = _resize_linear(self.query_head, labels.class_count)
        self.word_head = _resize_linear(self.word_head, labels.class_count)
        if labels.roles:
            # A network without roles has no role head yet; the begin head has the same input size.
            self.role_head = _resize_linear(self.role_head or self.begin_head, len(labels.roles))

    def get_head_parameters(self) -> list[nn.Parameter]:
        """Return the parameters that do not belong to the encoder."""
        encoder_parameters = set(self.encoder.parameters())
        return [parameter for parameter in self.parameters() if parameter not in encoder_parameters]

    def _locate_spans(
        self, words: Tensor, word_mask: Tensor, query_noise: float
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return each query's start logits, end logits and span embedding, shaped as in `NetworkOutputs`."""
        queries: Tensor = self.queries
        if self.training:
            queries = queries + query_noise * torch.randn_like(queries)
        keys = words.transpose(1, 2) * self.attention_scale
        padding_bias = (1 - word_mask) * MASKED_LOGIT

        start_logits = queries[0] @ keys + padding_bias
        start_probabilities = start_logits.softmax(-1)

        # The end is conditioned on the start: it should not precede it, and should fit the first word.
        order_bias = (start_probabilities.cumsum(-1) + _LOG_EPSILON).log()
        start_affinity = start_probabilities @ (self.end_given_start(words) @ keys)
        end_logits = queries[1] @ keys + start_affinity + order_bias + padding_bias

        span_embeddings = (start_probabilities + end_logits.softmax(-1)) @ words
        return start_logits, end_logits, span_embeddings


def compute_pooling_weights(word_ids: Tensor, word_count: int) -> tuple[Tensor, Tensor]:
    """Return the weights that average tokens into words, and a mask that is 1 for words that have tokens.

    The shapes are [window, word, token] and [window, 1, word].
    """
    all_word_ids = torch.arange(word_count, device=word_ids.device)
    is_in_word = (word_ids[:, None, :] == all_word_ids[None, :, None]).float()
    token_counts = is_in_word.sum(-1)
    pooling_weights = is_in_word / token_counts.clamp(min=1)[..., None]
    word_mask = token_counts.clamp(max=1)[:, None, :]
    return pooling_weights, word_mask


def _count_intent_outputs(labels: Labels) -> int:
    """Return the size of the intent head. A model without intents has one unused output."""
    return max(len(labels.intents), 1)


def _freeze_lower_layers(encoder: PreTrainedModel) -> int:
    """Freeze the embeddings and the lowest layers of `encoder`, and return the number of frozen layers.

    Frozen layers represent words in the same way whether or not they occur in the training data, which novelty
    detection relies on. They also need no backward pass.
    """
    layer_count: int = encoder.config.num_hidden_layers
    encoder.get_input_embeddings().requires_grad_(False)
    for module in encoder.modules():
        if isinstance(module, nn.ModuleList) and len(module) == layer_count:
            frozen_layer_count = int(layer_count * _FROZEN_LAYER_RATIO)
            first_trainable_parameter = next(module[frozen_layer_count].parameters())
            for parameter in encoder.parameters():
                if parameter is first_trainable_parameter:
                    return frozen_layer_count
                parameter.requires_grad_(False)
    return 0  # There is no list of layers: they share their weights, as in ALBERT.


def _resize_linear(layer: nn.Linear, output_count: int) -> nn.Linear:
    """Return a layer with `output_count` outputs, of which the first are copied from `layer`."""
    resized_layer = nn.Linear(layer.in_features, output_count, device=layer.weight.device)
    with torch.no_grad():
        resized_layer.weight[: layer.out_features] = layer.weight
        resized_layer.bias[: layer.out_features] = layer.bias
    return resized_layer
