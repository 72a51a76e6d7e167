"""Reading and writing bundles: checksums, strict field names and the migration of older formats."""

import json
import tarfile
from dataclasses import replace
from hashlib import sha256
from pathlib import Path, PurePosixPath
from types import SimpleNamespace

import numpy as np
import pytest

from slotscout.bundle.bundle import Bundle
from slotscout.bundle.manifest import (
    GRAPH_FILE,
    LEXICON_FILE,
    MANIFEST_FILE,
    RULES_FILE,
    Lineage,
    Manifest,
)
from slotscout.domain.labels import Labels
from slotscout.domain.rules import Rules
from slotscout.errors import UnavailableError
from slotscout.inference.graph import INPUT_NAMES, OUTPUT_NAMES, create_session_graph
from slotscout.novelty.feature_names import COLD_FEATURE_NAMES, FEATURE_NAMES
from slotscout.novelty.frequency_table import FrequencyTable
from slotscout.novelty.threshold import ThresholdCalibration
from slotscout.pipeline.loading import warm_up_predictor
from slotscout_training.novelty.lexicon import build_lexicon
from slotscout_training.novelty.scorer_weights import load_scorer_weights
from tests.support.factories import parse_example

BACKUPS_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "backups"

LABELS = Labels(("book",), ("city",), (("city", "from", None),), uses_requested_slots=True)
LEXICON = build_lexicon([parse_example("to [Oslo](city)", "book")], LABELS)
RULES = Rules(synonyms={"New York": ["nyc"]})
MANIFEST = Manifest(
    lineage=Lineage("encoder", seed=3, last_decision_id=7),
    window_tokens=48,
    labels=LABELS,
    scorer_weights=load_scorer_weights("cold"),
    threshold_calibration=ThresholdCalibration((0.5, -1.0)),
    supports_batching=True,
)
CURRENT_FILES = Bundle.create(MANIFEST, {GRAPH_FILE: b"graph"}, LEXICON, RULES).serialize()


def read_fixture_files(format_version):
    """Return the files of one bundle in the stored backup of a released format."""
    with tarfile.open(BACKUPS_DIRECTORY / f"format-{format_version}.tar.gz") as archive:
        files = {
            PurePosixPath(member.name): archive.extractfile(member).read()
            for member in archive
            if member.isfile()
        }
    directory = min(path.parent for path in files if path.name == MANIFEST_FILE)
    return {path.name: content for path, content in files.items() if path.parent == directory}


FORMAT_1_FILES = read_fixture_files(1)
FORMAT_2_FILES = read_fixture_files(2)


def open_bundle(files):
    return Bundle.open("test", files.__getitem__)


def decode_all_files(files):
    bundle = open_bundle(files)
    return bundle.manifest, bundle.lexicon, bundle.rules


def edit_file(files, file_name, edit_document):
    """Return `files` with one JSON file changed in place by `edit_document`, and with matching checksums."""
    document = json.loads(files[file_name])
    edit_document(document)
    files = {**files, file_name: json.dumps(document).encode()}
    if file_name == MANIFEST_FILE:
        return files
    checksum = {file_name: sha256(files[file_name]).hexdigest()}
    return edit_file(files, MANIFEST_FILE, lambda manifest: manifest["checksums"].update(checksum))


def get_nested_object(document, path):
    for field_name in path:
        document = document[field_name]
    return document


def assert_unusable(files, expected_message):
    with pytest.raises(UnavailableError, match=expected_message) as error_info:
        decode_all_files(files)
    assert error_info.value.code == "unusable_bundle"


def test_open_after_serialize_returns_equal_content():
    manifest, lexicon, rules = decode_all_files(CURRENT_FILES)
    assert (replace(manifest, checksums={}), lexicon, rules) == (MANIFEST, LEXICON, RULES)
    assert list(CURRENT_FILES) == [*manifest.checksums, MANIFEST_FILE]


def test_open_reads_only_the_manifest():
    assert open_bundle({MANIFEST_FILE: CURRENT_FILES[MANIFEST_FILE]}).manifest.labels == LABELS


