"""The solver of eofs, whose constructor fits."""

from typing import Any

import eofs
from eofs.standard import Eof

VERSIONS = {"eofs": eofs.__version__}


class PCA:
    def __init__(self, k: Any = None, whiten: bool = False, ddof: int = 1) -> None:
        self.k, self.scaling, self.ddof = k, int(whiten), ddof

    def fit(self, X: Any, feature_weight: Any = None) -> None:
        solver = Eof(X, weights=feature_weight, ddof=self.ddof)
        self.components = solver.eofs(neofs=self.k)
        self.variances = solver.eigenvalues(self.k)
        self.ratios = solver.varianceFraction(self.k)
        self.scores = solver.pcs(self.scaling, self.k)
