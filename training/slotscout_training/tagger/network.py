"""The tagger's network: the lower layers of a pretrained encoder, with a tag head and a type head."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from slotscout_training.model.encoder_forward import compute_token_states
from slotscout_training.model.encoders import load_pretrained_encoder
from slotscout_training.model.network import NetworkInputs, compute_pooling_weights

_TYPE_EMBEDDING_SIZE = 128
_TYPE_LOGIT_SCALE = 12


class Tag(IntEnum):
    """The position of a word relative to a value of any type."""

    OUTSIDE = 0
    BEGIN = 1
    INSIDE = 2
    END = 3
    SINGLE = 4


class TaggerNetwork(nn.Module):
    """Tags each word, and classifies a span as one of `type_names` by the cosine to that type's prototype."""

    def __init__(self, encoder_name: str, layer_count: int, type_names: Sequence[str]) -> None:
        super().__init__()
        self.encoder_name = encoder_name
        self.layer_count = layer_count
        self.type_names = tuple(type_names)
        encoder: Any = load_pretrained_encoder(encoder_name)
        encoder.encoder.layer = encoder.encoder.layer[:layer_count]
        encoder.config.num_hidden_layers = layer_count
        encoder.pooler = None
        encoder.embeddings.requires_grad_(False)
        self.encoder = encoder
        hidden_size = self.encoder.config.hidden_size
        self.tag_head = nn.Linear(hidden_size, len(Tag))
        self.type_projection = nn.Linear(hidden_size, _TYPE_EMBEDDING_SIZE)
        self.type_prototypes = nn.Parameter(0.05 * torch.randn(len(type_names), _TYPE_EMBEDDING_SIZE))

    def forward(self, inputs: NetworkInputs) -> Tensor:
        """Return the last layer's mean token state of each word, [window, word id, hidden]."""
        states = compute_token_states(self.encoder, inputs.token_ids, inputs.attention_mask)[-1]
        pooling_weights, _ = compute_pooling_weights(inputs.word_ids, word_count=inputs.word_ids.shape[1])
        return pooling_weights @ states.float()

    def embed_types(self, span_states: Tensor) -> Tensor:
        """Map mean word states [span, hidden] to unit vectors in the space of the type prototypes."""
        return functional.normalize(self.type_projection(span_states), dim=-1)

    def classify_types(self, type_embeddings: Tensor) -> Tensor:
        """Return the logits [span, type] for the output of `embed_types`."""
        return _TYPE_LOGIT_SCALE * type_embeddings @ functional.normalize(self.type_prototypes, dim=-1).T
