"""Tell when a finding is the recorded fault of a library that the target uses."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from pca_conformance.core.conditions import holds
from pca_conformance.core.facts import Facts
from pca_conformance.run.judge import Judgement
from pca_conformance.targets import libraries
from pca_conformance.targets.deviations import Deviation


class Inherited(NamedTuple):
    id: str
    advice: str
    is_documented: bool
    """Whether the library's manual describes it, which makes it a limit and so an edge."""


def inherited_fault(
    packages: Iterable[str], check: str, failures: list[Facts], example: Judgement
) -> Inherited | None:
    """The entry of the catalogue that explains these failures.

    Every failure must lie under the entry's condition, and the example must have the error that
    it predicts. Importing the library for something else is then not enough.
    """
    # A target that keeps a number of components unasked has asked its library for that number.
    has_own_count = example.trial.conventions.default_count == "own"
    asked: Facts = {"choice": "count", "truncated": True} if has_own_count else {}
    for package in packages:
        for raw in libraries.recorded_deviations(package)["known"]:
            for each in msgspec.convert(raw, Deviation).by_check():
                if (
                    each.check == check
                    and all(holds(each.when, facts | asked) for facts in failures)
                    and each.excuses(example.measures[check], example.trial)
                ):
                    return _described(package, each.entry)
    return None


def _described(package: str, id: str) -> Inherited:
    entry = next(each for each in libraries.discrepancies() if each["id"] == id)
    advice = f"Likely cause: a known fault of {package}. {entry['title']} {entry['workaround']}"
    return Inherited(id, advice, entry["documented"])