@pytest.mark.parametrize(
    ("file_name", "expected_message"), [(GRAPH_FILE, "match its checksum"), ("x", "no checksum")]
)
def test_read_file_with_changed_or_unlisted_file_raises(file_name, expected_message):
    bundle = open_bundle({**CURRENT_FILES, file_name: b"changed"})
    with pytest.raises(UnavailableError, match=expected_message):
        bundle.read_file(file_name)


@pytest.mark.parametrize("files", [FORMAT_1_FILES, FORMAT_2_FILES])
def test_serialize_of_stored_bundle_returns_its_bytes_verbatim(files):
    assert open_bundle(files).serialize() == files


@pytest.mark.parametrize("files", [CURRENT_FILES, FORMAT_1_FILES])
def test_replace_detector_changes_the_serialized_copy_and_not_the_original(files):
    original = open_bundle(files)
    lexicon = original.lexicon.model_copy(update={"traffic_size": 500})
    weights = original.manifest.scorer_weights.model_copy(update={"confidence_bias": 9.0})
    calibration = ThresholdCalibration((2.0,))

    copy = open_bundle(original.replace_detector(lexicon, weights, calibration).serialize())

    assert (copy.lexicon, copy.manifest.scorer_weights) == (lexicon, weights)
    assert copy.manifest.threshold_calibration == calibration
    assert copy.read_file(GRAPH_FILE) == files[GRAPH_FILE]
    assert original.serialize() == files


JSON_OBJECTS = [
    (MANIFEST_FILE, ()),
    (MANIFEST_FILE, ("lineage",)),
    (MANIFEST_FILE, ("labels",)),
    (MANIFEST_FILE, ("calibration",)),
    (MANIFEST_FILE, ("calibration", "weights")),
    (LEXICON_FILE, ()),
    (RULES_FILE, ()),
]
ALL_FORMATS = [
    pytest.param(FORMAT_1_FILES, id="format 1"),
    pytest.param(FORMAT_2_FILES, id="format 2"),
    pytest.param(CURRENT_FILES, id="current"),
]


@pytest.mark.parametrize("files", ALL_FORMATS)
@pytest.mark.parametrize(("file_name", "path"), JSON_OBJECTS)
def test_open_with_unknown_field_raises(files, file_name, path):
    files = edit_file(files, file_name, lambda document: get_nested_object(document, path).update(renamed=1))
    assert_unusable(files, f"{file_name} is damaged.*(renamed|weights)")


@pytest.mark.parametrize("files", ALL_FORMATS)
@pytest.mark.parametrize(("file_name", "path"), JSON_OBJECTS)
def test_open_with_any_field_missing_raises(files, file_name, path):
    field_names = get_nested_object(json.loads(files[file_name]), path).keys()
    for name in field_names - {"has_fixed_scales"}:  # 0.2.0 wrote format 2 without it
        edited_files = edit_file(
            files, file_name, lambda document, name=name: get_nested_object(document, path).pop(name)
        )
        assert_unusable(edited_files, f"{file_name} is damaged")


def test_open_with_python_name_instead_of_stored_name_raises():
    def rename_field(manifest):
        manifest["lineage"]["last_decision_id"] = manifest["lineage"].pop("learnt_decision")

    assert_unusable(edit_file(CURRENT_FILES, MANIFEST_FILE, rename_field), "learnt_decision")


@pytest.mark.parametrize("content", [b"", b"{", b"[]", b"null", b'{"format_version": 1, "calibration": 3}'])
def test_open_with_malformed_manifest_raises(content):
    assert_unusable({**CURRENT_FILES, MANIFEST_FILE: content}, "manifest.json is damaged")


def test_open_with_newer_format_names_the_format():
    files = edit_file(CURRENT_FILES, MANIFEST_FILE, lambda manifest: manifest.update(format_version=99))
    assert_unusable(files, "format 99")


def test_open_format_2_without_fixed_scales_disables_batching_only():
    bundle = open_bundle(FORMAT_2_FILES)
    assert not bundle.manifest.supports_batching
    assert (bundle.needs_reexport, bundle.graph_feature_count) == (False, 7)


