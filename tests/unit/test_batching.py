"""The dynamic batcher, with a stub in place of the model."""

import asyncio
import threading
from contextlib import closing
from dataclasses import dataclass, field

import pytest

from slotscout.domain.parses import DialogueContext
from slotscout.errors import OverloadedError
from slotscout.pipeline.batching import DynamicBatcher

TIMEOUT_S = 10
NO_CONTEXT = DialogueContext()
# Each such text fills a CPU batch.
LONG_TEXT_LENGTH = 1_000
LONG_TEXT = "a" * LONG_TEXT_LENGTH
LONG_BLOCKING_TEXT = "block".ljust(LONG_TEXT_LENGTH)


@dataclass
class ParseCall:
    texts: list[str]
    contexts: list[DialogueContext]
    is_only_request: bool
    thread: threading.Thread


@dataclass
class StubParser:
    """Parses a text as `(version, text)`. It waits for `resumed` at "block", and fails for "fail"."""

    version: int = 1
    device: str = "cpu"
    calls: list[ParseCall] = field(default_factory=list)
    finished_texts: list[str] = field(default_factory=list)
    blocked: threading.Event = field(default_factory=threading.Event)
    resumed: threading.Event = field(default_factory=threading.Event)

    @property
    def batches(self):
        return [call.texts for call in self.calls]

    def parse_texts(self, texts, contexts, is_only_request, check_cancelled):
        self.calls.append(ParseCall(list(texts), list(contexts), is_only_request, threading.current_thread()))
        if any(text.startswith("block") for text in texts):
            self.blocked.set()
            assert self.resumed.wait(TIMEOUT_S)
        check_cancelled()
        self.finished_texts += texts
        if "fail" in texts:
            raise RuntimeError("inference failed")
        return [(self.version, text) for text in texts]


@pytest.fixture
def parser():
    return StubParser()


@pytest.fixture
def recorded_stages():
    return []


@pytest.fixture
def create_batcher(recorded_stages):
    def create_closing_batcher(max_request_count=100, max_character_count=10**6, worker_count=1):
        batcher = DynamicBatcher(
            max_request_count,
            max_character_count,
            lambda stage, _: recorded_stages.append(stage),
            worker_count,
        )
        return closing(batcher)

    return create_closing_batcher


def run_with_timeout(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, TIMEOUT_S))


def start_request(batcher, parser, texts, context=NO_CONTEXT):
    return asyncio.create_task(batcher.parse_texts(parser, texts, context))


async def block_worker(batcher, parser, texts=("block", "block")):
    """Start a request that occupies a worker until `parser.resumed` is set, and return its task."""
    task = start_request(batcher, parser, texts)  # a single short text would run on the event loop
    assert await asyncio.to_thread(parser.blocked.wait, TIMEOUT_S)
    return task


def test_parse_texts_with_one_short_text_on_idle_server_runs_on_event_loop(
    create_batcher, parser, recorded_stages
):
    with create_batcher() as batcher:
        assert run_with_timeout(batcher.parse_texts(parser, ["hi"], NO_CONTEXT)) == [(1, "hi")]
    [call] = parser.calls
    assert call.thread is threading.current_thread()
    assert call.is_only_request
    assert recorded_stages == ["queue", "model"]


def test_parse_texts_with_one_long_text_runs_on_worker(create_batcher, parser):
    with create_batcher() as batcher:
        run_with_timeout(batcher.parse_texts(parser, ["a" * 200], NO_CONTEXT))
    [call] = parser.calls
    assert call.thread is not threading.current_thread()


@pytest.mark.parametrize("worker_count", [1, 3])
def test_parse_texts_with_large_request_splits_it_and_keeps_order(create_batcher, parser, worker_count):
    texts = [str(index) * (index * 37 % 90) for index in range(300)]
    with create_batcher(worker_count=worker_count) as batcher:
        parses = run_with_timeout(batcher.parse_texts(parser, texts, NO_CONTEXT))
    assert parses == [(1, text) for text in texts]
    assert max(len("".join(batch)) for batch in parser.batches) < 5 * LONG_TEXT_LENGTH < len("".join(texts))


