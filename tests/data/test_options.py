"""--transpose and --drop-missing, in every kind of file."""

import numpy as np
import pandas as pd
import pytest

from pca_conformance.core.errors import CannotRun
from pca_conformance.data import read_matrix

X = np.arange(20.0).reshape(5, 4) ** 1.5
GAPPY = np.where(np.arange(20).reshape(5, 4) == 9, np.nan, X)
WRITERS = {
    "blank.csv": lambda frame, path: frame.to_csv(path, index=False),
    "marked.csv": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", na_rep="NA"),
    "nan.tsv": lambda frame, path: frame.to_csv(path, sep="\t", na_rep="NaN"),
    "book.xlsx": lambda frame, path: frame.to_excel(path),
    "table.parquet": lambda frame, path: frame.to_parquet(path),
    "array.npy": lambda frame, path: np.save(path, frame.to_numpy()),
}


@pytest.mark.parametrize("name", WRITERS)
def test_incomplete_samples_are_left_out_in_either_direction(name, tmp_path):
    path = str(tmp_path / name)
    WRITERS[name](pd.DataFrame(GAPPY, columns=list("abcd")), path)
    with pytest.raises(CannotRun, match="--drop-missing"):
        read_matrix(path)
    rows = read_matrix(path, drop_missing=True)
    np.testing.assert_allclose(rows.X, np.delete(X, 2, axis=0))
    np.testing.assert_allclose(rows.with_gaps, GAPPY)
    assert "incomplete row" in rows.summary
    columns = read_matrix(path, transpose=True, drop_missing=True)
    np.testing.assert_allclose(columns.X, np.delete(X.T, 1, axis=0))
    assert "incomplete column" in columns.summary


@pytest.mark.parametrize(
    ("text", "words"),
    [("a,b\n1,2\n3,inf\n4,5\n", "inf"), ("a,b\n1,\n3,NA\n4,5\n", "2 complete rows")],
)
def test_what_dropping_does_not_mend(text, words, tmp_path):
    (tmp_path / "data.csv").write_text(text)
    with pytest.raises(CannotRun, match=words):
        read_matrix(str(tmp_path / "data.csv"), drop_missing=True)
