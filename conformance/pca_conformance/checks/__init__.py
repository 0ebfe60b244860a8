"""The checks, in the order of cause and effect: the first to fail names a finding."""

import pkgutil
from importlib import import_module

from pca_conformance import features
from pca_conformance.core.check import REGISTERED, Check

__all__ = ["CHECKS", "Check"]

_ORDER = (
    *("run.", "output.", "input.", "mean.", "variance.", "components."),
    *("scores.projection", "scores.covariance", "whiten.", "scores."),
    "variance.divisor",  # It sets the scores against the variances, so either can be at fault.
    *(
        "inverse.",
        "rows.",
        "signs.",
        "choice.",
        "model.",
        "data.",
        "missing.",
        "relation.",
        "paths.",
        "state.",
        "invalid.",
    ),
)


def _place(check: Check) -> tuple[int, bool]:
    """A check on a new topic comes last, and a feature's own check last in its topic."""
    starts = [start for start in _ORDER if check.id.startswith(start)]
    topic = _ORDER.index(max(starts, key=len)) if starts else len(_ORDER)
    return topic, check.measure.__module__.startswith(features.__name__)


# Importing a module registers its checks.
for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

CHECKS = {check.id: check for check in sorted(REGISTERED, key=_place)}
