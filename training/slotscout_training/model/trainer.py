"""The training loop, its optimizer and its schedule."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from random import Random

import torch
from torch import Tensor
from torch.nn import functional
from torch.optim import AdamW, Optimizer
from torch.optim.lr_scheduler import LRScheduler
from transformers import get_linear_schedule_with_warmup

from slotscout.domain.examples import Example
from slotscout.domain.labels import Labels
from slotscout.text.tokenizer import Tokenizer
from slotscout_training.model.augmentation import Augmenter
from slotscout_training.model.collation import (
    Batch,
    EncodedWindow,
    bucket_by_length,
    collate_batch,
    encode_example,
)
from slotscout_training.model.config import DEFAULT_TRAINING_CONFIG, TrainingConfig
from slotscout_training.model.devices import create_autocast_context
from slotscout_training.model.gradient_sampling import sample_window_gradients
from slotscout_training.model.losses import compute_distillation_loss, compute_supervised_loss
from slotscout_training.model.network import SlotNetwork
from slotscout_training.progress import ProgressCallback

# The size of the encoder (all-MiniLM-L6-v2) to which `TrainingConfig.encoder_learning_rate` applies unscaled.
_REFERENCE_HIDDEN_SIZE = 384
_REFERENCE_LAYER_COUNT = 6


@dataclass(frozen=True)
class SamplingPool:
    """Examples that training draws from, with a probability proportional to `weight`."""

    examples: Sequence[Example]
    weight: float = 1.0
    # Whether the teacher's outputs on these examples are reliable, so that the distillation loss applies.
    is_replayed: bool = False


def compute_step_count(example_count: int, *, config: TrainingConfig = DEFAULT_TRAINING_CONFIG) -> int:
    """Return the number of optimizer steps for a dataset of `example_count` examples.

    A small dataset gets `max_epoch_count` epochs. A large one needs fewer, so its step count grows with the
    square root of its size.
    """
    epoch_limit = config.max_epoch_count * example_count / config.batch_size
    square_root_limit = config.steps_per_sqrt_example_count * math.sqrt(example_count)
    return max(config.min_step_count, round(min(square_root_limit, epoch_limit)))


def train_network(
    network: SlotNetwork,
    tokenizer: Tokenizer,
    pools: Sequence[SamplingPool],
    step_count: int,
    seed: int,
    progress: ProgressCallback,
    *,
    teacher: SlotNetwork | None = None,
    config: TrainingConfig = DEFAULT_TRAINING_CONFIG,
) -> None:
    """Train `network` in place on augmented examples from `pools`, and leave it in evaluation mode.

    With a `teacher`, training is incremental: the encoder's learning rate is reduced, and examples from
    replayed pools also have a distillation loss.
    """
    torch.manual_seed(seed)
    random = Random(seed)
    windows = _sample_windows(pools, tokenizer, network.labels, random, config)
    window_batches = islice(bucket_by_length(windows, config.batch_size, random), step_count)
    optimizer = _create_optimizer(network, config, is_incremental=teacher is not None)
    scheduler = create_scheduler(optimizer, step_count, config.warmup_ratio)

    network.train()
    for step, batch_windows in enumerate(window_batches, start=1):
        batch = collate_batch(batch_windows, network.device)
        _compute_loss(network, teacher, batch, config).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), config.max_gradient_norm, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        scheduler.step()
        progress("training", step / step_count)
    network.eval()


def create_scheduler(optimizer: Optimizer, step_count: int, warmup_ratio: float) -> LRScheduler:
    """Return a schedule of linear warmup and linear decay in which none of the steps has learning rate 0.

    The library's schedule is 0 at both of its ends, so it is made one step longer and resumed after its step 0.
    """
    for group in optimizer.param_groups:
        group["initial_lr"] = group["lr"]  # A resumed scheduler requires it.
    scheduler: LRScheduler = get_linear_schedule_with_warmup(
        optimizer,
        num_warmup_steps=max(1, round(step_count * warmup_ratio)),
        num_training_steps=step_count + 1,
        last_epoch=0,
    )
    return scheduler


def _create_optimizer(network: SlotNetwork, config: TrainingConfig, *, is_incremental: bool) -> Optimizer:
    """Return AdamW with one learning rate for the heads, and one for the encoder that falls with its size."""
    encoder_config = network.encoder.config
    incremental_factor = config.incremental_learning_rate_factor if is_incremental else 1
    size_factor = _REFERENCE_HIDDEN_SIZE / encoder_config.hidden_size
    depth_factor = _REFERENCE_LAYER_COUNT / max(encoder_config.num_hidden_layers, _REFERENCE_LAYER_COUNT)
    encoder_learning_rate = incremental_factor * config.encoder_learning_rate * size_factor * depth_factor
    encoder_parameters = [parameter for parameter in network.encoder.parameters() if parameter.requires_grad]
    parameter_groups = [
        {"params": encoder_parameters, "lr": encoder_learning_rate},
        {"params": network.get_head_parameters(), "lr": config.head_learning_rate},
    ]
    return AdamW(parameter_groups, fused=True)


def _sample_windows(
    pools: Sequence[SamplingPool],
    tokenizer: Tokenizer,
    labels: Labels,
    random: Random,
    config: TrainingConfig,
) -> Iterator[EncodedWindow]:
    """Yield the windows of augmented examples endlessly. A pool repeats no example until it has given them all."""
    pools = [pool for pool in pools if pool.examples]
    pool_weights = [pool.weight for pool in pools]
    augmenter = Augmenter([example for pool in pools for example in pool.examples], random, config=config)
    shuffled_queues: list[list[Example]] = [[] for _ in pools]
    while True:
        [pool_index] = random.choices(range(len(pools)), pool_weights)
        pool, queue = pools[pool_index], shuffled_queues[pool_index]
        if not queue:
            queue.extend(random.sample(pool.examples, len(pool.examples)))
        example = augmenter.augment_example(queue.pop())
        yield from encode_example(example, tokenizer, labels, is_replayed=pool.is_replayed)


def _compute_loss(
    network: SlotNetwork, teacher: SlotNetwork | None, batch: Batch, config: TrainingConfig
) -> Tensor:
    """Run `network` on `batch`, and return the supervised loss plus any distillation loss."""
    with create_autocast_context(network.device):
        outputs = network(*batch.inputs, query_noise=config.query_noise)
    if network.device.type == "cpu":
        outputs.token_hidden_states[-1].register_hook(
            partial(sample_window_gradients, threshold_ratio=config.gradient_sampling_ratio)
        )
    supervised_loss = compute_supervised_loss(outputs, batch, config=config)

    is_replayed = torch.tensor([window.is_replayed for window in batch.windows], device=network.device)
    if teacher is None or not is_replayed.any():
        return supervised_loss
    with torch.no_grad(), create_autocast_context(network.device):
        teacher_outputs = teacher(*(tensor[is_replayed] for tensor in batch.inputs))
    query_drift = functional.mse_loss(network.queries, teacher.queries.detach())
    distillation_loss = compute_distillation_loss(outputs, teacher_outputs, is_replayed) + query_drift
    return supervised_loss + config.distillation_weight * distillation_loss
