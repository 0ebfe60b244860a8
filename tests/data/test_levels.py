import numpy as np
import pandas as pd
import pytest

from pca_conformance.core.errors import CannotRun
from pca_conformance.data import read_matrix

X = np.random.default_rng(0).normal(50, 9, size=(6, 4)).round(2)
LEVELS = {
    "years": [list("aabb"), [2019, 2020, 2019, 2020]],
    "uneven": [list("aaab"), [1, 2, 5, 1]],
    "counts": [list("abcd"), [0, 1, 2, 3]],
    "fractions": [list("aabb"), [0.5, 1.5, 0.5, 1.5]],
}
INDEXES = {
    "default": pd.RangeIndex(6),
    "named": pd.Index([7, 3, 9, 1, 4, 2], name="id"),
    "labels": pd.Index(list("uvwxyz")),
    "named labels": pd.Index(list("uvwxyz"), name="who"),
    "two deep": pd.MultiIndex.from_product([["p", "q"], [1, 2, 3]], names=["site", "plot"]),
}


@pytest.fixture(params=["csv", "xlsx"])
def written(request, tmp_path):
    def write(levels, index, names=None):
        frame = pd.DataFrame(X, INDEXES[index], pd.MultiIndex.from_arrays(levels, names=names))
        path = tmp_path / f"frame.{request.param}"
        (frame.to_csv if request.param == "csv" else frame.to_excel)(path)
        return str(path)

    return write


@pytest.mark.parametrize("names", [None, ["kind", "when"]])
@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("levels", LEVELS)
def test_a_second_level_is_never_data(written, levels, index, names):
    path = written(LEVELS[levels], index, names)
    if names and index == "labels" and path.endswith("csv"):  # Row 2 could be a sample, "when".
        with pytest.raises(CannotRun, match=r"row 2 .* second row of column names"):
            read_matrix(path)
        return
    data = read_matrix(path)
    assert np.array_equal(data.X, X)
    assert data.columns == tuple(f"{a} {b}" for a, b in zip(*LEVELS[levels], strict=True))
    assert ("header row 2, 3," if INDEXES[index].names[0] else "header row 2,") in data.summary


@pytest.mark.parametrize("index", ["default", "named"])
@pytest.mark.parametrize(
    "levels",
    [
        [list("aabb"), list("xyxy")],
        [list("aabb"), [1, 1, 2, 2], [2019, 2020, 2019, 2020]],
    ],
)
def test_levels_of_words_and_three_levels(written, levels, index):
    assert np.array_equal(read_matrix(written(levels, index)).X, X)


@pytest.mark.parametrize("index", ["default", "labels", "named labels"])
def test_numbers_in_every_level_need_an_option(written, index):
    path = written([[2019, 2019, 2020, 2020], [1, 2, 1, 2]], index)
    with pytest.raises(CannotRun, match=r"row 1.*--header"):
        read_matrix(path)
    assert np.array_equal(read_matrix(path, header=True).X, X)


@pytest.mark.parametrize("values", [X, X.round()])
@pytest.mark.parametrize("levels", LEVELS)
def test_without_an_index_a_second_level_stops_the_run(saved, levels, values):
    frame = pd.DataFrame(values, columns=pd.MultiIndex.from_arrays(LEVELS[levels]))
    path = saved(frame.to_csv(index=False))
    with pytest.raises(CannotRun, match=r"row 2 .* Delete it, or pass --header"):
        read_matrix(path)
    data = read_matrix(path, header=True)
    assert data.X.tolist() == [LEVELS[levels][1], *values.tolist()]
    assert "row 2 is read as data" in data.summary


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\n0,1,2\n3,4,5\n6,7,8\n",
        "a,b,c\n1,2,3\n4.5,5.5,6.5\n7.5,8.5,9.1\n",
        "t,x,y\n0,0,0\n0.1,5.2,3.3\n0.2,5.3,3.4\n",
        "x,y,x,y\n0,1,0,1\n0.1,1.1,0.2,0.9\n0.2,1.2,0.3,0.8\n",
        "x,x,y\n1.5,2.5,3.1\n1.6,2.4,3.3\n1.2,2.2,3.0\n",
        "year,price\n2000,2000\n2001,2500.5\n2002,2600.5\n",
        "a,b\n1938,2055\n2059,1992\n2029,1963\n",
        "born,died\n1901,1980\n1920,1999\n1890,1950\n",
        "name,a,b\n,1,2\nBob,3.5,4\nCy,5,6.5\n",
        ",a,b\n,1.5,2\nBob,3.5,4\nCy,5,6.5\n",
        "name,a,b\nAnn,1,2\n\nBob,3.5,4.5\nCy,5.5,6.5\n",
    ],
)
def test_ordinary_first_rows_stay_data(saved, text):
    assert len(read_matrix(saved(text)).X) == 3


def test_a_sample_without_values_is_not_the_name_of_the_index(saved):
    with pytest.raises(CannotRun, match="row 3, column 2 'a' is empty"):
        read_matrix(saved(",a,b\nAnn,1,2\nBob,,\nCy,3.5,4.5\nDi,2.5,1.5\n"))
