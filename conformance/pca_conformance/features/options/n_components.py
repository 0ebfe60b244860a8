"""How many components to keep."""

from pca_conformance.core.declarations import Option, declare
from pca_conformance.core.problem import Choice, choice_of

declare(
    Option(
        "n_components",
        '`null` for all, a count, a share of the variance, or `"mle"`',
        Choice,
        None,
        probes={"count": 3, "fraction": 0.9, "mle": "mle"},
        aliases=("k", "ncomp", "n_comp", "num_components"),
        feature_of=choice_of,
        forwarded=True,
    )
)
