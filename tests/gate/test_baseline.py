"""After `init`, green means that nothing got worse."""

import json
import shutil
import tomllib

import numpy as np
import pytest
from junitparser import JUnitXml
from sklearn import decomposition

import pca_conformance
from pca_conformance.gate.regressions import Moves
from running import TESTS, checked, cli
from zoo import FAULTY, SOUND

CONFIG = "pca-conformance.toml"


def adopted(tmp_path_factory, changes):
    folder = tmp_path_factory.mktemp("adopted")
    shutil.copy(TESTS / "changing.py", folder)
    (folder / "changes").write_text(changes)
    done = cli(folder, "init", "changing.py:PCA", "--name", "m", "--known")
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return adopted(tmp_path_factory, "")


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    return adopted(tmp_path_factory, "epsilon")


def changed(folder, tmp_path, changes):
    copy = shutil.copytree(folder, tmp_path / "project")
    (copy / "changes").write_text(changes)
    return copy


def table(folder):
    return tomllib.loads((folder / CONFIG).read_text())["targets"]["m"]


def test_what_a_sound_target_did_it_must_keep_doing(sound, tmp_path):
    assert table(sound)["conventions"] == {"signs": "largest-loading"}
    project = changed(sound, tmp_path, "signs covariance no-whitening no-mean")
    done, report = checked(project, "m")
    assert done.returncode == 1
    causes = {each["cause"] for each in report["findings"]}
    assert {"signs-by-largest-score", "lost-grade"} <= causes
    assert "whiten (ValueError" in done.stdout
    assert "missing: mean" in done.stdout
    assert cli(project, "accept", "m").returncode == 0
    assert table(project)["conventions"] == {"signs": "largest-score"}
    assert checked(project, "m")[0].returncode == 0


def test_errors_that_grow_inside_the_bounds_fail_in_some_shard(sound, tmp_path):
    project = changed(sound, tmp_path, "inexact")
    assert checked(project, "changing.py:PCA")[0].returncode == 0
    for shard in ("1/1", "2/3"):
        (finding,) = checked(project, "m", "--shard", shard)[1]["findings"]
        assert (finding["cause"], finding["check"]) == ("grown-errors", "mean.values")


def test_one_cause_is_one_entry_with_a_sentence(faulty):
    (entry,) = table(faulty)["known"]
    assert "absolute epsilon" in entry["reason"]
    assert "whiten.identity" in entry["checks"]


@pytest.mark.parametrize("options", [("--seed", 7), ("--seed", 8, "--shard", "1/2")])
def test_unchanged_target_stays_green(faulty, options):
    done, report = checked(faulty, "m", *options, profile="standard")
    assert (report["verdict"], report["improvements"]) == ("known deviations", []), done.stdout


def test_mild_fault_does_not_excuse_a_gross_one(faulty, tmp_path):
    assert checked(changed(faulty, tmp_path, "epsilon floor"), "m")[0].returncode == 1


def test_mended_fault_is_reported_once_and_pruned(faulty, tmp_path):
    project = changed(faulty, tmp_path, "")
    (project / CONFIG).write_text("# Ours.\n" + (project / CONFIG).read_text())
    done = checked(project, "m", profile="standard")[0]
    assert done.returncode == 0
    assert (
        done.stdout.count("no longer shows") == done.stdout.count("pca-conformance accept m") == 1
    )
    assert cli(project, "accept", "m").returncode == 0
    assert "known" not in table(project)
    assert (project / CONFIG).read_text().startswith("# Ours.\n")
    (project / "changes").write_text("epsilon")
    assert checked(project, "m")[0].returncode == 1


def test_lost_baseline_is_no_pass(sound, tmp_path):
    project = changed(sound, tmp_path, "")
    (project / table(project)["baseline"]).unlink()
    done = cli(project, "check", "m")
    assert (done.returncode, "Cannot read the baseline" in done.stderr) == (2, True)


