"""The ways in which right answers differ, and the one place where they are undone."""

import math
from typing import Annotated, Literal

import msgspec
import numpy as np

from pca_conformance.errors import CannotRun
from pca_conformance.problem import Array, Problem
from pca_conformance.truth import Truth

VECTORS = ("mean", "variances", "deviations", "ratios", "singular_values", "log_likelihoods")
SCALARS = ("noise_variance", "component_count", "mean_log_likelihood")
SCORES = ("scores", "held_scores", "row_scores", "fit_scores", "later_scores", "earlier_scores")
RECONSTRUCTIONS = ("reconstruction", "held_reconstruction", "row_reconstruction")
OUTPUTS = ("components", *VECTORS, *SCALARS, *SCORES, *RECONSTRUCTIONS, "covariance", "precision")
SPECTRAL = ("variances", "ratios", "singular_values")


class Conventions(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The defaults are scikit-learn's. docs/configuration.md explains each."""

    divisor: Literal["n-1", "n", "1"] = "n-1"
    vectors: Literal["rows", "columns"] = "rows"
    order: Literal["descending", "ascending"] = "descending"
    ratios: Literal["fraction", "percent", "cumulative"] = "fraction"
    scores: Literal["centred", "uncentred"] = "centred"
    standardize: Literal["no", "n-1", "n"] = "no"
    variances: Literal["kept", "all"] = "kept"
    null_components: Literal["kept", "dropped"] = "kept"
    precision: Literal["input", "float32"] = "input"
    missing: Literal["refuse", "drop", "impute"] = "refuse"
    arguments: Literal["unchecked", "checked"] = "unchecked"
    accuracy: Annotated[float, msgspec.Meta(ge=0, le=0.4)] = 0.0

    def variance_factor(self, n: int) -> float:
        """(n - 1) / divisor: what a reported variance is of the canonical one."""
        return (n - 1) / {"n-1": n - 1, "n": n, "1": 1}[self.divisor]

    def truth(self, problem: Problem) -> Truth:
        try:
            return Truth(problem.X, self.scale_ddof, problem.certified_variances)
        except ValueError as error:
            raise CannotRun(f"{problem.origin}: {error}") from None

    @property
    def scale_ddof(self) -> int | None:
        return {"no": None, "n-1": 1, "n": 0}[self.standardize]


def canonical(
    outputs: dict[str, Array], conventions: Conventions, problem: Problem, truth: Truth
) -> dict[str, Array]:
    """Float64, divisor n - 1, components as descending rows, fractions, centred scores.

    An output of the wrong shape passes through for the check of shapes to report.
    """
    answer = {name: _tidy(name, value) for name, value in outputs.items() if name in OUTPUTS}
    if "deviations" in answer:
        deviations = answer.pop("deviations")
        answer.setdefault("variances", deviations * np.abs(deviations))
    if conventions.vectors == "columns" and "components" in answer:
        answer["components"] = answer["components"].T
    if conventions.ratios == "percent" and "ratios" in answer:
        answer["ratios"] = answer["ratios"] / 100
    if conventions.ratios == "cumulative" and "ratios" in answer:
        answer["ratios"] = np.diff(answer["ratios"], prepend=0)
    if conventions.order == "ascending":
        for name in answer.keys() & {"components", *SPECTRAL, *SCORES}:
            answer[name] = np.flip(np.atleast_1d(answer[name]), -1 if name in SCORES else 0)
    if conventions.variances == "all":
        k = component_count({name: answer[name] for name in answer.keys() - set(SPECTRAL)})
        answer.update({name: answer[name][:k] for name in SPECTRAL if name in answer})
    if conventions.divisor != "n-1":
        _undo_divisor(answer, conventions.variance_factor(truth.n), problem.whiten)
    if truth.units is not None:
        for name in answer.keys() & {"mean", *RECONSTRUCTIONS}:
            if answer[name].shape[-1:] == truth.units.shape:
                answer[name] = answer[name] / truth.units
    if conventions.scores == "uncentred":
        _centre_scores(answer, truth, problem.whiten)
    return answer


def component_count(answer: dict[str, Array]) -> int | None:
    """The k that most outputs have, so that one misshapen output does not disqualify the rest."""
    counts = [
        int(answer[name].shape[-1 if name in SCORES else 0])
        for name in ("components", *SPECTRAL, "scores", "held_scores")
        if name in answer and answer[name].ndim
    ]
    return max(counts, key=counts.count, default=None)


def _tidy(name: str, value: Array) -> Array:
    """MATLAB has no 1-D arrays, so a row or a column counts as a vector."""
    value = np.asarray(value.real, dtype=np.float64)
    if name in SCALARS and value.size == 1:
        return value.reshape(())
    if name in VECTORS and value.ndim != 1 and value.size == max(value.shape, default=1):
        return value.ravel()
    return value


def _undo_divisor(answer: dict[str, Array], factor: float, whiten: bool) -> None:
    for name in answer.keys() & {"variances", "noise_variance", "covariance"}:
        answer[name] = answer[name] / factor
    if "precision" in answer:
        answer["precision"] = answer["precision"] * factor
    for name in answer.keys() & set(SCORES if whiten else ()):
        answer[name] = answer[name] * math.sqrt(factor)


def _centre_scores(answer: dict[str, Array], truth: Truth, whiten: bool) -> None:
    """X V' - mean V'. Without components, the mean of the training scores is mean V'."""
    if "components" in answer and answer["components"].shape[1:] == truth.mean.shape:
        shift = answer["components"] @ truth.mean
        if whiten and len(shift) <= truth.p:
            own = answer.get("variances", truth.variances[: len(shift)])
            shift = shift / np.sqrt(own) if own.shape == shift.shape else shift
    elif "scores" in answer and answer["scores"].ndim == 2:
        shift = answer["scores"].mean(axis=0)
    else:
        return
    for name in answer.keys() & set(SCORES):
        if answer[name].shape[1:] == shift.shape:
            answer[name] = answer[name] - shift
