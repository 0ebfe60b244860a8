"""Tell which output a nameless array is, from its shape and its values."""

import numpy as np

from pca_conformance.core.problem import Array
from pca_conformance.core.truth import Truth
from pca_conformance.features import OUTPUTS

# A vector that is further than this share from every usual form resembles none.
_RESEMBLANCE = 0.5


def returned_names(values: dict[int, Array], truth: Truth, matlab: bool) -> list[str]:
    """For the values of a returned tuple, by position from 1; `_` is ignored."""
    names: dict[int, str] = {}
    for position, value in sorted(values.items()):
        # A vector that resembles nothing is most likely meant to be the variances.
        name = output_of(value, truth, unlike="variances")
        in_matlab_order = matlab and list(names.values()) == ["components", "scores"]
        if name and in_matlab_order and OUTPUTS[name].axes == ("k",):
            name = "variances"
        if name and name not in names.values():
            names[position] = name
    return [names.get(position, "_") for position in range(1, max(values) + 1)]


@np.errstate(all="ignore")
def output_of(value: Array, truth: Truth, unlike: str | None) -> str | None:
    """Matrices are known by their shape, vectors by what they are nearest to."""
    if value.ndim > 2 or value.size < 2:
        return None
    if is_diagonal(value) or value.size == max(value.shape):
        vector = flat(value).real
        return _nearest_vector(vector, truth) or unlike if len(vector) <= truth.p else None
    could_be_scores = truth.n in value.shape
    if truth.p not in value.shape or max(value.shape) > truth.p:
        return "scores" if could_be_scores else None
    unit = any(np.allclose(np.linalg.norm(value, axis=axis), 1, atol=1e-3) for axis in (0, 1))
    return "scores" if could_be_scores and not unit else "components"


def is_diagonal(value: Array) -> bool:
    """As D from [V, D] = eig(C). A diagonal of unit entries is a basis."""
    if value.ndim != 2 or min(value.shape) < 2:
        return False
    diagonal = np.diag(value)
    return np.count_nonzero(value) == np.count_nonzero(diagonal) and any(np.abs(diagonal) != 1)


def flat(value: Array) -> Array:
    return np.diag(value) if is_diagonal(value) else value.ravel()


def _nearest_vector(vector: Array, truth: Truth) -> str | None:
    descending = np.sort(vector)[::-1]
    candidates = [
        (name, descending, form)
        for name, output in OUTPUTS.items()
        for form in (output.resembles(truth, len(vector)) if output.resembles else ())
    ]
    if len(vector) == truth.p:
        candidates.append(("mean", vector, truth.mean))
    distances = [np.linalg.norm(got - form) / np.linalg.norm(form) for _, got, form in candidates]
    nearest = int(np.argmin(np.nan_to_num(distances, nan=np.inf)))
    return candidates[nearest][0] if distances[nearest] < _RESEMBLANCE else None
