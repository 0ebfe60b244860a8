"""Each component's share of the total variance."""

from pca_conformance.core.declarations import Output, declare
from pca_conformance.core.problem import Array
from pca_conformance.core.truth import Truth


def _forms(truth: Truth, k: int) -> list[Array]:
    ratios = truth.variances[:k] / truth.total
    return [ratios, 100 * ratios, ratios.cumsum()[::-1]]


declare(
    Output(
        "ratios",
        ("k",),
        "Shares of the total variance",
        ("explained_variance_ratio_", "explained_variance_ratio", "ratios", "explained"),
        resembles=_forms,
    )
)
