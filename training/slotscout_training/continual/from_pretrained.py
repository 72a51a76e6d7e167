"""Trains a model from a pretrained encoder, on the training data and then on all review decisions."""

from dataclasses import replace

import torch

from slotscout.bundle.manifest import Lineage
from slotscout.domain.examples import TrainingData
from slotscout.domain.labels import Labels
from slotscout.errors import InvalidInputError
from slotscout.pipeline.parser import Parser
from slotscout.settings import Settings
from slotscout_training.continual.incremental import train_incrementally
from slotscout_training.continual.lookup_examples import build_lookup_pools
from slotscout_training.continual.result import TrainingResult
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.discovery.traffic_reader import TrafficReader
from slotscout_training.export.bundle_builder import build_bundle
from slotscout_training.export.rule_selection import select_rules
from slotscout_training.model.config import DEFAULT_TRAINING_CONFIG, TrainingConfig
from slotscout_training.model.devices import prepare_training_device
from slotscout_training.model.encoders import create_network
from slotscout_training.model.trainer import SamplingPool, compute_step_count, train_network
from slotscout_training.progress import ProgressCallback, scale_progress
from slotscout_training.tagger.tagger import load_tagger


def train_from_pretrained(
    snapshot: Snapshot,
    encoder: str,
    seed: int,
    settings: Settings,
    progress: ProgressCallback,
    *,
    config: TrainingConfig = DEFAULT_TRAINING_CONFIG,
) -> TrainingResult:
    """Train and export a model on `snapshot`, ignoring the pseudo-labels of earlier models.

    Raises:
        InvalidInputError: No training example has an intent or a slot, or `encoder` cannot be used.
    """
    training_data = snapshot.training_data
    if not snapshot.has_decisions_after(0):
        # Any decision that was made has been undone, so the model is up to date with all of them.
        lineage = Lineage(encoder=encoder, seed=seed, last_decision_id=snapshot.last_decision_id)
        parser = _train_base_model(training_data, lineage, settings, progress, config)
        return TrainingResult(
            parser, pseudo_labeled_examples={}, validation_examples=training_data.validation
        )

    lineage = Lineage(encoder=encoder, seed=seed, last_decision_id=0)
    teacher_parser = _train_base_model(
        training_data, lineage, settings, scale_progress(progress, 0, 0.7), config
    )
    return train_incrementally(
        TrafficReader(teacher_parser, load_tagger(encoder, settings)),
        replace(snapshot, pseudo_labeled_examples={}),
        seed,
        settings,
        scale_progress(progress, 0.7, 1),
        training_config=config,
    )


def _train_base_model(
    training_data: TrainingData,
    lineage: Lineage,
    settings: Settings,
    progress: ProgressCallback,
    config: TrainingConfig,
) -> Parser:
    """Train and export a model on `training_data` alone."""
    examples = training_data.train
    labels = Labels().extend_labels(examples)
    if not labels.intents and not labels.slot_types:
        raise InvalidInputError(
            "invalid_data", "No example has an intent or a slot, so there is nothing to learn."
        )

    device = prepare_training_device(settings.device)
    torch.manual_seed(lineage.seed)
    network, tokenizer = create_network(lineage.encoder, examples, labels)
    rules = select_rules(training_data, network, tokenizer)
    train_network(
        network.to(device),
        tokenizer,
        pools=[SamplingPool(examples), *build_lookup_pools(rules, examples, lineage.seed, config=config)],
        step_count=compute_step_count(len(examples), config=config),
        seed=lineage.seed,
        progress=scale_progress(progress, 0, 0.95),
        config=config,
    )
    progress("exporting", 0.95)
    return build_bundle(network, tokenizer, lineage, training_data, settings)
