"""Sentence embeddings from the pretrained encoder, whose distances fine-tuning does not preserve."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional
from transformers import PreTrainedModel

from slotscout.system.iteration import iter_chunks
from slotscout.text.tokenizer import Tokenizer
from slotscout_training.model.collation import collate_inputs
from slotscout_training.model.encoder_forward import compute_token_states
from slotscout_training.model.encoders import load_pretrained_encoder

_BATCH_SIZE = 24


class SentenceEncoder:
    """Embeds texts with the pretrained encoder `encoder_name`, which `tokenizer` belongs to.

    The encoder is loaded on first use, which raises `InvalidInputError` if it is neither cached nor reachable.
    """

    def __init__(self, encoder_name: str, tokenizer: Tokenizer, device: torch.device) -> None:
        self._encoder_name = encoder_name
        self._tokenizer = tokenizer
        self._device = device

    @cached_property
    def _encoder(self) -> PreTrainedModel:
        encoder = load_pretrained_encoder(self._encoder_name)  # It is in evaluation mode.
        torch.nn.Module.to(encoder, self._device)
        return encoder

    @torch.inference_mode()
    def embed_texts(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return the unit-length mean token state [text, hidden] of the first window of each text."""
        windows = [self._tokenizer.encode_windows(text)[0] for text in texts]
        embeddings: dict[int, NDArray[np.float32]] = {}
        sorted_indices = sorted(range(len(texts)), key=lambda index: len(windows[index].token_ids))
        for indices in iter_chunks(sorted_indices, _BATCH_SIZE):
            inputs = collate_inputs([windows[index] for index in indices], self._device)
            states = compute_token_states(self._encoder, inputs.token_ids, inputs.attention_mask)[-1]
            state_sums = (states * inputs.attention_mask[..., None]).sum(1)
            embeddings.update(
                zip(indices, functional.normalize(state_sums, dim=-1).cpu().numpy(), strict=True)
            )
        return np.array([embeddings[index] for index in range(len(texts))], np.float32)