def test_what_is_no_pca_cannot_be_adopted(tmp_path):
    done = cli(tmp_path, "init", "zoo.faults_centring:NoCentring", "--known")
    assert (done.returncode, "is no PCA" in done.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


def moves(up, down):
    def of(counts):
        return {(f"{id}{place}", id): 1e9 for id, count in counts.items() for place in range(count)}

    return Moves(of(up), of(down))


@pytest.mark.parametrize(
    ("up", "down", "risen"),
    [
        ({"model.likelihood": 4}, {}, []),
        ({"variance.nonnegative": 70}, {"variance.nonnegative": 50}, []),
        ({"mean.values": 8}, {"variance.nonnegative": 50}, ["mean.values"]),
        (
            dict.fromkeys(["mean.values", "model.noise", "choice.mle"], 7),
            {},
            ["mean.values", "choice.mle", "model.noise"],
        ),
    ],
)
def test_noise_moves_errors_both_ways_and_a_fault_one_way(up, down, risen):
    assert moves(up, down).risen_checks() == risen


def quick(target, **options):
    options |= {"profile": "quick", "counterexamples": False, "shrink": False}
    return pca_conformance.check(target, **options)


def test_entry_excuses_only_its_size_and_kind():
    class NaNAtTimes(FAULTY["VariancesOffByBillionth"]):
        def _variances(self, squares):
            return super()._variances(squares) * (np.nan if self.n_samples_ == 6 else 1)

    entry = {"checks": ["variance.values"], "when": "always", "reason": "inexact", "error": 1e-6}
    for target, status in [
        (FAULTY["VariancesOffByBillionth"], "known"),
        (FAULTY["DivisorN"], "failed"),
        (NaNAtTimes, "failed"),
    ]:
        assert quick(target, known=[entry])["variance.values"].status == status
    crash = {"checks": ["run.completes"], "when": "p == 1", "reason": "one column"}
    for raises, status in [("LinAlgError", "known"), ("KeyError", "failed")]:
        report = quick(FAULTY["CrashesOnOneColumn"], known=[crash | {"raises": [raises]}])
        assert report["run.completes"].status == status


class ShuffledWhenRandomised(decomposition.PCA):
    def fit(self, X, y=None):
        super().fit(X)
        if self._fit_svd_solver == "randomized":
            self.components_ = np.roll(self.components_, 1, axis=1)
        return self


class HalfLikelihoodWhenWhitened(decomposition.PCA):
    def score_samples(self, X):
        return super().score_samples(X) / (1 + self.whiten)


class WorseCancellation(decomposition.PCA):
    def fit(self, X, y=None):
        super().fit(X)
        if (
            self._fit_svd_solver == "covariance_eigh"
            and abs(self.mean_).min() > 50 * np.std(X, 0).max()
        ):
            self.explained_variance_ = self.explained_variance_ * 1.001
        return self


@pytest.mark.parametrize(
    ("target", "id"),
    [
        (ShuffledWhenRandomised, "components.residual"),
        (HalfLikelihoodWhenWhitened, "model.likelihood"),
        (WorseCancellation, "variance.values"),
    ],
)
def test_built_in_entries_predict_and_do_not_waive(target, id):
    limits = [{"when": "n > 1000", "reason": "to save time"}]
    report = (
        pca_conformance.check(
            target, extends="sklearn", limits=limits, counterexamples=False, shrink=False
        )
        if id == "components.residual"
        else quick(target, extends="sklearn")
    )
    assert report[id].status == "failed"


@pytest.mark.parametrize(
    ("name", "holds"), [("CentredSvd", "largest-loading"), ("SignsFromScores", "largest-score")]
)
def test_declared_sign_rule_is_required(name, holds):
    for rule in ("largest-loading", "largest-score", "first-loading"):
        assert quick(SOUND[name], conventions={"signs": rule}).ok == (rule == holds)


def test_several_targets_give_one_report_and_one_status(tmp_path):
    (tmp_path / CONFIG).write_text(
        'profile = "quick"\n[targets.good]\nextends = "reference"\n'
        '[targets.bad]\ntarget = "zoo.faults_variances:RatioOfKept"\n'
    )
    done = cli(tmp_path, "check", "--json", "r.json", "--junit", "r.xml", "--html", "r.html")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "FAILED: 1 of 2 targets.")
    reports = json.loads((tmp_path / "r.json").read_text())["reports"]
    assert [each["verdict"] for each in reports] == ["conforming", "failed"]
    assert len(list(JUnitXml.fromfile(str(tmp_path / "r.xml")))) == 2
    assert cli(tmp_path, "check", "good", "reference-eig").returncode == 0
    done = cli(tmp_path, "check", "absent:PCA", "good")
    assert (done.returncode, "good: CONFORMING" in done.stdout) == (2, True)
