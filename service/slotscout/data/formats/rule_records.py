"""The synonyms, value lists and regexes that the JSON formats share."""

from collections.abc import Sequence

from pydantic import AliasChoices, BaseModel, Field

from slotscout.data.dataset import Dataset


class SynonymRecord(BaseModel):
    """A canonical value and its synonyms."""

    value: str = Field(validation_alias=AliasChoices("value", "canonicalForm"))
    synonyms: list[str] = Field([], validation_alias=AliasChoices("synonyms", "list"))


class RegexRecord(BaseModel):
    """A named regular expression."""

    name: str
    pattern: str = Field(validation_alias=AliasChoices("pattern", "regexPattern"))


def add_value_list(
    dataset: Dataset, name: str, records: Sequence[SynonymRecord], *, use_synonyms: bool = True
) -> None:
    """Add all values and synonyms to the lookup table `name`, and, if `use_synonyms`, add synonym rules."""
    for record in records:
        dataset.add_lookup(name, [record.value, *record.synonyms])
        if use_synonyms and record.synonyms:
            dataset.add_synonyms(record.value, record.synonyms, slot_type=name)


def add_list_entry(dataset: Dataset, slot_type: str, canonical_value: str, texts: Sequence[str]) -> None:
    """Add `texts` to the lookup table of `slot_type`, and make each resolve to `canonical_value`."""
    dataset.add_lookup(slot_type, texts)
    if any(text != canonical_value for text in texts):
        dataset.add_synonyms(canonical_value, texts, slot_type)
