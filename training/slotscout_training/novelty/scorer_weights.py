"""Reads and writes `scorer_weights.json`, the novelty scorer weights that every new model is given."""

from importlib.resources import files
from pathlib import Path
from typing import Final, Literal

from pydantic import BaseModel, ConfigDict

from slotscout.novelty.scorer import ScorerWeights

# "cold" weights serve a model until it is adapted to traffic. Only "adapted" weights use the traffic features.
ScorerMode = Literal["cold", "adapted"]

SCORER_WEIGHTS_FILE: Final = files(__package__) / "scorer_weights.json"


class ScorerProvenance(BaseModel):
    """What the weights were trained on."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    splits: tuple[str, ...]
    """The split of each training episode: a dataset, and the seed of its random draw of novel types."""
    seed: int
    """The seed of each episode's model, and of the first scorer of each ensemble."""


class ScorerWeightsFile(BaseModel):
    """The content of `scorer_weights.json`. `python -m slotscout_training.scorer_training` produces it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    provenance: ScorerProvenance
    modes: dict[ScorerMode, ScorerWeights]


def read_scorer_weights_file() -> ScorerWeightsFile:
    """Read the file that is shipped with the package."""
    return ScorerWeightsFile.model_validate_json(SCORER_WEIGHTS_FILE.read_bytes(), by_name=False)


def load_scorer_weights(mode: ScorerMode) -> ScorerWeights:
    """Return the shipped weights for `mode`. The same weights serve every domain."""
    return read_scorer_weights_file().modes[mode]


def write_scorer_weights_file(content: ScorerWeightsFile, path: Path) -> None:
    """Write `content` to `path` with one line per feature, so that changes are easy to compare."""
    text = content.model_dump_json(exclude_defaults=True).replace('],"', '],\n"').replace('},"', '},\n"')
    path.write_text(text + "\n", encoding="utf-8")