def test_parse_texts_with_many_short_texts_starts_with_large_chunks_and_ends_with_small_ones(
    create_batcher, parser
):
    with create_batcher(worker_count=1) as batcher:
        run_with_timeout(batcher.parse_texts(parser, ["a" * 40] * 1_000, NO_CONTEXT))
    batch_sizes = [len(batch) for batch in parser.batches]
    assert (batch_sizes[0], batch_sizes[-2]) == (80, 20)


def test_parse_texts_with_concurrent_requests_batches_them_with_their_contexts(create_batcher, parser):
    city_context = DialogueContext(("city",))

    async def send_requests(batcher):
        first = start_request(batcher, parser, ["a", "bb"])
        second = start_request(batcher, parser, ["c"], city_context)
        return await asyncio.gather(first, second)

    with create_batcher() as batcher:
        assert run_with_timeout(send_requests(batcher)) == [[(1, "a"), (1, "bb")], [(1, "c")]]
    [call] = parser.calls
    assert call.contexts == [city_context, NO_CONTEXT, NO_CONTEXT]
    assert not call.is_only_request


@pytest.mark.parametrize("short_texts", [["hi"], ["hi", "there"]], ids=["event loop", "worker"])
def test_parse_texts_with_short_request_does_not_wait_for_long_one(create_batcher, parser, short_texts):
    async def send_requests(batcher):
        large = await block_worker(batcher, parser, [LONG_BLOCKING_TEXT] * 20)
        parses = await batcher.parse_texts(parser, short_texts, NO_CONTEXT)
        parser.resumed.set()
        await large
        return parses

    with create_batcher() as batcher:
        assert run_with_timeout(send_requests(batcher)) == [(1, text) for text in short_texts]


def test_parse_texts_with_short_request_pending_continues_long_one_on_one_worker(create_batcher, parser):
    async def send_requests(batcher):
        blocking = await block_worker(batcher, parser)
        await batcher.parse_texts(parser, [LONG_TEXT] * 200, NO_CONTEXT)
        parser.resumed.set()
        await blocking

    with create_batcher(worker_count=4) as batcher:
        run_with_timeout(send_requests(batcher))
    assert len({call.thread for call in parser.calls if LONG_TEXT in call.texts}) == 1


def test_parse_texts_with_medium_request_overtakes_large_ones(create_batcher, parser):
    async def send_requests(batcher):
        blocking = await block_worker(batcher, parser, [LONG_BLOCKING_TEXT])
        requests = [start_request(batcher, parser, [LONG_TEXT * 10] * 5) for _ in range(10)]
        requests.append(start_request(batcher, parser, [LONG_TEXT] * 3))
        await asyncio.sleep(0)
        parser.resumed.set()
        await asyncio.gather(blocking, *requests)

    with create_batcher() as batcher:
        run_with_timeout(send_requests(batcher))
    assert parser.batches[1:4] == [[LONG_TEXT]] * 3


def test_parse_texts_with_endless_smaller_requests_finishes_large_one(create_batcher, parser):
    async def send_smaller_requests(batcher, large):
        while not large.done():
            await batcher.parse_texts(parser, [LONG_TEXT], NO_CONTEXT)

    async def send_requests(batcher):
        large = start_request(batcher, parser, [LONG_TEXT * 10] * 5)
        await asyncio.gather(*(send_smaller_requests(batcher, large) for _ in range(20)))
        return await large

    with create_batcher() as batcher:
        assert len(run_with_timeout(send_requests(batcher))) == 5


def test_parse_texts_without_texts_returns_no_parses(create_batcher, parser):
    with create_batcher() as batcher:
        assert run_with_timeout(batcher.parse_texts(parser, [], NO_CONTEXT)) == []


def test_parse_texts_during_hot_reload_never_mixes_model_versions(create_batcher, parser):
    new_parser = StubParser(version=2)

    async def send_requests(batcher):
        requests = [(parser, "a"), (parser, "b"), (new_parser, "c"), (parser, "d")]
        return await asyncio.gather(*(start_request(batcher, model, [text]) for model, text in requests))

    with create_batcher() as batcher:
        assert run_with_timeout(send_requests(batcher)) == [[(1, "a")], [(1, "b")], [(2, "c")], [(1, "d")]]
    assert new_parser.batches == [["c"]]


