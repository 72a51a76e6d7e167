"""Trains the span tagger."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from slotscout.domain.examples import Example
from slotscout.system.iteration import iter_chunks
from slotscout.text.tokenizer import Tokenizer, Window
from slotscout.text.words import get_word_indices
from slotscout_training.model.collation import IGNORE_INDEX, collate_inputs
from slotscout_training.model.devices import create_autocast_context
from slotscout_training.model.network import MASKED_LOGIT
from slotscout_training.model.trainer import create_scheduler
from slotscout_training.progress import ProgressCallback
from slotscout_training.tagger.network import Tag, TaggerNetwork
from slotscout_training.tagger.tagger import create_tagger_tokenizer
from slotscout_training.tagger_training.config import DEFAULT_TAGGER_CONFIG, TaggerConfig
from slotscout_training.tagger_training.sources import Source, create_catalog_source, create_dataset_source

# The number of batches whose windows are sorted by length together.
_BUCKET_BATCH_COUNT = 32
_MAX_GRADIENT_NORM = 1


@dataclass(frozen=True)
class _TaggedWindow:
    """The first window of an example, with its targets."""

    window: Window
    tags: list[int]
    """Indexed by word id."""
    spans: list[tuple[range, int]]
    """The word ids and the type id of each slot."""
    type_ids: range
    """The types of the example's source."""


def train_tagger(
    encoder_name: str,
    datasets: Sequence[Sequence[Example]],
    device: torch.device,
    progress: ProgressCallback,
    config: TaggerConfig = DEFAULT_TAGGER_CONFIG,
) -> TaggerNetwork:
    """Train on the catalog and on `datasets`, each of which is drawn in proportion to the root of its size.

    The result classifies only the catalog's types, whose names are meant for proposals.
    """
    torch.manual_seed(config.seed)
    random = Random(config.seed)
    catalog = create_catalog_source(random)
    sources = [catalog, *(create_dataset_source(examples, random) for examples in datasets)]
    roots = [math.sqrt(len(examples)) for examples in datasets]
    weights = [config.catalog_ratio, *((1 - config.catalog_ratio) * root / sum(roots) for root in roots)]

    type_names = [name for source in sources for name in source.slot_types]
    network = TaggerNetwork(encoder_name, config.layer_count, type_names).to(device).train()
    windows = _sample_windows(sources, weights, create_tagger_tokenizer(encoder_name), random)
    optimizer = _create_optimizer(network, config)
    scheduler = create_scheduler(optimizer, config.step_count, config.warmup_ratio)
    for step, batch in enumerate(islice(_iter_batches(windows, random, config), config.step_count), start=1):
        _compute_loss(network, batch, device, config).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        scheduler.step()
        progress("training", step / config.step_count)

    network.type_names = tuple(catalog.slot_types)
    network.type_prototypes = torch.nn.Parameter(network.type_prototypes[: len(catalog.slot_types)])
    return network.eval()


def _create_optimizer(network: TaggerNetwork, config: TaggerConfig) -> torch.optim.Optimizer:
    encoder_parameters = [parameter for parameter in network.encoder.parameters() if parameter.requires_grad]
    head_parameters = [
        *network.tag_head.parameters(),
        *network.type_projection.parameters(),
        network.type_prototypes,
    ]
    groups = [
        {"params": encoder_parameters, "lr": config.encoder_learning_rate},
        {"params": head_parameters, "lr": config.head_learning_rate},
    ]
    return torch.optim.AdamW(groups, fused=True)


