"""Show a failure: code that builds its matrix, and what came out."""

import dataclasses
import math
from typing import Any

import numpy as np

from pca_cases.recipes import Recipe
from pca_conformance.core.facts import layout_of
from pca_conformance.core.problem import Problem
from pca_conformance.core.report import Example
from pca_conformance.core.text import without_numbers
from pca_conformance.run.judge import Judgement

_LITERAL_CELLS = 66
_SHOWN = 6
_LAYOUT_CODE = {
    "F": "X = np.asfortranarray(X)",
    "strided": "X = np.repeat(X, 2, axis=1)[:, ::2]",
    "F_strided": "X = np.asfortranarray(np.repeat(X, 2, axis=0))[::2]",
    "reversed": "X = X[::-1].copy()[::-1]",
    "readonly": "X.flags.writeable = False",
}


def example_of(judged: Judgement, check: str) -> Example:
    found, problem = judged.measures[check], judged.source
    options = f"n_components={problem.n_components!r}" + (", whiten=True" if problem.whiten else "")
    got, expected = ("", "") if found.got is None else side_by_side(found.got, found.expected)
    n, p = problem.X.shape
    if problem.own:
        # Variances sum up all rows; a mean, a score or an error's message can give one away.
        if found.subject not in ("variances", "ratios", "singular_values"):
            got = expected = ""
        subject = without_numbers(found.subject) if check == "run.completes" else found.subject
        return Example(problem.origin, n, p, "", options, subject, got, expected)
    return Example(
        problem.origin, n, p, matrix_code(problem), options, found.subject, got, expected
    )


def matrix_code(problem: Problem) -> str:
    """Python that builds X bit for bit; empty for a large matrix that has no recipe."""
    X, recipe = problem.X, problem.recipe
    if recipe and recipe.dtype != X.dtype.name:
        recipe = None
    if X.size > _LITERAL_CELLS or (recipe and recipe.family != "integers" and X.size > 12):
        return (
            f"from pca_cases.recipes import Recipe\nX = {_call(recipe)}.build()" if recipe else ""
        )
    if recipe and recipe.family == "integers":
        code = f"np.array({recipe.body().astype(int).tolist()}, float)"
        if recipe.offset:
            code = f"{code} + {recipe.offset:g}"
        if recipe.scale != 1:
            code = f"({code}) * {recipe.scale:g}"
        if X.dtype != np.float64:
            code = f"({code}).astype('{X.dtype}')"
    else:
        code = f"np.array({X.tolist()}, '{X.dtype}')"
    layout = "reversed" if X.strides[0] < 0 else layout_of(X)
    layout = "F_strided" if layout == "strided" and X.strides[0] < X.strides[1] else layout
    return f"X = {code}" + (f"\n{_LAYOUT_CODE[layout]}" if layout != "C" else "")


def _call(recipe: Recipe) -> str:
    given = [
        f"{each.name}={value!r}"
        for each in dataclasses.fields(recipe)
        if (value := getattr(recipe, each.name)) != each.default
    ]
    return f"Recipe({', '.join(given)})"


def side_by_side(got: Any, expected: Any) -> tuple[str, str]:
    """The row and the few entries around the largest difference, with digits enough to see it."""
    got, expected = np.asarray(got, dtype=float), np.asarray(expected, dtype=float)
    if got.ndim == 2:
        got = got[: len(expected)]
    difference = np.nan_to_num(np.abs(got - expected), nan=np.inf)
    place = np.unravel_index(int(difference.argmax()), got.shape)
    relative = difference[place] / (abs(expected[place]) or 1.0)
    digits = min(max(5, 3 - math.floor(math.log10(relative))), 17) if 0 < relative < 1 else 5
    if not got.ndim:
        return f"{got:.{digits}g}", f"{expected:.{digits}g}"
    start = max(int(place[-1]) - _SHOWN + 1, 0)

    def shown(values: Any) -> str:
        row = values[place[:-1]]
        entries = [f"{value:.{digits}g}" for value in row[start : start + _SHOWN]]
        entries = ["..."] * bool(start) + entries + ["..."] * (start + _SHOWN < len(row))
        return f"[{', '.join(entries)}]" + (f" in row {place[0]}" if len(place) > 1 else "")

    return shown(got), shown(expected)
