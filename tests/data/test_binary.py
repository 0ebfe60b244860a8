import decimal
import struct
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from pca_conformance.core.errors import CannotRun
from pca_conformance.data import dataset, read_arrays, read_matrix, sheets, text
from pca_conformance.data.sources import as_dataset

X = np.array([[5, 1, 9], [2, 7, 4], [8, 3, 3], [1, 6, 2]], dtype=float)
SAVERS = {
    "npy": np.save,
    "npz": lambda path, X: np.savez_compressed(path, X=X),
    "mat": lambda path, X: scipy.io.savemat(path, {"X": X}, do_compression=True),
    "parquet": lambda path, X: pd.DataFrame(X).rename(columns="c{}".format).to_parquet(path),
}


@pytest.fixture(params=SAVERS)
def save(request, tmp_path):
    def save(X):
        path = tmp_path / f"data.{request.param}"
        SAVERS[request.param](path, X)
        return str(path.rename(path.with_suffix(path.suffix.upper())))

    return save


@pytest.mark.parametrize("dtype", ["float32", "float64", "uint8", "int64", "bool"])
def test_values_and_type_are_kept(save, dtype):
    path = save(X.astype(dtype))
    if dtype == "bool" and path.endswith("PARQUET"):
        with pytest.raises(CannotRun, match="no numeric column"):
            read_matrix(path)
        return
    data = read_matrix(path)
    assert data.X.dtype == ("float64" if dtype == "bool" else dtype)
    assert np.array_equal(data.X, X.astype(dtype))


def test_columns_are_chosen_by_number(save):
    assert np.array_equal(read_matrix(save(X), "3,1-2").X, X[:, [2, 0, 1]])


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_bad_cell_is_named_by_its_place_in_the_file(save, value):
    path = save(np.where(X == 4, value, X))
    with pytest.raises(CannotRun, match="row 2, column 3 "):
        read_matrix(path, "2-3")
    assert np.array_equal(read_matrix(path, "1-2").X, X[:, :2])


def test_one_row_is_refused(save):
    with pytest.raises(CannotRun, match="at least 2 rows"):
        read_matrix(save(X[:1]))


def test_the_cell_limit(save, monkeypatch):
    path = save(X)
    monkeypatch.setattr(dataset, "MAX_CELLS", X.size)
    assert np.array_equal(read_matrix(path).X, X)
    monkeypatch.setattr(dataset, "MAX_CELLS", X.size - 1)
    with pytest.raises(CannotRun, match="limit of 11 cells"):
        read_matrix(path)


def test_the_header_alone_decides_that_an_array_is_too_large(tmp_path):
    with (tmp_path / "huge.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 784)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(CannotRun, match="limit of 100,000,000 cells"):
        read_matrix(file.name)


@pytest.mark.parametrize(
    ("module", "limit", "name"),
    [
        (dataset, "MAX_CELLS", "data.csv"),
        (text, "MAX_BYTES", "data.csv"),
        (sheets, "MAX_UNPACKED_BYTES", "data.xlsx"),
    ],
)
def test_limits_come_before_parsing(saved, monkeypatch, module, limit, name):
    monkeypatch.setattr(module, limit, 11)
    with pytest.raises(CannotRun, match="limit of 11 "):
        read_matrix(saved("a,b\n1,typo\n" + "1,2\n" * 10, name))


def test_an_array_is_not_copied(tmp_path):
    big = np.ones((2000, 500))
    np.save(tmp_path / "big.npy", big)
    tracemalloc.start()
    read_matrix(str(tmp_path / "big.npy"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.1 * big.nbytes


@pytest.mark.parametrize("suffix", [*SAVERS, "xlsx"])
def test_a_damaged_file(saved, suffix):
    with pytest.raises(CannotRun, match=f"not a readable .{suffix} file"):
        read_matrix(saved("\0\1 damaged" * 30, f"data.{suffix}"))


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([[{}, {}]] * 2), "pickled objects"),
        (X * 1j, "complex"),
        (np.ones((2, 3, 4)), "Reshape"),
        (X.astype(str), "text"),
    ],
)
def test_arrays_that_are_no_matrix(tmp_path, array, cause):
    np.save(tmp_path / "data.npy", array)
    with pytest.raises(CannotRun, match=cause):
        read_matrix(str(tmp_path / "data.npy"))


@pytest.mark.parametrize(("saved_as", "read_as"), [(">f4", "float32"), ("float16", "float64")])
def test_unusual_types_become_usual_ones(tmp_path, saved_as, read_as):
    np.save(tmp_path / "data.npy", X.astype(saved_as))
    data = read_matrix(str(tmp_path / "data.npy"))
    assert data.X.dtype == np.dtype(read_as)
    assert np.array_equal(data.X, X)


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f4", ">f8", "longdouble", "u1", ">i4", "bool"])
def test_an_array_gets_the_type_that_its_file_would(tmp_path, dtype):
    array = (X - 1).astype(dtype)
    np.save(tmp_path / "data.npy", array)
    given, read = as_dataset(array).X, as_dataset(tmp_path / "data.npy").X
    assert given.dtype == read.dtype
    assert np.array_equal(given, array)


