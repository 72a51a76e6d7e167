"""The JSON corpus format of spaCy 2. Its `[text, annotations]` records are read by `jsonl`."""

from collections.abc import Sequence

from pydantic import BaseModel

from slotscout.data.dataset import Dataset
from slotscout.data.formats.categories import Categories, select_intent
from slotscout.data.formats.conll import TaggedToken, add_tagged_example, create_spacy_tokens
from slotscout.data.lines import DocumentLines, SourceLocation
from slotscout.data.records import validate_record


class _Token(BaseModel):
    orth: str
    ner: str | None = None


class _Sentence(BaseModel):
    tokens: list[_Token]


class _Paragraph(BaseModel):
    raw: str | None = None
    sentences: list[_Sentence] = []
    cats: Categories = {}


class _Document(BaseModel):
    paragraphs: list[_Paragraph]


def read_spacy_corpus(raw_documents: Sequence[object], lines: DocumentLines, dataset: Dataset) -> None:
    """Add the paragraphs of `raw_documents`, which were parsed from `lines`, to `dataset`."""
    for raw_document in raw_documents:
        for paragraph in validate_record(_Document, raw_document, lines[0].source).paragraphs:
            for tokens in filter(None, _split_paragraph(paragraph)):
                location = SourceLocation(lines, tokens[0].text)
                with dataset.collect_errors():
                    intent = select_intent(dataset, location, list(paragraph.cats))
                    add_tagged_example(dataset, location, tokens, intent, paragraph.raw)


def _split_paragraph(paragraph: _Paragraph) -> list[list[TaggedToken]]:
    """Return the tokens of every example: a sentence, or the whole paragraph if a category describes it."""
    sentences = [sentence.tokens for sentence in paragraph.sentences]
    if paragraph.cats:
        all_tokens = [token for tokens in sentences for token in tokens]
        sentences = [all_tokens or [_Token(orth=word) for word in (paragraph.raw or "").split()]]
    return [
        create_spacy_tokens([token.orth for token in tokens], [token.ner for token in tokens])
        for tokens in sentences
    ]
