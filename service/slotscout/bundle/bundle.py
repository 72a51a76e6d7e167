"""A model bundle: a manifest and the files that it lists."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256

from slotscout.bundle import migrations, serialization
from slotscout.bundle.manifest import (
    EMBEDDINGS_FILE,
    EXAMPLES_FILE,
    FORMAT_VERSION,
    LEXICON_FILE,
    MANIFEST_FILE,
    RULES_FILE,
    Manifest,
)
from slotscout.domain.memorized_examples import MemorizedExamples
from slotscout.domain.rules import Rules
from slotscout.errors import UnavailableError
from slotscout.inference.lexicon import Lexicon
from slotscout.inference.runtime import OnnxFile
from slotscout.novelty.scorer import ScorerWeights
from slotscout.novelty.threshold import ThresholdCalibration

# The name in error messages of a bundle that has not been stored.
_UNSAVED_NAME = "(unsaved)"


class UnusableBundleError(UnavailableError):
    """A bundle's file is missing, damaged or incompatible."""

    def __init__(self, bundle_name: str, reason: str) -> None:
        super().__init__("unusable_bundle", f"Bundle {bundle_name} cannot be used: {reason}.")


@dataclass(frozen=True, eq=False, repr=False)
class Bundle:
    """An immutable model bundle. Use `create` for a new one, and `open` for a stored one.

    A stored bundle's files are read on demand and are not kept, so serving holds no unused bytes. Any access
    to a file raises `UnusableBundleError` if the file is invalid.
    """

    name: str
    manifest: Manifest
    _read_source_file: Callable[[str], bytes]
    _files_in_memory: Mapping[str, bytes] = field(default_factory=dict)
    """Files that take precedence over those of `_read_source_file`."""
    _lexicon_in_memory: Lexicon | None = None

    @classmethod
    def create(
        cls, manifest: Manifest, files: Mapping[str, bytes], lexicon: Lexicon, rules: Rules
    ) -> "Bundle":
        """Build a bundle in memory, and compute the checksums of `manifest`.

        `files` has the ONNX files, the embeddings, the tokenizer and the checkpoint, by file name.
        """
        all_files = {
            **files,
            LEXICON_FILE: serialization.encode_lexicon(lexicon),
            RULES_FILE: serialization.encode_rules(rules),
            EXAMPLES_FILE: serialization.encode_memorized_examples({}),
        }
        checksums = {file_name: _compute_checksum(content) for file_name, content in all_files.items()}
        manifest = replace(manifest, checksums=checksums)
        all_files[MANIFEST_FILE] = serialization.encode_manifest(manifest)
        return cls(_UNSAVED_NAME, manifest, all_files.__getitem__, _lexicon_in_memory=lexicon)

    @classmethod
    def open(cls, name: str, read_file: Callable[[str], bytes]) -> "Bundle":
        """Read the manifest of the stored bundle `name`.

        `read_file` returns the content of one of its files by file name, or raises `UnavailableError`.
        """
        content = read_file(MANIFEST_FILE)
        with _report_invalid_file(name, MANIFEST_FILE):
            return cls(name, serialization.decode_manifest(content), read_file)

    @property
    def is_outdated(self) -> bool:
        """Whether an older release wrote the bundle, so that a retrain must export and calibrate it again."""
        return self.manifest.format_version < FORMAT_VERSION

    @property
    def needs_reexport(self) -> bool:
        """Whether the graph is too old for the current scorer weights, and so cannot be adapted to traffic."""
        return migrations.needs_reexport(self.manifest)

    @property
    def detects_scope(self) -> bool:
        """Whether the model can tell that a text is out of scope."""
        return migrations.detects_scope(self.manifest)

    @property
    def graph_feature_count(self) -> int:
        """The number of novelty features that the graph must output for each word."""
        return migrations.get_graph_feature_count(self.manifest)

    @cached_property
    def lexicon(self) -> Lexicon:
        if self._lexicon_in_memory:
            return self._lexicon_in_memory
        with _report_invalid_file(self.name, LEXICON_FILE):
            return serialization.decode_lexicon(self.read_file(LEXICON_FILE), self.manifest)

    @property
    def rules(self) -> Rules:
        """The rules, decoded on each access. Lookup tables can be large, and a parser keeps its own index."""
        with _report_invalid_file(self.name, RULES_FILE):
            return serialization.decode_rules(self.read_file(RULES_FILE), self.manifest)

    @property
    def memorized_examples(self) -> MemorizedExamples:
        """The memorized examples, decoded on each access."""
        if not migrations.has_memorized_examples(self.manifest):
            return {}
        with _report_invalid_file(self.name, EXAMPLES_FILE):
            return serialization.decode_memorized_examples(self.read_file(EXAMPLES_FILE))

    def read_file(self, file_name: str) -> bytes:
        """Return the content of a file that the manifest lists, verified against its checksum."""
        if file_name not in self.manifest.checksums:
            raise UnusableBundleError(self.name, f"{MANIFEST_FILE} has no checksum for {file_name}")
        content = self._read_unverified_file(file_name)
        if _compute_checksum(content) != self.manifest.checksums[file_name]:
            raise UnusableBundleError(self.name, f"{file_name} does not match its checksum")
        return content

    def read_graph(self, file_name: str) -> OnnxFile:
        """Return an ONNX file of the bundle, with the external data that it refers to."""
        external_names = [EMBEDDINGS_FILE] if migrations.has_embeddings_file(self.manifest) else []
        return OnnxFile(self.read_file(file_name), {name: self.read_file(name) for name in external_names})

    def serialize(self) -> dict[str, bytes]:
        """Return all files by name. A stored bundle's files are returned verbatim, whatever their format.

        The manifest comes last, so that a bundle whose files are only partly written has none.
        """
        files = {file_name: self.read_file(file_name) for file_name in self.manifest.checksums}
        return {**files, MANIFEST_FILE: self._read_unverified_file(MANIFEST_FILE)}

    def replace_detector(
        self, lexicon: Lexicon, scorer_weights: ScorerWeights, threshold_calibration: ThresholdCalibration
    ) -> "Bundle":
        """Return a bundle with the same network and rules, and with these parameters for novelty detection."""
        manifest = replace(
            self.manifest, scorer_weights=scorer_weights, threshold_calibration=threshold_calibration
        )
        bundle = replace(self, manifest=manifest, _lexicon_in_memory=lexicon)
        return bundle._replace_file(LEXICON_FILE, serialization.encode_lexicon(lexicon))

    def replace_memorized_examples(self, examples: MemorizedExamples) -> "Bundle":
        """Return a bundle with these memorized examples. Raises `ValueError` if its format cannot store them."""
        if not migrations.has_memorized_examples(self.manifest):
            raise ValueError(f"A bundle of format {self.manifest.format_version} has no memorized examples.")
        return self._replace_file(EXAMPLES_FILE, serialization.encode_memorized_examples(examples))

    def _replace_file(self, file_name: str, content: bytes) -> "Bundle":
        """Return a bundle that has `content` as one of its files, and a manifest file that matches."""
        checksums = {**self.manifest.checksums, file_name: _compute_checksum(content)}
        manifest = replace(self.manifest, checksums=checksums)
        new_files = {file_name: content, MANIFEST_FILE: serialization.encode_manifest(manifest)}
        return replace(self, manifest=manifest, _files_in_memory={**self._files_in_memory, **new_files})

    def _read_unverified_file(self, file_name: str) -> bytes:
        if file_name in self._files_in_memory:
            return self._files_in_memory[file_name]
        return self._read_source_file(file_name)


def _compute_checksum(content: bytes) -> str:
    return sha256(content).hexdigest()


@contextmanager
def _report_invalid_file(bundle_name: str, file_name: str) -> Iterator[None]:
    """Convert the `ValueError` of a decoder to an `UnusableBundleError`."""
    try:
        yield
    except migrations.UnsupportedFormatError as error:
        raise UnusableBundleError(bundle_name, str(error)) from None
    except ValueError as error:
        raise UnusableBundleError(bundle_name, f"{file_name} is damaged ({error})") from None
