"""The comparison as users get it."""

from pca_conformance.core.comparison import Compared
from pca_conformance.render.comparison import render


class Comparison(Compared, kw_only=True):
    """The outcome of `pca-conformance compare`."""

    def __str__(self) -> str:
        return render(self)

    __repr__ = __str__
