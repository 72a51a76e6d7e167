"""Caches the active model's outputs on stored traffic, so that a later job runs it only on new utterances."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
import orjson

from slotscout.bundle.manifest import RULES_FILE, TOKENIZER_FILE
from slotscout.domain.traffic import SpanKey, Utterance
from slotscout.inference.predictor import Prediction
from slotscout.pipeline.parser import Parser
from slotscout.storage import prediction_cache as cache_table
from slotscout.storage.database import Database
from slotscout_training.discovery.analysis import Analysis
from slotscout_training.discovery.traffic_reader import DEFAULT_CHUNK_SIZE, TrafficReader
from slotscout_training.discovery.vectors import Vectors
from slotscout_training.jobs.cache_entries import (
    deserialize_analysis,
    deserialize_prediction,
    serialize_analysis,
    serialize_prediction,
)
from slotscout_training.model.sentence_encoder import SentenceEncoder
from slotscout_training.progress import ProgressCallback
from slotscout_training.tagger.tagger import SpanTagger

# Part of the key of every entry. Change it with the encoding of an entry.
_ENTRY_FORMAT = "3"
_GRAPH_HASH_LENGTH = 16
# Entries are over 100 times as large as their text, so those of longer texts are held only during the job.
_MAX_STORED_TEXT_LENGTH = 300
_MAX_MEMORY_BYTES = 100_000_000


class PredictionCache(TrafficReader):
    """A read-through cache in the database, for the outputs of `parser` and `tagger`.

    An entry is keyed by a hash of the models that produced it, and creating a cache deletes those of all other
    models. Sentence embeddings come from the pretrained encoder, so they outlast a retrain.
    Work is done in chunks of `chunk_size`, which bounds memory use and keeps transactions short enough for the
    service to store its traffic between them.
    """

    def __init__(
        self,
        database: Database,
        parser: Parser,
        tagger: SpanTagger | None,
        chunk_size: int = DEFAULT_CHUNK_SIZE,
    ) -> None:
        super().__init__(parser, tagger, chunk_size)
        self._database = database
        manifest = parser.manifest
        self._model_hash = _hash_parts(
            manifest.checksums[manifest.cpu_graph_file],
            manifest.checksums[RULES_FILE],
            tagger.checksum if tagger else None,
        )
        self._encoder_hash = _hash_parts(manifest.lineage.encoder, manifest.checksums[TOKENIZER_FILE])
        self._memory_entries: dict[SpanKey, bytes] = {}
        self._memory_bytes = 0
        self._delete_stale_entries()

    def embed_utterances(
        self, utterances: Sequence[Utterance], encoder: SentenceEncoder, progress: ProgressCallback
    ) -> Vectors:
        """Return the sentence embeddings [utterance, hidden] of `utterances`, which must not be empty."""

        def compute_entries(missing: Sequence[Utterance]) -> Iterator[tuple[SpanKey, bytes]]:
            vectors = encoder.embed_texts([utterance.text for utterance in missing]).astype(np.float16)
            for utterance, vector in zip(missing, vectors, strict=True):
                yield cache_table.get_embedding_key(utterance.id), vector.tobytes()

        def embed_chunk(chunk: Sequence[Utterance]) -> list[Vectors]:
            entries = self._fetch_entries(
                chunk, cache_table.get_embedding_key, self._encoder_hash, compute_entries
            )
            return [np.frombuffer(entry, np.float16) for entry in entries]

        return np.array(list(self._map_chunks(embed_chunk, utterances, progress)), np.float32)

    def _predict_chunk(self, utterances: Sequence[Utterance]) -> Iterable[Prediction]:
        def compute_entries(missing: Sequence[Utterance]) -> Iterator[tuple[SpanKey, bytes]]:
            for utterance, prediction in zip(
                missing, self.parser.predictor.predict_utterances(missing), strict=True
            ):
                yield cache_table.get_utterance_key(utterance.id), serialize_prediction(prediction)

        entries = self._fetch_entries(
            utterances, cache_table.get_utterance_key, self._model_hash, compute_entries
        )
        return map(deserialize_prediction, (utterance.text for utterance in utterances), entries)

    def _analyze_chunk(self, utterances: Sequence[Utterance]) -> Iterable[Analysis]:
        def compute_entries(missing: Sequence[Utterance]) -> Iterator[tuple[SpanKey, bytes]]:
            for utterance, (prediction, analysis) in zip(
                missing, self.analyzer.predict_and_analyze(missing), strict=True
            ):
                yield cache_table.get_utterance_key(utterance.id), serialize_prediction(prediction)
                yield cache_table.get_analysis_key(utterance.id), serialize_analysis(analysis)

        entries = self._fetch_entries(
            utterances, cache_table.get_analysis_key, self._model_hash, compute_entries
        )
        return map(deserialize_analysis, entries)

    def _fetch_entries(
        self,
        utterances: Sequence[Utterance],
        get_key: Callable[[int], SpanKey],
        source_hash: str,
        compute_entries: Callable[[Sequence[Utterance]], Iterable[tuple[SpanKey, bytes]]],
    ) -> list[bytes]:
        """Return one entry for each of `utterances`, after computing and storing the missing ones."""
        utterances_by_id = {utterance.id: utterance for utterance in utterances}
        keys = [get_key(utterance.id) for utterance in utterances]
        with self._database.read_transaction() as connection:
            entries = cache_table.load_entries(connection, source_hash, keys)
        entries |= {key: self._memory_entries[key] for key in keys if key in self._memory_entries}
        new_entries = dict(
            compute_entries([utterances_by_id[key.utterance_id] for key in keys if key not in entries])
        )
        self._store_entries(new_entries, source_hash, utterances_by_id)
        entries |= new_entries
        return [entries[key] for key in keys]

    def _store_entries(
        self, entries: Mapping[SpanKey, bytes], source_hash: str, utterances_by_id: Mapping[int, Utterance]
    ) -> None:
        """Store the entries of short texts in the database, and the others in memory until it is full."""
        database_entries = {}
        for key, content in entries.items():
            if len(utterances_by_id[key.utterance_id].text) <= _MAX_STORED_TEXT_LENGTH:
                database_entries[key] = content
            elif self._memory_bytes < _MAX_MEMORY_BYTES:
                self._memory_entries[key] = content
                self._memory_bytes += len(content)
        if database_entries:
            with self._database.write_transaction() as connection:
                cache_table.insert_entries(connection, source_hash, database_entries)

    def _delete_stale_entries(self) -> None:
        has_deleted = True
        while has_deleted:
            with self._database.write_transaction() as connection:
                has_deleted = cache_table.delete_stale_entries(
                    connection, [self._model_hash, self._encoder_hash], self._chunk_size
                )


def _hash_parts(*parts: str | None) -> str:
    return hashlib.sha256(orjson.dumps([_ENTRY_FORMAT, *parts])).hexdigest()[:_GRAPH_HASH_LENGTH]
