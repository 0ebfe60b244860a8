"""The singular values of the centred data."""

import numpy as np

from pca_conformance.core.declarations import Output, declare

declare(
    Output(
        "singular_values",
        ("k",),
        "Those of the centred data",
        ("singular_values_", "singular_values"),
        resembles=lambda truth, k: [np.sqrt(truth.variances[:k] * (truth.n - 1))],
    )
)
