"""Latency and throughput of the service, with traffic logging on, beside baselines. Run it on an idle machine."""

import math
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.support.baselines import Speed, measure_bare_encoder, measure_bert_base
from benchmarks.support.command import EXECUTABLE_PATH, benchmark_command
from benchmarks.support.installations import Installation
from benchmarks.support.load import run_load_test
from benchmarks.support.monitoring import read_memory_mb, read_process_memory_mb, wait_for_training_stage
from benchmarks.support.projects import open_project
from benchmarks.support.reporting import Row, print_table
from benchmarks.support.splits import load_benchmark_split
from benchmarks.support.timing import measure_duration_s, measure_median_latency_ms
from benchmarks.support.workspace import Workspace
from slotscout import load_model
from slotscout.data.formats.jsonl import format_jsonl
from slotscout.data.formats.rasa import format_rasa_yaml
from slotscout.domain.rules import Rules
from slotscout_training.local.server import find_free_port, run_local_service
from slotscout_training.scorer_training.splits import Split
from tests.support.rasa import RasaBot

WARMUP_DURATION_S = 1
LOAD_DURATION_S = 5
CONCURRENT_CONNECTION_COUNT = 16
LONG_TEXT_COUNT = 300
BULK_TEXT_COUNT = 10_000
TRAINING_START_TIMEOUT_S = 120

CURRENT = "slotscout"
RASA = "Rasa"
BERT = "BERT-base in PyTorch"

# The "short" and the "long" texts.
TextsByLength = Mapping[str, Sequence[str]]


@dataclass
class Report:
    """The results, to which every measurement adds."""

    speed_rows: list[Row] = field(default_factory=list)
    other_rows: list[Row] = field(default_factory=list)
    short_text_speeds: dict[str, Speed] = field(default_factory=dict)
    """By system."""
    bulk_rates: dict[str, dict[str, float]] = field(default_factory=dict)
    """Texts per second, by system and interface."""
    bare_encoder_rate: float = math.nan

    def add_speed(self, system: str, text_length: str, speed: Speed, concurrent_latency: str = "") -> None:
        if text_length == "short":
            self.short_text_speeds[system] = speed
        self.speed_rows.append(
            [
                system,
                text_length,
                f"{speed.median_ms:.2f} ms",
                f"{speed.texts_per_second:,.0f}",
                concurrent_latency,
            ]
        )

    def add_process(self, system: str, startup_s: float, memory_mb: float) -> None:
        self.other_rows.append([f"{system}, the service", f"ready in {startup_s:.1f} s, {memory_mb:.0f} MB"])

    def add_bulk_rate(
        self,
        system: str,
        interface: str,
        parse_texts: Callable[[Sequence[str]], object],
        texts: Sequence[str],
    ) -> None:
        rate = len(texts) / measure_duration_s(parse_texts, texts)
        self.bulk_rates.setdefault(system, {})[interface] = rate
        self.other_rows.append([f"{system}, {interface}", f"{rate:,.0f} per second"])

    def print_tables(self) -> None:
        concurrent_column = f"Median and p99, {CONCURRENT_CONNECTION_COUNT} connections"
        print_table(
            ["System", "Texts", "Median, one at a time", "Per second", concurrent_column], self.speed_rows
        )
        print_table(
            ["Measurement", "Result"],
            [
                *self.other_rows,
                ["The bare encoder on those texts", f"{self.bare_encoder_rate:,.0f} per second"],
            ],
        )
        ratios = [self._compute_ratios(system) for system in self.bulk_rates]
        print_table(
            ["Ratio", *self.bulk_rates],
            [[name, *(column.get(name) for column in ratios)] for name in ratios[0]],
        )

    def _compute_ratios(self, system: str) -> dict[str, str]:
        speed, ratios = self.short_text_speeds[system], {}
        for baseline in (RASA, BERT):
            if baseline_speed := self.short_text_speeds.get(baseline):
                ratios[f"Median `/parse`, against {baseline}"] = (
                    f"{baseline_speed.median_ms / speed.median_ms:.1f} times"
                )
        if rasa_speed := self.short_text_speeds.get(RASA):
            ratios[f"Requests per second, against {RASA}"] = (
                f"{speed.texts_per_second / rasa_speed.texts_per_second:.1f} times"
            )
        for interface, rate in self.bulk_rates[system].items():
            ratios[f"{interface}, of the bare encoder's rate"] = f"{rate / self.bare_encoder_rate:.0%}"
        return ratios


