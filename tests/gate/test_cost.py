"""What a target cannot finish is not sent to it. The clock is made up, so nothing here is timed."""

import itertools
import os
import pty
import subprocess
import time

import numpy as np
import pytest

from pca_conformance import check
from pca_conformance.run import cost
from running import COMMAND, TESTS, environment
from zoo.base import PCA
from zoo.faults_variances import DivisorN


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(cost, "perf_counter", lambda: now[0])
    return now


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        (lambda n, p: 1e-7 * n * p, []),
        (lambda n, p: 2 + 1e-7 * n * p, []),
        (lambda n, p: 5e-4 * n, ["n > 20000"]),
        (lambda n, p: 1e-7 * n**2, ["n > 10000"]),
        (lambda n, p: (n / 1000) ** 3, ["n > 2000 and n <= 100000"]),
        (lambda n, p: (p / 100) ** 3, ["p > 200"]),
    ],
)
def test_limits_follow_the_growth(clock, seconds, expected):
    def run(problem):
        clock[0] += seconds(*problem.X.shape)
        return True

    assert [each["when"] for each in cost.learned_limits(run, 10)] == expected


def test_the_report_lists_what_is_left_out_and_own_data_still_runs(clock):
    class Slow(PCA):
        def fit(self, X, y=None):
            clock[0] += 5e-4 * np.shape(X)[0] if np.shape(X) else 0
            return super().fit(X)

    own = np.random.default_rng(0).standard_normal((22000, 3))
    report = check(Slow, data=[own], counterexamples=False)
    ((limit,), (data,)) = report.limits, report.data
    assert (limit.when, limit.problems > 3, data.verdict) == ("n > 20000", True, "right")
    assert "beyond the limits" in str(report)
    assert check(Slow, extends="reference", counterexamples=False, shrink=False).limits == []


def test_a_terminal_shows_the_first_failure_before_the_report(tmp_path):
    reader, terminal = pty.openpty()
    command = [*COMMAND, "check", "zoo.faults_variances:DivisorN", "--shard", "1/20"]
    options = {"cwd": tmp_path, "env": environment(tmp_path), "stdout": subprocess.PIPE}
    assert subprocess.run(command, stderr=terminal, **options).returncode == 1
    assert b"FAILED variance.values" in os.read(reader, 10_000)
    assert subprocess.run(command, stderr=subprocess.PIPE, **options).stderr == b""


def test_only_a_slow_run_that_has_failed_ends_early(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(TESTS), prepend=os.pathsep)
    ticks = itertools.count(time.monotonic() + 1e6, 0.5)
    monkeypatch.setattr("pca_conformance.gate.shards.monotonic", lambda: next(ticks))
    failed = check("zoo.faults_variances:DivisorN", counterexamples=False, shrink=False)
    assert (failed.problems < 100, failed.findings[0].cause) == (True, "divisor-n")
    assert "ended early" in str(failed)
    assert check(PCA, counterexamples=False).problems > 1000


def test_a_failed_run_does_not_wait_for_an_answer_past_its_deadline(monkeypatch, tmp_path):
    (tmp_path / "stalls.py").write_text(
        "import time\nfrom zoo.faults_variances import DivisorN\n\n"
        "class Stalls(DivisorN):\n"
        "    def fit(self, X, y=None):\n"
        "        time.sleep(1000 * (getattr(X, 'shape', ())[1:] == (1,)))\n"
        "        return super().fit(X)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(TESTS), prepend=os.pathsep)
    # The shard's own clock stands still, so only the adapter can end the run.
    monkeypatch.setattr("pca_conformance.gate.shards._FAILING_RUN", 0.2)
    now = []
    monkeypatch.setattr(
        "pca_conformance.gate.shards.monotonic", lambda: (now.append(time.monotonic()), now[0])[1]
    )
    report = check(f"{tmp_path}/stalls.py:Stalls", counterexamples=False, shrink=False)
    assert "ended early" in str(report)
    assert "run.completes" not in [each.check for each in report.findings]


def test_own_data_is_judged_even_past_the_deadline(monkeypatch):
    monkeypatch.setattr("pca_conformance.gate.shards._FAILING_RUN", 0)
    data = list(np.random.default_rng(0).standard_normal((3, 20, 4)))
    report = check(DivisorN, data=data, counterexamples=False, shrink=False)
    assert (len(report.data), "ended early" in str(report)) == (3, True)
