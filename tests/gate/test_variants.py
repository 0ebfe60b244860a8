"""Loadings, uncentred, weighted and kernel PCA, missing values, T-squared and Q."""

import json
from functools import partial

import numpy as np
import pytest

import pca_conformance
from pca_conformance.checks import CHECKS
from pca_conformance.core.errors import CannotRun
from running import checked, cli
from zoo.variants import FAULTY, SOUND

check = partial(pca_conformance.check, profile="quick", counterexamples=False, shrink=False)
SMALL = [{"when": "size > 130", "reason": "The soak has the larger ones."}]


@pytest.mark.parametrize("name", SOUND)
def test_sound_implementation_conforms(name):
    report = check(
        SOUND[name], profile="standard", conventions=SOUND[name].conventions, limits=SMALL
    )
    assert report.verdict == "conforming", str(report)
    for fault in FAULTY.values():
        if fault.conventions == SOUND[name].conventions and issubclass(fault, SOUND[name]):
            assert report[fault.fails].decided >= 3


@pytest.mark.parametrize("name", FAULTY)
def test_fault_fails_its_check_and_no_false_cause_is_named(name):
    cls = FAULTY[name]
    report = check(cls, conventions=cls.conventions, limits=SMALL)
    assert report[cls.fails].status == "failed", str(report)
    assert {each.cause for each in report.findings} - {None} == {getattr(cls, "cause", None)} - {
        None
    }


def test_each_check_of_a_variant_has_a_fault():
    own = {id for id, each in CHECKS.items() if ".variants." in each.measure.__module__}
    assert own | {"rows.t_squared", "rows.q_residuals"} <= {each.fails for each in FAULTY.values()}


@pytest.mark.parametrize(
    "name", ["Loadings", "ReliabilityWeights", "NormalisedWeights", "ColumnWeights", "Kernel"]
)
def test_conventions_are_inferred(name):
    report = check(SOUND[name], limits=SMALL)
    assert report.ok, str(report)
    assert all(
        f'{key} = "{value}"' in report.reading for key, value in SOUND[name].conventions.items()
    )


def test_a_nameless_t_squared_is_recognised():
    def princomp(X, k=None):
        model = SOUND["LeverageOverAll"](k).fit(X)
        return model.components_, model.transform(X), model.t_squared_

    report = check(princomp)
    assert report.ok, str(report)
    assert (report["rows.t_squared"].status, report.conventions.t_squared) == ("passed", "all")


def test_a_kernel_that_is_turned_down_is_not_judged():
    class OnlyRbf(SOUND["Kernel"]):
        def __init__(self, n_components=None, kernel="rbf", gamma=1.0):
            if kernel == "precomputed":
                raise ValueError("unknown kernel")
            super().__init__(n_components, kernel, gamma)

    report = check(OnlyRbf, limits=SMALL)
    assert report.ok, str(report)
    assert {"rbf", "poly", "precomputed"} & set(report.features) == {"rbf"}
    with pytest.raises(CannotRun, match="varies kernel itself"):
        check(OnlyRbf, params={"kernel": "rbf"})


def test_a_failure_under_weights_is_saved_by_name_and_its_example_runs(tmp_path):
    _, report = checked(tmp_path, "zoo.variants:WeightsMissTheMean")
    (finding,) = report["findings"]
    assert finding["condition"] == "sample_weight"
    saved = json.loads((tmp_path / finding["counterexample"]).read_text())
    assert isinstance(saved["options"]["sample_weight"], str)
    assert cli(tmp_path, "replay", finding["counterexample"]).returncode == 1
    names = {"np": np, "WeightsMissTheMean": FAULTY["WeightsMissTheMean"]}
    exec(finding["example"]["code"] + "\n" + finding["example"]["call"], names)
    assert "sample_weight=np.array(" in finding["example"]["call"]
    np.testing.assert_allclose(names["model"].mean_, names["X"].mean(axis=0), atol=1e-12)
    saved["options"]["sample_weight"] = "no such pattern"
    (tmp_path / "damaged.json").write_text(json.dumps(saved))
    assert "unknown sample_weight" in cli(tmp_path, "replay", "damaged.json").stderr
