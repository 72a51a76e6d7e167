"""Fine-tunes a model on review decisions, with replay and distillation to prevent forgetting."""

import copy
from collections.abc import Mapping

import torch

from slotscout.bundle.manifest import Lineage
from slotscout.domain.examples import Example, TrainingData
from slotscout.inference.predictor import Predictor
from slotscout.pipeline.parser import Parser
from slotscout.settings import Settings
from slotscout_training.continual.config import DEFAULT_INCREMENTAL_CONFIG, IncrementalConfig
from slotscout_training.continual.intent_labels import create_intent_labels
from slotscout_training.continual.lookup_examples import build_lookup_pools
from slotscout_training.continual.pseudo_labeling import PseudoLabeler
from slotscout_training.continual.result import TrainingResult
from slotscout_training.continual.sampling_pools import PoolBuilder
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.continual.teacher_annotation import iter_spread_candidates
from slotscout_training.discovery.traffic_reader import TrafficReader
from slotscout_training.export.bundle_builder import build_bundle
from slotscout_training.export.inference_module import InferenceModule, create_torch_graph
from slotscout_training.export.rule_selection import select_rules
from slotscout_training.model.checkpoint import load_checkpoint
from slotscout_training.model.config import DEFAULT_TRAINING_CONFIG, TrainingConfig
from slotscout_training.model.devices import prepare_training_device
from slotscout_training.model.network import SlotNetwork
from slotscout_training.model.sentence_encoder import SentenceEncoder
from slotscout_training.model.trainer import compute_step_count, train_network
from slotscout_training.novelty.adaptation import fit_detector_to_traffic
from slotscout_training.progress import ProgressCallback, scale_progress

# Incremental training takes this many times fewer steps than training from a pretrained encoder.
_STEP_COUNT_DIVISOR = 3
_STUDENT_MAX_BATCH_TOKENS = 1_024


def train_incrementally(
    teacher: TrafficReader,
    snapshot: Snapshot,
    seed: int,
    settings: Settings,
    progress: ProgressCallback,
    *,
    config: IncrementalConfig = DEFAULT_INCREMENTAL_CONFIG,
    training_config: TrainingConfig = DEFAULT_TRAINING_CONFIG,
) -> TrainingResult:
    """Train a copy of `teacher`'s network on the decisions in `snapshot`, and export it."""
    # Memorized labels would reach the student through traffic that repeats a validation example.
    teacher_parser = teacher.parser.without_memorized_examples()
    device = prepare_training_device(settings.device)
    encoder = SentenceEncoder(
        teacher_parser.manifest.lineage.encoder, teacher_parser.predictor.tokenizer, device
    )
    spread_candidates = iter_spread_candidates(teacher, snapshot, config)
    intent_labels = create_intent_labels(snapshot, spread_candidates, encoder.embed_texts)
    labeler = PseudoLabeler(
        teacher,
        snapshot,
        scale_progress(progress, 0, 0.1),
        intent_labels=intent_labels,
        config=config,
    )
    pool_builder = PoolBuilder(teacher_parser, snapshot, labeler, config)
    student, pseudo_labeled_examples = _train_student(
        teacher_parser,
        labeler,
        pool_builder,
        snapshot.training_data,
        seed=seed,
        device=device,
        progress=scale_progress(progress, 0.1, 0.9),
        config=config,
        training_config=training_config,
    )

    progress("exporting", 0.9)
    training_data = TrainingData(
        train=[*pool_builder.base_examples, *pseudo_labeled_examples.values(), *pool_builder.admin_examples],
        validation=[
            labeler.gazetteer.mask_unlabeled_matches(example) for example in snapshot.training_data.validation
        ],
        rules=snapshot.training_data.rules,
    )
    lineage = Lineage(
        encoder=teacher_parser.manifest.lineage.encoder, seed=seed, last_decision_id=snapshot.last_decision_id
    )
    parser = build_bundle(
        student,
        teacher_parser.predictor.tokenizer,
        lineage,
        training_data,
        settings,
        # The teacher's intents are left out, or its false acceptances would widen the scope with each retrain.
        intent_examples=[
            *pool_builder.admin_examples,
            *pool_builder.base_examples,
            *intent_labels.training_examples.values(),
        ],
        incremental_types=snapshot.get_added_types(),
        rejected_values=snapshot.rejected_values,
    )
    return TrainingResult(
        parser=fit_detector_to_traffic(
            parser,
            training_data.train,
            training_data.validation,
            snapshot.utterances,
            labeler.novel_spans_by_id,
        ),
        pseudo_labeled_examples=pseudo_labeled_examples,
        validation_examples=training_data.validation,
        validation_approvals=labeler.validation_approvals,
        intent_labels=intent_labels,
    )


def _train_student(
    teacher_parser: Parser,
    labeler: PseudoLabeler,
    pool_builder: PoolBuilder,
    training_data: TrainingData,
    *,
    seed: int,
    device: torch.device,
    progress: ProgressCallback,
    config: IncrementalConfig,
    training_config: TrainingConfig,
) -> tuple[SlotNetwork, Mapping[int, Example]]:
    """Alternate between pseudo-labeling and training, and return the student with its final pseudo-labels."""
    tokenizer = teacher_parser.predictor.tokenizer
    pseudo_labeled_examples = labeler.create_initial_labels()
    # Unknown until the student can confirm that they have no new slot.
    unchanged_examples: list[Example] = []

    torch.manual_seed(seed)
    teacher = load_checkpoint(teacher_parser.bundle).to(device)
    student = copy.deepcopy(teacher)
    added_examples = [*pseudo_labeled_examples.values(), *pool_builder.admin_examples]
    student.resize_heads(teacher.labels.extend_for_retraining(pool_builder.base_examples, added_examples))
    student_graph = create_torch_graph(InferenceModule(student), use_autocast=True)
    student_predictor = Predictor(student_graph, tokenizer, student.labels, _STUDENT_MAX_BATCH_TOKENS)

    example_count = max(len(pool_builder.base_examples), len(pseudo_labeled_examples))
    full_step_count = compute_step_count(example_count, config=training_config)
    step_count = max(training_config.min_step_count, full_step_count // _STEP_COUNT_DIVISOR)

    rules = select_rules(training_data, teacher, tokenizer)
    lookup_pools = build_lookup_pools(rules, pool_builder.base_examples, seed, config=training_config)

    completed_ratio = 0.0
    for phase_index, step_ratio in enumerate(config.phase_step_ratios):
        if phase_index > 0:
            progress("relabelling", completed_ratio)
            pseudo_labeled_examples = labeler.predict_labels(student_predictor.predict_utterances)
            unchanged_examples = labeler.get_unchanged_examples(pseudo_labeled_examples)
        train_network(
            student,
            tokenizer,
            pools=[
                *pool_builder.build_pools(
                    labeler.teach_other_values(pseudo_labeled_examples), unchanged_examples, student
                ),
                *lookup_pools,
            ],
            step_count=round(step_count * step_ratio),
            seed=seed + phase_index,
            progress=scale_progress(progress, completed_ratio, completed_ratio + step_ratio),
            teacher=teacher,
            config=training_config,
        )
        completed_ratio += step_ratio
    return student, pseudo_labeled_examples
