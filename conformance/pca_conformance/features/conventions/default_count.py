"""How many components come back when no count is given."""

from pca_conformance.core.declarations import Convention, declare

declare(
    Convention(
        "default_count",
        ("all", "all-but-one", "own"),
        "How many components come back when no count is given: min(n, p), one fewer as with "
        "ARPACK, or as many as the target chooses.",
    )
)
