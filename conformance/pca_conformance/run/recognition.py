"""Tell which output a nameless array is, from its shape and its values."""

import numpy as np

from pca_conformance.core.canonical import flat, is_diagonal
from pca_conformance.core.outputs import centred_rank
from pca_conformance.core.problem import Array
from pca_conformance.core.truth import Truth
from pca_conformance.features import OUTPUTS
from pca_conformance.features.variants.standardised import standardised

# A vector that is further than this share from every usual form resembles none.
_RESEMBLANCE = 0.5
_SAME = 1e-6


@np.errstate(all="ignore")
def output_of(value: Array, truth: Truth, unlike: str | None) -> str | None:
    """Matrices are known by their shape, vectors by what they are nearest to.

    A vector that resembles nothing is taken for `unlike`.
    """
    if value.ndim > 2 or value.size < 2:
        return None
    if is_diagonal(value) or value.size == max(value.shape):
        vector = flat(value).real
        if len(vector) == truth.p and abs(vector @ vector - 1) < _SAME:
            return None  # One component.
        if len(vector) == truth.n > truth.p:
            name, distance = _nearest_form(vector, truth, "n")
            if distance < _RESEMBLANCE:
                return name
            return "scores" if is_along_scores(vector, truth) else None
        return _nearest_vector(vector, truth) or unlike if len(vector) <= truth.p else None
    could_be_scores = truth.n in value.shape and value.size <= truth.n * truth.p
    if truth.p not in value.shape or max(value.shape) > truth.p:
        # The Gram matrix gives a direction for each row, even past p.
        is_basis = truth.p in value.shape and truth.n - 1 in value.shape and has_unit_vectors(value)
        return "components" if is_basis else "scores" if could_be_scores else None
    return "scores" if could_be_scores and not has_unit_vectors(value) else "components"


def is_along_scores(vector: Array, truth: Truth) -> bool:
    """Whether it is a column of the scores of the data: centred, standardised, or as it is."""
    tables = (truth.centred, truth.centred / truth.X.std(axis=0), truth.X)
    bases = (np.linalg.svd(X, full_matrices=False)[0] for X in tables)
    return any(
        np.abs(each @ basis).max() > 0.99 * np.linalg.norm(each)
        for basis in bases
        for each in (vector, vector - vector.mean())
    )


def is_turned(value: Array, truth: Truth) -> bool:
    """Whether it is the centred data Y times an orthogonal matrix: T T' = Y Y'."""
    sides = (
        each - each.mean(axis=0) for each in (value.real, value.real.T) if len(each) == truth.n
    )
    return any(_close(T @ T.T, truth.centred @ truth.centred.T) for T in sides)


def centred_ranks(table: Array) -> set[int]:
    """Of the table less its means, whichever way the samples lie."""
    return {centred_rank(table), centred_rank(table.T)}


def has_unit_vectors(matrix: Array) -> bool:
    lengths = (np.linalg.norm(matrix, axis=axis) for axis in range(matrix.ndim))
    return any(np.allclose(each, 1, atol=1e-3) for each in lengths)


@np.errstate(all="ignore")
def is_working(value: Array, truth: Truth) -> bool:
    """Whether it is a step on the way: the data, centred or scaled, X'X, a scale, order or mask."""
    if value.dtype.kind == "b":
        return True
    value, spreads = (
        value.real,
        truth.X.std(axis=0) if value.size in (truth.p, truth.X.size) else np.ones(1),
    )
    if value.shape == (truth.p, truth.p) and np.allclose(value, value.T, rtol=_SAME, atol=0):
        return any(_is_scaled(value, rows.T @ rows) for rows in (truth.centred, truth.X))
    if value.size == max(value.shape, default=0) <= truth.p:
        vector = value.ravel()
        is_order = vector.dtype.kind in "iu" or sorted(vector - vector.min()) == [
            *range(len(vector))
        ]
        is_scale = len(vector) == truth.p and any(
            _proportional(vector, each) for each in (spreads, spreads**2)
        )
        return bool(len(vector) > 2 and (is_order or is_scale))
    return any(
        each.shape == truth.X.shape
        and (
            _close(each - each.mean(axis=0), truth.centred)
            or _close(each + truth.centred, truth.X)  # The mean, once for each row.
            or _proportional(each, truth.centred / spreads)
        )
        for each in (value, value.T)
    )


def _is_scaled(value: Array, products: Array) -> bool:
    scales = np.sqrt(np.abs(np.diag(value) / np.diag(products)))
    return _close(value, np.nan_to_num(products * np.outer(scales, scales)))


def _close(value: Array, like: Array) -> bool:
    return bool(np.abs(value - like).max() <= _SAME * np.ptp(like))


def _proportional(value: Array, like: Array) -> bool:
    return _close(value * (np.linalg.norm(like) / np.linalg.norm(value)), like)


def _nearest_vector(vector: Array, truth: Truth) -> str | None:
    """Those of the standardised data count only where none of the data as given fits closely."""
    name, distance = _nearest_form(vector, truth)
    if not distance < 1 / truth.n:
        other, nearer = _nearest_form(vector, Truth(standardised(truth.analysed, 1)))
        name, distance = (
            (other, nearer)
            if nearer < 2 / truth.n and other != "mean" and nearer < distance
            else (name, distance)
        )
    return name if distance < _RESEMBLANCE else None


def _nearest_form(vector: Array, truth: Truth, axis: str = "k") -> tuple[str, float]:
    candidates = [
        (name, np.sort(vector)[::-1] if axis == "k" else vector, form)
        for name, output in OUTPUTS.items()
        if output.axes == (axis,)
        for form in (output.resembles(truth, len(vector)) if output.resembles else ())
    ]
    if len(vector) == truth.p:
        candidates.append(("mean", vector, truth.mean))
    if not candidates:
        return "", np.inf
    distances = [np.linalg.norm(got - form) / np.linalg.norm(form) for _, got, form in candidates]
    nearest = int(np.argmin(np.nan_to_num(distances, nan=np.inf)))
    return candidates[nearest][0], float(distances[nearest])
