"""Failing problems saved as JSON, bit for bit. Together they are the user's regression suite."""

import hashlib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from pca_conformance.adapters.protocol import InlineArray
from pca_conformance.checks import CHECKS
from pca_conformance.core.errors import CannotRun, require_known
from pca_conformance.core.files import pretty_json, write_whole
from pca_conformance.core.locales import decoded
from pca_conformance.core.problem import ALL_CALLS, Problem
from pca_conformance.core.text import printable
from pca_conformance.features import OPTIONS
from pca_conformance.plan.migrations import migrated
from pca_conformance.plan.specs import affordable
from pca_conformance.targets.resolving import Target
from pca_conformance.worker.arrays import encode

ORIGIN = "counterexample "
MOST_CELLS = 5_000_000


class Counterexample(Struct, forbid_unknown_fields=True):
    """A problem on which a check failed. It holds no code and no expected answer."""

    format_version: Literal[2]
    check: str
    scenario: str
    """For a check of two runs, the form that the second takes."""
    target: str
    params: dict[str, Any]
    python: str
    options: dict[str, Any]
    seed: Annotated[int, Meta(ge=0, lt=2**31)]
    X: InlineArray
    held_out: InlineArray

    def problem(self, origin: str) -> Problem:
        for array in (self.X, self.held_out):
            if len(array.shape) != 2 or any(
                abs(s) > 4 * np.prod(array.shape) for s in array.strides
            ):
                raise ValueError("an array is not a matrix")
            reach = sum(abs(s) * (n - 1) for s, n in zip(array.strides, array.shape, strict=False))
            if reach > 4 * np.prod(array.shape):
                raise ValueError("an array's strides do not fit its shape")
        X, held_out = self.X.array(), self.held_out.array()
        if len(X) < 2 or not held_out.size or X.shape[1] != held_out.shape[1]:
            raise ValueError("the shapes of X and held_out do not make a problem")
        if X.dtype.kind not in "fiu" or not (np.isfinite(X).all() and np.isfinite(held_out).all()):
            raise ValueError("the matrices must be real and finite")
        if self.check not in CHECKS:
            raise ValueError(f"there is no check '{self.check}'")
        follow_up = CHECKS[self.check].follow_up
        if follow_up and self.scenario not in follow_up.scenario_names:
            raise ValueError(f"{self.check} has no scenario '{self.scenario}'")
        return Problem(
            X, held_out, self._checked_options(min(X.shape)), scenario=self.scenario,
            calls=affordable(ALL_CALLS, X.shape[1]), seed=self.seed, origin=origin,
            relation=self.check if follow_up else None,
        )  # fmt: skip

    def _checked_options(self, most: int) -> dict[str, Any]:
        if unknown := self.options.keys() - OPTIONS.keys():
            raise ValueError(f"there is no option '{unknown.pop()}'")
        options = {
            key: msgspec.convert(self.options[key], OPTIONS[key].type) for key in self.options
        }
        for key in options.keys() & {name for name in OPTIONS if OPTIONS[name].expand}:
            require_known(
                key,
                filter(None, [options[key]]),
                filter(None, [OPTIONS[key].default, *OPTIONS[key].values]),
            )
        asked = options.get("n_components")
        if isinstance(asked, int) and not 1 <= asked <= most:
            raise ValueError("n_components does not fit the size of X")
        if isinstance(asked, float) and not 0 < asked < 1:
            raise ValueError("a fraction lies between 0 and 1")
        return options


def load(path: Path) -> tuple[Counterexample, Problem]:
    try:
        saved = msgspec.convert(migrated(msgspec.json.decode(path.read_bytes())), Counterexample)
        return saved, saved.problem(ORIGIN + printable(path.name))
    except OSError as error:
        raise CannotRun(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, msgspec.DecodeError) as error:
        raise CannotRun(f"{path} is not a counterexample of this version: {error}") from None


def load_folder(folder: Path) -> dict[Problem, tuple[Path, Counterexample]]:
    """A JSON report may lie in the same folder."""
    paths = [path for path in sorted(folder.glob("*.json")) if not _is_report(path)]
    return {problem: (path, saved) for path in paths for saved, problem in [load(path)]}


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b'"verdict"' in file.read(2000)


def save(folder: Path, check: str, problem: Problem, target: Target) -> Path:
    """As CHECK.json; an earlier counterexample is never overwritten."""
    arrays = (encode(problem.X, layout=True), encode(problem.held_out))
    saved = Counterexample(
        2, check, problem.scenario, decoded(target.name), target.given.get("params", {}),
        target.given.get("python", ""), dict(problem.options), problem.seed,
        *(msgspec.convert(array, InlineArray) for array in arrays),
    )  # fmt: skip
    content = pretty_json(saved)
    path = folder / f"{check}.json"
    if path.exists() and path.read_bytes() != content:
        path = folder / f"{check}-{hashlib.sha256(content).hexdigest()[:8]}.json"
    write_whole(path, content)
    return path
