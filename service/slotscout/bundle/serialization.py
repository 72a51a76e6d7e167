"""Converts a bundle's JSON files to and from objects. An unknown or missing field is an error.

The decoders raise `ValueError` with a description of the problem.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import orjson
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from slotscout.bundle.manifest import Lineage, Manifest
from slotscout.bundle.migrations import migrate_lexicon, migrate_manifest, migrate_rules
from slotscout.domain.labels import Labels, Role
from slotscout.domain.memorized_examples import MemorizedExample, MemorizedExamples
from slotscout.domain.rules import Rules
from slotscout.errors import format_validation_errors
from slotscout.inference.lexicon import Lexicon
from slotscout.novelty.scorer import ScorerWeights
from slotscout.novelty.threshold import ThresholdCalibration

_EXAMPLE_ADAPTER = TypeAdapter(MemorizedExample)
_ENCODED_EXAMPLES_ADAPTER = TypeAdapter(dict[str, str])


class _StoredModel(BaseModel):
    """Part of the schema of `manifest.json`. No field has a default, and aliases are the stored names."""

    model_config = ConfigDict(extra="forbid", validate_by_name=True, serialize_by_alias=True)


class _StoredLineage(_StoredModel):
    encoder: str
    seed: int
    last_decision_id: int = Field(alias="learnt_decision")


class _StoredLabels(_StoredModel):
    intents: tuple[str, ...]
    slot_types: tuple[str, ...]
    roles: tuple[Role, ...]
    uses_requested_slots: bool = Field(alias="reads_requests")


class _StoredCalibration(ScorerWeights):
    # These two are redeclared without their defaults.
    state_projection: tuple[tuple[float, ...], ...] = Field()
    state_weights: tuple[tuple[float, ...], ...] = Field()
    negative_peak_logits: tuple[float, ...] = Field(alias="ordinary_peaks")


class _StoredManifest(_StoredModel):
    format_version: int
    lineage: _StoredLineage
    window_tokens: int
    labels: _StoredLabels
    calibration: _StoredCalibration
    cpu_graph_file: str = Field(alias="cpu_graph")
    supports_batching: bool = Field(alias="has_fixed_scales")
    gpu_graph_file: str = Field(alias="gpu_graph")
    checksums: dict[str, str]


class _EncodedExamples(Mapping[str, MemorizedExample]):
    """Keeps each example as JSON until it is looked up, so that a large training set does not slow loading."""

    def __init__(self, json_by_key: Mapping[str, str]) -> None:
        self._json_by_key = json_by_key

    def __getitem__(self, key: str) -> MemorizedExample:
        return _EXAMPLE_ADAPTER.validate_json(self._json_by_key[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._json_by_key)

    def __len__(self) -> int:
        return len(self._json_by_key)


def encode_manifest(manifest: Manifest) -> bytes:
    stored = _StoredManifest(
        format_version=manifest.format_version,
        lineage=_StoredLineage.model_validate(manifest.lineage, from_attributes=True),
        window_tokens=manifest.window_tokens,
        labels=_StoredLabels.model_validate(manifest.labels, from_attributes=True),
        calibration=_StoredCalibration(
            **dict(manifest.scorer_weights),
            negative_peak_logits=manifest.threshold_calibration.negative_peak_logits,
        ),
        cpu_graph_file=manifest.cpu_graph_file,
        supports_batching=manifest.supports_batching,
        gpu_graph_file=manifest.gpu_graph_file,
        checksums=dict(manifest.checksums),
    )
    return stored.model_dump_json(indent=1).encode()


def decode_manifest(content: bytes) -> Manifest:
    """Decode a manifest of any supported format. Raises `UnsupportedFormatError` for any other format."""
    with _convert_decoding_errors():
        stored = _StoredManifest.model_validate(migrate_manifest(orjson.loads(content)), by_name=False)
    scorer_fields = dict(stored.calibration)
    negative_peak_logits = scorer_fields.pop("negative_peak_logits")
    return Manifest(
        format_version=stored.format_version,
        lineage=Lineage(**dict(stored.lineage)),
        window_tokens=stored.window_tokens,
        labels=Labels(**dict(stored.labels)),
        scorer_weights=ScorerWeights(**scorer_fields),
        threshold_calibration=ThresholdCalibration(negative_peak_logits),
        cpu_graph_file=stored.cpu_graph_file,
        supports_batching=stored.supports_batching,
        gpu_graph_file=stored.gpu_graph_file,
        checksums=stored.checksums,
    )


def encode_lexicon(lexicon: Lexicon) -> bytes:
    return lexicon.model_dump_json().encode()


def decode_lexicon(content: bytes, manifest: Manifest) -> Lexicon:
    """Decode the lexicon of the bundle that `manifest` describes."""
    with _convert_decoding_errors():
        return Lexicon.model_validate(migrate_lexicon(orjson.loads(content), manifest), by_name=False)


def encode_rules(rules: Rules) -> bytes:
    return rules.model_dump_json().encode()


def decode_rules(content: bytes, manifest: Manifest) -> Rules:
    """Decode the rules of the bundle that `manifest` describes."""
    with _convert_decoding_errors():
        document = migrate_rules(orjson.loads(content), manifest)
        # `Rules` has defaults and ignores unknown fields, so the names are checked here.
        if document.keys() != Rules.model_fields.keys():
            raise ValueError(f"it has the fields {sorted(document)}; expected {sorted(Rules.model_fields)}")
        return Rules.model_validate(document)


def encode_memorized_examples(examples: MemorizedExamples) -> bytes:
    return orjson.dumps(
        {key: _EXAMPLE_ADAPTER.dump_json(example).decode() for key, example in examples.items()}
    )


def decode_memorized_examples(content: bytes) -> MemorizedExamples:
    with _convert_decoding_errors():
        return _EncodedExamples(_ENCODED_EXAMPLES_ADAPTER.validate_json(content))


@contextmanager
def _convert_decoding_errors() -> Iterator[None]:
    """Convert what a malformed document raises in a migration or in validation to a one-line `ValueError`."""
    try:
        yield
    except ValidationError as error:
        raise ValueError(format_validation_errors(error.errors())) from None
    except KeyError as error:
        raise ValueError(f"the field {error} is missing") from None
    except (AttributeError, TypeError) as error:
        raise ValueError(f"a value has the wrong type: {error}") from None
