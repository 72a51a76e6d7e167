"""A forward pass of a BERT-like encoder that spends no matrix products on padding."""

from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from slotscout_training.model.gradient_sampling import apply_linear

# The architectures whose modules have the names and the order of BERT's.
_PACKABLE_MODEL_TYPES = ("bert", "roberta", "xlm-roberta", "camembert")
_INT16_VALUE_COUNT = 2**16
_INT16_VALUES_PER_INT64 = 4


class _Packing(NamedTuple):
    """Converts between padded tensors [window, token, ...] and packed ones, which have a row for each real token."""

    row_indices: Tensor
    """For each packed row, its index in the flattened [window, token] axes."""
    attention_bias: Tensor
    """[window, 1, 1, token]: 0 for a real token, and negative infinity for padding."""

    @classmethod
    def from_mask(cls, attention_mask: Tensor) -> Self:
        return cls(attention_mask.flatten().nonzero()[:, 0], attention_mask[:, None, None].float().log())

    def pack(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.row_indices)

    def pad(self, packed: Tensor) -> Tensor:
        window_count, _, _, token_count = self.attention_bias.shape
        padded = packed.new_zeros(window_count * token_count, packed.shape[1])
        return padded.index_copy_(0, self.row_indices, packed).view(window_count, token_count, -1)


def compute_token_states(
    encoder: PreTrainedModel, token_ids: Tensor, attention_mask: Tensor
) -> tuple[Tensor, ...]:
    """Return the hidden states [window, token, hidden] of the embeddings and of every layer of `encoder`.

    The states of real tokens and their gradients equal those of calling `encoder`. The states of padding are
    finite but arbitrary. Dropout applies in training mode.
    """
    # A GPU is limited by kernel launches rather than by arithmetic, and an export must trace the original modules.
    if (
        encoder.config.model_type not in _PACKABLE_MODEL_TYPES
        or not token_ids.is_cpu
        or torch.onnx.is_in_onnx_export()
    ):
        outputs = encoder(input_ids=token_ids, attention_mask=attention_mask, output_hidden_states=True)
        return tuple(outputs.hidden_states)

    modules: Any = encoder
    packing = _Packing.from_mask(attention_mask)
    token_states = [modules.embeddings(input_ids=token_ids)]
    states = packing.pack(token_states[0])
    for layer in modules.encoder.layer:
        states = _add_projection(
            layer.attention.output, _attend(layer.attention.self, states, packing), states
        )
        activations = layer.intermediate.intermediate_act_fn(apply_linear(layer.intermediate.dense, states))
        states = _add_projection(layer.output, activations, states)
        token_states.append(packing.pad(states))
    return tuple(token_states)


def apply_dropout(dropout: nn.Dropout, values: Tensor) -> Tensor:
    """Return `dropout(values)`. On a CPU it is several times faster, because one random number masks four values."""
    if not dropout.training or not values.is_cpu or dropout.p in (0, 1):
        result: Tensor = dropout(values)
        return result
    random_integers = torch.empty(values.numel() // _INT16_VALUES_PER_INT64 + 1, dtype=torch.int64)
    random_integers.random_(torch.iinfo(torch.int64).min, None)  # The default range omits the sign bit.
    samples = random_integers.view(torch.int16)[: values.numel()]
    threshold = torch.iinfo(torch.int16).min + round(dropout.p * _INT16_VALUE_COUNT)
    # In-place float operations are vectorized, unlike a comparison that returns booleans.
    mask = samples.float().ge_(threshold).mul_(1 / (1 - dropout.p))
    return values * mask.view(values.shape)


def _attend(attention: Any, states: Tensor, packing: _Packing) -> Tensor:
    """Return the output [row, hidden] of the self-attention module `attention` for the packed `states`."""
    queries, keys, values = (  # [window, head, token, head size]
        packing.pad(apply_linear(projection, states))
        .unflatten(-1, (attention.num_attention_heads, -1))
        .transpose(1, 2)
        for projection in (attention.query, attention.key, attention.value)
    )
    if attention.training:
        logits = packing.attention_bias.add(queries @ keys.mT, alpha=queries.shape[-1] ** -0.5)
        contexts = apply_dropout(attention.dropout, logits.softmax(-1)) @ values
    else:
        contexts = functional.scaled_dot_product_attention(queries, keys, values, packing.attention_bias)
    return packing.pack(contexts.transpose(1, 2).flatten(2))


def _add_projection(output_module: Any, inputs: Tensor, residual: Tensor) -> Tensor:
    """Return what a layer's `output_module` computes: the normalized sum of `residual` and a projection of `inputs`."""
    projection = apply_dropout(output_module.dropout, apply_linear(output_module.dense, inputs))
    states: Tensor = output_module.LayerNorm(projection + residual)
    return states
