"""The outputs, options, conventions and variants of PCA. A new one is a new file here."""

import pkgutil
from importlib import import_module
from typing import Any, Literal

import msgspec

from pca_conformance.core import declarations
from pca_conformance.core.declarations import CONVENTIONS, OPTIONS, OUTPUTS, VARIANTS
from pca_conformance.core.problem import ALL_CALLS

__all__ = ["CONVENTIONS", "OPTIONS", "OUTPUTS", "VARIANTS", "Conventions", "worker_tables"]

# Importing a module makes its declarations.
for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)

Conventions: Any = msgspec.defstruct(
    "Conventions",
    [
        (each.name, each.type or Literal[each.values], each.values[0])
        for each in CONVENTIONS.values()
    ],
    bases=(declarations.Conventions,),
    module=__name__,
)
OUTPUT_OF = {alias: name for name, output in OUTPUTS.items() for alias in output.aliases}


def worker_tables() -> dict[str, Any]:
    """What the worker, which imports nothing of the gate, must know of the features."""
    calls = [
        {"output": name, **each.call._asdict()}
        for name, each in OUTPUTS.items()
        if each.call and each.call.method
    ]
    return {
        "attributes": {name: each.aliases for name, each in OUTPUTS.items() if each.aliases},
        "calls": sorted(calls, key=_place_of_call),
        "options": {
            field: {
                "keywords": (field, *each.aliases) if field == name else (field,),
                "features": list(each.probes) if field == name else [],
                "forwarded": each.forwarded,
                "of_fit": each.of_fit,
                "beside": name if field != name else "",
            }
            for name, each in OPTIONS.items()
            for field in each.fields or [name]
        },
    }


def _place_of_call(call: dict[str, Any]) -> tuple[int, bool]:
    """Group by group, and a call on another output after those on data."""
    return ALL_CALLS.index(call["groups"][0]), call["argument"] in OUTPUTS
