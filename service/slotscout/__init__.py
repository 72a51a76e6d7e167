"""The slotscout service: parsing, storage and review, with an HTTP API and a command-line interface.

The names in `__all__` are the Python API. Each is imported on first use, so that importing the package is fast.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# ONNX Runtime reads this variable at import time; disabling telemetry afterwards is too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from slotscout.client.client import Client
    from slotscout.domain.parses import Entity, Intent, NovelSlot, Parse
    from slotscout.errors import SlotscoutError
    from slotscout.in_process import Model, load_model
    from slotscout.settings import Settings

__all__ = [
    "Client",
    "Entity",
    "Intent",
    "Model",
    "NovelSlot",
    "Parse",
    "Settings",
    "SlotscoutError",
    "load_model",
]

_MODULE_BY_NAME = {
    "Client": "slotscout.client.client",
    "Entity": "slotscout.domain.parses",
    "Intent": "slotscout.domain.parses",
    "Model": "slotscout.in_process",
    "NovelSlot": "slotscout.domain.parses",
    "Parse": "slotscout.domain.parses",
    "Settings": "slotscout.settings",
    "SlotscoutError": "slotscout.errors",
    "load_model": "slotscout.in_process",
}

# Hidden from type checkers, which would otherwise accept any misspelled name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_BY_NAME:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULE_BY_NAME[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
