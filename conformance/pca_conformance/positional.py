"""Tell what the values of a returned tuple are, where the configuration does not say."""

import numpy as np

from pca_conformance.problem import Array
from pca_conformance.truth import Truth


def identify(
    values: dict[int, Array], truth: Truth, matlab: bool, unlike: str = "variances"
) -> list[str]:
    """Matrices are known by their shape, vectors by what they are nearest to; `_` is ignored.

    A vector that resembles nothing is taken for `unlike`.

    The problem must have n, p and k all different, or k = p.
    """
    names: dict[int, str] = {}
    for position, value in sorted(values.items()):
        length = value.size if value.size == max(value.shape, default=1) else None
        if length is None and value.ndim == 2:
            name = "scores" if truth.n in value.shape else "components"
        elif length and 1 < length <= truth.p:
            name = _nearest_vector(value.real.ravel(), truth, unlike)
            in_matlab_order = matlab and list(names.values()) == ["components", "scores"]
            name = "variances" if in_matlab_order and name != "mean" else name
        else:
            continue
        if name not in names.values():
            names[position] = name
    return [names.get(position, "_") for position in range(1, max(values) + 1)]


def _nearest_vector(vector: Array, truth: Truth, unlike: str) -> str:
    variances, ratios = truth.variances, truth.variances / truth.total
    spectra = [
        ("variances", variances),
        ("variances", variances * (truth.n - 1)),
        ("ratios", ratios),
        ("ratios", 100 * ratios),
        ("ratios", ratios.cumsum()[: len(vector)][::-1]),
        ("singular_values", np.sqrt(variances * (truth.n - 1))),
        ("deviations", np.sqrt(variances)),
    ]
    descending = np.sort(vector)[::-1]
    candidates = [(name, descending, spectrum[: len(vector)]) for name, spectrum in spectra]
    if len(vector) == truth.p:
        candidates.append(("mean", vector, truth.mean))
    distances = [
        np.linalg.norm(got - ideal) / np.linalg.norm(ideal) for _, got, ideal in candidates
    ]
    nearest = int(np.argmin(np.nan_to_num(distances, nan=np.inf)))
    return candidates[nearest][0] if distances[nearest] < 0.5 else unlike
