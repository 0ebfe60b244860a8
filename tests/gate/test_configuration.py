"""`init`, known deviations and mistakes in a configuration."""

import tomllib

import pytest

import pca_conformance
from pca_conformance.checks import CHECKS
from running import FUNCTION, checked, cli, statuses
from zoo import FAULTY

TEXTBOOK = """
import numpy as np

def pca(X):
    X = np.asarray(X, float)
    mean = X.mean(axis=0)
    values, vectors = np.linalg.eigh(X.T @ X / len(X) - np.outer(mean, mean))
    return values * FACTOR, vectors

FACTOR = 1
"""
OFFSET = {"check": "variance.values", "when": "offset > 10", "reason": "formed before centring"}


def test_init_makes_an_imperfect_pca_green_until_it_regresses(tmp_path):
    mine, project = tmp_path / "mine.py", tmp_path / "pyproject.toml"
    before = '# Ours.\n[project]\nname = "mine"  # Keep this.\n\n[tool.ruff]\nline-length = 80\n'
    mine.write_text(TEXTBOOK)
    project.write_text(before)
    assert cli(tmp_path, "init", "mine.py:pca", "--known").returncode == 0
    assert project.read_text().startswith(before)
    table = tomllib.loads(project.read_text())["tool"]["pca-conformance"]["targets"]["mine.py:pca"]
    assert table["conventions"] == {"divisor": "n", "vectors": "columns", "order": "ascending"}
    assert table["returns"] == ["variances", "components"]
    for profile in ("standard", "quick"):
        done, report = checked(tmp_path, "mine.py:pca", profile=profile)
        assert (done.returncode, report["verdict"]) == (0, "known deviations"), done.stdout
        assert "CONFORMING" not in done.stdout
    mine.write_text(TEXTBOOK.replace("FACTOR = 1", "FACTOR = 1 + 1e-9"))
    assert statuses(checked(tmp_path, "mine.py:pca")[1])["variance.values"] == "failed"


BASELINE = 'baseline = "pca-baselines/mine.json"\n'


def test_init_keeps_what_the_user_set(tmp_path):
    (tmp_path / "mine.py").write_text(FUNCTION)
    own = 'seed = 3\n[targets.mine]\ntarget = "mine.py:right"  # Mine.\nexpects = ["mean"]\n'
    own += 'conventions = { divisor = "n" }\n'
    (tmp_path / "pca-conformance.toml").write_text(own)
    assert cli(tmp_path, "init", "mine").returncode == 0
    assert (tmp_path / "pca-conformance.toml").read_text() == own + BASELINE
    assert cli(tmp_path, "init", "reference", "--name", "mine").returncode == 2


def test_paths_are_relative_to_the_configuration(tmp_path):
    (tmp_path / "mine.py").write_text(FUNCTION)
    (below := tmp_path / "below").mkdir()
    assert cli(tmp_path, "init", "mine.py:right", "--name", "mine").returncode == 0
    assert checked(below, "mine")[0].returncode == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("profil = 'quick'", "Did you mean 'profile'?"),
        ("profile = 'quik'", "Did you mean 'quick'?"),
        ("[targets.a]\ntagret = 'a:b'", "Did you mean 'target'?"),
        ("[targets.a.conventions]\ndevisor = 'n'", "Did you mean 'divisor'?"),
        ("[targets.a.conventions]\nvectors = 'column'", "Did you mean 'columns'?"),
        ("[targets.a.names]\ncomponent = 'W'", "Did you mean 'components'?"),
        (
            "[[targets.a.known]]\ncheck = 'mean.value'\nwhen = 'always'\nreason = 'r'",
            "'mean.values'?",
        ),
        (
            "[[targets.a.known]]\ncheck = 'mean.values'\nwhen = 'ofset > 1'\nreason = 'r'",
            "'offset'?",
        ),
        (
            "[[targets.a.known]]\ncheck = 'mean.values'\nwhen = 'n > 1 or p > 1'\nreason = 'r'",
            "'and'",
        ),
        ("[[targets.a.known]]\ncheck = 'mean.values'\nwhen = 'always'", "reason"),
        ("[targets.a]\nextends = 'a'", "no target 'a'"),
        ("[targets.a", "line 1"),
    ],
)
def test_mistake_is_named(tmp_path, text, words):
    (path := tmp_path / "pca-conformance.toml").write_text(text + "\n")
    with pytest.raises(pca_conformance.CannotRun) as raised:
        pca_conformance.check("a", config=path)
    assert words in str(raised.value)


def quick(target, *known):
    options = {"profile": "quick", "counterexamples": False, "shrink": False}
    return pca_conformance.check(target, known=list(known), **options)


