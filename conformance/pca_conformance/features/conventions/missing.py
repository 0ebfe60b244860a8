"""What a target does with NaN in the data."""

from pca_conformance.core.declarations import Convention, declare

declare(
    Convention(
        "missing",
        ("refuse", "drop", "impute"),
        "What becomes of NaN. `drop` leaves out its row, and is checked; `impute` is not checked.",
    )
)
