"""`compare` classes every difference, and its expressions really turn one result into the other."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.io

from pca_cases.stored import load_case
from pca_conformance import compare
from pca_conformance.core.errors import CannotRun
from running import FUNCTION, cli
from zoo import FAULTY, SOUND
from zoo.base import PCA
from zoo.witnesses import gaussian, with_deviations

X = gaussian(20, 4)
TIED = with_deviations(3, 2, 2, 1) + 1
DATA = {
    "tall": X,
    "many columns": gaussian(30, 14),
    "square": gaussian(5, 5),
    "wide": gaussian(5, 9),
    "deficient": np.c_[X, X[:, :2], np.ones(20)],
    "tied": TIED,
    "one column": X[:, :1],
    "integer": (10 * X).astype(np.int16),
    "float32": X.astype(np.float32),
}
ALL = ("components", "variances", "ratios", "scores")
# For each class of difference, the options of `styled` that make it.
STYLES = {
    "sign": {"flip": True},
    "orientation": {"columns": True},
    "order": {"ascending": True},
    "divisor": {"divisor": "n"},
    "ratios": {"ratios": "cumulative"},
    "centring": {"uncentred": True},
    "whitening": {"whiten": True},
    "count": {"k": 3},
}


def styled(X, offers=ALL, *, k=None, divisor="n-1", ratios="fraction", ddof=None, turn=0, **has):
    """A right PCA in any conventions. `turn` rotates the second and third components."""
    X = X.astype(float) if ddof is None else X / X.std(axis=0, ddof=ddof)
    _, singular, V = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    if turn:
        V[1:3] = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]) @ V[1:3]
    V[::2] *= -1 if has.get("flip") else 1
    kept = np.arange(len(V))[:k][:: -1 if has.get("ascending") else 1]
    V, squares = V[kept], singular[kept] ** 2
    variances = squares / {"n-1": len(X) - 1, "n": len(X), "1": 1}[divisor]
    shares = squares / (singular**2).sum()
    scores = (X if has.get("uncentred") else X - X.mean(axis=0)) @ V.T
    result = {
        "components": V.T if has.get("columns") else V,
        "variances": variances,
        "ratios": {"fraction": shares, "percent": 100 * shares}.get(ratios, shares.cumsum()),
        "scores": scores / np.sqrt(variances) if has.get("whiten") else scores,
    }
    return {name: result[name] for name in offers}


def kinds(comparison):
    return {each.kind for each in comparison.differences if each.differs} - {"rounding"}


def assert_converts(comparison, X, first, second):
    """Run the statements as the terminal shows them."""
    names = {"np": np, "X": X, "n": len(X), **first} | {f"other_{k}": v for k, v in second.items()}
    for line in str(comparison).splitlines():
        exec(line.partition(">>> ")[2], names)
    for name in first.keys() & second.keys():
        np.testing.assert_allclose(
            names[name], names[f"other_{name}"], atol=1e-9, strict=True, err_msg=str(comparison)
        )


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)


def compare_saved(X, first, second):
    np.savez("a.npz", **first)
    np.savez("b.npz", **second)
    return compare("a.npz", "b.npz", data=X)


def converted(X, first, second):
    """The classes of difference, once the expressions have proved right in both directions."""
    found = []
    for pair in ((first, second), (second, first)):
        comparison = compare_saved(X, *pair)
        assert comparison.ok, comparison
        assert_converts(comparison, X, *pair)
        found.append(kinds(comparison))
    assert found[0] == found[1]
    return found[0]


def command(*arguments):
    words = [sys.executable, "-m", "pca_conformance", "compare", *arguments]
    return subprocess.run(words, capture_output=True, text=True)


@pytest.mark.parametrize("kind", STYLES)
def test_one_difference_is_named_and_undone(kind):
    assert converted(X, styled(X), styled(X, **STYLES[kind])) == {kind}


@pytest.mark.parametrize("seed", range(36))
def test_several_differences_at_once(seed):
    rng = np.random.default_rng(seed)
    data = DATA[["tall", "many columns", "tied"][seed % 3]]
    offers = [ALL, ("scores",), ("components", "scores"), ("variances", "scores")][seed % 4]

    def drawn():
        style = {name: rng.random() < 0.5 for name in ("flip", "columns", "ascending")}
        return style | {
            rng.choice(["uncentred", "whiten", "neither"]): True,
            "divisor": rng.choice(["n-1", "n", "1"]),
            "ratios": rng.choice(["fraction", "percent", "cumulative"]),
            "k": rng.choice([None, None, 2, 3]),
            "turn": rng.random() if data is TIED else 0,
        }

    converted(data, styled(data, offers, **drawn()), styled(data, rng.permutation(ALL), **drawn()))


@pytest.mark.parametrize(("one", "other"), [("n-1", "n"), ("n-1", "1"), ("n", "1")])
def test_whitening_scale_follows_the_divisor(one, other):
    first, second = (styled(X, whiten=True, divisor=each) for each in (one, other))
    assert converted(X, first, second) == {"divisor", "whitening"}


def test_standardising_by_another_divisor():
    assert converted(X, styled(X, ddof=1), styled(X, ddof=0)) == {"standardising"}


def test_standardising_is_undone_by_fitting_again():
    second = styled(X, ddof=0)
    (found,) = [each for each in compare_saved(X, styled(X), second).differences if each.differs]
    assert found.kind == "standardising"
    assert "fit a.npz again" in found.sentence
    names = {"X": X}
    exec(found.expression, names)
    np.testing.assert_allclose(styled(names["X"])["scores"], second["scores"])


@pytest.mark.parametrize(("k", "words"), [(None, "are tied"), (2, "another part of a tie")])
def test_tied_basis(k, words):
    first, second = styled(TIED, k=k), styled(TIED, k=k, turn=1)
    assert converted(TIED, first, second) == {"basis"}
    assert words in str(compare_saved(TIED, first, second))


@pytest.mark.parametrize("name", ["wide", "deficient"])
def test_null_basis(name):
    data = DATA[name]
    values, vectors = np.linalg.eigh(np.cov(data.T))
    by_eig = {"components": vectors, "variances": values.clip(0), "scores": data @ vectors}
    assert "basis" in converted(data, styled(data), by_eig)


def test_rounding_is_measured():
    nudged = styled(X) | {"variances": styled(X)["variances"] * (1 + 4e-15)}
    (found,) = [each for each in compare_saved(X, styled(X), nudged).differences if each.differs]
    assert found.kind == "rounding"
    assert float(found.sentence.split()[3]) == pytest.approx(4e-15, rel=0.1, abs=0)


@pytest.mark.parametrize("digits", [4, 9])
def test_a_fault_says_who_is_wrong_and_by_how_many_digits(digits):
    wrong = styled(X, columns=True, divisor="n")
    wrong["variances"] *= 1 + 10.0**-digits
    comparison = compare_saved(X, styled(X), wrong)
    right, faulty = (side.fault for side in comparison.sides)
    assert right is None
    assert (faulty.check, faulty.digits) == ("variance.values", digits)
    assert kinds(comparison) == {"orientation", "divisor", "fault"}
    assert f"b.npz is wrong by {faulty.attainable - digits:.1f} digits" in str(comparison)


def test_two_that_agree_can_both_be_wrong():
    wrong = styled(X[:-1], ("components", "variances"))
    assert str(compare_saved(X, wrong, wrong)).endswith("FAULT in a.npz and b.npz.")


@pytest.mark.parametrize("name", SOUND)
def test_no_sound_implementation_has_a_fault(name):
    data = list(DATA.values())
    for place in range(3):
        comparison = compare(PCA, SOUND[name], data=data[(len(name) + 3 * place) % len(data)])
        assert comparison.ok, comparison


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("ComponentsAsColumns", "orientation"),
        ("DivisorN", "divisor"),
        ("PercentRatio", "ratios"),
        ("CumulativeRatio", "ratios"),
    ],
)
def test_conventions_of_a_stranger_are_inferred(name, kind):
    comparison = compare(PCA, FAULTY[name], data=X)
    assert kinds(comparison) == {kind}, comparison
    assert "Conventions inferred" in str(comparison)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("NoCentring", {}),
        ("UncentredScores", {}),  # Its inverse adds the mean once more.
        ("SortsValuesOnly", {}),
        ("PercentWhenTruncated", {"n_components": 2}),
        ("CentresByBatchMean", {}),
        ("FitTransformOtherSigns", {}),
        ("KeepsEighOrder", {"n_components": 2}),
        ("FlipsReportedSignsOnly", {}),
        ("BiasedCovariance", {}),
        ("VariancesOffByBillionth", {}),
        ("Float32Solver", {}),
        ("IgnoresWhiten", {"whiten": True}),
        ("WhitensToPopulationVariance", {"whiten": True}),
        ("TwoRowsDivideByTwo", {"data": X[:2]}),
        ("IntegerMean", {"data": DATA["integer"]}),
        ("Float32ThroughHalf", {"data": DATA["float32"]}),
        ("GramAxesNotNormalised", {"data": DATA["wide"]}),
        ("ZeroNullComponents", {"data": DATA["deficient"]}),
        ("CovarianceBeforeCentring", {"data": X + 1e8}),
    ],
)
def test_a_fault_is_not_explained_away(name, options):
    comparison = compare(PCA, FAULTY[name], **{"data": X} | options)
    assert [bool(side.fault) for side in comparison.sides] == [False, True], comparison


def test_large_data_is_judged_on_the_scores_of_one_fit(monkeypatch):
    monkeypatch.setattr("pca_conformance.comparing.HUGE_CELLS", 10)
    comparison = compare(PCA, SOUND["AlternatingSigns"], FAULTY["ScoresOffByBillionth"], data=X)
    assert [bool(side.fault) for side in comparison.sides] == [False, False, True]
    assert kinds(comparison) == {"sign", "fault"}
    assert "Not judged" in str(compare(PCA, PCA, data=X))


def test_a_function_that_always_whitens():
    def whitening(X):
        return styled(X, whiten=True)

    def plain(X):
        return styled(X)

    comparison = compare(plain, whitening, data=X)
    assert kinds(comparison) == {"whitening"}
    assert_converts(comparison, X, plain(X), whitening(X))


def test_equal_names_stay_apart():
    comparison = compare(PCA, PCA, SOUND["AlternatingSigns"])
    assert [side.name for side in comparison.sides[:2]] == ["zoo.base:PCA (1)", "zoo.base:PCA (2)"]
    assert str(comparison).count("components of ") == 3
    assert str(comparison).count("From zoo.base:PCA (1) to ") == 2


def test_what_cannot_be_judged_does_not_pass():
    with pytest.raises(CannotRun, match="cannot be judged"):
        compare(PCA, PCA, data=(X + 1e7).astype(np.float32))


def test_a_saved_workspace_is_read_by_its_contents():
    values, vectors = np.linalg.eigh(np.cov(X.T))
    workspace = {"W": X, "Wc": X - X.mean(axis=0), "C": np.cov(X.T), "mu": X.mean(axis=0), "n": 20}
    workspace |= {"PC": vectors, "V": np.diag(values), "Y": (X @ vectors).T}
    scipy.io.savemat("all.mat", workspace)
    comparison = compare(PCA, "all.mat", data=X)
    assert comparison.sides[1].notes == [
        "Read mu as mean, PC as components, V as variances, Y as scores; left out W, Wc, C, n."
    ]
    assert kinds(comparison) - {"sign"} == {"orientation", "order", "centring"}


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"data": X}, "holds no PCA"),
        (styled(X[:, :3]), "not a result for this 20 x 4 matrix"),
        ({"A": styled(X)["scores"], "B": 2 * styled(X)["scores"]}, "both A and B could be"),
    ],
)
def test_unusable_saved_results(arrays, words):
    with pytest.raises(CannotRun, match=words):
        compare_saved(X, styled(X), arrays)


@pytest.mark.library(name="octave")
def test_results_saved_by_octave():
    W = load_case("article.worked").X
    script = f"""
        W = {json.dumps(W.tolist()).replace("], [", "]; [")};
        C = cov(W); [PC, V] = eig(C); Y = W * PC; save -v7 textbook.mat;
        pkg load statistics;
        [coeff, score, latent, tsquared, explained, mu] = pca(W);
        save -v6 toolbox.mat coeff score latent tsquared explained mu;
    """
    subprocess.run(["octave-cli", "--norc", "--eval", script], check=True)
    textbook, toolbox = scipy.io.loadmat("textbook.mat"), scipy.io.loadmat("toolbox.mat")
    first = {"components": toolbox["coeff"], "scores": toolbox["score"]}
    second = {"components": textbook["PC"], "scores": textbook["Y"]}
    first["variances"], second["variances"] = toolbox["latent"].ravel(), np.diag(textbook["V"])
    comparison = compare("toolbox.mat", "textbook.mat")
    assert kinds(comparison) - {"sign"} == {"order", "centring"}
    assert_converts(comparison, W, first, second)


@pytest.mark.library(name="octave")
def test_sklearn_against_octave():
    done = command("sklearn", "octave")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "DIFFERS orientation" in done.stdout
    assert all(f" {kind} " in done.stdout for kind in ("sign", "centring", "divisor"))
    assert done.stdout.count("32.287602429") == 3


def test_exit_0_for_conventions():
    done = command("reference", "zoo.faults_variances:DivisorN", "--json", "out.json")
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(Path("out.json").read_text())["sides"][1]["conventions"]["divisor"] == "n"


def test_exit_1_for_a_crash_and_the_others_are_still_compared():
    Path("dies.py").write_text(
        "import os, zoo.base\n"
        "class PCA(zoo.base.PCA):\n"
        "    def fit(self, X):\n"
        "        return os._exit(7) if len(X) == 6 else super().fit(X)\n"
    )
    done = command("dies.py:PCA", "reference", "zoo.faults_variances:DivisorN")
    assert done.returncode == 1, done.stdout + done.stderr
    assert "FAULT in dies.py:PCA: run.completes" in done.stdout
    assert "DIFFERS divisor" in done.stdout


@pytest.mark.parametrize("others", [[], ["no_such:Thing"], ["missing.mat"]])
def test_exit_2_with_one_line(others):
    done = command("reference", *others)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_configured_timeout_holds(tmp_path):
    slow = "import time\ndef slow(X):\n    time.sleep(60 * (len(X) == 6))\n    return right(X)\n"
    (tmp_path / "mine.py").write_text(FUNCTION + slow)
    (tmp_path / "pca-conformance.toml").write_text("timeout = 2\n")
    assert "no answer in 2 s" in cli(tmp_path, "compare", "reference", "mine.py:slow").stdout


def test_chosen_classes_of_difference_fail():
    flipped = SOUND["AlternatingSigns"]
    assert compare(PCA, flipped, fail_on=["divisor"])
    assert "they differ in sign" in str(failing := compare(PCA, flipped, fail_on=["sign"]))
    assert not failing
    with pytest.raises(CannotRun, match="Did you mean 'sign'"):
        compare(PCA, flipped, fail_on=["signs"])