def test_deviation_covers_one_check_under_one_condition():
    report = quick(FAULTY["CovarianceBeforeCentring"], OFFSET)
    assert report["variance.values"].status == "known"
    assert report["components.residual"].status == "failed"
    assert quick(FAULTY["VariancesOffByBillionth"], OFFSET)["variance.values"].status == "failed"


def test_stale_deviation_fails():
    report = quick("reference", OFFSET)
    assert not report.ok
    assert report.known[0].state == "stale"
    assert "pca-conformance accept" in " ".join(str(report).split())


@pytest.mark.parametrize(
    ("name", "when"), [("SubsamplesManyRows", "n > 100"), ("SparseFitUncentred", "k <= 2")]
)
def test_deviation_that_only_a_longer_run_shows_is_not_stale(name, when):
    report = quick(FAULTY[name], {"check": "variance.values", "when": when, "reason": "known"})
    assert report.ok
    assert report.known[0].state == "unseen"


def test_deviation_reaches_no_further_than_its_ratio_and_share():
    always = {"check": "variance.values", "when": "always", "reason": "inexact"}
    for name, reach, status in [
        ("VariancesOffByBillionth", {"ratio": 1e9}, "known"),
        ("DivisorN", {"ratio": 1e9}, "failed"),
        ("CovarianceBeforeCentring", {"share": 0.3}, "known"),
        ("DivisorN", {"share": 0.3}, "failed"),
    ]:
        assert quick(FAULTY[name], always | reach)["variance.values"].status == status, name


def test_ratio_holds_in_a_twin_too():
    class WorseInBatches(FAULTY["VariancesOffByBillionth"]):
        def partial_fit(self, X):
            super().partial_fit(X).explained_variance_ *= 1.01

    slight = FAULTY["VariancesOffByBillionth"]
    failed = [
        each.id for each in quick(slight).checks if each.failed and not CHECKS[each.id].follow_up
    ]
    known = [{"check": id, "when": "always", "reason": "inexact", "ratio": 1e9} for id in failed]
    assert quick(slight, *known).ok
    assert [each.check for each in quick(WorseInBatches, *known).findings] == ["paths.partial_fit"]


def test_deviation_that_shows_only_in_a_twin_is_seen():
    checks = ("mean.values", "variance.values")
    known = [{"check": id, "when": "route == partial_fit", "reason": "forgets"} for id in checks]
    assert {each.state for each in quick(FAULTY["PartialFitForgets"], *known).known} == {"seen"}


@pytest.mark.parametrize(
    "text",
    [
        '[tool]\npca-conformance.profile = "quick"\nblack.line-length = 100\n',
        '[tool]\npca-conformance = { targets = { a = { target = "a:b" } } }\n',
        '[tool.pca-conformance]\ntargets.a.target = "a:b"\nseed = 3\n',
    ],
)
def test_init_adds_rightly_or_not_at_all(tmp_path, text):
    (path := tmp_path / "pyproject.toml").write_text(text)
    done = cli(tmp_path, "init", "pca_reference:PCA", "--name", "mine")
    after = tomllib.loads(path.read_text())
    added = after["tool"]["pca-conformance"].get("targets", {}).pop("mine", None)
    assert done.returncode == (0 if added else 2)
    assert path.read_text().startswith(text)
    assert after.keys() == {"tool"}


def test_table_of_a_file_goes_by_that_file(tmp_path):
    (below := tmp_path / "below").mkdir()
    (tmp_path / "mine.py").write_text(FUNCTION.replace("(len(X) - 1)", "len(X)"))
    (tmp_path / "pca-conformance.toml").write_text(
        '[targets."mine.py:right"]\nconventions = { divisor = "n" }\nlimits = [{ when = "p == 1", '
        'reason = "ours" }]\n'
    )
    for folder, spelling in [(tmp_path, "./mine.py"), (below, "../mine.py"), (below, "mine.py")]:
        assert checked(folder, f"{spelling}:right")[1]["limits"]
    (below / "mine.py").write_text(FUNCTION)
    report = checked(below, "mine.py:right")[1]
    assert (report["limits"], report["source"]) == ([], "mine.py")
    assert cli(below, "init", "mine.py:right").returncode == 0
    assert "below/mine.py:right" in (tmp_path / "pca-conformance.toml").read_text()


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("pyproject.toml", "[tool.pca-conformence]"),
        ("pyproject.toml", "[tool.PCA_conformance]"),
        ("pyproject.toml", "[tools.pca-conformance]"),
        ("pyproject.toml", "[pca-conformance]"),
        ("pca_conformance.toml", ""),
    ],
)
def test_misspelt_table_or_file_is_no_pass(tmp_path, monkeypatch, file, text):
    (tmp_path / file).write_text(f"{text}\nseed = 1\n")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(pca_conformance.CannotRun, match="is called"):
        pca_conformance.check("reference")
