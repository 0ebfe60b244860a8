"""Whether components without variance come back."""

from pca_conformance.core.declarations import Advice, Convention, declare

declare(
    Convention(
        "null_components",
        ("kept", "dropped"),
        "Whether components of null variance are returned.",
        advice={
            "dropped": Advice(
                "null-dropped",
                "components of null variance are left out. Keep them, or declare "
                '`null_components = "dropped"`.',
                ("choice.count",),
            )
        },
    )
)