def _sample_windows(
    sources: Sequence[Source], weights: Sequence[float], tokenizer: Tokenizer, random: Random
) -> Iterator[_TaggedWindow]:
    first_type_ids = list(accumulate((len(source.slot_types) for source in sources), initial=0))
    while True:
        [index] = random.choices(range(len(sources)), weights)
        source, type_ids = sources[index], range(first_type_ids[index], first_type_ids[index + 1])
        example = next(source.examples)
        window = tokenizer.encode_windows(example.text)[0]
        tags = [IGNORE_INDEX] + [Tag.OUTSIDE.value] * len(window.word_offsets)
        for span in example.ignored_spans:
            for word_index in get_word_indices(window.word_offsets, span):
                tags[word_index + 1] = IGNORE_INDEX
        spans = []
        for slot in example.slots:
            if indices := get_word_indices(window.word_offsets, slot):
                word_ids = range(indices.start + 1, indices.stop + 1)
                inner_tags = [Tag.INSIDE] * (len(word_ids) - 2)
                slot_tags = [Tag.BEGIN, *inner_tags, Tag.END] if len(word_ids) > 1 else [Tag.SINGLE]
                tags[word_ids.start : word_ids.stop] = slot_tags
                spans.append((word_ids, type_ids[source.slot_types.index(slot.type)]))
        yield _TaggedWindow(window, tags, spans, type_ids)


def _iter_batches(
    windows: Iterator[_TaggedWindow], random: Random, config: TaggerConfig
) -> Iterator[list[_TaggedWindow]]:
    """Yield batches of similar length, in which some of the values' tokens are replaced by those of others."""
    for bucket in iter_chunks(windows, config.batch_size * _BUCKET_BATCH_COUNT):
        value_token_ids = [
            tagged.window.token_ids[index] for tagged in bucket for index in _find_value_tokens(tagged)
        ]
        noisy_bucket = []
        for tagged in sorted(bucket, key=lambda tagged: len(tagged.window.token_ids)):
            token_ids = list(tagged.window.token_ids)
            for index in _find_value_tokens(tagged):
                if random.random() < config.token_replacement_rate:
                    token_ids[index] = random.choice(value_token_ids)
            noisy_bucket.append(replace(tagged, window=replace(tagged.window, token_ids=token_ids)))
        batches = list(iter_chunks(noisy_bucket, config.batch_size))
        random.shuffle(batches)
        yield from batches


def _find_value_tokens(tagged: _TaggedWindow) -> list[int]:
    return [
        index for index, word_id in enumerate(tagged.window.word_ids) if tagged.tags[word_id] > Tag.OUTSIDE
    ]


def _compute_loss(
    network: TaggerNetwork, batch: Sequence[_TaggedWindow], device: torch.device, config: TaggerConfig
) -> Tensor:
    inputs = collate_inputs([tagged.window for tagged in batch], device)
    with create_autocast_context(device):
        word_states = network(inputs)
    word_count = word_states.shape[1]
    tags = [tagged.tags + [IGNORE_INDEX] * (word_count - len(tagged.tags)) for tagged in batch]
    tag_logits = network.tag_head(functional.dropout(word_states, 0.1))
    loss = functional.cross_entropy(tag_logits.flatten(0, 1), torch.tensor(tags, device=device).flatten())

    span_rows = [
        (row, word_ids.start, word_ids.stop, type_id, tagged.type_ids.start, tagged.type_ids.stop)
        for row, tagged in enumerate(batch)
        for word_ids, type_id in tagged.spans
    ]
    if not span_rows:
        return loss
    rows, starts, stops, type_ids, first_type_ids, stop_type_ids = torch.tensor(span_rows, device=device).T
    state_sums = word_states.cumsum(1)
    span_states = (state_sums[rows, stops - 1] - state_sums[rows, starts - 1]) / (stops - starts)[:, None]
    logits = network.classify_types(network.embed_types(span_states))
    all_type_ids = torch.arange(logits.shape[1], device=device)
    is_other_source = (all_type_ids < first_type_ids[:, None]) | (all_type_ids >= stop_type_ids[:, None])
    type_loss = functional.cross_entropy(logits.masked_fill(is_other_source, MASKED_LOGIT), type_ids)
    return loss + config.type_weight * type_loss
