"""The gate through each interface. Whole processes run in a fresh folder, on one BLAS thread."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import decomposition
from threadpoolctl import threadpool_limits

from pca_cases.recipes import Recipe
from pca_conformance import check
from pca_conformance.data import read_matrix
from pca_conformance.plan import Plan
from pca_conformance.plan.drawn import REPEATABLE
from pca_conformance.run.runner import Runner
from pca_conformance.targets.config import Config
from pca_conformance.targets.resolving import resolve
from pca_reference import PCA
from reference_speed import Row, Table
from timing import best_times

GATE = ("-m", "pca_conformance")
PYTEST = ("-m", "pytest", "-q", "-p", "no:cacheprovider")
FILES = {
    "test_pca.py": "from pca_conformance.pytest_plugin import conformance_tests\n"
    "test_pca = conformance_tests('sklearn')\n"
}


SOLVERS = [f"sklearn{each}" for each in ("", "-full", "-covariance-eigh", "-arpack", "-randomized")]
ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")


def python(*arguments: str, status: int = 0, one_thread: bool = True) -> Callable[[], str]:
    environment = os.environ | (ONE_THREAD if one_thread else {})

    def run() -> str:
        with tempfile.TemporaryDirectory() as folder:
            for name, text in FILES.items():
                Path(folder, name).write_text(text)
            command = [sys.executable, *arguments]
            done = subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, text=True
            )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


def table(title: str, *comparisons: tuple[str, float, str, float, str]) -> list[Table]:
    """Each is: work, its seconds, yardstick, its seconds, target.

    A target of "at least" is a speed-up; one of "at most" is a multiple of the time.
    """
    rows: list[Row] = []
    for work, seconds, beside, other, target in comparisons:
        ratio = other / seconds if target.startswith("at least") else seconds / other
        cells = {"work": work, "s": f"{seconds:.3g}", "beside": beside, "its s": f"{other:.3g}"}
        rows.append({**cells, "ratio": f"{ratio:.2f}", "target": target})
    return [(title, rows)]


def command_tables() -> list[Table]:
    with tempfile.TemporaryDirectory() as folder:
        config = ("--config", os.path.join(folder, "pca-conformance.toml"))
        python(*GATE, "init", "sklearn", *config)()
        theirs, adopted, gate, api, plugin, failing, five, kernel = best_times(
            python(*PYTEST, "--pyargs", "sklearn.decomposition.tests.test_pca"),
            python(*GATE, "check", "sklearn", *config),
            python(*GATE, "check", "sklearn"),
            python("-c", "import pca_conformance; assert pca_conformance.check('sklearn')"),
            python(*PYTEST, "test_pca.py"),
            python(*GATE, "check", "sklearn.decomposition:PCA", status=1),
            python(*GATE, "check", *SOLVERS),
            python(*GATE, "check", "sklearn-kernel"),
            rounds=2,
        )
    both, quick, numpy, usage, explain = best_times(
        python("-c", "import numpy, hypothesis"),
        python(*GATE, "check", "reference", "--profile", "quick"),
        python("-c", "import numpy"),
        python(*GATE, "--help"),
        python(*GATE, "explain", "variance.values"),
        rounds=7,
    )
    return table(
        "Whole processes",
        ("`check sklearn`, with a baseline", adopted, "`test_pca.py`", theirs, "at least 8"),
        ("`check sklearn-kernel`", kernel, "`test_pca.py`", theirs, "at most 3"),
        ("five solvers in one command", five, "`check sklearn`", gate, "at most 3"),
        ("`check` from Python", api, "`check sklearn`", gate, "at most 1.3"),
        ("`check` from pytest", plugin, "`check sklearn`", gate, "at most 1.3"),
        ("`check sklearn.decomposition:PCA`", failing, "`check sklearn`", gate, "at most 3"),
        ("`check reference`, quick", quick, "`import numpy, hypothesis`", both, "at most 3"),
        ("`--help`", usage, "`import numpy`", numpy, "at most 2"),
        ("`explain`", explain, "`import numpy`", numpy, "at most 2"),
    )


def element_wise_test(count: int) -> None:
    """What one would write without the gate: entries drawn one by one, against scikit-learn."""

    entries = st.floats(-100, 100, width=32)

    @hypothesis.settings(REPEATABLE, max_examples=count)
    @hypothesis.given(arrays(float, (30, 8), elements=entries, fill=st.nothing()))
    def agrees(X: Any) -> None:
        with np.errstate(all="ignore"):
            mine, other = PCA().fit(X), decomposition.PCA().fit(X)
        np.testing.assert_allclose(mine.explained_variance_, other.explained_variance_, atol=1e-8)

    agrees()


def throughput_tables() -> list[Table]:
    from oct2py import octave

    problems = check("reference", counterexamples=False).problems
    with threadpool_limits(1):
        gate, plain = best_times(
            partial(check, "reference", counterexamples=False), partial(element_wise_test, 200)
        )
    small = [problem for _, problem in Plan("standard", 0).problems() if problem.X.size < 2000]
    octave.eval("pkg load statistics")
    X = Recipe(30, 8).build()
    with Runner(resolve("octave", Config()), None) as runner:
        fitted = [runner.capabilities.fitted(problem) for problem in small]
        batched, single = best_times(
            lambda: list(runner.adapter.run(fitted)),
            lambda: [octave.feval("pca", X, nout=6) for _ in range(50)],
        )
    return table(
        "Time for one problem",
        ("generated and judged", gate / problems, "element-wise test", plain / 200, "at least 10"),
        ("through Octave", batched / len(small), "one oct2py call", single / 50, "at least 10"),
    )


def compare_tables() -> list[Table]:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((60_000, 784)) * np.geomspace(10, 0.1, 784) + 1
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := os.path.join(folder, "X.npy"), X)
        times = best_times(
            python(*GATE, "compare", "sklearn", "reference", "--data", file, one_thread=False),
            lambda: (decomposition.PCA().fit(X), PCA().fit(X)),
            python(*GATE, "compare", "sklearn", "reference-eig", "--data", file, one_thread=False),
            lambda: (decomposition.PCA().fit(X), PCA(solver="eig").fit(X)),
            rounds=2,
        )
    return table(
        "60,000 x 784, from a .npy file",
        ("`compare sklearn reference`", times[0], "the two fits", times[1], "at most 2"),
        ("`compare sklearn reference-eig`", times[2], "the two fits", times[3], "at most 2"),
    )


def reading_tables() -> list[Table]:
    import pandas

    rng = np.random.default_rng(0)
    pixels = pandas.DataFrame(
        rng.integers(0, 256, (20_000, 784)) * (rng.random((20_000, 784)) < 0.2)
    )
    frames = {
        "whole numbers": pixels,
        "floats at full precision": pandas.DataFrame(rng.standard_normal(pixels.shape)),
        "whole numbers after a label": pandas.concat(
            [pixels[0].map("class {}".format), pixels], axis=1, ignore_index=True
        ),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, frame in frames.items():
            frame.add_prefix("x").to_csv(file := os.path.join(folder, "X.csv"), index=False)
            ours, theirs = best_times(partial(read_matrix, file), partial(pandas.read_csv, file))
            rows.append((name, ours, "`pandas.read_csv`", theirs, "at most 1.2"))
    return table("Reading a CSV file of 20,000 x 784", *rows)


def growth_tables() -> list[Table]:
    """Hypothesis's part of the thorough profile, so that the problems are alike."""
    script = (
        "import psutil, sys, time\n"
        "from pca_conformance import plan\n"
        "from pca_conformance.gate import shards\n"
        "from pca_conformance.run import runner\n"
        "from pca_conformance.targets import config, resolving as targets\n"
        "target, drawn = targets.resolve('reference', config.Config()), plan.Plan('thorough', 0)\n"
        "drawn.fixed, drawn.chunks = [], int(sys.argv[1])\n"
        "with runner.Runner(target, None) as running:\n"
        "    start = time.perf_counter()\n"
        "    tally = shards.Shard(target, None, drawn, (0, 1)).run(running)\n"
        "print(tally.problems, round(time.perf_counter() - start, 1),\n"
        "      psutil.Process().memory_info().rss >> 20)"
    )
    results = [python("-c", script, chunks)().split() for chunks in ("16", "160")]
    headers = ("problems", "s", "MB at the end")
    rows: list[Row] = [dict(zip(headers, each, strict=True)) for each in results]
    return [("Ten times the problems", rows)]
