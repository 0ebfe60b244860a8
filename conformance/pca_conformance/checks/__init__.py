"""The checks, in the order of cause and effect: the first to fail names a finding."""

import pkgutil
from importlib import import_module

from pca_conformance.checks.registry import REGISTERED, Check

__all__ = ["CHECKS", "Check"]

_ORDER = (
    *("run.", "output.", "input.", "mean.", "variance.", "components."),
    *("scores.projection", "scores.covariance", "whiten.", "scores.", "inverse."),
    *("choice.", "model.", "data.", "relation.", "paths.", "state.", "invalid."),
)


def _place(check: Check) -> int:
    """A check on a new topic comes last."""
    return next((i for i, start in enumerate(_ORDER) if check.id.startswith(start)), len(_ORDER))


# Importing a module registers its checks.
for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

CHECKS = {check.id: check for check in sorted(REGISTERED, key=_place)}
