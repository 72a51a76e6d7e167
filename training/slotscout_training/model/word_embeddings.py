"""The int8 form of an encoder's word embeddings, which are most of a multilingual model's weights.

Training does not change the word embeddings. They are rounded before it, so the int8 form loses nothing, and a
bundle stores it once for its ONNX files and its checkpoint.
"""

import math
from typing import Self

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

_INT8_MAX = 127


class Int8Embeddings(nn.Module):
    """An embedding matrix that equals the int8 `values` [token id, hidden] times `scales` [token id, 1]."""

    def __init__(self, values: Tensor, scales: Tensor) -> None:
        super().__init__()
        self.values = nn.Buffer(values)
        self.scales = nn.Buffer(scales)

    @classmethod
    def from_encoder(cls, encoder: PreTrainedModel) -> Self:
        """Quantize the word embeddings of `encoder`, into tensors on the CPU."""
        matrix = get_embedding_matrix(encoder).detach().cpu()
        scales = torch.linalg.vector_norm(matrix, math.inf, dim=1, keepdim=True) / _INT8_MAX
        # With normal float16 scales, a second quantization changes nothing, and neither does the GPU's precision.
        scales = scales.half().clamp(min=torch.finfo(torch.float16).smallest_normal).float()
        return cls((matrix / scales).round_().to(torch.int8), scales)

    def forward(self, token_ids: Tensor) -> Tensor:
        return self.values[token_ids].float() * self.scales[token_ids]


def get_embedding_matrix(encoder: PreTrainedModel) -> nn.Parameter:
    """Return the word embeddings [token id, hidden] of `encoder`."""
    [matrix] = encoder.get_input_embeddings().parameters()
    return matrix


def round_word_embeddings(encoder: PreTrainedModel) -> Int8Embeddings:
    """Round the word embeddings of `encoder` in place to the values of their int8 form, and return that form."""
    embeddings = Int8Embeddings.from_encoder(encoder)
    get_embedding_matrix(encoder).detach().copy_(embeddings.values).mul_(embeddings.scales.to(encoder.device))
    return embeddings
