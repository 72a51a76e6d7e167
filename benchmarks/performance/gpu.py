"""Checks and times the CUDA path. It needs the `gpu` and `train` extras, wrk and nvidia-smi."""

import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import click

from benchmarks.support.command import benchmark_command
from benchmarks.support.load import run_load_test
from benchmarks.support.projects import open_project
from benchmarks.support.reporting import Row, print_table
from benchmarks.support.splits import load_benchmark_split
from benchmarks.support.timing import measure_duration_s, measure_median_latency_ms
from benchmarks.support.workspace import Workspace
from slotscout import Client
from slotscout.pipeline.parser import Parser
from slotscout.system.polling import wait_until
from slotscout_training.export.inference_module import InferenceModule, create_torch_graph
from slotscout_training.local.server import find_free_port, run_local_service
from slotscout_training.model.checkpoint import load_checkpoint
from slotscout_training.model.devices import prepare_training_device
from slotscout_training.scorer_training.splits import Split
from tests.support.background_load import run_background_load

CONNECTION_COUNTS = (1, 16, 128)
LOAD_DURATION_S = 5
BATCH_SIZE = 250
BATCH_CONNECTIONS_PER_PROCESS = 6
STARTUP_TIMEOUT_S = 120
NEW_TYPE_EXAMPLE = {"text": "pay by voucher", "slots": [{"start": 7, "end": 14, "type": "payment_method"}]}


@click.option("--reloads", "reload_count", default=30, show_default=True, help="The number of hot reloads.")
@click.option(
    "--processes",
    "process_counts",
    type=click.IntRange(1),
    multiple=True,
    default=(4, 12),
    show_default=True,
    help="A number of serving processes whose throughput is measured. May be repeated.",
)
@benchmark_command
def main(
    data_directory: Path, workspace: Workspace, reload_count: int, process_counts: Sequence[int]
) -> None:
    """Train on Snips on a GPU, compare with PyTorch and the CPU, and serve through a retrain and hot reloads."""
    prepare_training_device("cuda")  # fails at once without a GPU
    split = load_benchmark_split(data_directory, "snips")
    model = workspace.load_or_train(split, "train-only")
    click.echo(f"Training took {model.training_s:.0f} s.\n")
    compare_runtimes(model.home, split)

    texts = [example.text for example in split.test]
    with (
        workspace.copy_home(split, "train-only") as home,
        run_local_service(home, find_free_port(), device="cuda", discover_min_spans="1000000") as client,
    ):
        measure_http(client, texts)
        measure_reloads(client, texts, reload_count)
    rows = [measure_processes(workspace, split, count) for count in process_counts]
    print_table(
        [
            "Processes",
            "`/parse` per second",
            "Utterances per second in batches",
            "The same without logging",
            "Failed",
            "GPU memory",
        ],
        rows,
    )


def compare_runtimes(home: Path, split: Split) -> None:
    """Print the in-process speed and accuracy of each runtime, and how often the GPU agrees with the CPU."""
    with open_project(home) as project:
        bundle = project.load_active_parser().bundle
        gpu_parser = Parser.load(bundle, project.settings.model_copy(update={"device": "cuda"}), version=1)
        cpu_parser = Parser.load(bundle, project.settings.model_copy(update={"device": "cpu"}), version=1)
    parsers = {
        "ONNX Runtime, CUDA": gpu_parser,
        "Eager PyTorch, CUDA": create_torch_parser(gpu_parser, split),
        "ONNX Runtime, CPU": cpu_parser,
    }
    single_texts = [[example.text] for example in split.test]
    batch_texts = [example.text for example in split.train]
    rows = [
        [
            name,
            f"{measure_median_latency_ms(parser.parse_texts, single_texts):.2f} ms",
            f"{len(batch_texts) / measure_duration_s(parser.parse_texts, batch_texts):,.0f}",
            parser.evaluate_examples(split.test).known_score.f1,
        ]
        for name, parser in parsers.items()
    ]
    print_table(["Runtime", "One utterance", "Utterances per second, in batches", "Slot F1"], rows)

    parse_pairs = zip(
        gpu_parser.parse_utterances(split.test), cpu_parser.parse_utterances(split.test), strict=True
    )
    agreement = fmean(gpu_parse.slots == cpu_parse.slots for gpu_parse, cpu_parse in parse_pairs)
    click.echo(f"The GPU and the CPU return the same slots for {agreement:.2%} of the test set.\n")


