"""The rule that fixes each component's sign. Signs that come raw from LAPACK follow none."""

from collections.abc import Callable

import numpy as np

from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.check import check
from pca_conformance.core.declarations import Advice, Convention, declare
from pca_conformance.core.measure import HOLDS, Measure, violated
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial

# An approximate solver takes its sign from other numbers than it returns, so a lead must be clear.
_CLEAR_LEAD = 0.1


def _largest(rows: Array) -> Array:
    """How far the entry of largest magnitude leads those of the other sign, with its sign."""
    lead: Array = (rows.max(axis=1) + rows.min(axis=1)) / np.abs(rows).max(axis=1)
    return lead


def _largest_score(V: Array, trial: Trial) -> Array:
    return _largest(V @ trial.truth.centred.T)


# Each gives a number of size up to about 1 for each component, which the rule makes positive.
RULES: dict[str, tuple[str, Callable[[Array, Trial], Array]]] = {
    "largest-loading": ("the loading of largest magnitude", lambda V, trial: _largest(V)),
    "largest-score": ("the score of largest magnitude", _largest_score),
    "first-loading": ("the first loading", lambda V, trial: V[:, 0]),
    "last-loading": ("the last loading", lambda V, trial: V[:, -1]),
    "sum-of-loadings": ("the sum of the loadings", lambda V, trial: V.sum(axis=1)),
}

declare(
    Convention(
        "signs",
        ("free", *RULES),
        "What is positive in each component. `init` finds the rule; without one, any sign passes.",
        advice={
            rule: Advice(
                f"signs-by-{rule}",
                f"the sign rule is now that {words} is positive, which flips stored components "
                f'and scores. If that is meant, declare `signs = "{rule}"`, or run `accept`.',
                ("signs.",),
            )
            for rule, (words, _) in RULES.items()
        },
    )
)


def signs_under(rule: str, trial: Trial) -> Array:
    """For each component, +1 if it obeys the rule, -1 if not, and 0 if rounding could tip it."""
    if not trial.answer.keys() & {"components", "scores"} or (V := trial.directions) is None:
        return np.zeros(0)
    k, bounds = trial.nonnull, trial.bounds
    leads = RULES[rule][1](V[:k], trial)
    clear = np.abs(leads) > _CLEAR_LEAD + THRESHOLD * bounds.dc / trial.variances[:k]
    signs: Array = np.where(clear, np.sign(leads), 0)
    return signs


@check(
    "signs.rule",
    causes="The step that fixes the signs is gone, takes another axis, or is left out on one path.",
)
def _follow_the_rule(trial: Trial) -> Measure | None:
    """The signs follow the declared rule.

    A component is judged only if it is not null, and the deciding number leads by a tenth and by
    more than dc / l_i.
    """
    if (rule := trial.conventions.signs) == "free":
        return None
    signs = signs_under(rule, trial)
    if (signs < 0).any():
        return violated(f"in component {signs.argmin() + 1}, {RULES[rule][0]} is negative")
    return HOLDS if signs.any() else None
