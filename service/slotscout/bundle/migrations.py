"""Upgrades the documents of older bundles to the current format, in memory. Stored files never change.

Each migration adds exactly what some released version did not write. Validation rejects any other gap.

- Format 1 (0.1.0) has a linear scorer with a few features, four graph features and one ONNX file for both
  devices. A backup by 0.2.0 to 0.4.0 rewrote its manifest with three scores per feature, as format 1 still.
- Format 2 (since 0.2.0) has had `has_fixed_scales` since 0.3.0.
- Format 3 adds the memorized examples, and `synonyms_by_type` and `ambiguous_lookups` to the rules.
- Format 4 adds the graph's intent confidences, and `rasa` to the rules.
- Format 5 moves the word embeddings out of the ONNX files and the checkpoint, into one int8 file. It adds the
  scorer's weights on hidden states.
"""

import base64
from typing import Any

import numpy as np

from slotscout.bundle.manifest import FORMAT_VERSION, GRAPH_FILE, Manifest
from slotscout.inference.graph import GRAPH_FEATURE_COLUMNS
from slotscout.novelty.feature_names import (
    SLOT_MEAN_SOURCES,
    WORD_FEATURE_NAMES,
    get_required_feature_names,
)
from slotscout.novelty.frequency_table import serialize_frequency_table

_Document = dict[str, Any]

_FORMAT_1_GRAPH_FEATURE_COUNT = 4
# Format 1 has weights for these features only, and for the traffic features among them only if adapted.
_FORMAT_1_FEATURE_NAMES = {WORD_FEATURE_NAMES.bias, *SLOT_MEAN_SOURCES} - {"untyped_query"}


class UnsupportedFormatError(ValueError):
    """The bundle's format version is not one that this release can read."""


def needs_reexport(manifest: Manifest) -> bool:
    """Return whether the bundle's graph lacks features that the current scorer weights need."""
    return manifest.format_version == 1


def has_memorized_examples(manifest: Manifest) -> bool:
    """Return whether the bundle's format has a file of memorized examples."""
    return manifest.format_version >= 3


def detects_scope(manifest: Manifest) -> bool:
    """Return whether the bundle's graph outputs the intent confidences that out-of-scope detection needs."""
    return manifest.format_version >= 4


def has_embeddings_file(manifest: Manifest) -> bool:
    """Return whether the bundle's ONNX files and checkpoint share one file of word embeddings."""
    return manifest.format_version >= 5


def get_graph_feature_count(manifest: Manifest) -> int:
    """Return the number of novelty features that the bundle's graph must output for each word."""
    return _FORMAT_1_GRAPH_FEATURE_COUNT if manifest.format_version == 1 else len(GRAPH_FEATURE_COLUMNS)


def migrate_manifest(document: _Document) -> _Document:
    """Return the parsed `manifest.json` with the fields of the current format.

    Raises `UnsupportedFormatError` for an unknown format, and `KeyError` if a field to migrate is missing.
    """
    format_version = document["format_version"]
    if format_version not in range(1, FORMAT_VERSION + 1):
        raise UnsupportedFormatError(
            f"it has format {format_version!r}, and this slotscout reads formats 1 to {FORMAT_VERSION}"
        )
    if format_version == 1:
        calibration = _migrate_format_1_calibration(document["calibration"])
        document = {"gpu_graph": GRAPH_FILE, **document, "calibration": calibration}
    if format_version < 5:
        calibration = {"state_projection": [], "state_weights": [], **document["calibration"]}
        document = {**document, "calibration": calibration}
    return {"has_fixed_scales": False, **document}


def migrate_lexicon(document: _Document, manifest: Manifest) -> _Document:
    """Return the parsed `lexicon.json` with the fields of the current format.

    Format 1 has no frequency table. It maps the keys of words and bigrams, which have not changed, to their
    log ratios.
    """
    if manifest.format_version != 1 or "contrast" not in document:
        return document
    document = dict(document)
    log_ratio_by_key = document.pop("contrast")
    table = serialize_frequency_table(
        keys=np.array([int(key) for key in log_ratio_by_key], np.int64),
        inverse_frequencies=np.ones(len(log_ratio_by_key)),
        log_ratios=np.array(list(log_ratio_by_key.values())),
    )
    return {**document, "counts": base64.urlsafe_b64encode(table).decode()}


def migrate_rules(document: _Document, manifest: Manifest) -> _Document:
    """Return the parsed `rules.json` with the fields of the current format."""
    if manifest.format_version <= 2:
        document = {"synonyms_by_type": {}, "ambiguous_lookups": {}, **document}
    if manifest.format_version <= 3:
        document = {"rasa": None, **document}
    return document


def _migrate_format_1_calibration(calibration: _Document) -> _Document:
    """Express format 1's single score per word as an inside score, with zero weights for all that is newer."""
    calibration = {"hidden_weights": [], **calibration}
    weights = calibration["weights"]
    if "bias" in calibration:  # otherwise, a backup has converted the weights already
        weights = {**weights, WORD_FEATURE_NAMES.bias: calibration.pop("bias")}
        weights = {name: [weight, 0, 0] for name, weight in weights.items()}
    feature_names = get_required_feature_names(weights)
    zero_weights = {name: [0, 0, 0] for name in feature_names if name not in _FORMAT_1_FEATURE_NAMES}
    return {**calibration, "weights": zero_weights | weights}
