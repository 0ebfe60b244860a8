"""Weights of rows: the weighted mean and covariance, under each usual divisor."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pca_conformance.core.check import FollowUp, paired
from pca_conformance.core.declarations import (
    Advice,
    Answer,
    Context,
    Convention,
    Conventions,
    Option,
    Variant,
    declare,
)
from pca_conformance.core.difference import Pair, Step, explains
from pca_conformance.core.measure import Measure
from pca_conformance.core.problem import Array, Problem
from pca_conformance.core.relations import PLAIN, agreement
from pca_conformance.core.trial import Trial
from pca_conformance.core.truth import Analysed

# Each is repeated down the rows. Counterexamples hold the names, so a pattern never changes.
_PATTERNS: dict[str, tuple[float, ...]] = {
    "uneven": (0.37, 2.5, 1.2, 0.11, 4.75, 0.8, 1.9),
    "counts": (2, 1, 3, 1, 1, 4, 2),
    "counts with zeros": (1, 2, 3, 0, 1, 0, 2),
    "all equal": (3.0,),
    "summing to one": (0.9, 3.1, 0.2, 1.7, 0.6),
    "large": (2.5e6, 4e5, 1.1e6),
    "tiny": (3e-12, 1e-12, 7e-12),
}
_DIVISORS = {
    "frequency": "sum(w) - 1",
    "reliability": "sum(w) - sum(w^2) / sum(w)",
    "normalised": "sum(w) (n - 1) / n",
    "raw": "n - 1",
    "shares": "(n - 1) / n",
}
# A smaller divisor has lost its digits, or its sign, in sum(w) - 1.
_LEAST_DIVISOR_SHARE = 0.1


def weights_of(problem: Problem) -> Array | None:
    """A pattern has zeros only where more rows than columns are left."""
    given = problem.options.get("sample_weight")
    if not isinstance(given, str):
        return None if given is None else np.array(given)
    n, p = problem.X.shape
    weights = np.resize(_PATTERNS[given], n)
    if np.count_nonzero(weights) <= p:
        weights[weights == 0] = 1
    return weights / weights.sum() if given == "summing to one" else weights


def _setting(problem: Problem, conventions: Conventions) -> object:
    given = problem.options.get("sample_weight")
    uses_n_less_1 = "n-1" in (conventions.divisor, conventions.standardize)
    return None if given is None else (given, conventions.weights, uses_n_less_1)


def _weighted(data: Analysed, setting: tuple[object, str, bool], problem: Problem) -> Analysed:
    """The weights are scaled to a mean of 1, and the divisors along with them."""
    (_, kind, uses_n_less_1), w = setting, weights_of(problem)
    assert w is not None
    w = w[~np.isnan(problem.X).any(axis=1)] if len(w) != len(data.X) else w
    n, total = len(w), float(w.sum())
    less_1, whole, one = {
        "frequency": (total - 1, total, 1),
        "reliability": (total - float(w @ w) / total, total, 1),
        "normalised": (total * (n - 1) / n, total, total / n),
        "raw": (n - 1, n, 1),
        "shares": ((n - 1) / n, 1, 1 / n),
    }[kind]
    is_lost = kind == "frequency" and less_1 < _LEAST_DIVISOR_SHARE * total
    divisors = {"n-1": whole if is_lost else less_1, "n": whole, "1": one}
    return replace(
        data,
        weights=w * (n / total),
        divisors={name: divisor * n / total for name, divisor in divisors.items()},
        left_open=data.left_open or (is_lost and uses_n_less_1),
    )


def _undo(answer: Answer, context: Context) -> None:
    """Singular values may be those under the weights as given, or scaled to a sum of 1 or n."""
    singular, w, truth = answer.get("singular_values"), weights_of(context.problem), context.truth
    if singular is not None and singular.ndim == 1 and singular.size and w is not None:
        true = math.sqrt(truth.largest * (truth.n - 1))
        scales = (1.0, math.sqrt(truth.n / w.sum()), math.sqrt(truth.n))
        answer["singular_values"] = singular * min(
            scales, key=lambda scale: abs(scale * singular[0] - true)
        )


declare(
    Variant(
        "row-weighted",
        _setting,
        _weighted,
        breaks=frozenset({"choice.mle"}),
        step=30,
        undo=_undo,
    )
)
declare(
    Option(
        "sample_weight",
        "a weight for each row",
        str | None,
        None,
        {"sample_weight": "uneven"},
        aliases=("sample_weights", "row_weights", "row_w"),
        values=tuple(_PATTERNS),
        expand=lambda value, problem: {"sample_weight": np.asarray(weights_of(problem)).tolist()},
        fields={"sample_weight": list[float] | None},
        of_fit=True,
    )
)
declare(
    Convention(
        "weights",
        tuple(_DIVISORS),
        "What the divisor n - 1 becomes under row weights w: "
        + "; ".join(f"`{divisor}`" for divisor in _DIVISORS.values())
        + ". Divisor n becomes `sum(w)`, but n under `raw` and 1 under `shares`.",
        shown_by=("sample_weight", "uneven"),
        advice={
            kind: Advice(
                f"{kind}-weights",
                f"under weights the divisor is {divisor}. If that is meant, declare "
                f'`weights = "{kind}"`.',
                ("variance.values", "variance.divisor", "whiten.", "model.", "rows."),
            )
            for kind, divisor in _DIVISORS.items()
        },
    )
)


def _repeated(problem: Problem) -> Problem:
    X = np.repeat(problem.X, np.asarray(weights_of(problem)), axis=0)
    return problem.changed(X=X, sample_weight=None)


@paired(
    "relation.weights",
    FollowUp(
        _repeated,
        ("all", "few"),
        (*PLAIN, ("shapes", ("very_tall",))),
        optional=True,
        options=(("sample_weight", "counts with zeros"),),
    ),
    causes="The weights reach the covariance but not the mean, or enter squared or as roots.",
    feature="sample_weight",
)
def _as_repeated_rows(first: Trial, second: Trial) -> Measure | None:
    """A weight of 2 equals a repeated row, and a weight of 0 a dropped one.

    The variances agree to the sum of their dl, once the divisors are undone.
    """
    return agreement(first, second, rescaled=True)


@explains("weights", step=6)
def _explain(pair: Pair) -> Iterator[Step]:
    """Rows are weighted or not, or with another divisor."""
    first, second = (each.truth.analysed for each in (pair.first, pair.second))
    if first.weights is None and second.weights is None:
        return
    if first.weights is None or second.weights is None:
        mine, theirs = (
            "not weighted" if each.weights is None else "weighted" for each in (first, second)
        )
        yield pair.two_analyses("rows are", (mine, theirs))
        return
    # The class `divisor` goes on from here, as if the weights had a mean of 1.
    mine, theirs = pair.values("weights")
    one, other = (
        each.divisor(name) / Analysed(each.X).divisor(name)
        for each, name in zip((first, second), pair.values("divisor"), strict=True)
    )
    code = [f"variances = variances * {one / other!r}"] * ("variances" in pair.shared)
    yield pair.step("the kind of weights is", (mine, theirs), code)
