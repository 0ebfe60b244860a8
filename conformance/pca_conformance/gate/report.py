"""The report as users get it."""

from typing import Literal

from msgspec import Struct

from pca_conformance.core.files import pretty_json
from pca_conformance.core.report import Results
from pca_conformance.features import Conventions
from pca_conformance.render.terminal import render, render_several


class Report(Results, kw_only=True):
    """The outcome of `pca-conformance check`."""

    conventions: Conventions

    def text(self, verbose: bool = False, colour: bool = False) -> str:
        return render(self, verbose, colour)

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__


class Reports(Struct):
    """The outcome of `pca-conformance check` on several targets."""

    format_version: Literal[1] = 1
    reports: list[Report] = []
    errors: dict[str, str] = {}
    """By target, why it could not run."""

    @property
    def ok(self) -> bool:
        return all(self.reports) and not self.errors

    def text(self, verbose: bool = False, colour: bool = False) -> str:
        return render_several(self.reports, self.errors, verbose, colour)

    def to_json(self) -> bytes:
        return pretty_json(self)
