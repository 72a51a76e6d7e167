"""A vector for each utterance, from hidden states that the network has computed anyway."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from slotscout.domain.examples import UtteranceLike
from slotscout.system.iteration import iter_chunks
from slotscout.text.tokenizer import SPECIAL_WORD_ID, Tokenizer
from slotscout_training.model.collation import collate_inputs
from slotscout_training.model.devices import create_autocast_context
from slotscout_training.model.network import NetworkInputs, NetworkOutputs, SlotNetwork
from slotscout_training.model.word_embeddings import get_embedding_matrix

_BATCH_SIZE = 24
_EPSILON = 1e-6


class SentenceViews(NamedTuple):
    """Two summaries of each window."""

    vectors: Tensor
    """[window, view, hidden], of unit length: the lexical view, and then the contextual one."""
    is_readable: Tensor
    """[window, 1]: 1 if the encoder knows a letter or a digit of the text, otherwise 0."""


class SentencePooler(nn.Module):
    """Pools the frozen input embeddings and the last layer.

    Fine-tuning moves any text towards one of the intents in the last layer. The input embeddings still show
    whether its words are those of that intent.
    """

    def __init__(self, network: SlotNetwork, tokenizer: Tokenizer) -> None:
        super().__init__()
        # Pretraining gives informative words long embeddings, and function words short ones.
        squared_norms = torch.linalg.vector_norm(
            get_embedding_matrix(network.encoder).detach(), dim=-1
        ).square()
        token_weights = torch.zeros_like(squared_norms)
        readable_ids = [token_id for token_id, _ in tokenizer.iter_readable_tokens()]
        token_weights[readable_ids] = squared_norms[readable_ids] / squared_norms.mean()
        self.token_weights = nn.Buffer(token_weights)

    def forward(self, inputs: NetworkInputs, outputs: NetworkOutputs) -> SentenceViews:
        # Slice before the product: ONNX Runtime fuses attention only if exactly three MatMuls read its input.
        weights = (self.token_weights[inputs.token_ids] * (inputs.word_ids > SPECIAL_WORD_ID))[:, None, 1:]
        lexical_sum = weights @ outputs.token_hidden_states[0][:, 1:].float()
        contextual_sum = outputs.word_hidden_states.sum(1, keepdim=True)
        return SentenceViews(
            vectors=normalize_vectors(torch.cat([lexical_sum, contextual_sum], 1)),
            is_readable=weights.sum(-1).sign(),
        )


@torch.no_grad()
def collect_sentence_views(
    network: SlotNetwork, pooler: SentencePooler, tokenizer: Tokenizer, utterances: Sequence[UtteranceLike]
) -> SentenceViews:
    """Return the views of the first window of each of `utterances`, in order and on the CPU."""
    uses_requested_slots = network.labels.uses_requested_slots
    windows = [
        tokenizer.encode_windows(utterance.text, utterance.requested_slots if uses_requested_slots else ())[0]
        for utterance in utterances
    ]
    sorted_indices = sorted(range(len(windows)), key=lambda index: len(windows[index].token_ids))
    batch_views = []
    for indices in iter_chunks(sorted_indices, _BATCH_SIZE):
        inputs = collate_inputs([windows[index] for index in indices], network.device)
        with create_autocast_context(network.device):
            outputs = network(*inputs)
        batch_views.append(pooler(inputs, outputs))
    original_order = torch.tensor(sorted_indices).argsort()
    return SentenceViews(
        *(torch.cat(tensors).cpu()[original_order] for tensors in zip(*batch_views, strict=True))
    )


def normalize_vectors(vectors: Tensor) -> Tensor:
    """Scale the last axis to unit length. It exports to fewer ONNX nodes than `functional.normalize`."""
    return vectors / ((vectors * vectors).sum(-1, keepdim=True) + _EPSILON).sqrt()
