"""The form in which a target takes the share of the variance to keep."""

from pca_conformance.core.declarations import Convention, declare

declare(
    Convention(
        "fraction",
        ("share", "percent"),
        "`percent` if it is asked to keep 95, and not 0.95, of the variance.",
    )
)
