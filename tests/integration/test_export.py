"""A bundle's checkpoint, its int8 file for the CPU and its float16 file for the GPU."""

import math
import weakref
from dataclasses import replace

import numpy as np
import onnx
import pytest
import safetensors.torch

from slotscout.bundle.bundle import Bundle
from slotscout.bundle.manifest import EMBEDDINGS_FILE, ENCODER_FILE, GRAPH_FILE, INT8_GRAPH_FILE, WEIGHTS_FILE
from slotscout.domain.evaluation import Evaluation, SpanScore
from slotscout.domain.examples import TrainingData
from slotscout.errors import UnavailableError
from slotscout.inference.cuda_graphs import FixedShapeGraph
from slotscout.inference.graph import create_session_graph
from slotscout.inference.runtime import OnnxFile, can_use_cuda, create_cpu_session
from slotscout.pipeline.loading import GPU_MAX_BATCH_TOKENS
from slotscout_training.demo import restaurant
from slotscout_training.export.bundle_builder import build_bundle, compute_accuracy_drop
from slotscout_training.export.config import DEFAULT_EXPORT_CONFIG, ExportConfig
from slotscout_training.export.inference_module import InferenceModule, create_torch_graph
from slotscout_training.model.checkpoint import load_checkpoint, serialize_checkpoint
from slotscout_training.model.encoders import load_pretrained_encoder
from slotscout_training.model.word_embeddings import get_embedding_matrix, round_word_embeddings

# An empty text, typical ones, and one that needs several windows.
TEXTS = [
    "",
    *(example.text for example in restaurant.generate_traffic()[:30]),
    "are you open on monday. " * 30,
]


@pytest.fixture
def tiny_parser(tiny_home, open_project):
    return open_project().load_active_parser()


@pytest.fixture
def cpu_parser(trained_home, open_project):
    return open_project(device="cpu").load_active_parser()


@pytest.fixture
def float32_predictor(cpu_parser):
    """A predictor that runs the trained model's checkpoint in PyTorch."""
    graph = create_torch_graph(InferenceModule(load_checkpoint(cpu_parser.bundle)))
    return replace(cpu_parser.predictor, graph=graph)


def assert_predictions_close(predictor, reference_predictor):
    predictions = zip(predictor.predict_texts(TEXTS), reference_predictor.predict_texts(TEXTS), strict=True)
    for actual, expected in predictions:
        assert [entity.slot for entity in actual.entities] == [entity.slot for entity in expected.entities]
        assert actual.intent_probabilities == pytest.approx(expected.intent_probabilities, abs=0.02)


def count_nodes(onnx_content, op_type):
    return sum(node.op_type == op_type for node in onnx.load_from_string(onnx_content).graph.node)


def create_evaluation(intent_accuracy, true_positives):
    scores_by_type = {"city": SpanScore(true_positives, predicted_count=100, gold_count=100)}
    return Evaluation(
        100, None, scores_by_type, SpanScore(), false_alarm_rate=None, ranking_accuracy=intent_accuracy
    )


# Each of the tiny encoder's two layers has an attention node and three other matrices, one a down-projection.
@pytest.mark.parametrize(
    ("rejected_levels", "expected_file", "int8_attention_count", "int8_matmul_count"),
    [
        ([], INT8_GRAPH_FILE, 2, 6),
        (["full"], INT8_GRAPH_FILE, 2, 4),
        (["full", "partial"], GRAPH_FILE, 0, 0),
    ],
)
def test_build_bundle_falls_back_when_int8_accuracy_drops(
    tiny_parser, open_project, rejected_levels, expected_file, int8_attention_count, int8_matmul_count
):
    limits = {
        level: -math.inf if level in rejected_levels else math.inf
        for level in DEFAULT_EXPORT_CONFIG.accuracy_drop_limits
    }
    examples = restaurant.generate_training_examples()[:20]

    parser = build_bundle(
        load_checkpoint(tiny_parser.bundle),
        tiny_parser.predictor.tokenizer,
        tiny_parser.manifest.lineage,
        TrainingData(train=examples, validation=()),
        open_project().settings,
        config=ExportConfig(accuracy_drop_limits=limits),
    )

    files = parser.bundle.serialize()
    assert parser.manifest.cpu_graph_file == expected_file
    assert {name for name in files if name.endswith(".onnx")} == {
        expected_file,
        parser.manifest.gpu_graph_file,
    }
    assert count_nodes(files[expected_file], "QAttention") == int8_attention_count
    assert count_nodes(files[expected_file], "MatMulIntegerToFloat") == int8_matmul_count
    assert parser.evaluate_examples(examples).known_score.f1 > 0.9


@pytest.mark.parametrize(
    ("intent_accuracy", "true_positives", "expected"), [(0.8, 89, 0.1), (0.89, 70, 0.2), (0.9, 90, 0)]
)
def test_accuracy_drop_is_larger_of_intent_drop_and_slot_drop(intent_accuracy, true_positives, expected):
    reference, quantized = create_evaluation(0.9, 90), create_evaluation(intent_accuracy, true_positives)

    assert compute_accuracy_drop(reference, quantized) == pytest.approx(expected)


