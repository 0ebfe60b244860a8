"""Files that release 0.1.0 wrote, in format 1, keep their meaning."""

import hashlib
import json
import shutil

import jsonschema
import msgspec
import pytest

import spy
from pca_conformance import Report
from pca_conformance.plan import counterexamples
from pca_conformance.run.runner import Runner
from pca_conformance.targets.config import Config
from pca_conformance.targets.resolving import resolve
from running import ROOT, TESTS, checked

STORED = TESTS / "stored_by_0_1_0"
SEEDS = [*range(18), 1000]
# For each relation and seed, a digest of the calls that 0.1.0 made to the spy.
CALLS = json.loads((STORED / "calls.json").read_text())


@pytest.mark.parametrize("check", CALLS)
def test_counterexample_replays_the_scenario_that_its_seed_chose(check, tmp_path):
    saved = json.loads((STORED / "counterexamples" / f"{check}.json").read_text())
    digests = []
    with Runner(resolve(spy.Spy, Config(), conventions={"arguments": "checked"}), None) as runner:
        assert runner.capabilities.outputs
        for seed in SEEDS:
            (file := tmp_path / "saved.json").write_text(json.dumps(saved | {"seed": seed}))
            spy.CALLS.clear()
            runner.judge(counterexamples.load(file)[1])
            calls = "\n".join(sorted(set(spy.CALLS)))
            digests.append(hashlib.sha256(calls.encode()).hexdigest()[:8])
    assert digests == CALLS[check]


def test_configuration_keeps_its_target_green(tmp_path):
    for name in ("textbook.py", "pca-conformance.toml"):
        shutil.copy(STORED / name, tmp_path)
    assert checked(tmp_path, "textbook", profile="standard")[1]["verdict"] == "known deviations"


@pytest.mark.parametrize("name", ["report", "comparison"])
def test_report_fits_todays_schema(name):
    schema = json.loads((ROOT / "docs" / "schemas" / f"{name}.json").read_text())
    jsonschema.validate(json.loads((STORED / f"{name}.json").read_text()), schema)


def test_report_opens_and_prints():
    report = msgspec.json.decode((STORED / "report.json").read_bytes(), type=Report)
    assert report.findings[0].check in str(report)
