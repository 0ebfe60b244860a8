"""On the user's own data the numbers must be right, and the rows must stay private."""

import re
from functools import partial

import numpy as np
import pytest

import pca_conformance
from pca_conformance import CannotRun, compare
from pca_reference import PCA
from running import FUNCTION, checked
from zoo import SOUND

check = partial(pca_conformance.check, profile="quick", counterexamples=False, shrink=False)
DRAWS = np.random.default_rng(0).standard_normal((60000, 5))
MIXED_UNITS = DRAWS[:3000, :4] * [1e8, 12, 1, 0.3] + [2e8, 40, 3, 0.5]
LONG_FLOAT32 = np.float32(DRAWS * [10, 5, 4, 3, 2] + 3)


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def answer(X):
    model = PCA().fit(X)
    return {
        "components": model.components_,
        "variances": model.explained_variance_,
        "scores": model.transform(X),
    }


def saved(X, **arrays):
    np.savez("saved.npz", **arrays)
    return compare(PCA, "saved.npz", data=X)


def spoiled(output, share):
    """The last component's output, off by that share."""

    def spoil(right):
        value = right[output].copy()
        if output == "components":
            value[-2:] = np.array([[1, share], [-share, 1]]) @ value[-2:] / np.hypot(1, share)
        else:
            value[..., -1] *= 1 + share
        return {output: value}

    return spoil


@pytest.mark.parametrize("output", ["variances", "components", "scores"])
@pytest.mark.parametrize(("share", "ok"), [(0.009, True), (0.011, False)])
def test_small_component_beside_a_huge_one_is_held_to_one_percent(output, share, ok):
    comparison = saved(MIXED_UNITS, **spoiled(output, share)(answer(MIXED_UNITS)))
    assert comparison.ok == ok, comparison
    assert ok or comparison.sides[1].fault.check == f"data.{output}"


@pytest.mark.parametrize("row", [0, 31234, 59999])
def test_every_row_of_long_float32_data_is_judged(row):
    scores = np.float32(answer(LONG_FLOAT32)["scores"])
    assert saved(LONG_FLOAT32, scores=scores)
    scores[row, -1] += 0.2
    assert not saved(LONG_FLOAT32, scores=scores)


def test_running_sum_in_float32_is_wrong_where_it_loses_the_spread():
    def econ(X):
        return {"variances": np.linalg.svd(X - X.mean(0), compute_uv=False) ** 2 / (len(X) - 1)}

    assert compare(PCA, econ, data=LONG_FLOAT32)
    assert not compare(PCA, econ, data=np.float32(np.tile(DRAWS, (5, 1)) + 1000))


@pytest.mark.parametrize("name", ["CentredSvd", "Gesvd", "Float32Svd", "RotatedTies"])
@pytest.mark.parametrize("X", [MIXED_UNITS, LONG_FLOAT32, np.c_[MIXED_UNITS, MIXED_UNITS[:, 1]]])
def test_an_svd_is_right(name, X):
    comparison = compare(PCA, SOUND[name], data=X, n_components=4, whiten=True)
    assert "every result is right" in str(comparison)


def test_what_is_too_small_to_judge_is_not_called_right():
    some = DRAWS[:99, :3] * [1e16, 1e15, 1]
    assert "component 3 is too small to judge" in str(saved(some, **answer(some)))
    most = DRAWS[:99, :3] * [1e16, 2, 1]
    with pytest.raises(CannotRun, match="components 2 to 3 are too small"):
        saved(most, **answer(most))


def test_variables_of_any_name_are_judged_or_listed():
    X = DRAWS[:30, :4] * [4, 3, 2, 1]
    right = answer(X)
    sdev, axes = np.sqrt(right["variances"]), right["components"].T
    assert "every result" in str(saved(X, sdev=sdev, rotation=axes, x=right["scores"]))
    assert not saved(X, sdev=sdev, axes=axes[::-1])
    assert not saved(X, sdev=sdev, projected=DRAWS[30:60, :4])
    assert "Not judged: of saved.npz, the variable turned" in str(
        saved(X, coeff=axes, turned=axes[::-1])
    )


def test_each_file_gets_a_verdict_whatever_is_known():
    times = DRAWS[:500, :3] * [3, 2, 1] + 1.7e9
    limits = [{"when": "n == 77", "reason": "unlucky"}]
    report = check("sklearn", data=[DRAWS[:50], times, DRAWS[:77]], limits=limits)
    assert not report.ok
    assert [each.verdict for each in report.data] == ["right", "wrong", "not judged"]
    assert "unlucky" in report.data[2].detail
    with pytest.raises(CannotRun, match="array is not judged"):
        check(PCA, data=DRAWS[:77], limits=limits)


@pytest.mark.parametrize("fault", ["return right(X[1:])", "raise ValueError(X[:3].tolist())"])
def test_no_cell_reaches_a_file_or_a_report(tmp_path, fault):
    X = np.array([[71234.5, 81234.5], [61234.5, 51234.5], [91234.5, 41234.5]] * 59)
    np.savetxt(tmp_path / "private.csv", X, delimiter=",")
    source = f"{FUNCTION}\ndef pca(X):\n    if X.shape == (177, 2):\n        {fault}\n"
    (tmp_path / "mine.py").write_text(source + "    return right(X)\n")
    files = ["--junit", "r.xml", "--markdown", "r.md", "--html", "r.html"]
    done, report = checked(tmp_path, "mine.py:pca", "--data", "private.csv", *files)
    assert (done.returncode, report["data"][0]["verdict"]) == (1, "wrong")
    assert not (tmp_path / ".pca-conformance").exists()
    texts = [(tmp_path / name).read_text() for name in ("report.json", *files[1::2])]
    for text in (done.stdout, *texts):
        assert not re.search(r"\d123[45]|7456\d|5790\d", re.sub(r"base64,\S+", "", text))
