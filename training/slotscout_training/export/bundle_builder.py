"""Builds the bundle of a trained network, and loads it as the service would."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from random import Random

from slotscout.bundle.bundle import Bundle
from slotscout.bundle.manifest import (
    FP16_GRAPH_FILE,
    GRAPH_FILE,
    INT8_GRAPH_FILE,
    TOKENIZER_FILE,
    Lineage,
    Manifest,
)
from slotscout.domain.evaluation import Evaluation
from slotscout.domain.examples import Example, TrainingData
from slotscout.inference.lexicon import hash_value
from slotscout.inference.predictor import Predictor
from slotscout.inference.runtime import can_use_cuda
from slotscout.pipeline.parser import Parser
from slotscout.settings import Settings
from slotscout.text.tokenizer import Tokenizer, Window
from slotscout_training.export.config import DEFAULT_EXPORT_CONFIG, ExportConfig, QuantizationLevel
from slotscout_training.export.float16 import convert_to_float16
from slotscout_training.export.inference_module import InferenceModule, create_torch_graph
from slotscout_training.export.onnx_export import export_to_onnx
from slotscout_training.export.quantization import quantize_to_int8
from slotscout_training.export.rule_selection import add_value_kinds, select_rules
from slotscout_training.model.checkpoint import serialize_checkpoint
from slotscout_training.model.network import SlotNetwork
from slotscout_training.model.word_embeddings import round_word_embeddings
from slotscout_training.novelty.calibration import calibrate_parser, select_negative_examples
from slotscout_training.novelty.lexicon import build_lexicon
from slotscout_training.novelty.scorer_weights import load_scorer_weights

# The version number of a parser whose bundle has not been stored.
_UNPUBLISHED_VERSION = 0
_TORCH_BATCH_TOKENS = 512


def build_bundle(
    network: SlotNetwork,
    tokenizer: Tokenizer,
    lineage: Lineage,
    training_data: TrainingData,
    settings: Settings,
    *,
    intent_examples: Sequence[Example] | None = None,
    incremental_types: Collection[str] = (),
    rejected_values: Collection[str] = (),
    config: ExportConfig = DEFAULT_EXPORT_CONFIG,
) -> Parser:
    """Export `network`, and return a calibrated parser whose `bundle` is ready to be stored.

    `training_data` is what the network was trained on. `intent_examples`, by default its training examples, define
    what is in scope. `incremental_types` are the slot types that incremental training added, and `rejected_values`
    are never to be detected as novel slots. `network` is moved to the CPU, and its word embeddings are rounded.
    """
    labels, examples = network.labels, training_data.train
    embeddings = round_word_embeddings(network.encoder)
    negative_examples = select_negative_examples(training_data.validation, labels)
    module = InferenceModule.from_examples(
        network, tokenizer, examples, negative_examples, incremental_types, intent_examples or examples
    ).cpu()
    sample_windows = _sample_windows(examples, tokenizer, config.activation_sample_count)
    float32_file = export_to_onnx(module, embeddings, sample_windows[: 1 + config.parity_sample_count])

    lexicon = build_lexicon(examples, labels, rejected_value_hashes=map(hash_value, rejected_values))
    rules = select_rules(training_data, network, tokenizer)
    rules = add_value_kinds(rules, examples, incremental_types, settings)
    scorer_weights = load_scorer_weights("cold")
    common_files = {
        FP16_GRAPH_FILE: convert_to_float16(float32_file.content),
        TOKENIZER_FILE: tokenizer.definition.encode(),
        **float32_file.external_data,
        **serialize_checkpoint(network, embeddings.scales),
    }

    def create_bundle(cpu_graph_file: str, cpu_graph_content: bytes) -> Bundle:
        manifest = Manifest(
            lineage=lineage,
            window_tokens=tokenizer.window_tokens,
            labels=labels,
            scorer_weights=scorer_weights,
            cpu_graph_file=cpu_graph_file,
            supports_batching=True,
            gpu_graph_file=FP16_GRAPH_FILE,
        )
        return Bundle.create(manifest, {**common_files, cpu_graph_file: cpu_graph_content}, lexicon, rules)

    def create_int8_bundle(level: QuantizationLevel) -> Bundle | None:
        int8_content = quantize_to_int8(float32_file, level, sample_windows)
        return create_bundle(INT8_GRAPH_FILE, int8_content) if int8_content else None

    torch_predictor = Predictor(create_torch_graph(module), tokenizer, labels, _TORCH_BATCH_TOKENS)
    parser = _select_int8_parser(create_int8_bundle, torch_predictor, training_data, settings, config)
    if parser is None:
        parser = Parser.load(create_bundle(GRAPH_FILE, float32_file.content), settings, _UNPUBLISHED_VERSION)
    elif can_use_cuda(settings.device):  # Calibrate on the device that will serve the model.
        parser = Parser.load(parser.bundle, settings, _UNPUBLISHED_VERSION)
    return calibrate_parser(parser, lexicon, scorer_weights, training_data.validation)


def compute_accuracy_drop(reference: Evaluation, quantized: Evaluation) -> float:
    """Return the larger of the drops in slot F1 and in intent accuracy."""
    slot_drop = reference.known_score.f1 - quantized.known_score.f1
    intent_drop = (reference.ranking_accuracy or 0) - (quantized.ranking_accuracy or 0)
    return max(slot_drop, intent_drop)


def _sample_windows(examples: Sequence[Example], tokenizer: Tokenizer, sample_count: int) -> list[Window]:
    """Return a one-word window, which forces padding in any batch, and the first windows of random examples."""
    sample = Random(0).sample(examples, min(len(examples), sample_count))
    return [
        tokenizer.encode_windows(example.text, example.requested_slots)[0]
        for example in (Example("a"), *sample)
    ]


def _select_int8_parser(
    create_int8_bundle: Callable[[QuantizationLevel], Bundle | None],
    torch_predictor: Predictor,
    training_data: TrainingData,
    settings: Settings,
    config: ExportConfig,
) -> Parser | None:
    """Return a CPU parser of the first quantization level that is about as accurate as PyTorch, or None."""
    # Training examples fill up a small validation set, in which a single slot would decide the outcome.
    examples = [*training_data.validation, *training_data.train][: config.evaluation_example_count]
    cpu_settings = settings.model_copy(update={"device": "cpu"})
    reference_evaluation = None
    for level, accuracy_drop_limit in config.accuracy_drop_limits.items():
        bundle = create_int8_bundle(level)
        if bundle is None:
            continue
        parser = Parser.load(bundle, cpu_settings, _UNPUBLISHED_VERSION)
        # Only intents and known slots are compared, so novelty detection would be wasted work.
        known_slot_parser = parser.without_novelty_detection()
        if reference_evaluation is None:
            reference_evaluation = replace(known_slot_parser, predictor=torch_predictor).evaluate_examples(
                examples
            )
        evaluation = known_slot_parser.evaluate_examples(examples)
        if compute_accuracy_drop(reference_evaluation, evaluation) < accuracy_drop_limit:
            return parser
    return None
