"""Source code that builds a failing matrix and makes the user's own call on it."""

import dataclasses
import re
from collections.abc import Callable

import numpy as np

from pca_cases.recipes import Recipe
from pca_conformance.core.facts import layout_of
from pca_conformance.core.problem import Array, Problem
from pca_conformance.features import OUTPUTS

_LITERAL_CELLS = 66
_DATA = "{data}"
_LAYOUT_CODE = {
    "F": "X = np.asfortranarray(X)",
    "strided": "X = np.repeat(X, 2, axis=1)[:, ::2]",
    "F_strided": "X = np.asfortranarray(np.repeat(X, 2, axis=0))[::2]",
    "reversed": "X = X[::-1].copy()[::-1]",
    "readonly": "X.flags.writeable = False",
}
_SPARSE = {"csr": "csr_matrix", "csc": "csc_matrix", "csr_array": "csr_array"}
# These routes make many calls on other data first, which only `replay` repeats.
_STATEFUL = ("refit", "interleaved", "edited", "random_state")


def matrix_code(problem: Problem) -> str:
    """Python that builds X bit for bit; empty for a large matrix that has no recipe."""
    X, recipe = problem.X, problem.recipe
    if recipe and recipe.dtype != X.dtype.name:
        recipe = None
    if X.size > _LITERAL_CELLS or (recipe and recipe.family != "integers" and X.size > 6):
        return (
            f"from pca_cases.recipes import Recipe\nX = {_call(recipe)}.build()" if recipe else ""
        )
    code = literal(X)
    if recipe and recipe.family == "integers":
        code = f"np.array({recipe.body().astype(int).tolist()}, float)"
        if recipe.offset:
            code = f"{code} + {recipe.offset:g}"
        if recipe.scale != 1:
            code = f"({code}) * {recipe.scale:g}" if recipe.offset else f"{code} * {recipe.scale:g}"
        if X.dtype != np.float64:
            code = f"({code}).astype('{X.dtype}')"
    layout = "reversed" if X.strides[0] < 0 else layout_of(X)
    layout = "F_strided" if layout == "strided" and X.strides[0] < X.strides[1] else layout
    return f"X = {code}" + (f"\n{_LAYOUT_CODE[layout]}" if layout != "C" else "")


def literal(rows: Array) -> str:
    entries = re.sub(r"\b(nan|inf)\b", r"np.\1", str(rows.tolist()))
    return f"np.array({entries}, '{rows.dtype}')"


def octave_matrix(X: Array) -> str:
    if X.size > _LITERAL_CELLS:
        return ""
    rows = "; ".join(" ".join(f"{each!r}".removesuffix(".0") for each in row) for row in X.tolist())
    rows = rows.replace("nan", "NaN").replace("inf", "Inf")
    return f"X = single([{rows}]);" if X.dtype == np.float32 else f"X = [{rows}];"


def _call(recipe: Recipe) -> str:
    given = [
        f"{each.name}={value!r}"
        for each in dataclasses.fields(recipe)
        if (value := getattr(recipe, each.name)) != each.default
    ]
    return f"Recipe({', '.join(given)})"


def call_code(
    problem: Problem, usage: dict[str, str], output: str, wrap: Callable[[str], str]
) -> str:
    """Statements that fit X, then an expression for `output`; empty if the route has none.

    `usage` holds the target's own calls, and `wrap` turns code for rows into its data.
    The unseen rows are H.
    """
    if problem.route in _STATEFUL or problem.scenario == "coo" or "create" not in usage:
        return ""
    imports, container = _container(problem)

    def given(code: str, rows: str) -> str:
        return code.replace(_DATA, container.replace(_DATA, wrap(rows)))

    def value(name: str) -> str:
        call = OUTPUTS[name].call if name in OUTPUTS else None
        if name in ("fit_scores", "later_scores") and "fit_transform" in usage:
            return given(usage["fit_transform"], "X")
        if not call or call.method not in usage:
            return usage.get(name, given(usage.get("fit_transform", ""), "X") * (name == "scores"))
        rows = {"X": "X", "held_out": "H", "first_held_out": "H[:1]"}.get(call.argument or "")
        method = usage[call.method]
        return given(method, rows) if rows else method.replace(_DATA, value(call.argument or ""))

    lines = [*imports, given(usage["create"], "X")]
    if problem.route in ("partial_fit", "integer_batch"):
        lines.append(f"batches = np.split(X, {list(problem.splits)})")
        lines += ["batches[0] = batches[0].astype(int)"] * (problem.route == "integer_batch")
        lines.append(f"for batch in batches: {given(usage['partial_fit'], 'batch')}")
    elif "fit" in usage:
        fit = given(usage["fit"], "X")
        if problem.route == "set_params":
            options = usage["create"].partition("(")[2]
            lines += ["model.set_params(n_components=1)", fit, f"model.set_params({options}"]
        lines.append(fit)
    if problem.route == "pickle":
        lines += [
            value("held_scores"),
            "import pickle",
            "model = pickle.loads(pickle.dumps(model))",
        ]
    return "\n".join(filter(None, [*lines, "X" if output == "X" else value(output)]))


def _container(problem: Problem) -> tuple[list[str], str]:
    if problem.route == "sparse":
        return ["import scipy.sparse"], f"scipy.sparse.{_SPARSE[problem.scenario]}({_DATA})"
    if problem.route == "dataframe":
        labels = "index=range(len(A), 0, -1), columns=[f'x{j}' for j in range(A.shape[1], 0, -1)]"
        mixed = f".astype({{'x{problem.X.shape[1]}': int}})" * (problem.scenario == "mixed dtypes")
        fitted_only = f"{mixed} if A is X else pd.DataFrame(A, {labels})" if mixed else ""
        frame = f"frame = lambda A: pd.DataFrame(A, {labels}){fitted_only}"
        return ["import pandas as pd", frame], f"frame({_DATA})"
    if problem.route == "other_container":
        return (
            [],
            f"{_DATA}.astype('>f8')" if problem.scenario == "big-endian" else f"{_DATA}.tolist()",
        )
    return [], _DATA
