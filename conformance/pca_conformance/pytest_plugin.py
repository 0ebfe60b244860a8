"""One pytest test for each check. Nothing is registered with pytest, so it is free until used."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import pytest

from pca_conformance.checks import CHECKS
from pca_conformance.core.errors import CannotRun
from pca_conformance.gate.report import Report
from pca_conformance.render.phrases import check_details

__all__ = ["conformance_tests"]


def conformance_tests(target: Any, **options: Any) -> Callable[..., None]:
    """Assign the result to a name that starts with `test_`. The options are those of `check`."""

    def run_gate() -> Report | str:
        from pca_conformance.gate.checking import check

        try:
            return check(target, **options)
        except CannotRun as error:
            return str(error)

    @cache
    def outcome(shared_file: Path | None) -> Report | str:
        return _once_for_all_workers(shared_file, run_gate) if shared_file else run_gate()

    @pytest.mark.parametrize("check", list(CHECKS))
    def test(
        check: str, request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
    ) -> None:
        shared_file = None
        if run_id := getattr(request.config, "workerinput", {}).get("testrunuid"):
            name = hashlib.sha256(f"{run_id}{request.node.nodeid.rpartition('[')[0]}".encode())
            shared_file = tmp_path_factory.getbasetemp().parent / f"pca-{name.hexdigest()[:16]}"
        report = outcome(shared_file)
        if isinstance(report, str):
            pytest.fail(report, pytrace=False)
        result, details = report[check], check_details(report[check], report)
        states = {each.state for each in report.known if each.check == check}
        only_stale = states & {"stale", "spread"} == {"stale"} and result.status == "failed"
        only_stale &= not any(check in (each.check, *each.same_cause) for each in report.findings)
        if result.status == "skipped" and not result.blocked:
            pytest.skip(details)
        if result.status == "known" or only_stale:
            # A stale deviation passes here, which the strict mark turns into a failure.
            request.applymarker(pytest.mark.xfail(reason=details, strict=True))
        if result.status != "passed" and not only_stale:
            pytest.fail(details, pytrace=False)

    return test


def _once_for_all_workers(file: Path, run_gate: Callable[[], Report | str]) -> Report | str:
    """Under xdist, the first worker runs the gate and the others read its report."""
    from filelock import FileLock

    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            file.write_bytes(msgspec.json.encode(run_gate(), enc_hook=repr))
        outcome: Report | str = msgspec.json.decode(file.read_bytes(), type=Report | str)
        return outcome
