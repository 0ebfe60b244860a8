"""Read a result that was saved elsewhere, and work out which analysis it is."""

import contextlib
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pca_conformance.comparing.result import TRANSPOSED, Result
from pca_conformance.core.canonical import changed, flat, is_diagonal, truth_of
from pca_conformance.core.declarations import Conventions
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.problem import Array, Observation, Problem
from pca_conformance.core.rounding import PRINTABLE, printed_rounding
from pca_conformance.core.text import counted, printable
from pca_conformance.core.trial import Trial
from pca_conformance.core.truth import Truth
from pca_conformance.features import CONVENTIONS, OUTPUT_OF
from pca_conformance.features import Conventions as DeclaredConventions
from pca_conformance.features.variants.missing import EXACT_WAYS
from pca_conformance.run.inference import best_reading
from pca_conformance.run.judge import measure_all
from pca_conformance.run.recognition import is_working, output_of

_NO_PCA = {"mean", "component_count", "noise_variance"}
_OUTPUT_OF = OUTPUT_OF | {"center": "mean"}
# Wide data may come with a score for each of its p columns, but judging those takes p^2 of memory.
_MOST_NULL_SCORES = 5000
_SUFFIXES = (".mat", ".npz", ".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def is_saved(target: Any) -> bool:
    return isinstance(target, str | os.PathLike) and Path(target).suffix.lower() in _SUFFIXES


def saved_result(
    name: str,
    source: Path,
    problem: Problem,
    truth: Truth,
    variables: Sequence[str],
    with_gaps: Array | None,
) -> Result:
    """As the first analysis of the data that it is right for; or else as the one asked for."""
    from pca_conformance.data import read_arrays

    paths = [source] if source.exists() else list(map(Path, str(source).split("+")))
    arrays: dict[str, Array] = {}
    for path in paths:
        found = read_arrays(path, variables)
        arrays |= {f"{key} of {path.name}" if key in arrays else key: found[key] for key in found}
    vectors = "rows" if source.suffix.lower() == ".npz" else "columns"
    usual = DeclaredConventions(vectors=vectors, variances="all")
    problem = problem.changed(n_components=None, whiten=False)
    first: Result | CannotRun
    try:
        first = _read_as(name, _of_complete_rows(arrays, with_gaps), problem, usual, truth)
    except CannotRun as error:
        first = error
    if isinstance(first, Result) and not first.failed:
        return first
    for other, conventions in _other_analyses(problem, usual, with_gaps):
        with contextlib.suppress(CannotRun):
            known = truth if other.X is problem.X else None
            result = _read_as(name, arrays, other, conventions, known)
            if not result.failed and _is_telling(result.trial):
                return result
    if isinstance(first, CannotRun):
        raise first
    first.diagnose(None, usual)
    return first


def _other_analyses(
    problem: Problem, usual: Conventions, with_gaps: Array | None
) -> Iterator[tuple[Problem, Conventions]]:
    unweighted = problem.changed(sample_weight=None)
    if problem.options.get("sample_weight"):
        yield from (
            (problem, changed(usual, weights=each)) for each in CONVENTIONS["weights"].values[1:]
        )
        yield unweighted, usual
    for way in list(EXACT_WAYS)[1:] if with_gaps is not None else ():
        yield unweighted.changed(X=with_gaps), changed(usual, missing=way)
    yield problem, changed(usual, rotation="orthogonal")
    X = problem.X.T
    if len(X) > 1:
        yield unweighted.changed(X=X, held_out=X[: len(X) // 2], scenario=TRANSPOSED), usual


def _is_telling(trial: Trial) -> bool:
    """Any basis of the whole space is a rotation of the components, and that says nothing."""
    is_whole = trial.k == trial.truth.p and trial.conventions.loadings == "unit"
    return trial.conventions.rotation == "none" or ("components" in trial.answer and not is_whole)


def _of_complete_rows(arrays: dict[str, Array], with_gaps: Array | None) -> dict[str, Array]:
    """MATLAB keeps a row of NaN in the scores for each row that it drops."""
    if with_gaps is None:
        return arrays
    complete = ~np.isnan(with_gaps).any(axis=1)
    return {
        key: value[complete] if value.shape[:1] == complete.shape else value
        for key, value in arrays.items()
    }


def _read_as(
    name: str, arrays: dict[str, Array], problem: Problem, base: Conventions, known: Truth | None
) -> Result:
    truth = truth_of(problem, base, known)
    with np.errstate(all="ignore"):
        keys = _keys(name, arrays, truth)
    outputs = {output: _shaped(name, output, arrays[key], truth) for output, key in keys.items()}
    halves = {
        each: printed_rounding(outputs[each]) for each in outputs.keys() - {"component_count"}
    }
    rounding = {each: half for each, half in halves.items() if half is not None}
    if rounding:
        # Two printed forms of one output agree only to their digits, so one of them is judged.
        repeated = {"deviations"} if "variances" in keys else set()
        repeated |= {"loadings"} if "components" in keys else set()
        keys = {each: keys[each] for each in keys if each in PRINTABLE - repeated}
        outputs, rounding = (
            {each: some[each] for each in keys if each in some} for some in (outputs, rounding)
        )
    seen = Observation(outputs, rounding=rounding)
    read = best_reading(Trial(problem, _with_few_scores(seen, problem), truth, base))
    problem = read.asked.changed(n_components=read.k if 0 < read.k < truth.most else None)
    trial = Trial(problem, seen, read.truth, read.conventions)
    used = ", ".join(key if key == output else f"{key} as {output}" for output, key in keys.items())
    unused = ", ".join(key for key in arrays if key not in keys.values())
    notes = [printable(f"Read {used}{f'; left out {unused}' if unused else ''}.")]
    if read.conventions.precision == "float32":
        notes.append("It is saved in float32, and judged at that precision.")
    if rounding:
        digits = ", ".join(f"{each} at {_decimals(half)}" for each, half in rounding.items())
        notes.append(f"It is rounded, and judged as printed: {digits}.")
    unread = [
        printable(f"the variable {key}")
        for key, value in arrays.items()
        if key not in keys.values() and _may_be_result(value, truth, outputs.values())
    ]
    return Result(name, trial, measure_all(trial), notes=notes, unjudged=unread)


def _with_few_scores(seen: Observation, problem: Problem) -> Observation:
    """With the components at hand, the first rows tell the conventions of all the scores."""
    count = len(problem.held_out)
    if not {"components", "scores"} <= seen.outputs.keys() or np.isnan(problem.X[:count]).any():
        return seen
    outputs, rounding = (
        {
            "held_scores" if name == "scores" else name: value[:count]
            if name == "scores"
            else value
            for name, value in some.items()
        }
        for some in (seen.outputs, seen.rounding)
    )
    return Observation(outputs, rounding=rounding)


def _decimals(half_units: Array) -> str:
    """Those of most entries."""
    return counted(max(-round(math.log10(2 * np.median(half_units))), 0), "decimal")


def _keys(name: str, arrays: dict[str, Array], truth: Truth) -> dict[str, str]:
    """The variable that holds each output: by its name, or else by its form."""
    roles = {key: _OUTPUT_OF[key.lower()] for key in arrays if key.lower() in _OUTPUT_OF}
    named = set(roles.values())
    for key, value in arrays.items():
        if key not in roles:
            # Beside named results, a vector that resembles nothing is something else.
            role = output_of(value, truth, "variances" if named <= _NO_PCA else None)
            if role and role not in named and not is_working(value.real, truth):
                roles[key] = role
    keys: dict[str, str] = {}
    for key, role in roles.items():
        first = keys.setdefault(role, key)
        # SPSS prints the rotated components after the plain ones.
        if (
            first != key
            and "rotated" not in key.lower()
            and not np.array_equal(flat(arrays[first]), flat(arrays[key]))
        ):
            raise CannotRun(
                f"{name}: both {first} and {key} could be the {role}. Save only one, or use the "
                "names coeff, latent and score."
            )
    if keys.keys() <= _NO_PCA:
        raise CannotRun(
            f"{name} holds no PCA of this {truth.n} x {truth.p} matrix. Save coeff, latent or "
            "score in it, and give the data that they were computed from with --data."
        )
    return keys


def _may_be_result(value: Array, truth: Truth, read: Iterable[Array]) -> bool:
    if value.size < 2 or (value.ndim == 2 and is_working(value.real, truth)):
        return False
    return not any(np.array_equal(flat(value), flat(each)) for each in read)


def _shaped(name: str, output: str, value: Array, truth: Truth) -> Array:
    """In floating point, since MATLAB stores whole doubles as integers; scores as rows."""
    value = (
        value if output == "component_count" or value.dtype.kind in "fc" else value.astype(float)
    )
    length = {"components": truth.p, "mean": truth.p, "scores": truth.n}.get(output)
    too_many = output == "scores" and value.size > truth.n * max(truth.most, _MOST_NULL_SCORES)
    if length and (length not in value.shape or too_many):
        raise CannotRun(
            f"{name} is not a result for this {truth.n} x {truth.p} matrix: {output} has shape "
            f"{value.shape}. Give the data that it was computed from with --data."
        )
    if output not in ("components", "scores"):
        return np.diag(value) if is_diagonal(value) else value
    value = np.atleast_2d(value)
    return value.T if output == "scores" and len(value) != truth.n else value
