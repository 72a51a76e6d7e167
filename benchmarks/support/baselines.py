"""Speed baselines: encoders that run without a server or any postprocessing."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from benchmarks.support.timing import measure_duration_s, measure_median_latency_ms
from slotscout.inference.graph import create_input_feed
from slotscout.inference.predictor import Predictor
from slotscout.inference.runtime import OnnxFile, create_cpu_session
from slotscout.text.tokenizer import pad_windows
from slotscout_training.export.float16 import extract_encoder

MIN_THROUGHPUT_TEXT_COUNT = 1_500
MAX_LATENCY_TEXT_COUNT = 700
BERT_BASE = "google-bert/bert-base-uncased"
BERT_BATCH_SIZE = 64


@dataclass(frozen=True)
class Speed:
    median_ms: float
    """The median latency of one text."""
    texts_per_second: float
    """The throughput in batches, on all cores."""


def measure_bare_encoder(onnx_file: OnnxFile, predictor: Predictor, texts: Sequence[str]) -> Speed:
    """Time the encoder of the served ONNX file without its heads. Tokenization is not timed."""
    encoder_content = extract_encoder(onnx_file.content).SerializeToString()
    session = create_cpu_session(onnx_file._replace(content=encoder_content))
    input_names = [graph_input.name for graph_input in session.get_inputs()]
    windows = [window for text in texts for window in predictor.tokenizer.encode_windows(text)]

    def create_encoder_feed(window_indices: Sequence[int]) -> dict[str, NDArray[np.int64]]:
        feed = create_input_feed(pad_windows([windows[index] for index in window_indices]))
        return {name: feed[name] for name in input_names}

    run_encoder = partial(session.run, None)
    token_counts = [len(window.token_ids) for window in windows]
    batch_feeds = [create_encoder_feed(batch) for batch in predictor.iter_batches(token_counts)]
    pass_count = math.ceil(MIN_THROUGHPUT_TEXT_COUNT / len(texts))
    with ThreadPoolExecutor(predictor.thread_count) as executor:
        duration_s = measure_duration_s(lambda: list(executor.map(run_encoder, batch_feeds * pass_count)))
    single_feeds = [
        create_encoder_feed([index]) for index in range(min(len(windows), MAX_LATENCY_TEXT_COUNT))
    ]
    return Speed(
        median_ms=measure_median_latency_ms(run_encoder, single_feeds),
        texts_per_second=pass_count * len(texts) / duration_s,
    )


@torch.inference_mode()
def measure_bert_base(texts: Sequence[str]) -> Speed:
    """Time the forward pass of BERT-base in PyTorch on all cores, on the first batch of `texts`.

    A single text is not padded, and tokenization is not timed.
    """
    tokenizer = AutoTokenizer.from_pretrained(BERT_BASE)
    model = AutoModel.from_pretrained(BERT_BASE)

    def run_model(inputs: Mapping[str, torch.Tensor]) -> None:
        model(**inputs)

    batch = list(texts[:BERT_BATCH_SIZE])
    return Speed(
        median_ms=measure_median_latency_ms(
            run_model, [tokenizer(text, return_tensors="pt") for text in batch]
        ),
        texts_per_second=len(batch)
        / measure_duration_s(run_model, tokenizer(batch, padding=True, return_tensors="pt")),
    )
