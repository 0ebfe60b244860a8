"""How many components come back when no count is given."""

from pca_conformance.core.declarations import Convention, declare

declare(
    Convention(
        "default_count",
        ("all", "own"),
        "`own` if, given no count, the target chooses how many components to keep.",
    )
)
