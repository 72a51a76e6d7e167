"""Warnings about the parts of a parse request that have no effect."""

from collections.abc import Collection, Iterator
from itertools import islice

from slotscout.api.schemas.base import LenientModel
from slotscout.text.spelling import find_similar_name

# Rasa and its clients send these with every message.
_RASA_FIELDS = frozenset(("message_id", "metadata", "sender", "sender_id", "token"))
_MAX_WARNINGS = 10
_MAX_NAME_CHARACTERS = 50
_MIN_NAME_SIMILARITY = 0.6


def describe_unknown_fields(request: LenientModel) -> Iterator[str]:
    names = (name for name in request.model_extra or () if name not in _RASA_FIELDS)
    for name in islice(names, _MAX_WARNINGS):
        yield f"{name[:_MAX_NAME_CHARACTERS]!r} is not a field of this request, and is ignored."


def describe_unknown_slots(requested_slots: Collection[str], known_names: Collection[str]) -> Iterator[str]:
    names = (name for name in dict.fromkeys(requested_slots) if name not in known_names)
    for name in islice(names, _MAX_WARNINGS):
        short_name = name[:_MAX_NAME_CHARACTERS]
        message = f"requested_slots: the model has no slot type {short_name!r}, so it cannot be filled."
        similar_name = find_similar_name(short_name, known_names, _MIN_NAME_SIMILARITY)
        yield f"{message} Did you mean {similar_name!r}?" if similar_name else message
