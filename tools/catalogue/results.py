"""What is kept of each run: one file a library, since each is measured in its own environment."""

from pathlib import Path

import msgspec

from pca_conformance.core.files import pretty_json
from pca_conformance.features import Conventions
from pca_conformance.targets.libraries import libraries

DOCS = Path(__file__).parents[2] / "docs"


class Result(msgspec.Struct):
    versions: dict[str, str]
    profile: str
    problems: int
    verdict: str
    conventions: Conventions
    outputs: list[str]
    wide_components: int | None
    """How many come back when all components of 3 x 6 data are asked for."""
    entries: list[str]
    """The discrepancies that were seen."""
    ordinary: list[str]
    """Those of them that were seen on ordinary data."""
    grade: str | None
    checks: dict[str, str]
    """The status of each check that was not skipped."""
    digits: dict[str, float | None]


def _file(library: str) -> Path:
    return DOCS / "catalogue" / f"{library}.json"


def store(library: str, results: dict[str, Result]) -> None:
    _file(library).write_bytes(pretty_json(results))


def load() -> dict[str, Result]:
    return {
        name: result
        for library in libraries()
        for name, result in msgspec.json.decode(
            _file(library).read_bytes(), type=dict[str, Result]
        ).items()
    }