def test_parse_texts_with_cancelled_request_in_batch_gives_others_their_parses(create_batcher, parser):
    async def send_requests(batcher):
        cancelled = start_request(batcher, parser, ["block", "block"])
        remaining = start_request(batcher, parser, ["b"])
        assert await asyncio.to_thread(parser.blocked.wait, TIMEOUT_S)
        cancelled.cancel()
        parser.resumed.set()
        return await remaining

    with create_batcher() as batcher:
        assert run_with_timeout(send_requests(batcher)) == [(1, "b")]
    assert parser.batches == [["b", "block", "block"]]


def test_parse_texts_when_cancelled_abandons_running_chunk_and_starts_no_other(create_batcher, parser):
    async def send_requests(batcher):
        large = await block_worker(batcher, parser, [LONG_BLOCKING_TEXT] * 20)
        large.cancel()
        parser.resumed.set()
        await batcher.parse_texts(parser, [LONG_TEXT], NO_CONTEXT)

    with create_batcher() as batcher:
        run_with_timeout(send_requests(batcher))
    assert parser.batches == [[LONG_BLOCKING_TEXT], [LONG_TEXT]]
    assert parser.finished_texts == [LONG_TEXT]


def test_parse_texts_when_one_text_raises_fails_only_its_request(create_batcher, parser):
    async def send_requests(batcher):
        requests = [start_request(batcher, parser, [text]) for text in ("a", "fail", "later")]
        return await asyncio.gather(*requests, return_exceptions=True)

    with create_batcher() as batcher:
        first_parses, error, last_parses = run_with_timeout(send_requests(batcher))
    assert parser.batches[0] == ["a", "fail", "later"]
    assert (first_parses, str(error), last_parses) == ([(1, "a")], "inference failed", [(1, "later")])


@pytest.mark.parametrize(
    ("limits", "long_request_count"), [({"max_character_count": 3_500}, 3), ({"max_request_count": 10}, 9)]
)
def test_parse_texts_at_limit_of_long_requests_admits_only_short_ones(
    create_batcher, parser, limits, long_request_count
):
    async def send_requests(batcher):
        requests = [start_request(batcher, parser, [LONG_BLOCKING_TEXT]) for _ in range(long_request_count)]
        await asyncio.sleep(0)
        with pytest.raises(OverloadedError):
            await batcher.parse_texts(parser, [LONG_TEXT], NO_CONTEXT)
        assert await batcher.parse_texts(parser, ["hi"], NO_CONTEXT) == [(1, "hi")]
        parser.resumed.set()
        await asyncio.gather(*requests)
        return await batcher.parse_texts(parser, [LONG_TEXT] * 5, NO_CONTEXT)

    with create_batcher(**limits) as batcher:
        assert len(run_with_timeout(send_requests(batcher))) == 5


def test_parse_texts_at_request_limit_raises_overloaded_until_a_request_ends(create_batcher, parser):
    async def send_requests(batcher):
        blocking = await block_worker(batcher, parser)
        with pytest.raises(OverloadedError) as error_info:
            await batcher.parse_texts(parser, ["rejected"], NO_CONTEXT)
        assert error_info.value.code == "overloaded"
        parser.resumed.set()
        await blocking
        return await batcher.parse_texts(parser, ["accepted"], NO_CONTEXT)

    with create_batcher(max_request_count=1) as batcher:
        assert run_with_timeout(send_requests(batcher)) == [(1, "accepted")]


def test_parse_texts_with_one_worker_blocked_uses_another(create_batcher, parser):
    async def send_requests(batcher):
        blocking = await block_worker(batcher, parser)
        parses = await batcher.parse_texts(parser, ["a"], NO_CONTEXT)
        assert not blocking.done()
        parser.resumed.set()
        await blocking
        return parses

    with create_batcher(worker_count=2) as batcher:
        assert run_with_timeout(send_requests(batcher)) == [(1, "a")]
