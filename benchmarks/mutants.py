"""The gate on faults that nobody chose: single mechanical edits to real PCA source.

    python benchmarks/mutants.py SUBJECT [COUNT [beside]]

cosmic-ray's operators make the edits, and a fixed seed picks COUNT of them. Each edited file is
loaded under its own name in a fresh process. Survivors are printed, to be read. With `beside`,
the library's own tests meet the same edits.
"""

import ast
import difflib
import importlib
import importlib.util
import multiprocessing
import random
import signal
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import parso
import pytest
from cosmic_ray.ast import ast_nodes
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from pca_conformance.core.canonical import truth_of
from pca_conformance.core.problem import Problem
from pca_conformance.core.truth import Truth
from pca_conformance.features import Conventions
from pca_conformance.gate.results import lost
from pca_conformance.plan import Plan
from pca_conformance.run.runner import Runner
from pca_conformance.targets.config import Config
from pca_conformance.targets.resolving import resolve

_SECONDS = 120


class Subject(NamedTuple):
    modules: tuple[str, ...]
    """Those that are edited, each after the ones that it imports."""
    package: str
    cls: str
    names: tuple[str, ...]
    """The built-in names whose settings judge it."""
    own_tests: str = ""


SUBJECTS = {
    "sklearn": Subject(
        ("sklearn.decomposition._base", "sklearn.decomposition._pca"),
        "sklearn.decomposition",
        "PCA",
        ("sklearn", "sklearn-arpack", "sklearn-randomized"),
        "sklearn.decomposition.tests.test_pca",
    ),
    "incremental": Subject(
        ("sklearn.decomposition._incremental_pca",),
        "sklearn.decomposition",
        "IncrementalPCA",
        ("sklearn-incremental",),
        "sklearn.decomposition.tests.test_incremental_pca",
    ),
    "reference": Subject(
        (
            "pca_reference.mle",
            "pca_reference.selection",
            "pca_reference.gaussian",
            "pca_reference.pca",
        ),
        "pca_reference",
        "PCA",
        ("reference", "reference-standardized"),
    ),
}


class Mutant(NamedTuple):
    module: str
    source: str
    change: str


def source_of(module: str) -> str:
    return Path(importlib.import_module(module).__file__ or "").read_text()


def mutants(subject: Subject, count: int) -> list[Mutant]:
    """Places are drawn first, so that one with many replacements counts no more than another."""
    places: dict[Any, list[tuple[str, int]]] = {}
    for module in subject.modules:
        for name, occurrence, span in _edits(source_of(module)):
            places.setdefault((module, span), []).append((name, occurrence))
    rng, found = random.Random(0), []
    for module, span in rng.sample(sorted(places), min(count, len(places))):
        name, occurrence = rng.choice(places[module, span])
        before = source_of(module)
        after = mutate_code(before, get_operator(name)(), occurrence) or before
        lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm="")
        change = " ".join(" ".join(each.split()) for each in list(lines)[3:])
        found.append(Mutant(module, after, f"{module.rpartition('.')[2]}:{span[0][0]} {change}"))
    return found


def _edits(source: str) -> Iterator[tuple[str, int, Any]]:
    """Those in the statements of functions."""
    functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    bodies = {line for f in functions for line in range(f.body[0].lineno, (f.end_lineno or 0) + 1)}
    nodes = list(ast_nodes(parso.parse(source)))  # type: ignore[no-untyped-call]
    for name in operator_names():
        if not get_operator(name).arguments():
            operator = get_operator(name)()
            spans = [span for node in nodes for span in operator.mutation_positions(node)]
            yield from ((name, at, span) for at, span in enumerate(spans) if span[0][0] in bodies)


def installed(subject: Subject, mutant: Mutant) -> Any:
    """Run the subject's modules again, one of them edited, and give the class."""
    for name in subject.modules:
        source = mutant.source if name == mutant.module else source_of(name)
        exec(compile(source, sys.modules[name].__file__ or "", "exec"), vars(sys.modules[name]))
    cls = getattr(sys.modules[subject.modules[-1]], subject.cls)
    setattr(sys.modules[subject.package], subject.cls, cls)
    return cls


@cache
def prepared() -> list[tuple[int, Problem, Truth]]:
    """The standard profile, shuffled so that a fault is met early wherever it lies."""
    problems = [(i, p, truth_of(p, Conventions())) for i, p in Plan("standard", 0).problems()]
    return random.Random(0).sample(problems, len(problems))


def gate_fails(subject: Subject, mutant: Mutant) -> bool:
    cls = installed(subject, mutant)
    for name in subject.names:
        with Runner(resolve(cls, Config(), extends=name), None) as runner:
            if lost(runner) or any(each.symptoms for each in runner.judgements(prepared())):
                return True
    return False


def own_tests_fail(subject: Subject, mutant: Mutant) -> bool:
    installed(subject, mutant)
    quiet = ["-x", "-p", "no:cacheprovider", "-p", "no:terminal", "-p", "no:hypothesispytest"]
    return pytest.main([*quiet, "--pyargs", subject.own_tests]) != 0


def _judged(judge: Any, subject: Subject, mutant: Mutant) -> None:
    signal.alarm(_SECONDS)
    sys.exit(int(judge(subject, mutant)))


def is_caught(judge: Any, subject: Subject, mutant: Mutant) -> bool:
    """An edit that makes the process hang or die is caught too."""
    process = multiprocessing.get_context("fork").Process(
        target=_judged, args=(judge, subject, mutant)
    )
    process.start()
    process.join()
    return process.exitcode != 0


def main(name: str, count: str = "120", beside: str = "") -> None:
    subject = SUBJECTS[name]
    chosen = mutants(subject, int(count))
    importlib.import_module("pandas"), prepared()
    judges = {"pca-conformance": gate_fails} | ({"its own tests": own_tests_fail} if beside else {})
    unchanged = Mutant("", "", "")
    assert not any(is_caught(judge, subject, unchanged) for judge in judges.values())
    caught = dict.fromkeys(judges, 0)
    for mutant in chosen:
        verdicts = {title: is_caught(judge, subject, mutant) for title, judge in judges.items()}
        caught = {title: caught[title] + verdicts[title] for title in caught}
        if not verdicts["pca-conformance"]:
            print(
                "survives",
                "(not its own tests)" * any(verdicts.values()),
                mutant.change,
                flush=True,
            )
    print(
        tabulate(
            [(title, f"{caught[title]} of {len(chosen)}") for title in caught],
            ["test", "caught"],
            "github",
        )
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
