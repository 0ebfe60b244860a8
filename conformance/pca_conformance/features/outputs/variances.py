"""The variances along the components, or their square roots."""

import numpy as np

from pca_conformance.core.declarations import Output, declare

declare(
    Output(
        "variances",
        ("k",),
        "The variances along the components",
        ("explained_variance_", "explained_variance", "variances", "eigenvalues", "latent"),
        scaling="variance",
        resembles=lambda truth, k: [truth.variances[:k], truth.variances[:k] * (truth.n - 1)],
    )
)
declare(
    Output(
        "deviations",
        ("k",),
        "Their square roots",
        ("deviations", "sdev"),
        resembles=lambda truth, k: [np.sqrt(truth.variances[:k])],
        implies=("variances", lambda deviations: deviations * np.abs(deviations)),
    )
)
