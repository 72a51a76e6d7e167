"""Detection of the format of a text file or of an export with several files, by its content."""

from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from slotscout.data.archives import FileTree
from slotscout.data.dataset import Dataset
from slotscout.data.directories import YAML_SUFFIXES
from slotscout.data.formats import (
    alexa,
    clu,
    conll,
    dialogflow,
    jsonl,
    label_studio,
    lex,
    luis,
    rasa,
    snips,
    spacy,
)
from slotscout.data.lines import DocumentLines
from slotscout.data.records import parse_json

ExportReader = Callable[[FileTree, Dataset], None]

# The files and directories in the root of a Dialogflow agent, a Lex bot and a Lex locale.
_EXPORT_ENTRY_NAMES = {
    *("agent", "package", "intents", "entities"),
    *("bot", "botlocales", "botlocale", "slottypes", "customvocabulary"),
}
UNKNOWN_FORMAT_MESSAGE = (
    "the format is not recognized; expected JSON Lines whose records have a `text`, a table with the columns "
    "`text` and `intent`, CoNLL, a file of Rasa, Snips, LUIS, CLU, Alexa, Label Studio, doccano, Prodigy or "
    "spaCy, or the whole directory or zip of a Dialogflow ES agent or a Lex V2 bot"
)


def find_exports(paths: Sequence[PurePosixPath]) -> dict[PurePosixPath, ExportReader]:
    """Return the reader for the root directory of every export that some of `paths` belong to."""
    return {
        **dict.fromkeys(dialogflow.find_agent_roots(paths), dialogflow.read_agent),
        **dict.fromkeys(lex.find_bot_roots(paths), lex.read_bot),
    }


def is_export_file(relative_path: PurePosixPath) -> bool:
    """Return whether a file under the root of an export is a part of it, as opposed to one of the user's own."""
    return relative_path.parts[0].lower().removesuffix(".json") in _EXPORT_ENTRY_NAMES


def read_text_file(path: Path, lines: DocumentLines, dataset: Dataset) -> bool:
    """Detect the format of `lines`, and read them into `dataset`. Return whether the format is recognized."""
    non_blank_texts = [line.text for line in lines if not line.is_blank]
    if not non_blank_texts:
        return False
    if rasa.is_rasa_markdown(lines):
        rasa.read_rasa_markdown(lines, dataset)
    elif YAML_SUFFIXES.isdisjoint(path.suffixes) and conll.is_conll(lines):
        conll.read_conll(lines, dataset)
    elif path.suffix == ".md":
        return rasa.is_rasa_stories(lines)  # A Rasa file without examples, as opposed to a README.
    elif jsonl.is_jsonl(non_blank_texts):
        jsonl.read_jsonl(lines, dataset)
    elif non_blank_texts[0].lstrip().startswith(("{", "[")) or ".json" in path.suffixes:
        return _read_json_document(path, lines, dataset)
    elif ".jsonl" in path.suffixes:
        jsonl.read_jsonl(lines, dataset)
    elif rasa.is_rasa_yaml(lines):
        rasa.read_rasa_yaml(lines, dataset)
    else:
        return False
    return True


def _read_json_document(path: Path, lines: DocumentLines, dataset: Dataset) -> bool:
    """Read a file that is a single JSON object or array. Return whether its structure is recognized."""
    document = parse_json(lines)
    match document:
        case {"rasa_nlu_data": nlu_data}:
            rasa.read_rasa_json(nlu_data, lines, dataset)
        case {"intents": dict(), "entities": dict()}:
            snips.read_snips(document, lines, dataset)
        case {"utterances": list()}:
            luis.read_luis(document, lines, dataset)
        case {"assets": {"utterances": _}}:
            clu.read_project(document, lines, dataset)
        case {"interactionModel": {"languageModel": language_model}} | {"languageModel": language_model}:
            alexa.read_alexa(language_model, lines, dataset)
        case {"metaData": {"fileFormat": "LexJson"}} | {"metadata": {"fileFormat": "LexJson"}}:
            pass  # The manifest beside a Lex bot's directory.
        case _ if label_studio.is_export(document):
            label_studio.read_export(document, lines, dataset)
        case _ if clu.is_utterance_file(document):
            clu.read_utterance_file(document, lines, dataset)
        case [{"paragraphs": list()}, *_]:
            spacy.read_spacy_corpus(document, lines, dataset)
        case {"annotations": list(records), "classes": list()}:  # spaCy records with a list of labels
            jsonl.read_records((record for record in records if record), lines, dataset)
        case [{"text": _} | {"data": str()} | [str(), dict()], *_]:  # an array of records
            jsonl.read_records(document, lines, dataset)
        case {"text": _} | [str(), dict()]:  # JSON Lines with a single record
            jsonl.add_record(dataset, lines[0], document)
        case _ if ".jsonl" in path.suffixes:
            jsonl.add_record(dataset, lines[0], document)
        case _:
            return False
    return True