def create_torch_parser(parser: Parser, split: Split) -> Parser:
    """Return `parser` with its ONNX graph replaced by the same network in eager PyTorch."""
    network = load_checkpoint(parser.bundle).to("cuda")
    module = InferenceModule.from_examples(network, parser.predictor.tokenizer, split.train, split.dev)
    return replace(parser, predictor=replace(parser.predictor, graph=create_torch_graph(module)))


def measure_http(client: Client, texts: Sequence[str]) -> None:
    """Print the throughput and latency of `/parse` at each of `CONNECTION_COUNTS`."""
    url = str(client.http.base_url.join("/parse"))
    rows = []
    for count in CONNECTION_COUNTS:
        load = run_load_test(url, texts, connection_count=count, duration_s=LOAD_DURATION_S)
        latencies = [f"{load.median_ms:.1f} ms", f"{load.p99_ms:.1f} ms"]
        rows.append([count, f"{load.requests_per_second:,.0f}", *latencies, load.failure_count])
    print_table(["Connections", "Requests per second", "Median", "p99", "Failed"], rows)


def measure_processes(workspace: Workspace, split: Split, process_count: int) -> Row:
    """Return the throughput of a service with `process_count` processes, on texts that it was not trained on."""
    texts = [example.text for example in (*split.test, *split.dev)]
    with (
        workspace.copy_home(split, "train-only") as home,
        run_local_service(
            home, find_free_port(), "--no-worker", device="cuda", process_count=str(process_count)
        ) as client,
    ):
        log_path = home / "service.log"
        wait_until(
            lambda: log_path.read_text().count("Application startup complete") >= process_count,
            STARTUP_TIMEOUT_S,
        )
        url = str(client.http.base_url.join("/parse"))
        single_load = run_load_test(
            url, texts, connection_count=max(CONNECTION_COUNTS), duration_s=LOAD_DURATION_S
        )
        batch_loads = [
            run_load_test(
                f"{url}/batch",
                texts,
                connection_count=BATCH_CONNECTIONS_PER_PROCESS * process_count,
                duration_s=LOAD_DURATION_S,
                batch_size=BATCH_SIZE,
                should_log=should_log,
            )
            for should_log in (False, True)  # a backlog of log entries would slow the next measurement
        ]
        return [
            process_count,
            f"{single_load.requests_per_second:,.0f}",
            *(f"{BATCH_SIZE * load.requests_per_second:,.0f}" for load in reversed(batch_loads)),
            sum(load.failure_count for load in (single_load, *batch_loads)),
            f"{read_gpu_memory_mb():,} MB",
        ]


def measure_reloads(client: Client, texts: Sequence[str], reload_count: int) -> None:
    """Retrain, then alternate between the two versions while requests are sent, and print the GPU's memory use."""
    with run_background_load(client, texts) as statistics:
        client.request_json("POST", "/admin/examples", {"examples": [NEW_TYPE_EXAMPLE]})
        click.echo(f"A retrain took {measure_duration_s(client.run_job, 'retrain'):.0f} s.")
        memory_mb = []
        for reload_index in range(reload_count):
            client.activate_model(reload_index % 2 + 1)
            memory_mb.append(read_gpu_memory_mb())
    click.echo(f"GPU memory after each hot reload, in MB: {memory_mb}")
    click.echo(
        f"{statistics.failure_count} of {len(statistics.latencies_s):,} requests failed meanwhile, "
        f"and the slowest took {max(statistics.latencies_s):.2f} s."
    )


def read_gpu_memory_mb() -> int:
    """Return the memory that all processes use on the first GPU."""
    command = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(command))


if __name__ == "__main__":
    main()