@click.option(
    "--rasa",
    "rasa_executable",
    type=EXECUTABLE_PATH,
    help="The `rasa` executable of Rasa 3.6, to time it too.",
)
@click.option(
    "--release",
    "release_executable",
    type=EXECUTABLE_PATH,
    help="The `slotscout` executable of another release, to time it too.",
)
@click.option(
    "--retrain/--no-retrain",
    "should_retrain",
    default=True,
    help="Whether to time requests during a retrain.",
)
@benchmark_command
def main(
    data_directory: Path,
    workspace: Workspace,
    rasa_executable: str | None,
    release_executable: str | None,
    should_retrain: bool,
) -> None:
    """Time the Snips model on its test utterances, and on the longest ones of woz-hotel."""
    split = load_benchmark_split(data_directory, "snips")
    texts = {"short": [example.text for example in split.test], "long": load_long_texts(data_directory)}
    bulk_texts = [example.text for example in split.train[:BULK_TEXT_COUNT]]
    report = Report()
    with workspace.copy_home(split, "train-only") as home:
        measure_installation(report, CURRENT, Installation(home), texts, bulk_texts)
        report.add_bulk_rate(CURRENT, "`parse_texts`", load_model(home).parse_texts, bulk_texts)
        measure_graph(report, home, texts, bulk_texts)
        if should_retrain:
            measure_latency_during_retrain(report, home, texts["short"])
    if release_executable:
        with copy_release_home(release_executable, split, workspace) as release:
            measure_installation(report, f"slotscout {release.read_version()}", release, texts, bulk_texts)
    if rasa_executable:
        measure_rasa(report, load_or_train_rasa(rasa_executable, split, workspace), texts)
    report.add_speed(BERT, "short", measure_bert_base(texts["short"]))
    report.print_tables()


def load_long_texts(data_directory: Path) -> list[str]:
    distinct_texts = {example.text for example in load_benchmark_split(data_directory, "woz-hotel").test}
    return sorted(distinct_texts, key=lambda text: (-len(text), text))[:LONG_TEXT_COUNT]


def measure_installation(
    report: Report, system: str, installation: Installation, texts: TextsByLength, bulk_texts: Sequence[str]
) -> None:
    """Time the service, with its default number of processes, and the `parse` command."""
    start_time = time.perf_counter()
    with installation.run_service() as client:
        startup_s = time.perf_counter() - start_time
        measure_endpoint(report, system, str(client.http.base_url.join("/parse")), texts)
        report.add_process(system, startup_s, read_memory_mb(client))
        report.add_bulk_rate(system, "`/parse/batch`", client.parse_texts, bulk_texts)
    report.add_bulk_rate(
        system,
        "`slotscout parse` with startup",
        lambda lines: installation.run_command("parse", input_lines=lines),
        bulk_texts,
    )


def measure_endpoint(report: Report, system: str, url: str, texts_by_length: TextsByLength) -> None:
    """Measure latency with one connection, and latency and throughput with concurrent connections."""
    for text_length, texts in texts_by_length.items():
        run_load_test(url, texts, connection_count=1, duration_s=WARMUP_DURATION_S)
        sequential = run_load_test(url, texts, connection_count=1, duration_s=LOAD_DURATION_S)
        concurrent = run_load_test(
            url, texts, connection_count=CONCURRENT_CONNECTION_COUNT, duration_s=LOAD_DURATION_S
        )
        failure_count = sequential.failure_count + concurrent.failure_count
        if failure_count:
            raise click.ClickException(f"{failure_count} requests to {url} failed.")
        speed = Speed(median_ms=sequential.median_ms, texts_per_second=concurrent.requests_per_second)
        report.add_speed(
            system, text_length, speed, f"{concurrent.median_ms:.1f} and {concurrent.p99_ms:.1f} ms"
        )


