"""The files of a bundle from which training can resume without downloading the encoder again."""

import json

import safetensors.torch
import torch
from torch import Tensor
from transformers import AutoConfig, AutoModel

from slotscout.bundle.bundle import Bundle
from slotscout.bundle.manifest import EMBEDDINGS_FILE, ENCODER_FILE, WEIGHTS_FILE
from slotscout.bundle.migrations import has_embeddings_file
from slotscout.errors import UnavailableError
from slotscout_training.model.encoders import ENCODER_LOAD_OPTIONS
from slotscout_training.model.network import SlotNetwork
from slotscout_training.model.word_embeddings import get_embedding_matrix

# The name in the weights file of the scales of the int8 word embeddings, which have a file of their own.
_EMBEDDING_SCALES_NAME = "encoder.word_embedding_scales"


def serialize_checkpoint(network: SlotNetwork, embedding_scales: Tensor) -> dict[str, bytes]:
    """Return the weights of `network` and the configuration of its encoder, by bundle file name.

    The weights are stored under the names of the attributes of `SlotNetwork`. The encoder's matrices are stored
    in float16, as a GPU serves them. Of its word embeddings, only `embedding_scales` are stored here: the
    int8 values are the external data of the ONNX files.
    """
    weights = {_EMBEDDING_SCALES_NAME: embedding_scales}
    embedding_name = _get_embedding_name(network)
    for name, weight in network.state_dict().items():
        if name != embedding_name:
            is_encoder_matrix = name.startswith("encoder.") and weight.is_floating_point() and weight.ndim > 1
            weights[name] = (weight.half() if is_encoder_matrix else weight).cpu().contiguous()
    return {
        WEIGHTS_FILE: safetensors.torch.save(weights),
        ENCODER_FILE: network.encoder.config.to_json_string().encode(),
    }


def load_checkpoint(bundle: Bundle) -> SlotNetwork:
    """Return the network of `bundle`, on the CPU and in evaluation mode.

    Raises:
        UnavailableError: The stored weights do not have exactly the names that the network expects.
    """
    encoder_config = AutoConfig.for_model(**json.loads(bundle.read_file(ENCODER_FILE)))
    encoder = AutoModel.from_config(encoder_config, **ENCODER_LOAD_OPTIONS)
    network = SlotNetwork(encoder, bundle.manifest.labels)
    weights = safetensors.torch.load(bundle.read_file(WEIGHTS_FILE))
    if has_embeddings_file(bundle.manifest) and _EMBEDDING_SCALES_NAME in weights:
        scales = weights.pop(_EMBEDDING_SCALES_NAME)
        values = torch.frombuffer(bytearray(bundle.read_file(EMBEDDINGS_FILE)), dtype=torch.int8)
        weights[_get_embedding_name(network)] = values.view(len(scales), -1).float().mul_(scales)
    missing_names, unknown_names = network.load_state_dict(weights, strict=False)
    if missing_names or unknown_names:
        raise UnavailableError(
            "unusable_bundle",
            f"{WEIGHTS_FILE} does not match the network. Missing weights: {missing_names}. "
            f"Unknown weights: {unknown_names}. Run `slotscout retrain --full` to train from the pretrained encoder.",
        )
    return network.eval()


def _get_embedding_name(network: SlotNetwork) -> str:
    matrix = get_embedding_matrix(network.encoder)
    return next(name for name, parameter in network.named_parameters() if parameter is matrix)
