"""The tagger's file format: its quantized difference from the pretrained encoder, and its heads."""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch

from slotscout.errors import InvalidInputError
from slotscout_training.model.encoders import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from slotscout_training.tagger.network import TaggerNetwork

PACKAGED_FILES = {
    ENGLISH_ENCODER: Path(__file__).with_name("english.npz"),
    MULTILINGUAL_ENCODER: Path(__file__).with_name("multilingual.npz"),
}

_ENCODER_PREFIX = "encoder."
_SCALE_SUFFIX = ".scale"
# The quantization step of a row of differences, in units of its root mean square. Compressed, a weight takes
# about three bits.
_QUANTIZATION_STEP = 0.5
_MAX_QUANTIZED_VALUE = 127
_MIN_SCALE = 1e-12


def save_network(network: TaggerNetwork, path: Path) -> None:
    """Write the trained parameters of `network` to the NumPy archive `path`."""
    pretrained = TaggerNetwork(network.encoder_name, network.layer_count, network.type_names).state_dict()
    arrays = {
        "encoder_name": np.array(network.encoder_name),
        "layer_count": np.array(network.layer_count),
        "type_names": np.array(network.type_names),
    }
    for name, parameter in network.named_parameters():
        weights = parameter.detach().cpu().numpy()
        if not name.startswith(_ENCODER_PREFIX):
            arrays[name] = weights.astype(np.float16)
        elif parameter.requires_grad:
            difference = weights - pretrained[name].numpy()
            scale = _QUANTIZATION_STEP * np.sqrt(np.mean(difference**2, axis=-1, keepdims=True)) + _MIN_SCALE
            steps = (difference / scale).round().clip(-_MAX_QUANTIZED_VALUE, _MAX_QUANTIZED_VALUE)
            arrays[name], arrays[name + _SCALE_SUFFIX] = steps.astype(np.int8), scale
    with path.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def load_network(path: Path) -> TaggerNetwork:
    """Read the output of `save_network`. Raises `InvalidInputError` if it or its encoder cannot be loaded."""
    try:
        return _read_network(path)
    except (OSError, ValueError, KeyError, EOFError, TypeError, BadZipFile) as error:
        raise InvalidInputError(
            "unusable_tagger", f"The span tagger {path} cannot be read: {error}"
        ) from None


def _read_network(path: Path) -> TaggerNetwork:
    with np.load(path) as arrays, torch.no_grad():
        network = TaggerNetwork(
            arrays["encoder_name"].item(), arrays["layer_count"].item(), arrays["type_names"].tolist()
        )
        for name, parameter in network.named_parameters():
            if not name.startswith(_ENCODER_PREFIX):
                parameter.copy_(torch.from_numpy(arrays[name]))
            elif name in arrays:
                parameter.add_(torch.from_numpy(arrays[name] * arrays[name + _SCALE_SUFFIX]))
    return network.eval()
