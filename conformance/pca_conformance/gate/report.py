"""The report as users get it."""

from pca_conformance.core.report import Results
from pca_conformance.features import Conventions
from pca_conformance.render.terminal import render


class Report(Results, kw_only=True):
    """The outcome of `pca-conformance check`."""

    conventions: Conventions

    def __str__(self) -> str:
        return render(self)

    __repr__ = __str__