def test_bundle_stores_word_embeddings_once_and_restores_them_exactly(tiny_parser, tiny_encoder):
    encoder = load_pretrained_encoder(tiny_encoder)
    pretrained_matrix = get_embedding_matrix(encoder).detach().clone()
    round_word_embeddings(encoder)

    restored_encoder = load_checkpoint(tiny_parser.bundle).encoder

    matrix = get_embedding_matrix(restored_encoder)
    assert matrix.equal(get_embedding_matrix(encoder))
    assert (matrix - pretrained_matrix).norm() < 0.01 * pretrained_matrix.norm()
    files = tiny_parser.bundle.serialize()
    assert [name for name, content in files.items() if len(content) >= matrix.numel()] == [EMBEDDINGS_FILE]
    assert round_word_embeddings(restored_encoder).values.numpy().tobytes() == files[EMBEDDINGS_FILE]


def test_cpu_session_reads_external_data_without_copying_and_keeps_it_alive(tiny_parser):
    content, external_data = tiny_parser.bundle.read_graph(tiny_parser.manifest.cpu_graph_file)
    embeddings = np.frombuffer(external_data[EMBEDDINGS_FILE], np.uint8).copy()
    graph = create_session_graph(create_cpu_session(OnnxFile(content, {EMBEDDINGS_FILE: embeddings})))
    windows = tiny_parser.predictor.tokenizer.encode_windows("a table for two")
    original = graph(windows, with_hidden_states=False).intent_probabilities.tolist()
    get_embeddings = weakref.ref(embeddings)
    del embeddings

    get_embeddings().fill(0)

    assert graph(windows, with_hidden_states=False).intent_probabilities.tolist() != original


def test_checkpoint_of_network_with_roles_has_stable_weight_names(tiny_parser):
    network = load_checkpoint(tiny_parser.bundle)
    network.resize_heads(replace(network.labels, roles=(("city", "origin", None),)))

    scales = round_word_embeddings(network.encoder).scales

    weights = safetensors.torch.load(serialize_checkpoint(network, scales)[WEIGHTS_FILE])

    assert {name.partition(".")[0] for name in weights} == {
        "encoder",
        "queries",
        "end_given_start",
        "intent_head",
        "query_head",
        "word_head",
        "begin_head",
        "role_head",
    }


@pytest.mark.parametrize(
    ("removed_name", "added_name", "expected_message"),
    [("queries", None, r"Missing weights: \['queries'\]"), (None, "extra", r"Unknown weights: \['extra'\]")],
)
def test_load_checkpoint_with_wrong_weight_names_raises_error(
    tiny_parser, removed_name, added_name, expected_message
):
    bundle = tiny_parser.bundle
    weights = safetensors.torch.load(bundle.read_file(WEIGHTS_FILE))
    weights.pop(removed_name, None)
    if added_name:
        weights[added_name] = weights["queries"].clone()
    files = {name: bundle.read_file(name) for name in (ENCODER_FILE, EMBEDDINGS_FILE)}
    files[WEIGHTS_FILE] = safetensors.torch.save(weights)

    with pytest.raises(UnavailableError, match=expected_message):
        load_checkpoint(Bundle.create(bundle.manifest, files, bundle.lexicon, bundle.rules))


def test_float16_file_in_fixed_shapes_on_cpu_matches_torch(cpu_parser, float32_predictor):
    session = create_cpu_session(cpu_parser.bundle.read_graph(cpu_parser.manifest.gpu_graph_file))
    tokenizer = float32_predictor.tokenizer
    [warmup_window] = tokenizer.encode_windows("a")
    graph = FixedShapeGraph(session, "cpu", tokenizer.window_tokens, warmup_window, batch_sizes=(1, 4))
    predictor = replace(
        float32_predictor, graph=graph, max_batch_tokens=GPU_MAX_BATCH_TOKENS, allows_padding=True
    )

    assert_predictions_close(predictor, float32_predictor)

    graph.check_outputs(tokenizer)
    # Like a faulty replay, a run of four windows now leaves the outputs of the previous run.
    list(predictor.predict_texts(["a"] * 4))
    run_with_iobinding = session.run_with_iobinding
    session.run_with_iobinding = lambda binding, options: (
        binding.get_outputs()[0].shape()[0] == 4 or run_with_iobinding(binding, options)
    )
    with pytest.raises(RuntimeError, match="batch_size=4"):
        graph.check_outputs(tokenizer)


@pytest.mark.skipif(not can_use_cuda("auto"), reason="ONNX Runtime has no CUDA provider here")
def test_float16_file_in_captured_cuda_graphs_matches_torch(float32_predictor, open_project, caplog):
    gpu_parser = open_project(device="cuda").load_active_parser()

    assert_predictions_close(gpu_parser.predictor, float32_predictor)
    assert "cannot be used" not in caplog.text