def test_choosing_a_variable(tmp_path):
    path = tmp_path / "data.npz"
    np.savez(path, y=np.arange(4), X=X)
    assert read_matrix(str(path)).summary.endswith("left out variable 'y'")
    np.savez(path, train=X, test=2 * X)
    with pytest.raises(CannotRun, match=r"'train' \(4, 3\), 'test'.*data.npz:train"):
        read_matrix(str(path))
    with pytest.raises(CannotRun, match="Did you mean 'test'"):
        read_matrix(f"{path}:tset")
    assert np.array_equal(read_matrix(f"{path}:test").X, 2 * X)


def test_saved_results(tmp_path):
    np.savez(tmp_path / "r.npz", coeff=X, note="text", pickled=np.array([{}]), k=2)
    assert {k: v.tolist() for k, v in read_arrays(tmp_path / "r.npz").items()} == {
        "coeff": X.tolist(),
        "k": 2,
    }
    fields = {"coeff": X, "mu": 2 * X, "note": "text", "inner": {"z": X * 1j}}
    scipy.io.savemat(tmp_path / "r.mat", {"mu": X, "r": fields, "S": scipy.sparse.csc_array(X)})
    np.testing.assert_equal(
        read_arrays(tmp_path / "r.mat"), {"mu": X, "coeff": X, "r.mu": 2 * X, "z": X * 1j, "S": X}
    )


def element(kind, content):
    """A data element of the MAT-file format, for what only MATLAB itself writes."""
    return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)


def variable(matlab_class, *parts):
    return element(14, element(6, struct.pack("<II", matlab_class, 0)) + b"".join(parts))


def test_matlab_workspace_with_compact_doubles_and_a_table(tmp_path):
    shape, values = element(5, struct.pack("<ii", 4, 3)), element(2, X.astype("u1").tobytes("F"))
    doubles = variable(6, shape, element(1, b"X"), values)
    names = (element(1, word) for word in (b"T", b"MCOS", b"table"))
    table = variable(17, *names, variable(9, shape, element(1, b""), values))
    path = tmp_path / "data.mat"
    start = b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM"
    for content in (doubles, doubles + table):
        path.write_bytes(start + content)
        data = read_matrix(str(path))
        assert data.X.dtype == np.float64
        assert np.array_equal(data.X, X)
    assert data.summary.endswith("variable 'T'")
    path.write_bytes(start + table)
    with pytest.raises(CannotRun, match="MATLAB table"):
        read_matrix(str(path))


@pytest.mark.filterwarnings("error")
def test_matlab_objects_side_by_side_and_in_a_struct(tmp_path):
    def size(*shape):
        return element(5, struct.pack(f"<{len(shape)}i", *shape))

    def doubles(name):
        return variable(6, size(4, 3), element(1, name), element(9, X.tobytes("F")))

    def opaque(name, kind):
        return variable(17, *(element(1, word) for word in (name, b"MCOS", kind)), doubles(b""))

    fields = size(2), element(1, b"t\0X\0"), opaque(b"", b"datetime"), doubles(b"")
    record = variable(2, size(1, 1), element(1, b"s"), *fields)
    path = tmp_path / "data.mat"
    start = b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM"
    for content in (record, opaque(b"T", b"table") + record + opaque(b"S", b"string")):
        path.write_bytes(start + content)
        np.testing.assert_equal(read_arrays(path), {"X": X})
        with pytest.raises(CannotRun, match="is a MATLAB table or other object"):
            read_matrix(f"{path}:t")


@pytest.mark.parametrize(
    ("start", "fix"),
    [
        ("MATLAB 7.3 MAT-file\0", "-v7"),
        ("# Created by Octave 7.3.0\n# name: X\n# type: matrix\n", "-v7"),
        ("Octave-1-L\0", "-v7"),
        ("  1.0e+00  2.0e+00\n", "rename it to .txt"),
    ],
)
def test_other_kinds_of_mat_file_say_how_to_save(saved, start, fix):
    with pytest.raises(CannotRun, match=fix):
        read_matrix(saved(start, "data.mat"))


def test_parquet_labels_index_and_mixed_types(tmp_path):
    frame = pd.DataFrame(
        {
            "a": ["w", "x", "y", None],
            "a.b": X[:, 0].astype("int8"),
            "c": X[:, 1].astype("float32"),
            "d": [decimal.Decimal(x) for x in X[:, 2]],
            "day": pd.date_range("2024-01-01", periods=4),
        },
        index=[7, 3, 9, 1],
    )
    path = tmp_path / "data.parquet"
    frame.to_parquet(path)
    data = read_matrix(str(path))
    assert np.array_equal(data.X, X)
    assert data.columns == ("a.b", "c", "d")
    assert all(why in data.summary for why in ("(labels)", "(not numbers)", "(index)"))
    frame.assign(c=["1", "7", "3x", "6"]).to_parquet(path)
    with pytest.raises(CannotRun, match="row 3, column 3 'c' holds '3x'"):
        read_matrix(str(path))


def test_text_needs_no_optional_package(saved):
    script = (
        "import sys; sys.modules.update(scipy=None, pyarrow=None, pandas=None)\n"
        "from pca_conformance.data import read_matrix\n"
        "print(read_matrix(sys.argv[1]).X.shape); read_matrix(sys.argv[2])"
    )
    files = [saved("a,b\n1,2\n3,5\n"), saved("PAR1", "data.parquet")]
    run = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, text=True)
    assert run.stdout == "(2, 2)\n"
    assert "ModuleNotFoundError" in run.stderr
