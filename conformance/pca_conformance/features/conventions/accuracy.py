"""How far an approximate solver may be off."""

from typing import Annotated

import msgspec

from pca_conformance.core.declarations import Convention, declare

declare(
    Convention(
        "accuracy",
        (0.0,),
        "Up to 0.4, for an [approximate solver](bounds.md#approximate-solvers).",
        type=Annotated[float, msgspec.Meta(ge=0, le=0.4)],
    )
)
