"""torch.pca_lowrank, seeded as its documentation advises."""

from typing import Any

import torch

VERSIONS = {"torch": torch.__version__}


def tensor(X: Any) -> Any:
    # A tensor cannot be read-only or have negative strides.
    return torch.from_numpy(X.copy(order="K"))


def pca(X: Any, n_components: int | None = None) -> Any:
    torch.manual_seed(0)
    _, singular_values, components = torch.pca_lowrank(X, q=n_components or min(X.shape))
    return {"components": components, "singular_values": singular_values}
