"""`compare` for an analyst: exported tables, printed digits, and other analyses of the data."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from pca_conformance import CannotRun, compare
from running import cli
from zoo import variants
from zoo.witnesses import gaussian

X = (gaussian(30, 4) @ gaussian(4, 4, 1) * 3 + 20).round(2)
NAMES = ["height", "weight", "age", "pay"]
PCS = ["PC1", "PC2", "PC3", "PC4"]
TURN = np.array([[0.8, -0.6], [0.6, 0.8]])


@pytest.fixture(autouse=True)
def _with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(X, columns=NAMES).to_csv("data.csv", index=False)


def solved(X):
    Y = X - X.mean(axis=0)
    _, s, V = np.linalg.svd(Y, full_matrices=False)
    return {"coeff": V.T, "score": Y @ V.T, "latent": s**2 / (len(X) - 1)}


def against(result, data="data.csv", **options):
    if isinstance(result, dict):
        np.savez("saved.npz", **result)
        result = "saved.npz"
    return compare(variants.FrequencyWeights, result, data=data, **options)


def kinds(comparison):
    found = {each.kind for each in comparison.differences if each.differs}
    return found - {"rounding", "sign", "orientation", "count"}


@pytest.mark.parametrize("seed", range(12))
def test_rounded_results_are_right_at_their_decimals_and_a_misprint_is_not(seed):
    data, decimals = gaussian(9 + 5 * seed, 3 + seed % 5, seed) * 4, 2 + seed % 4
    result = solved(data)
    if seed % 2:
        deviations = np.sqrt(result["latent"])
        result |= {"coeff": result["coeff"] * deviations, "score": result["score"] / deviations}
    printed = {name: value.round(decimals) for name, value in result.items()}
    comparison = against(printed, data)
    assert comparison.ok, str(comparison)
    assert f"components at {decimals} decimals" in " ".join(comparison.sides[1].notes)
    name = list(printed)[seed % 3]
    printed[name].flat[1] = (printed[name].flat[1] + 4 * 10.0**-decimals).round(decimals)
    assert not against(printed, data).ok


def test_significant_digits_and_wide_data():
    data = gaussian(5, 9) * 1e4
    signif = np.vectorize(lambda value: float(f"{value:.4g}"))
    assert against({name: signif(value) for name, value in solved(data).items()}, data).ok


def test_whole_numbers_are_not_taken_for_a_printout():
    assert not against({"coeff": np.eye(4)}).ok


def test_tables_as_r_writes_them():
    result = solved(X)
    pd.DataFrame(result["coeff"], NAMES, PCS).to_csv("rotation.csv", float_format="%.15g")
    pd.DataFrame(result["score"], range(1, 31), PCS).to_csv("x.csv", sep=";", decimal=",")
    shares = result["latent"] / result["latent"].sum()
    rows = [np.sqrt(result["latent"]), shares.round(5), shares.cumsum().round(5)]
    labels = ["Standard deviation", "Proportion of Variance", "Cumulative Proportion"]
    pd.DataFrame(rows, labels, PCS).to_csv("summary.csv")
    comparison = against("rotation.csv+x.csv+summary.csv")
    assert str(comparison).endswith("they differ only as listed."), str(comparison)
    assert all(
        f"as {each}" in comparison.sides[1].notes[0] for each in ("components", "scores", "ratios")
    )
    pd.DataFrame(result["score"][::-1], range(1, 31), PCS).to_csv("x.csv")
    assert not against("rotation.csv+x.csv").ok


def spss_rows(loadings_of):
    result = solved(X / X.std(axis=0, ddof=1))
    latent, loadings = result["latent"], (result["coeff"] * np.sqrt(result["latent"]))[:, :2]
    table = np.c_[latent, 25 * latent, 25 * latent.cumsum()].round(3).tolist()
    return [
        ["Communalities"],
        ["", "Initial", "Extraction"],
        *([name, 1, round(sum(row**2), 3)] for name, row in zip(NAMES, loadings, strict=True)),
        ["Extraction Method: Principal Component Analysis."],
        [],
        ["Total Variance Explained"],
        ["Component", "Initial Eigenvalues", "", "", "Extraction Sums of Squared Loadings"],
        ["", *["Total", "% of Variance", "Cumulative %"] * 2],
        *([place, *row * (1 + (place < 3))] for place, row in enumerate(table, 1)),
        [],
        ["Component Matrix"],
        ["", "Component"],
        ["", 1, 2],
        *([NAMES[j], *loadings_of(loadings[j].round(3).tolist())] for j in (2, 0, 3, 1)),
        ["a. 2 components extracted."],
    ]


@pytest.mark.parametrize("file", ["spss.xlsx", "spss.csv"])
def test_a_sheet_from_spss(file):
    def save(loadings_of):
        book = openpyxl.Workbook()
        for row in (rows := spss_rows(loadings_of)):
            book.active.append(row)
        book.save("spss.xlsx")
        cells = (
            [str(c).replace("0.", ".", str(c).lstrip("-")[:1] == "0") for c in row] for row in rows
        )
        with open("spss.csv", "w") as text:
            text.writelines(",".join(row) + "\n" for row in cells)
        return file

    comparison = against(save(list))
    assert comparison.ok, str(comparison)
    assert kinds(comparison) == {"standardising", "scaling", "decimals"}
    assert not against(save(lambda row: [row[0], round(row[1] * 1.02, 3)])).ok
    with pytest.raises(CannotRun, match="small loadings were suppressed"):
        against(save(lambda row: [each if abs(each) > 0.5 else "" for each in row]))


@pytest.mark.parametrize("scaled", [False, True])
def test_a_rotation_is_named_and_undone_only_in_the_right_subspace(scaled):
    result = solved(X)
    lengths = np.sqrt(result["latent"]) if scaled else 1
    coeff, score = result["coeff"] * lengths, result["score"] / lengths
    rotated = {"coeff": coeff[:, :2] @ TURN, "score": score[:, :2] @ TURN}
    comparison = against(rotated)
    assert comparison.ok, str(comparison)
    assert "rotation" in kinds(comparison)
    model = variants.FrequencyWeights().fit(X)
    names = {"np": np, "n": len(X), "components": model.components_, "scores": model.transform(X)}
    names |= {"other_components": rotated["coeff"], "other_scores": rotated["score"]}
    for line in str(comparison).splitlines():
        exec(line.partition(">>> ")[2], names)
    np.testing.assert_allclose(names["components"], rotated["coeff"])
    np.testing.assert_allclose(names["scores"], rotated["score"])
    assert not against({"coeff": coeff[:, 1:3] @ TURN, "score": score[:, 1:3] @ TURN}).ok


def test_any_basis_of_the_whole_space_is_no_rotation():
    assert not against({"coeff": np.linalg.qr(gaussian(4, 4, 5))[0]}).ok


def test_an_uncentred_result_is_named_and_stays_a_fault():
    _, s, V = np.linalg.svd(X, full_matrices=False)
    comparison = against({"coeff": V.T, "score": X @ V.T, "latent": s**2 / len(X)})
    assert {"uncentred", "fault"} <= kinds(comparison)
    assert "not centred" in comparison.sides[1].fault.advice


def test_samples_in_the_other_direction(tmp_path):
    comparison = against(solved(X.T))
    assert "samples" in kinds(comparison)
    done = cli(tmp_path, "compare", "reference", "saved.npz", "--data", "data.csv", "--transpose")
    assert (done.returncode, "DIFFERS samples" in done.stdout) == (0, False)


def test_weights():
    w = np.resize([1.0, 2, 5], len(X))
    pd.DataFrame(np.c_[w, X], columns=["w", *NAMES]).to_csv("data.csv", index=False)
    values, vectors = np.linalg.eigh(np.cov(X.T, aweights=w))
    comparison = against({"coeff": vectors[:, ::-1], "latent": values[::-1]}, weights="w")
    assert comparison.ok, str(comparison)
    (found,) = [each for each in comparison.differences if each.kind == "weights"]
    names = {"variances": variants.FrequencyWeights().fit(X, w).explained_variance_}
    exec(found.expression, names)
    np.testing.assert_allclose(names["variances"], values[::-1])
    assert "not weighted in saved.npz" in " ".join(str(against(solved(X), weights="w")).split())
    with pytest.raises(CannotRun, match="no column 'ww'"):
        against(solved(X), weights="ww")
    with pytest.raises(CannotRun, match="none negative"):
        against(solved(X), X, weights=-w)


@pytest.mark.parametrize("way", ["drop", "mean", "pairwise"])
def test_the_handling_of_gaps_is_named(way, tmp_path):
    frame = pd.DataFrame(X, columns=NAMES)
    frame.iloc[3, 1] = frame.iloc[8, 2] = np.nan
    frame.to_csv("data.csv", index=False, na_rep="NA")
    handled = {"drop": frame.dropna(), "mean": frame.fillna(frame.mean()), "pairwise": frame}[way]
    values, vectors = np.linalg.eigh(handled.cov())
    np.savez("saved.npz", coeff=vectors[:, ::-1], latent=values[::-1])
    command = ["compare", "reference", "saved.npz", "--data", "data.csv"]
    assert "--drop-missing" in cli(tmp_path, *command).stderr
    done = cli(tmp_path, *command, "--drop-missing")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "incomplete row 5, 10" in done.stdout
    assert (f"'{way}' in saved.npz" in " ".join(done.stdout.split())) == (way != "drop")


@pytest.mark.parametrize(
    "retyped",
    [
        lambda lines: [*lines[:2], "", *lines[2:]],
        lambda lines: [each for line in lines for each in (line, " ")],
        lambda lines: [f"{lines[0]},Remarks", *(f"{line},checked" for line in lines[1:])],
        lambda lines: [*lines, "Total," + ",".join(map(str, solved(X)["coeff"].round(3).sum(0)))],
    ],
    ids=["empty row", "double spacing", "remarks", "total"],
)
def test_a_retyped_table_reads_as_the_clean_one(retyped, tmp_path):
    text = pd.DataFrame(solved(X)["coeff"].round(3), NAMES, PCS).to_csv()
    (file := tmp_path / "rotation.csv").write_text(text)
    clean = against("rotation.csv")
    file.write_text("\n".join(retyped(text.splitlines())))
    assert clean.ok
    assert against("rotation.csv").differences == clean.differences
