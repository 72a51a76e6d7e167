"""The command `python -m slotscout_training.tagger_training`."""

from collections.abc import Sequence
from pathlib import Path

import click

from slotscout.data.loader import load_dataset
from slotscout.errors import SlotscoutError
from slotscout.settings import load_settings
from slotscout_training.model.devices import prepare_training_device
from slotscout_training.model.encoders import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from slotscout_training.progress import show_progress_bar
from slotscout_training.tagger.weights import PACKAGED_FILES, save_network
from slotscout_training.tagger_training.trainer import train_tagger

_ENGLISH_DATASETS = (
    "sgd",
    "topv2-sample",
    "multidogo-airline",
    "multidogo-fastfood",
    "restaurants8k",
    "camrest676",
    "snips",
    "massive-en",
    "nlupp-banking",
    "multidogo-finance",
)
_DATASETS_BY_ENCODER = {
    ENGLISH_ENCODER: _ENGLISH_DATASETS,
    MULTILINGUAL_ENCODER: (*_ENGLISH_DATASETS, "massive-de", "massive-ja", "massive-zh"),
}


@click.command()
@click.argument("data_directory", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("dataset_names", metavar="[DATASET]...", nargs=-1)
@click.option("--multilingual", is_flag=True, help="Start from the multilingual encoder.")
@click.option(
    "--output",
    "output_path",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="The file to write. Default: the packaged one.",
)
def main(
    data_directory: Path, dataset_names: Sequence[str], multilingual: bool, output_path: Path | None
) -> None:
    """Train the span tagger on DATA_DIRECTORY/DATASET/train.jsonl.gz, by default for the packaged datasets."""
    encoder_name = MULTILINGUAL_ENCODER if multilingual else ENGLISH_ENCODER
    output_path = output_path or PACKAGED_FILES[encoder_name]
    if not output_path.parent.is_dir():
        raise click.BadParameter(f"There is no directory {output_path.parent}.", param_hint="--output")
    try:
        write_tagger(
            data_directory, dataset_names or _DATASETS_BY_ENCODER[encoder_name], encoder_name, output_path
        )
    except SlotscoutError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Wrote {output_path}")


def write_tagger(
    data_directory: Path, dataset_names: Sequence[str], encoder_name: str, output_path: Path
) -> None:
    """Train a tagger on the training files of `dataset_names`, and save it."""
    datasets = []
    for name in dataset_names:
        dataset = load_dataset([data_directory / name / "train.jsonl.gz"])
        dataset.raise_for_errors()
        datasets.append(dataset.examples)
    device = prepare_training_device(load_settings().device)
    with show_progress_bar() as progress:
        save_network(train_tagger(encoder_name, datasets, device, progress), output_path)
