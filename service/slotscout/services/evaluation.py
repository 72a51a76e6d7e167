"""Evaluation of a stored or exported model, and cross-validation. Neither stores anything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Self

from slotscout.bundle.archive import Archive
from slotscout.domain.evaluation import evaluate_parses
from slotscout.domain.evaluation_report import EvaluationReport
from slotscout.domain.examples import Example, TrainingData
from slotscout.domain.folds import split_into_folds
from slotscout.domain.labels import Labels
from slotscout.domain.memorized_examples import hash_input
from slotscout.domain.parses import Parse
from slotscout.domain.rules import Rules
from slotscout.errors import InvalidInputError
from slotscout.pipeline.archive_loading import load_archive_parser
from slotscout.pipeline.parser import Parser
from slotscout.services.model_registry import select_model
from slotscout.services.project import Project
from slotscout.settings import Settings
from slotscout.storage.examples import load_training_data

# Receives the index of a fold and the data of the other folds, and returns a model that is trained on that data.
FoldTrainer = Callable[[int, TrainingData], Parser]


@dataclass(frozen=True)
class EvaluatedModel:
    """A loaded model, and the `hash_input` of each text that it was trained on or has memorized."""

    parser: Parser
    training_keys: frozenset[str]

    @classmethod
    def from_version(cls, project: Project, version: int | None) -> Self:
        """Load `version`, or the active version if it is None."""
        model = select_model(project, version)
        training_data = None
        if model.training_set_id is not None:
            with project.database.read_transaction() as connection:
                training_data = load_training_data(connection, model.training_set_id)
        return cls._from_parser(project.load_parser(model), training_data)

    @classmethod
    def from_archive(cls, path: Path, settings: Settings) -> Self:
        archive = Archive.open(path)
        return cls._from_parser(load_archive_parser(archive, settings), archive.read_training_data())

    @classmethod
    def _from_parser(cls, parser: Parser, training_data: TrainingData | None) -> Self:
        training_keys = (
            hash_input(example.text) for example in (training_data.train if training_data else ())
        )
        return cls(parser, frozenset(chain(parser.memorized_examples, training_keys)))

    def is_training_sentence(self, example: Example) -> bool:
        keys = (hash_input(example.text), hash_input(example.text, example.requested_slots))
        return not self.training_keys.isdisjoint(keys)


def evaluate_model(
    model: EvaluatedModel, examples: Sequence[Example], *, unseen_only: bool = False
) -> EvaluationReport:
    """Score the parses that the service would return. `unseen_only` skips the model's training sentences.

    Raises `InvalidInputError` if that leaves no example.
    """
    parser, labels = model.parser, model.parser.labels
    unseen_indices = [
        index for index, example in enumerate(examples) if not model.is_training_sentence(example)
    ]
    unseen_examples = [examples[index] for index in unseen_indices]
    if unseen_only and not unseen_examples:
        raise InvalidInputError(
            "invalid_data",
            "Every example is a training sentence of the model. Use other texts, or --cross-validate.",
        )
    scored_examples = unseen_examples if unseen_only else examples
    parses = parser.parse_utterances(scored_examples)
    unseen_evaluation = None
    if 0 < len(unseen_examples) < len(scored_examples):
        unseen_parses = [parses[index] for index in unseen_indices]
        unseen_evaluation = evaluate_parses(unseen_examples, unseen_parses, labels.slot_types, labels.intents)
    return replace(
        EvaluationReport.from_parses(scored_examples, parses, labels),
        model_version=parser.version,
        training_sentence_count=len(examples) - len(unseen_examples),
        unseen_evaluation=unseen_evaluation,
        are_training_sentences_skipped=unseen_only,
    )


def cross_validate(
    examples: Sequence[Example], rules: Rules, fold_count: int, seed: int, train_fold: FoldTrainer
) -> EvaluationReport:
    """Parse each fold with a model that is trained on the others, and score all the parses together.

    The labels of all `examples` count as known, so a label that one fold has alone is an error there.
    """
    labels = Labels().extend_labels(examples)
    folds = split_into_folds(examples, fold_count, seed)
    parses: list[Parse] = []
    fold_evaluations = []
    for fold_index, fold in enumerate(folds):
        training_examples = list(chain(*folds[:fold_index], *folds[fold_index + 1 :]))
        fold_parses = train_fold(fold_index, TrainingData(training_examples, (), rules)).parse_utterances(
            fold
        )
        fold_evaluations.append(evaluate_parses(fold, fold_parses, labels.slot_types, labels.intents))
        parses += fold_parses
    report = EvaluationReport.from_parses(list(chain(*folds)), parses, labels)
    return replace(report, fold_evaluations=fold_evaluations)
