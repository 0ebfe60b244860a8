"""Read a result that was saved elsewhere, and work out its conventions."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from pca_conformance.comparing.result import Result
from pca_conformance.core.canonical import flat, is_diagonal
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.problem import Array, Observation, Problem
from pca_conformance.core.text import printable
from pca_conformance.core.trial import Trial
from pca_conformance.core.truth import Truth
from pca_conformance.features import OUTPUT_OF, Conventions
from pca_conformance.run.inference import best_reading
from pca_conformance.run.judge import measure_all
from pca_conformance.run.recognition import is_working, output_of

_NO_PCA = {"mean", "component_count", "noise_variance"}
_OUTPUT_OF = OUTPUT_OF | {"center": "mean"}


def is_saved(target: Any) -> bool:
    return isinstance(target, str | os.PathLike) and Path(target).suffix.lower() in (".mat", ".npz")


def saved_result(name: str, path: Path, problem: Problem, truth: Truth) -> Result:
    from pca_conformance.data import read_arrays

    arrays = read_arrays(path)
    with np.errstate(all="ignore"):
        keys = _keys(name, arrays, truth)
    outputs = {output: _shaped(name, output, arrays[key], truth) for output, key in keys.items()}
    conventions = Conventions(
        vectors="columns" if path.suffix.lower() == ".mat" else "rows", variances="all"
    )
    problem = problem.changed(n_components=None, whiten=False)
    # With the components at hand, the first rows tell the conventions of all the scores.
    sample = dict(outputs)
    if {"components", "scores"} <= outputs.keys():
        sample["held_scores"] = sample.pop("scores")[: len(problem.held_out)]
    read = best_reading(Trial(problem, Observation(sample), truth, conventions))
    problem = read.asked.changed(n_components=read.k if 0 < read.k < truth.most else None)
    trial = Trial(problem, Observation(outputs), read.truth, read.conventions)
    used = ", ".join(key if key == output else f"{key} as {output}" for output, key in keys.items())
    unused = ", ".join(key for key in arrays if key not in keys.values())
    notes = [printable(f"Read {used}{f'; left out {unused}' if unused else ''}.")]
    if read.conventions.precision == "float32":
        notes.append("It is saved in float32, and judged at that precision.")
    unread = [
        printable(f"the variable {key}")
        for key, value in arrays.items()
        if key not in keys.values() and _may_be_result(value, truth, outputs.values())
    ]
    result = Result(name, trial, measure_all(trial), notes=notes, unjudged=unread)
    result.diagnose(None)
    return result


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
        if first != key and not np.array_equal(flat(arrays[first]), flat(arrays[key])):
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
    if length and length not in value.shape:
        raise CannotRun(
            f"{name} is not a result for this {truth.n} x {truth.p} matrix: {output} has shape "
            f"{value.shape}. Give the data that it was computed from with --data."
        )
    if output not in ("components", "scores"):
        return np.diag(value) if is_diagonal(value) else value
    value = np.atleast_2d(value)
    return value.T if output == "scores" and len(value) != truth.n else value
