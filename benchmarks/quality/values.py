"""The accuracy and the speed of the built-in values."""

import gc
import gzip
import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from math import isclose
from pathlib import Path
from statistics import fmean, median, quantiles
from typing import Any, Literal

from benchmarks.support.command import benchmark_command
from benchmarks.support.reporting import Row, print_table
from benchmarks.support.splits import load_benchmark_split
from benchmarks.support.workspace import Workspace
from slotscout.domain.examples import Example
from slotscout.domain.parses import BuiltinEntity, DialogueContext, ResolvedValue
from slotscout.text.spans import Span
from slotscout.values.analysis import Analysis
from slotscout.values.grammar import load_grammar

Outcome = Literal["right", "null", "wrong"]

OUTCOMES: tuple[Outcome, ...] = ("right", "null", "wrong")
# The kinds of built-in entity that count as finding a gold slot, by the slot's type.
KINDS_BY_SLOT_TYPE = {
    **dict.fromkeys(("date", "date_from", "date_to"), ("date", "date_range")),
    **dict.fromkeys(("time", "time_from", "time_to"), ("time",)),
    "amount_of_money": ("money",),
}
REPEATED_TEXTS = (
    "7",
    "1 ",
    "1,",
    "1-",
    "one ",
    "one hundred and ",
    "may 3 to ",
    "1 hour ",
    "$1 ",
    "a.",
    "a@",
)


@benchmark_command
def main(data_directory: Path, workspace: Workspace) -> None:
    """Score the built-in values on the specs in `values`, and on `nlupp-banking` and `restaurants8k`."""
    specs = load_specs(data_directory)
    print_table(["Specs", "Values", "Right", "Null or not found", "Wrong"], _iter_spec_rows(specs))

    splits = {name: load_benchmark_split(data_directory, name) for name in ("nlupp-banking", "restaurants8k")}
    print_table(
        ["Gold dates, times and amounts", "Values", "Overlapped by a built-in of their kind"],
        [
            [f"{name}, {subset}", len(overlaps), fmean(overlaps)]
            for name, split in splits.items()
            for subset, examples in (("train", split.train), ("dev and test", [*split.dev, *split.test]))
            if (overlaps := list(iter_overlaps(examples)))
        ],
    )

    gc.freeze()  # Otherwise the garbage collector's scans of the datasets and of PyTorch count too.
    texts_by_name = {name: [example.text for example in split.test] for name, split in splits.items()}
    texts_by_name["values, English"] = [spec["text"] for spec in specs if spec["locale"] == "en_US"]
    print_table(
        ["Utterances", "Median CPU time, ms", "99th percentile, ms"], _iter_latency_rows(texts_by_name)
    )
    print_table(
        ["Repeated text", "1,000 characters, ms", "10,000 characters, ms"],
        [
            [f"`{text}`", *(f"{measure_cpu_ms((text * length)[:length]):.1f}" for length in (1_000, 10_000))]
            for text in REPEATED_TEXTS
        ],
    )


def load_specs(data_directory: Path) -> list[dict[str, Any]]:
    with gzip.open(data_directory / "values" / "dev.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def find_entities(text: str, locale: str = "en_US", now: datetime | None = None) -> list[BuiltinEntity]:
    return Analysis(load_grammar(locale), text, DialogueContext(reference_time=now)).entities


def iter_outcomes(spec: dict[str, Any]) -> Iterator[tuple[dict[str, Any], Outcome]]:
    """Yield each gold value of `spec` with what the built-in entities of its kind that overlap it make of it."""
    entities = find_entities(spec["text"], spec["locale"], datetime.fromisoformat(spec["reference_time"]))
    for gold in spec["values"]:
        matches = [
            any(_is_same_value(entity.resolved, accepted) for accepted in gold["accepted"])
            for entity in entities
            if entity.entity == gold["kind"]
            and entity.resolved is not None
            and entity.overlaps(Span(gold["start"], gold["end"]))
        ]
        yield gold, "null" if not matches else "right" if all(matches) else "wrong"


def _is_same_value(value: ResolvedValue, accepted: Any) -> bool:
    """Compare two values. An accepted currency of None means that the spec gives no ISO code."""
    if isinstance(value, dict):
        has_same_currency = accepted["currency"] in (None, value["currency"])
        return has_same_currency and _is_same_value(value["amount"], accepted["amount"])
    return isclose(value, accepted) if isinstance(value, int | float) else bool(value == accepted)


def _iter_spec_rows(specs: Sequence[dict[str, Any]]) -> Iterator[Row]:
    counts: dict[tuple[bool, str], Counter[Outcome]] = defaultdict(Counter)
    for spec in specs:
        for gold, outcome in iter_outcomes(spec):
            counts[gold["kind"] == "number", spec["locale"]][outcome] += 1
    for (is_number, locale), outcomes in sorted(counts.items()):
        name = f"{locale}, {'numbers' if is_number else 'money, dates, times and durations'}"
        yield [name, outcomes.total(), *(outcomes[outcome] / outcomes.total() for outcome in OUTCOMES)]


def iter_overlaps(examples: Sequence[Example]) -> Iterator[bool]:
    """Yield whether each gold date, time and amount overlaps a built-in entity of its kind."""
    for example in examples:
        if slots := [slot for slot in example.slots if slot.type in KINDS_BY_SLOT_TYPE]:
            entities = find_entities(example.text)
            for slot in slots:
                yield slot.overlaps_any(
                    entity for entity in entities if entity.entity in KINDS_BY_SLOT_TYPE[slot.type]
                )


def measure_cpu_ms(text: str) -> float:
    start_time = time.thread_time()
    find_entities(text)
    return 1_000 * (time.thread_time() - start_time)


def _iter_latency_rows(texts_by_name: dict[str, list[str]]) -> Iterator[Row]:
    for name, texts in texts_by_name.items():
        latencies_ms = list(map(measure_cpu_ms, texts))
        yield [name, f"{median(latencies_ms):.3f}", f"{quantiles(latencies_ms, n=100)[-1]:.2f}"]


if __name__ == "__main__":
    main()