def test_open_format_1_converts_weights_to_inside_scores():
    stored_calibration = json.loads(FORMAT_1_FILES[MANIFEST_FILE])["calibration"]
    stored_weights = {**stored_calibration["weights"], "word": stored_calibration["bias"]}

    bundle = open_bundle(FORMAT_1_FILES)

    expected_rows = {name: (stored_weights.get(name, 0), 0, 0) for name in COLD_FEATURE_NAMES}
    assert bundle.manifest.scorer_weights.feature_weights == expected_rows
    assert (bundle.manifest.gpu_graph_file, bundle.manifest.supports_batching) == (GRAPH_FILE, False)
    assert (bundle.needs_reexport, bundle.graph_feature_count) == (True, 4)


def test_open_adapted_format_1_converts_log_ratios_to_frequency_table():
    traffic_weights = {"word_contrast": 0.5, "left_contrast": 0.25, "right_contrast": 0.125}
    files = edit_file(
        FORMAT_1_FILES,
        MANIFEST_FILE,
        lambda manifest: manifest["calibration"]["weights"].update(traffic_weights),
    )
    files = edit_file(files, LEXICON_FILE, lambda lexicon: lexicon.update(contrast={"70": 1.5, "8": 3.0}))

    manifest, lexicon, _ = decode_all_files(files)

    assert manifest.scorer_weights.feature_weights.keys() == set(FEATURE_NAMES)
    assert manifest.scorer_weights.feature_weights["left_contrast"] == (0.25, 0, 0)
    frequencies = FrequencyTable(lexicon.frequency_table).get_frequencies(np.array([8, 9, 70]))
    assert frequencies.log_ratios.tolist() == [3, 0, 1.5]


def test_open_format_1_manifest_rewritten_by_older_backup_equals_original():
    def rewrite_as_version_0_4(manifest):
        calibration = manifest["calibration"]
        weights = {**calibration["weights"], "word": calibration.pop("bias")}
        calibration.update(
            weights={name: [weight, 0, 0] for name, weight in weights.items()}, hidden_weights=[]
        )
        manifest.update(has_fixed_scales=False, gpu_graph=GRAPH_FILE)

    files = edit_file(FORMAT_1_FILES, MANIFEST_FILE, rewrite_as_version_0_4)
    assert decode_all_files(files) == decode_all_files(FORMAT_1_FILES)


@pytest.mark.parametrize(
    ("input_names", "output_names", "expected_message"),
    [
        (("token_ids", "attention_mask", "word_ids"), OUTPUT_NAMES, "inputs.*word_ids.*word_numbers"),
        (INPUT_NAMES, OUTPUT_NAMES[:-1], "outputs.*plain_states"),
        (INPUT_NAMES, (*OUTPUT_NAMES, "extra"), "outputs.*extra"),
    ],
)
def test_create_session_graph_with_unknown_or_missing_name_raises(
    input_names, output_names, expected_message
):
    session = SimpleNamespace(
        get_inputs=lambda: [SimpleNamespace(name=name) for name in input_names],
        get_outputs=lambda: [SimpleNamespace(name=name) for name in output_names],
    )
    with pytest.raises(UnavailableError, match=expected_message) as error_info:
        create_session_graph(session)
    assert error_info.value.code == "unusable_bundle"


@pytest.mark.parametrize(
    ("intent_probability", "feature_count", "expected_message"),
    [(np.nan, 7, "NaN"), (1.0, 4, "4 novelty features; expected 7")],
)
def test_warm_up_predictor_with_invalid_outputs_raises(intent_probability, feature_count, expected_message):
    prediction = SimpleNamespace(
        intent_probabilities=np.array([intent_probability]), novelty_features=np.zeros((2, feature_count))
    )
    predictor = SimpleNamespace(predict_texts=lambda texts: [prediction])
    with pytest.raises(UnavailableError, match=expected_message):
        warm_up_predictor(predictor, open_bundle(CURRENT_FILES))
