"""Whether a target refuses misuse."""

from pca_conformance.core.declarations import Convention, declare

declare(
    Convention(
        "arguments",
        ("unchecked", "checked"),
        "`checked` requires that [misuse](checks.md#invalidarguments) is refused.",
    )
)