def measure_graph(
    report: Report, home: Path, texts_by_length: TextsByLength, bulk_texts: Sequence[str]
) -> None:
    """Time the ONNX graph in this process, as it runs for a single request on an idle server, and its encoder."""
    with open_project(home) as project:
        parser = project.load_parser(project.get_active_model(), is_serving=True)
        onnx_file = parser.bundle.read_graph(parser.manifest.cpu_graph_file)
    predictor = parser.low_latency_predictor or parser.predictor
    report.bare_encoder_rate = measure_bare_encoder(onnx_file, predictor, bulk_texts).texts_per_second
    run_graph = partial(predictor.graph, with_hidden_states=False)
    for text_length, texts in texts_by_length.items():
        median_ms = measure_median_latency_ms(
            run_graph, [predictor.tokenizer.encode_windows(text) for text in texts]
        )
        report.speed_rows.append(
            [f"slotscout's graph on {parser.device}", text_length, f"{median_ms:.2f} ms"]
        )
        report.add_speed("Its bare encoder", text_length, measure_bare_encoder(onnx_file, predictor, texts))


def measure_latency_during_retrain(report: Report, home: Path, texts: Sequence[str]) -> None:
    """Compare the p99 latency while the worker is idle with that while it trains."""
    with run_local_service(home, find_free_port()) as client:
        url = str(client.http.base_url.join("/parse"))

        def measure_p99_ms_by_connection_count() -> dict[int, float]:
            return {
                count: run_load_test(url, texts, connection_count=count, duration_s=LOAD_DURATION_S).p99_ms
                for count in (1, CONCURRENT_CONNECTION_COUNT)
            }

        idle_p99_ms = measure_p99_ms_by_connection_count()
        job = client.start_job("rebuild")
        wait_for_training_stage(client, job.id, TRAINING_START_TIMEOUT_S)
        training_p99_ms = measure_p99_ms_by_connection_count()
    for count in idle_p99_ms:
        latencies = f"{idle_p99_ms[count]:.1f} and {training_p99_ms[count]:.1f} ms"
        report.other_rows.append([f"p99 at concurrency {count}: idle, and during a retrain", latencies])


@contextmanager
def copy_release_home(executable: str, split: Split, workspace: Workspace) -> Iterator[Installation]:
    """Yield another release with a temporary copy of a home, in which that release has trained its own model."""
    version = Installation(workspace.directory, executable).read_version()
    release = Installation(workspace.get_cache_path(f"{split.name}.release-{version}"), executable)
    with TemporaryDirectory(dir=workspace.directory) as directory:
        if not any(release.home.glob("bundles/*")):
            training_path = Path(directory, "train.jsonl")
            training_path.write_text(format_jsonl(split.train), encoding="utf-8")
            release.run_command("train", training_path)
        yield replace(release, home=shutil.copytree(release.home, Path(directory, "home")))


def load_or_train_rasa(rasa_executable: str, split: Split, workspace: Workspace) -> RasaBot:
    """Return a bot that is trained on 70 examples per intent. More examples would only make Rasa slower."""
    bot = RasaBot(rasa_executable, workspace.get_cache_path("rasa-snips").absolute())
    if not any(bot.directory.glob("models/*")):
        bot.train_nlu(format_rasa_yaml(split.small_train, Rules()))
    return bot


def measure_rasa(report: Report, bot: RasaBot, texts: TextsByLength) -> None:
    start_time = time.perf_counter()
    with bot.run_server() as server:
        startup_s = time.perf_counter() - start_time
        measure_endpoint(report, RASA, str(server.http.base_url.join("/model/parse")), texts)
        report.add_process(RASA, startup_s, read_process_memory_mb(server.pid))


if __name__ == "__main__":
    main()
