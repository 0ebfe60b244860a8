"""Bring an answer to canonical form: float64, with every convention undone."""

from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec
import numpy as np

from pca_conformance.core.declarations import (
    CONVENTIONS,
    OPTIONS,
    OUTPUTS,
    VARIANTS,
    Answer,
    Context,
    Conventions,
    Variant,
)
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.outputs import scaled_as
from pca_conformance.core.problem import Array, Problem
from pca_conformance.core.truth import Analysed, Truth


def canonical(outputs: Answer, context: Context) -> Answer:
    """An output of the wrong shape passes through for the check of shapes to report."""
    answer = {name: _tidy(name, value) for name, value in outputs.items() if name in OUTPUTS}
    for name in list(answer):
        if implies := OUTPUTS[name].implies:
            other, convert = implies
            answer.setdefault(other, convert(answer.pop(name)))
    for undo, value in _to_undo(context.conventions):
        undo(answer, value, context)
    for name in context.truth.variants:
        if fit_to_variant := VARIANTS[name].undo:
            fit_to_variant(answer, context)
    if into_analysed := context.truth.analysed.rows:
        for name in answer.keys() & scaled_as("row"):
            if answer[name].shape[-1:] == context.problem.X.shape[1:]:
                answer[name] = into_analysed(answer[name])
    return answer


@cache
def implied_options(conventions: Conventions) -> dict[str, Any]:
    tables = (
        each.options.get(getattr(conventions, name), {}) for name, each in CONVENTIONS.items()
    )
    return {option: value for table in tables for option, value in table.items()}


@cache
def _to_undo(conventions: Conventions) -> list[tuple[Callable[..., None], Any]]:
    return [
        (each.undo, getattr(conventions, each.name))
        for each in sorted(CONVENTIONS.values(), key=lambda each: each.step)
        if each.undo and (each.always_undone or getattr(conventions, each.name) != each.values[0])
    ]


def _tidy(name: str, value: Array) -> Array:
    """MATLAB has no 1-D arrays, so a row, a column or a diagonal counts as a vector."""
    value, axes = np.asarray(value.real, dtype=np.float64), len(OUTPUTS[name].axes)
    if axes == 0 and value.size == 1:
        return value.reshape(())
    if axes == 1 and value.ndim != 1 and value.size == max(value.shape, default=1):
        return value.ravel()
    may_be_diagonal = OUTPUTS[name].axes == ("k",) and value.ndim == 2
    return np.diag(value) if may_be_diagonal and _only_diagonal(value) else value


def _only_diagonal(matrix: Array) -> bool:
    return bool(np.count_nonzero(matrix) == np.count_nonzero(np.diag(matrix)))


def is_diagonal(value: Array) -> bool:
    """As D from [V, D] = eig(C). A diagonal of unit entries is a basis."""
    is_matrix = value.ndim == 2 and min(value.shape) > 1 and bool(value.any())
    return is_matrix and _only_diagonal(value) and any(np.abs(np.diag(value)) != 1)


def flat(value: Array) -> Array:
    return np.diag(value) if is_diagonal(value) else value.ravel()


def changed(conventions: Conventions, **values: Any) -> Conventions:
    return msgspec.structs.replace(conventions, **values)


def changes_between(before: Conventions, after: Conventions) -> dict[str, Any]:
    values = msgspec.structs.asdict(after)
    return {key: value for key, value in values.items() if value != getattr(before, key)}


def in_force(conventions: Conventions, problem: Problem) -> Conventions:
    """A target's conventions as a problem's options change them."""
    for name, value in problem.options.items():
        if value != OPTIONS[name].default:
            changes = OPTIONS[name].changes(value, conventions)
            conventions = changed(conventions, **changes) if changes else conventions
    return conventions


@cache
def _variants() -> list[Variant]:
    return sorted(VARIANTS.values(), key=lambda each: each.step)


def truth_of(problem: Problem, conventions: Conventions, known: Truth | None = None) -> Truth:
    """The truth under the variants in force. `known` is one of the same X, to save work."""
    settings = ((each.name, each.setting(problem, conventions)) for each in _variants())
    variants = tuple((name, setting) for name, setting in settings if setting is not None)
    if known and variants in known.relatives:
        return known.relatives[variants]
    analysed = Analysed(np.asarray(problem.X, dtype=np.float64))
    for name, setting in variants:
        analysed = VARIANTS[name].analyse(analysed, setting, problem)
    try:
        truth = Truth(analysed, None if variants else problem.certified_variances)
    except ValueError as error:
        raise CannotRun(f"{problem.origin}: {error}") from None
    truth.variants = tuple(name for name, _ in variants)
    truth.broken = frozenset().union(*(VARIANTS[name].breaks for name in truth.variants))
    truth.relatives = known.relatives if known else {}
    truth.relatives[variants] = truth
    return truth
