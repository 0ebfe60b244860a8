"""Read a matrix from a file as people save it. docs/data.md gives the rules."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from pca_conformance.core.errors import CannotRun
from pca_conformance.core.text import printable
from pca_conformance.data import arrays, mat, npy, parquet, printouts, sheets, text
from pca_conformance.data.dataset import Dataset, Request

__all__ = ["Dataset", "read_arrays", "read_matrix"]

_VARIABLES = {".mat": mat.variables, ".npy": npy.variables, ".npz": npy.archive_variables}
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_matrix(
    source: str,
    columns: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    transpose: bool = False,
    drop_missing: bool = False,
) -> Dataset:
    """Read FILE, or the sheet or variable FILE:NAME, as one observation a row.

    The other arguments are the options --columns, --header / --no-header, --decimal,
    --transpose and --drop-missing.
    """
    if decimal not in (None, ".", ","):
        raise CannotRun(f"--decimal takes '.' or ',', not {decimal!r}.")
    path, part = _split(source)
    request = Request(path, part, columns, header, decimal, drop_missing)
    suffix = path.suffix.lower()
    with _reading(path):
        if part and suffix not in (".mat", ".npz", *WORKBOOKS):
            raise CannotRun(f"this kind of file has no sheets or variables. Drop {':' + part!r}.")
        if suffix in _VARIABLES:
            table = arrays.read(_VARIABLES[suffix](path), request)
        elif suffix in WORKBOOKS:
            table = sheets.read(request)
        elif suffix in (".parquet", ".pq"):
            table = parquet.read(request)
        else:
            table = text.read(request)
        return table.checked(printable(path.name), transpose, drop_missing)


def read_arrays(path: Path, variables: Sequence[str] = ()) -> dict[str, NDArray[Any]]:
    """Every numeric variable of a .mat or .npz file as saved, or every table of a text or workbook.

    A table whose rows are labelled with the data's `variables` is put in their order.
    """
    suffix = path.suffix.lower()
    with _reading(path):
        if suffix in (".mat", ".npz"):
            return arrays.load_all(_VARIABLES[suffix](path))
        pages = sheets.pages(path) if suffix in WORKBOOKS else text.pages(path)
        return printouts.tables(pages, variables)


def _split(source: str) -> tuple[Path, str | None]:
    file, _, part = source.rpartition(":")
    # A colon can also belong to a drive letter or to the file's own name.
    if Path(file).suffix and not Path(part).is_absolute() and not Path(source).exists():
        return Path(file).expanduser(), part
    return Path(source).expanduser(), None


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with the file into one line that starts with its name."""
    try:
        if path.is_dir():
            raise CannotRun("this is a folder. Name one file.")
        if path.stat().st_size == 0:
            raise CannotRun("the file is empty.")
        yield
    except ImportError:
        raise
    except CannotRun as error:
        raise CannotRun(printable(f"{path}: {error}", 1000)) from None
    except Exception as error:  # On a damaged file the libraries raise errors of any type.
        cause = getattr(error, "strerror", None) or f"not a readable {path.suffix} file ({error})"
        raise CannotRun(printable(f"{path}: {cause}.", 1000)) from error
