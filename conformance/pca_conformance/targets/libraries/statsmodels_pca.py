"""statsmodels' PCA, whose constructor fits."""

from typing import Any

import statsmodels
from statsmodels.multivariate.pca import PCA

VERSIONS = {"statsmodels": statsmodels.__version__}


def pca(X: Any, ncomp: Any = None, whiten: bool = False, standardize: bool = True) -> Any:
    fitted = PCA(X, ncomp, standardize=standardize, normalize=whiten)
    return {
        "components": fitted.loadings,
        "variances": fitted.eigenvals,
        "scores": fitted.factors,
        "ratios": fitted.rsquare[1:],  # The first entry is for no components.
    }
