"""Whether components without variance come back."""

from pca_conformance.core.declarations import Convention, declare

declare(
    Convention(
        "null_components", ("kept", "dropped"), "Whether components of null variance are returned."
    )
)
