"""The principal directions, and how many were kept."""

from pca_conformance.core.declarations import Output, declare

declare(
    Output(
        "components",
        ("k", "p"),
        "The directions, as rows",
        ("components_", "components", "eigenvectors", "coeff", "rotation"),
    )
)
declare(Output("component_count", (), "k", ("n_components_",)))
