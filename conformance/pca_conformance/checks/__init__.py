"""The checks, in the order of cause and effect: the first to fail names a finding."""

from pca_conformance.checks import (  # noqa: F401  Importing a module registers its checks.
    answering,
    batches,
    choice,
    components,
    invalid,
    inverse,
    model,
    paths,
    registry,
    relations,
    scores,
    state,
    variance,
    whitening,
)
from pca_conformance.checks.registry import Check

__all__ = ["CHECKS", "Check"]

_ORDER = (
    *("run.", "output.", "input.", "mean.", "variance.", "components."),
    *("scores.projection", "scores.covariance", "whiten.", "scores.", "inverse."),
    *("choice.", "model.", "relation.", "paths.", "state.", "invalid."),
)


def _place(check: Check) -> int:
    """A check on a new topic comes last."""
    return next((i for i, start in enumerate(_ORDER) if check.id.startswith(start)), len(_ORDER))


CHECKS = {check.id: check for check in sorted(registry.REGISTERED, key=_place)}
