"""Parquet files, read a column at a time."""

from typing import Any

import numpy as np

from pca_conformance.core.errors import CannotRun
from pca_conformance.data.cells import Notation, is_figure
from pca_conformance.data.columns import Columns
from pca_conformance.data.dataset import Request, Table, require_size, working_type

_FLOATS = {"halffloat": "float16", "float": "float32", "double": "float64"}


def read(request: Request) -> Table:
    from pyarrow.parquet import ParquetFile  # type: ignore[import-untyped, unused-ignore]

    with ParquetFile(request.path) as file:
        schema = file.schema_arrow
        # Leaves, not columns: a column of lists holds more values than the file has rows.
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        require_size(sum(g.column(j).num_values for g in groups for j in range(g.num_columns)))
        if len(set(schema.names)) < len(schema.names):
            raise CannotRun("two columns have the same name. Rename one.")
        columns = Columns(schema.names, _unfit(file), request.columns)
        types = [_number_type(schema.types[j]) for j in columns.used]
        dtype = working_type(np.result_type(*{t or "float64" for t in types}))
        if request.takes_gaps and dtype.kind != "f":
            dtype = np.dtype(np.float64)
        X = np.empty((file.metadata.num_rows, len(types)), dtype, order="F")
        for k, j in enumerate(columns.used):
            values = _column(file, schema.names[j])
            if values.null_count and not request.takes_gaps:
                row = values.is_null().index(True).as_py() + 1
                raise columns.bad_cell(row, j, "is missing", "Fill it in", is_gap=True)
            X[:, k] = values.to_numpy() if types[k] else _parsed(values, j, columns, request)
    return Table(X, columns)


def _column(file: Any, name: str) -> Any:
    return file.read([name], use_threads=False).column(name)


def _number_type(arrow_type: Any) -> str | None:
    name = str(arrow_type)
    return name if name.startswith(("int", "uint")) else _FLOATS.get(name)


def _unfit(file: Any) -> dict[int, str]:
    """Text with a number in it is kept, as in a CSV file: one typo makes pandas save it so."""
    schema = file.schema_arrow
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    unfit = {}
    for j, field in enumerate(schema):
        if field.name in index:
            unfit[j] = "index"
        elif str(field.type) in ("string", "large_string", "string_view"):
            values = _column(file, field.name).to_pylist()
            if not any(is_figure(value) for value in values if value):
                unfit[j] = "labels"
        elif not _number_type(field.type) and not str(field.type).startswith("decimal"):
            unfit[j] = "not numbers"
    return unfit


def _parsed(values: Any, j: int, columns: Columns, request: Request) -> list[float]:
    cells = [str(value) for value in values.to_pylist()]
    notation = Notation.of(cells[:1000], request.decimal, False, request.takes_gaps)
    return [notation.require(cell, row, j, columns) for row, cell in enumerate(cells, 1)]
